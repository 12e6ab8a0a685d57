"""One cohort's principal components as weights on genes, by the solver that suits its size."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import sgemm, ssyrk

from precise_core.alignment.centred import Centred
from precise_core.alignment.gram import (
    RANK_TOLERANCE,
    gram,
    leading_coefficients,
    mirrored,
    skew_signs,
)
from precise_core.alignment.krylov import krylov_directions

MAX_DOUBLE_SAMPLES = 300
MAX_GRAM_SAMPLES = 3000
SINGLE_RANGE = 1e4
"""The widest ratio of the components' variances that single precision resolves well."""


def leading_directions(cohort: Centred, count: int, report: Callable[[float], None]) -> np.ndarray:
    """Genes x directions that span the top `count` components, or all there are.

    The search runs in single precision, at twice the speed, where that is safe. `refinement`
    then finds the components within this span in double precision. `report` takes the share done.
    """
    report(0)
    if cohort.n_samples > MAX_GRAM_SAMPLES:
        return krylov_directions(cohort.in_own_order(np.float32), count, report)
    if cohort.n_samples > MAX_DOUBLE_SAMPLES:
        matrix = cohort.in_own_order(np.float32)
        # SciPy's BLAS, like the eigenproblem: NumPy's has its own threads, which would spin.
        coefficients = leading_coefficients(
            mirrored(ssyrk(1, matrix.T, trans=True, lower=True)), count
        )
        inverse_variances = np.square(coefficients).sum(axis=0)
        is_full = len(inverse_variances) == count
        if is_full and inverse_variances[-1] < SINGLE_RANGE * inverse_variances[0]:
            return sgemm(1, matrix.T, coefficients).astype(np.float64)
    return cohort.combine(leading_coefficients(gram(cohort), count))


def refinement(directions: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Directions x components: the orthonormal blends of most variance (Rayleigh-Ritz)."""
    variances, blends = eigh(scores.T @ scores, directions.T @ directions)
    blends = blends[:, variances > RANK_TOLERANCE * variances[-1]][:, ::-1]
    return blends * skew_signs(scores @ blends)


def principal_components(cohort: Centred, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Genes x components, and the samples' scores on them."""
    directions = leading_directions(cohort, count, lambda done: None)
    scores = cohort.project(directions)
    blends = refinement(directions, scores)
    return directions @ blends, scores @ blends
