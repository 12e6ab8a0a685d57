"""Ridge on genes: z-scored within each cohort, as they are, or corrected with ComBat."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.pipelines.fit import Fit, Scorer, gene_matrix, gene_moments, reciprocal
from precise_core.pipelines.homogenizers import combat_maps
from precise_core.pipelines.ridge import Ridge
from precise_core.pipelines.row_maps import Affine
from precise_core.pipelines.training import TrainingSet, general_sensitivity
from precise_core.progress import Progress
from precise_core.study import Recipe

MIN_TARGET_SAMPLES = 3


@dataclass(frozen=True, eq=False)
class GeneSpace:
    """The source's genes as a method sees them, and what brings the target's there."""

    genes: pd.Index
    lines: np.ndarray
    target_map: Affine

    def scorer(self, weights: np.ndarray, intercepts: np.ndarray) -> Scorer:
        """From weights on `lines` to weights on the target's own expression."""
        scale, shift = self.target_map.scale, self.target_map.shift
        return Scorer(self.genes, scale[:, None] * weights, intercepts + shift @ weights)

    def as_fit(self, target: Cohort, weights: np.ndarray, intercepts: np.ndarray) -> Fit:
        scorer = self.scorer(weights, intercepts)
        return Fit(
            scorer.score_cohort(target),
            self.genes,
            lambda rows: self.lines[rows] @ weights + intercepts,
            lambda: scorer,
        )


def fit_baseline(
    source: Cohort, target: Cohort, training: TrainingSet, recipe: Recipe, progress: Progress
) -> Fit:
    space, ridge = _prepared(source, target, recipe.method, training.general is not None)
    fitted = ridge.fit(
        training.sensitivity.to_numpy(), source.patients.to_numpy(), progress=progress
    )
    return space.as_fit(target, fitted.weights, fitted.intercepts)


def z_scored(source: Cohort, target: Cohort, genes: pd.Index) -> GeneSpace:
    """Genes that do not vary within the target are left out of the fit."""
    if target.n_samples < MIN_TARGET_SAMPLES:
        raise PreciseError(
            f"Genes cannot be standardised within {target.name}, which has {target.n_samples} of "
            f"the {MIN_TARGET_SAMPLES} samples needed. Train on a larger cohort from the same "
            "platform ('precise train'), then score these samples ('precise score')."
        )
    centre, spread = gene_moments(target, genes)
    line_centre, line_spread = gene_moments(source, genes)
    lines = gene_matrix(source, genes)
    lines -= line_centre
    lines *= reciprocal(line_spread) * (spread > 0)
    return GeneSpace(genes, lines, Affine(reciprocal(spread), -centre * reciprocal(spread)))


def _raw(source: Cohort, target: Cohort, genes: pd.Index) -> GeneSpace:
    identity = Affine(np.ones(len(genes)), np.zeros(len(genes)))
    return GeneSpace(genes, gene_matrix(source, genes), identity)


def _combat(source: Cohort, target: Cohort, genes: pd.Index) -> GeneSpace:
    lines = gene_matrix(source, genes)
    source_map, target_map = combat_maps(lines, target.expression[genes].to_numpy())
    return GeneSpace(genes, source_map(lines), target_map)


GENE_SPACES = {"ridge": z_scored, "raw-ridge": _raw, "combat-ridge": _combat}


@lru_cache(maxsize=3)
def _prepared(source: Cohort, target: Cohort, method: str, adjust: bool) -> tuple[GeneSpace, Ridge]:
    space = GENE_SPACES[method](source, target, shared_genes(source, target))
    general = general_sensitivity(source) if adjust else None
    return space, Ridge(space.lines, None if general is None else general.to_numpy()[:, None])
