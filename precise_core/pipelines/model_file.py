"""A frozen model on disk: a zip of plain NumPy arrays, one of which is a JSON manifest."""

import zlib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.lib.npyio import NpzFile
from pydantic import BaseModel

from precise_core.alignment.projector import Projector
from precise_core.cohorts.scales import CountReference, Scale
from precise_core.cohorts.storage import atomic_file
from precise_core.errors import PreciseError
from precise_core.pipelines.fit import Scorer
from precise_core.pipelines.frozen_model import FrozenModel, ModelCard
from precise_core.pipelines.reference import Reference
from precise_core.pipelines.row_maps import RowMap

FORMAT_VERSION = 1
_STEPS: dict[str, Any] = {kind.__name__: kind for kind in (*get_args(RowMap), Projector)}


class Version(BaseModel):
    format_version: int


class Manifest(Version):
    card: ModelCard
    steps: tuple[str, ...]
    scale: Scale
    typical_distance: float
    max_distance: float
    max_level: float
    typical_tmm_factor: float | None


def save_model(model: FrozenModel, path: str | Path) -> None:
    """Write a model to exactly this path, whole or not at all."""
    scorer, reference, counts = model.scorer, model.reference, model.reference.counts
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        card=model.card,
        steps=tuple(type(step).__name__ for step in scorer.steps),
        scale=reference.scale,
        typical_distance=reference.typical_distance,
        max_distance=reference.max_distance,
        max_level=reference.max_level,
        typical_tmm_factor=counts.typical_factor if counts else None,
    )
    arrays: dict[str, Any] = {
        "manifest": manifest.model_dump_json().encode(),
        "genes": scorer.genes.to_numpy(str),
        "weights": scorer.weights,
        "intercepts": scorer.intercepts,
        "centre": reference.centre,
        "spread": reference.spread,
        "cohort_scores": model.cohort_scores,
        "count_genes": reference.count_genes.to_numpy(str),
        "reference_counts": counts.counts if counts else np.empty(0),
    }
    for number, step in enumerate(scorer.steps):
        arrays |= {f"step{number}.{f.name}": getattr(step, f.name) for f in fields(step)}
    with atomic_file(Path(path)) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_model(path: str | Path) -> FrozenModel:
    """Read a model written by `precise train`. No code in the file is ever run."""
    try:
        with Path(path).open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            text = arrays["manifest"].item()
            if Version.model_validate_json(text).format_version <= FORMAT_VERSION:
                return _model(Manifest.model_validate_json(text), arrays)
    except OSError as error:
        raise PreciseError(
            f"Could not read the model {path}: {error.strerror or error}. Check the path."
        ) from None
    except (BadZipFile, EOFError, KeyError, ValueError, NotImplementedError, zlib.error):
        raise PreciseError(
            f"{path} is not a model, or it is damaged. Copy it again, or make one with "
            "'precise train'."
        ) from None
    raise PreciseError(f"{path} was saved by a newer PRECISE Explorer. Upgrade to use it.")


def _model(manifest: Manifest, arrays: Mapping[str, np.ndarray]) -> FrozenModel:
    genes = pd.Index(arrays["genes"])
    steps = tuple(
        kind(*(arrays[f"step{number}.{field.name}"][()] for field in fields(kind)))
        for number, kind in enumerate(_STEPS[name] for name in manifest.steps)
    )
    factor = manifest.typical_tmm_factor
    reference = Reference(
        genes,
        arrays["centre"],
        arrays["spread"],
        manifest.scale,
        manifest.typical_distance,
        manifest.max_distance,
        manifest.max_level,
        pd.Index(arrays["count_genes"]),
        None if factor is None else CountReference(arrays["reference_counts"], factor),
    )
    scorer = Scorer(genes, arrays["weights"], arrays["intercepts"], steps)
    return FrozenModel(manifest.card, scorer, reference, arrays["cohort_scores"])
