"""A cohort's folder on disk, in format version 1.

Each part is a file named after its checksum, and `manifest.json` lists the current ones. The
manifest is replaced last, so an interrupted save leaves the earlier cohort whole.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xxhash
from cachetools.func import lru_cache
from pydantic import BaseModel, ValidationError

from precise_core.cohorts.cohort import Cohort, Kind
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.responses import Measure, Responses
from precise_core.cohorts.scales import CountReference, Scale
from precise_core.cohorts.storage import atomic_file, write_text
from precise_core.errors import PreciseError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class Manifest(BaseModel):
    format_version: int
    files: dict[str, str] = {}


class Description(BaseModel):
    """What can be said about a cohort without opening its tables."""

    kind: Kind
    scale: Scale
    n_samples: int
    n_genes: int
    n_drugs: int
    origin: str
    notes: tuple[str, ...]
    simulated: bool
    measures: tuple[Measure, ...]
    outcomes: tuple[Outcome, ...]
    typical_tmm_factor: float | None


def describe(cohort: Cohort) -> Description:
    responses, reference = cohort.responses, cohort.count_reference
    return Description(
        kind=cohort.kind,
        scale=cohort.scale,
        n_samples=cohort.n_samples,
        n_genes=len(cohort.genes),
        n_drugs=len(responses.drugs) if responses else 0,
        origin=cohort.origin,
        notes=cohort.notes,
        simulated=cohort.simulated,
        measures=responses.measures if responses else (),
        outcomes=cohort.outcomes,
        typical_tmm_factor=reference.typical_factor if reference else None,
    )


def write_cohort(cohort: Cohort, folder: Path) -> None:
    """The caller holds the library's lock."""
    genes = cohort.genes.to_frame(index=False, name="gene")
    if cohort.count_reference:
        genes["reference_count"] = cohort.count_reference.counts
    description = describe(cohort).model_dump_json(indent=1).encode()
    writers: dict[str, Callable[[Path], Any]] = {
        "description.json": lambda path: path.write_bytes(description),
        "expression.npy": lambda path: np.save(path, cohort.values, allow_pickle=False),
        "genes.parquet": genes.to_parquet,
        "samples.parquet": _storable(cohort.samples).reset_index().to_parquet,
    }
    if cohort.responses:
        writers["responses.parquet"] = cohort.responses.table.to_parquet
        writers["drugs.parquet"] = cohort.responses.drugs.to_parquet
    kept = set(folder.glob("*"))
    try:
        files = {part: _write_part(folder, part, write) for part, write in writers.items()}
        manifest = Manifest(format_version=FORMAT_VERSION, files=files)
        write_text(folder / MANIFEST, manifest.model_dump_json(indent=1))
        kept = {folder / name for name in files.values()}
    finally:
        for leftover in set(folder.glob("*")) - kept - {folder / MANIFEST}:
            leftover.unlink(missing_ok=True)


def read_description(folder: Path) -> Description:
    return Description.model_validate_json(
        _verified(_parts(folder)["description.json"]).read_bytes()
    )


def read_cohort(folder: Path) -> Cohort:
    """Memory-mapped, and checked again whenever one of its files has been touched."""
    stamps = tuple(
        (path.name, status.st_mtime_ns, status.st_size)
        for path in _parts(folder).values()
        for status in [path.stat()]
    )
    return _load(folder, stamps)


@lru_cache(maxsize=12)
def _load(folder: Path, stamps: tuple) -> Cohort:
    parts = {part: _verified(path) for part, path in _parts(folder).items()}
    about = Description.model_validate_json(parts["description.json"].read_bytes())
    genes = pd.read_parquet(parts["genes.parquet"])
    responses = reference = None
    if about.measures:
        table, drugs = (pd.read_parquet(parts[f"{p}.parquet"]) for p in ("responses", "drugs"))
        responses = Responses(table, about.measures, drugs)
    if about.typical_tmm_factor is not None:
        reference = CountReference(genes["reference_count"].to_numpy(), about.typical_tmm_factor)
    samples = pd.read_parquet(parts["samples.parquet"])
    return Cohort(
        name=folder.name,
        kind=about.kind,
        values=np.load(parts["expression.npy"], mmap_mode="r", allow_pickle=False),
        samples=samples.set_index("sample"),
        genes=pd.Index(genes["gene"]),
        scale=about.scale,
        responses=responses,
        outcomes=about.outcomes,
        origin=about.origin,
        notes=about.notes,
        simulated=about.simulated,
        count_reference=reference,
    )


def _storable(samples: pd.DataFrame) -> pd.DataFrame:
    """Parquet wants one type in a column, and the index takes the name `sample`."""
    mixed = {name: str for name, dtype in samples.dtypes.items() if dtype == np.dtype(object)}
    renamed = samples.astype(mixed).rename(columns=str).rename(columns={"sample": "sample_label"})
    return renamed.rename_axis("sample")


def _write_part(folder: Path, part: str, write: Callable[[Path], Any]) -> str:
    staged = folder / part
    with atomic_file(staged) as temporary:
        write(temporary)
    return staged.replace(staged.with_stem(f"{staged.stem}-{_checksum(staged)}")).name


def _parts(folder: Path) -> dict[str, Path]:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValidationError):
        raise _damaged(folder / MANIFEST) from None
    if manifest.format_version > FORMAT_VERSION:
        raise PreciseError(
            f"{folder.name} was stored by a newer PRECISE Explorer. Upgrade to open it."
        )
    parts = {part: folder / Path(name).name for part, name in manifest.files.items()}
    if not {"description.json", "expression.npy", "genes.parquet", "samples.parquet"} <= set(parts):
        raise _damaged(folder / MANIFEST)
    for path in parts.values():
        if not path.is_file():
            raise _damaged(path)
    return parts


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _verified(path: Path) -> Path:
    if not path.stem.endswith(_checksum(path)):
        raise _damaged(path)
    return path


def _damaged(path: Path) -> PreciseError:
    return PreciseError(
        f"The stored cohort {path.parent.name} is damaged: {path.name} is missing or has changed. "
        f"Restore {path.parent} from a backup, or delete the cohort and import it again."
    )
