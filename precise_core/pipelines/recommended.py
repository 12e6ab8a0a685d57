"""The default method: a broad and a focused ridge regression on the drug's specific response."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.baselines import GeneSpace, z_scored
from precise_core.pipelines.fit import Fit, gene_moments
from precise_core.pipelines.ridge import Ridge
from precise_core.pipelines.row_maps import Affine
from precise_core.pipelines.specific_response import drug_targets, specific_responses
from precise_core.pipelines.training import TrainingSet
from precise_core.progress import Progress
from precise_core.study import Recipe


@dataclass(frozen=True)
class Settings:
    """The same for every drug and cohort. benchmarks/preclinical_transfer.py varies each one."""

    general_share: float = 0.75
    """How much of the response that general drug sensitivity explains is taken away."""
    borrowing: float = 1.0
    """The weight of a drug with the same targets and perfectly correlated responses."""
    spread_power: float = 0.5
    """0 gives every gene the same variance, and 1 leaves the variances as they are."""
    broad_penalty: float = 1.0
    focus_share: float = 0.5
    focus_genes: int = 100
    focus_penalty: float = 100.0
    target_boost: float = 2.0
    """The head start of a drug's annotated target genes in the choice of focus genes."""


FROZEN = Settings()


def fit_recommended(
    source: Cohort,
    target: Cohort,
    training: TrainingSet,
    recipe: Recipe,
    progress: Progress,
    settings: Settings = FROZEN,
) -> Fit:
    progress(0, "Pooling the responses")
    space, ridge = _prepared(source, target, settings.spread_power)
    responses = specific_responses(
        source, training, recipe, settings.general_share, settings.borrowing
    )
    progress(0.3, "Fitting the drugs")
    places = {gene.upper(): place for place, gene in enumerate(space.genes.tolist())}
    targets = drug_targets(source)
    target_genes = [
        [places[gene] for gene in targets[drug] if gene in places] for drug in training.sensitivity
    ]
    weights = blended_weights(space, ridge, responses, target_genes, settings)
    return space.as_fit(target, weights, np.zeros(weights.shape[1]))


def blended_weights(
    space: GeneSpace,
    ridge: Ridge,
    responses: np.ndarray,
    target_genes: list[list[int]],
    settings: Settings = FROZEN,
) -> np.ndarray:
    """Genes x drugs: ridge on all genes, averaged with ridge on those that it weighs most."""
    weights = ridge.fit(responses, penalties=[settings.broad_penalty]).weights
    for column, own_targets in enumerate(target_genes):
        promise = np.abs(weights[:, column])
        promise[own_targets] *= settings.target_boost
        chosen, focused = _focused(space.lines.T, responses[:, column], promise, settings)
        weights[:, column] *= 1 - settings.focus_share
        weights[chosen, column] += settings.focus_share * focused
    return weights


def _focused(
    by_gene: np.ndarray, response: np.ndarray, promise: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge on the most promising genes, each penalised less the further it clears the cut.

    A gene at the cut has no say, so neither a tie nor a rounding error can move a score.
    """
    count = min(settings.focus_genes, len(promise) - 1)
    order = np.argpartition(-promise, count)
    chosen, measured = order[:count], ~np.isnan(response)
    freedom = promise[chosen] - promise[order[count]]
    freedom /= np.linalg.norm(freedom) or 1
    genes = by_gene[chosen].compress(measured, axis=1)
    genes -= genes.mean(axis=1, keepdims=True)
    genes *= freedom[:, None]
    penalised = genes @ genes.T + settings.focus_penalty * np.eye(count)
    return chosen, freedom * np.linalg.solve(penalised, genes @ response[measured])


@lru_cache(maxsize=3)
def _prepared(source: Cohort, target: Cohort, power: float) -> tuple[GeneSpace, Ridge]:
    space = pareto_scaled(source, target, shared_genes(source, target), power)
    return space, Ridge(space.lines)


def pareto_scaled(
    source: Cohort, target: Cohort, genes: pd.Index, power: float = FROZEN.spread_power
) -> GeneSpace:
    """Scaled within each cohort, but only so far that a barely expressed gene stays small."""
    standard = z_scored(source, target, genes)
    of_lines, of_tumours = (_emphasis(c, genes, power) for c in (source, target))
    if target.scale == "as-is":
        of_tumours = of_lines
    lines = np.asfortranarray(standard.lines * of_lines)
    to_standard = standard.target_map
    target_map = Affine(to_standard.scale * of_tumours, to_standard.shift * of_tumours)
    return GeneSpace(genes, lines, target_map)


def _emphasis(cohort: Cohort, genes: pd.Index, power: float) -> np.ndarray:
    """By gene, from its spread. On an unknown scale, spreads say nothing."""
    spread = gene_moments(cohort, genes)[1]
    if cohort.scale == "as-is" or not spread.any():
        return np.ones_like(spread)
    return (spread / np.median(spread[spread > 0])) ** power
