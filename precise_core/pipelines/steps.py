"""The choices at each step of a pipeline, by name, and the way to add one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines import gene_filters, homogenizers, preprocessors
from precise_core.pipelines import response_transforms as transforms
from precise_core.pipelines.models.registry import MODELS, PAPER_MODELS, Model
from precise_core.pipelines.row_maps import Adjusted
from precise_core.study import Pipeline

STAGES = {
    "response": "Response transform",
    "homogenizer": "Homogenizer",
    "genes": "Gene filter",
    "features": "Feature preprocessor",
    "model": "Model",
}
"""The fields of a `Pipeline`, in order, with their titles."""
PRECISE = "precise"


class Change(IntEnum):
    """What can be done to each gene of the source. Each kind includes those before it."""

    NONE = 0
    SHIFT = 1
    AFFINE = 2
    ANY = 3


@dataclass(frozen=True)
class Step:
    """One choice before the model, with the facts that let pipelines share work."""

    name: str
    label: str
    function: Callable[..., Any] = field(compare=False)
    makes: Change = Change.ANY
    """What it does to the source."""
    ignores: Change = Change.NONE
    """What may be done to both cohorts beforehand without changing its result."""
    needs: Literal["landmarks", "controls", "genes"] | None = None
    """The array of the Problem that `function` takes as its last argument."""
    seconds: float = field(default=0.0, compare=False)
    """Rough CPU time for a million values."""
    n_features: Callable[[int], int] = field(default=int, compare=False)
    """Roughly how many columns it leaves, of those it gets."""


class Steps(NamedTuple):
    """A `Pipeline` with its names looked up, which is how it travels to a worker."""

    response: Step
    homogenizer: Step
    genes: Step
    features: Step
    model: Model


def _most(n_genes: int) -> int:
    return int(gene_filters.SHARE_KEPT * n_genes)


def _by_name(*steps: Step) -> dict[str, Step]:
    return {step.name: step for step in steps}


UNCHANGED = Step("none", "None", homogenizers.unchanged, makes=Change.NONE)

# fmt: off
CHOICES: dict[str, dict[str, Any]] = {
    "response": _by_name(
        Step("none", "None", transforms.untransformed),
        Step("logarithm", "Logarithm", transforms.logarithm),
        Step("powertransform", "Power transform", transforms.power_transform),
        Step("binarization_cutoff", "Median split", transforms.median_split),
        Step("binarization_kmeans", "k-means split", transforms.kmeans_split),
    ),
    "homogenizer": _by_name(
        UNCHANGED,
        Step("limma", "limma", homogenizers.limma, makes=Change.SHIFT, seconds=0.005),
        Step("combat", "ComBat", homogenizers.combat, makes=Change.AFFINE, seconds=0.01),
        Step("quantile", "Quantile", homogenizers.quantile, seconds=0.06),
        Step("ruv", "RUV", homogenizers.ruv, needs="controls", seconds=0.05),
        Step("ruv4", "RUV4", homogenizers.ruv4, needs="controls", seconds=0.06),
        Step("yugene", "YuGene", homogenizers.yugene, seconds=0.06),
    ),
    "genes": _by_name(
        Step("all", "All genes", gene_filters.all_genes, ignores=Change.ANY),
        Step("landmarkgenes", "Landmark genes", gene_filters.listed_genes, ignores=Change.ANY,
             needs="landmarks"),
        Step("variance", "Variance", gene_filters.most_variable, ignores=Change.SHIFT,
             n_features=_most),
        Step("pvalue", "p-value", gene_filters.most_significant, ignores=Change.AFFINE,
             n_features=_most),
    ),
    "features": _by_name(
        UNCHANGED,
        Step("zscore_genewise", "Gene z-scores", preprocessors.gene_scores, makes=Change.AFFINE,
             ignores=Change.AFFINE, seconds=0.01),
        Step("zscore_samplewise", "Sample z-scores", preprocessors.sample_scores, seconds=0.01),
        Step("pca", "PCA", preprocessors.pca, ignores=Change.SHIFT, seconds=0.05,
             n_features=partial(min, preprocessors.COMPONENTS)),
        Step(PRECISE, "PRECISE", preprocessors.consensus_features, seconds=0.15,
             n_features=partial(min, 40)),
    ),
    "model": MODELS,
}
# fmt: on
BUILT_IN = {stage: tuple(CHOICES[stage]) for stage in STAGES} | {"model": PAPER_MODELS}
PAPER_CHOICES = {
    stage: tuple(name for name in names if name != PRECISE) for stage, names in BUILT_IN.items()
}


def find_choice(stage: str, name: str) -> Any:
    """The `Step` or `Model` that a name means, whatever its case."""
    choices = CHOICES[stage]
    if found := choices.get(name) or choices.get(name.lower()):
        return found
    raise PreciseError(
        f"There is no {STAGES[stage].lower()} '{name}'. {did_you_mean(name, choices)}"
    )


def label_of(stage: str, name: str) -> str:
    return CHOICES[stage][name].label if name in BUILT_IN[stage] else name


def resolve(pipeline: Pipeline) -> Steps:
    return Steps(*(find_choice(stage, getattr(pipeline, stage)) for stage in STAGES))


def register_step(stage: str, name: str, function: Callable[..., Any]) -> None:
    """Offer a function as a further choice at one step of the scan, in this Python process.

    Parameters
    ----------
    stage
        Decides what `function` gets and returns. Tables are samples x genes, and a response is
        an array that is high for resistant models.

        - `response`: `function(response)` returns the transformed response.
        - `homogenizer`: `function(source, target)` returns both tables, in the same shapes.
        - `genes`: `function(source, response)` returns the names of the genes to keep.
        - `features`: `function(source, target)` returns both, with any common columns.
    name
        What grids and pipelines call it.

    Examples
    --------
    >>> register_step("genes", "top100", lambda source, _: source.var().nlargest(100).index)
    >>> del CHOICES["genes"]["top100"]
    """
    if stage not in _ADAPTERS:
        raise PreciseError(
            f"A step cannot be added at '{stage}'. {did_you_mean(stage, _ADAPTERS)} "
            "For a model, use register_model."
        )
    if name.lower() in BUILT_IN[stage]:
        raise PreciseError(f"'{name}' is built in. Choose another name.")
    if not callable(function):
        raise PreciseError(f"The step '{name}' must be a function.")
    adapted = partial(_ADAPTERS[stage], function)
    CHOICES[stage][name] = Step(name, name, adapted, needs=None if stage == "response" else "genes")


# Users' functions get copies, because other pipelines share the matrices.


def _own_response(function: Callable[..., Any], response: np.ndarray) -> np.ndarray:
    return _checked(function(response.copy()), response.shape)


def _own_filter(
    function: Callable[..., Any], source: np.ndarray, response: np.ndarray, genes: np.ndarray
) -> np.ndarray:
    kept = list(function(pd.DataFrame(source, columns=genes, copy=True), response.copy()))
    columns = np.flatnonzero(pd.Index(genes).isin(kept))
    if not len(columns):
        raise PreciseError("The filter kept no gene. It must return names of its table's columns.")
    return columns


def _own_tables(
    function: Callable[..., Any],
    source: np.ndarray,
    target: np.ndarray,
    genes: np.ndarray,
    keeps_genes: bool = False,
) -> Adjusted:
    first, second = function(*(pd.DataFrame(m, columns=genes, copy=True) for m in (source, target)))
    width = len(genes) if keeps_genes else np.shape(first)[-1]
    return Adjusted(_checked(first, (len(source), width)), _checked(second, (len(target), width)))


def _checked(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    array = np.ascontiguousarray(values, dtype=float)
    if array.shape != shape:
        raise PreciseError(f"An added step returned the shape {array.shape} in place of {shape}.")
    if not np.isfinite(array).all():
        raise PreciseError("An added step returned missing or infinite values.")
    return array


_ADAPTERS: dict[str, Callable[..., Any]] = {
    "response": _own_response,
    "homogenizer": partial(_own_tables, keeps_genes=True),
    "genes": _own_filter,
    "features": _own_tables,
}
