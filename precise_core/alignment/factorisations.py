"""Factors other than principal components."""

import warnings
from typing import Any

import numpy as np

from precise_core.alignment.centred import Centred
from precise_core.alignment.gram import skew_signs
from precise_core.errors import PreciseError

NMF_SWEEPS = 40
ICA_SWEEPS = 100


def independent_rotation(scores: np.ndarray, seed: int) -> np.ndarray:
    """The rotation of principal components that makes their scores most independent.

    ICA whitens by PCA, so its factors span the same space. They are ordered by variance.
    """
    from sklearn.decomposition import FastICA

    ica = FastICA(whiten=False, max_iter=ICA_SWEEPS, random_state=seed)
    # Among near-Gaussian components the iteration is chaotic, so it must see the very same
    # numbers whatever the order of the samples.
    white = (scores / scores.std(axis=0)).round(3)
    rotation = _fitted(ica, white[np.lexsort(white.T)]).components_.T
    rotated = scores @ rotation
    return (rotation * skew_signs(rotated))[:, np.argsort(-rotated.var(axis=0))]


def nmf_loadings(cohort: Centred, count: int, seed: int) -> np.ndarray:
    """Non-negative factors of each gene's excess over its lowest value, orthonormalised."""
    from sklearn.decomposition import NMF

    matrix = cohort.in_own_order(np.float32)
    matrix -= matrix.min(axis=0)
    nmf = NMF(count, init="nndsvda", max_iter=NMF_SWEEPS, random_state=seed)
    return _orthonormal(_fitted(nmf, matrix).components_.T)


def transformer_loadings(cohort: Centred, transformer: Any) -> np.ndarray:
    """The `components_` of a scikit-learn transformer fitted to the cohort, orthonormalised."""
    from sklearn.base import clone
    from sklearn.utils import get_tags

    matrix = cohort.in_own_order(np.float64)
    if get_tags(transformer).input_tags.positive_only:
        matrix -= matrix.min(axis=0)
    fitted = clone(transformer).fit(matrix)
    if not hasattr(fitted, "components_"):
        raise PreciseError(
            f"{type(transformer).__name__} has no components_, so it gives no linear factors. "
            "Use a transformer such as PCA, SparsePCA or FactorAnalysis, or choose a kernel."
        )
    return _orthonormal(fitted.components_.T @ np.eye(fitted.components_.shape[0]))


def _fitted(estimator: Any, matrix: np.ndarray) -> Any:
    """The sweeps are capped on purpose: the space that the factors span settles sooner than
    each factor does, and only the space decides the principal vectors."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return estimator.fit(matrix)


def _orthonormal(components: np.ndarray) -> np.ndarray:
    """The nearest orthonormal columns, or a basis of their span if some are redundant."""
    components = components.astype(np.float64)
    left, sizes, right = np.linalg.svd(components, full_matrices=False)
    real = sizes > 1e-7 * sizes[0]
    return left @ right if real.all() else left[:, real]
