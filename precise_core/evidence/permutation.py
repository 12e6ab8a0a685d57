"""What the best of many predictors reaches when the outcomes are shuffled.

The maximum statistic (Westfall and Young) keeps the dependence between predictors, so a
thousand copies of one predictor cost no more than that one. Each statistic is a sum of the
predictor's ranks weighted by the outcome, which makes a block of permutations one matrix product.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import ArrayLike

from precise_core.evidence.estimates import row_ranks
from precise_core.evidence.roc import both_groups, many_aucs

PERMUTATIONS = 10_000
ALPHA = 0.025
"""For one-sided p-values, so that a test agrees with the usual two-sided 95% interval."""
_BLOCK = 500
_ROUNDING = 1e-5
_SHUFFLE_BYTES = 64_000_000


@dataclass(frozen=True, eq=False)
class MaxStatistic:
    """Each predictor's AUC, held against the best AUC of all predictors on shuffled outcomes."""

    auc: np.ndarray
    p_adjusted: np.ndarray
    """One-sided. NaN, like `auc`, for a predictor without predictions."""
    best_by_chance: np.ndarray
    """The best AUC in each permutation."""

    @property
    def typical_best(self) -> float:
        return float(np.median(self.best_by_chance))

    @property
    def threshold(self) -> float:
        """The AUC to beat for `p_adjusted` to fall to `ALPHA`."""
        return float(np.quantile(self.best_by_chance, 1 - ALPHA))


def max_statistic(
    predictions: ArrayLike,
    responders: ArrayLike,
    n_permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> MaxStatistic:
    """Correct the AUCs of a predictors x patients matrix for the choice among its rows.

    Rows with NaN take no part. Order the patients as an Endpoint does, and the result
    is the same for any order of samples.
    """
    matrix, positive = np.atleast_2d(np.asarray(predictions, dtype=float)), both_groups(responders)
    complete = np.isfinite(matrix).all(axis=1)
    areas, p_adjusted = np.full((2, len(matrix)), np.nan)
    if not complete.any():
        return MaxStatistic(areas, p_adjusted, np.full(n_permutations, 0.5))
    blocks = _permuted_sums(_centred_ranks(matrix[complete]), positive, n_permutations, seed)
    best = _as_auc(np.concatenate([block.max(axis=0) for block in blocks]), positive)
    areas[complete] = many_aucs(matrix[complete], positive)
    p_adjusted[complete] = upper_tail(best, areas[complete])
    return MaxStatistic(areas, p_adjusted, best)


def permuted_aucs(
    predictions: ArrayLike,
    responders: ArrayLike,
    n_permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> Iterator[np.ndarray]:
    """Blocks (predictors x permutations) of AUCs, on the same shuffles as `max_statistic`."""
    positive = both_groups(responders)
    for block in _permuted_sums(_centred_ranks(predictions), positive, n_permutations, seed):
        yield _as_auc(block, positive)


def rank_z(predictions: ArrayLike, weights: np.ndarray) -> np.ndarray:
    """For each row, its outcome-weighted rank sum in standard errors from chance."""
    return _centred_ranks(predictions) @ weights / _null_spread(weights)


def permuted_extremes(
    predictions: ArrayLike, weights: np.ndarray, n_permutations: int = PERMUTATIONS, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest `rank_z` of any row, in each permutation of `weights`."""
    blocks = _permuted_sums(_centred_ranks(predictions), weights, n_permutations, seed)
    extremes = np.hstack([[block.min(axis=0), block.max(axis=0)] for block in blocks])
    lowest, highest = extremes.astype(float) / _null_spread(weights)
    return lowest, highest


def upper_tail(null: np.ndarray, observed: ArrayLike) -> np.ndarray:
    """Permutation p-values, which count the observed outcomes as one more permutation."""
    below = np.searchsorted(np.sort(null), np.asarray(observed) - _ROUNDING)
    return (1 + len(null) - below) / (1 + len(null))


def _centred_ranks(predictions: ArrayLike) -> np.ndarray:
    """Doubled, so that they are whole numbers and their sums are exact in single precision."""
    ranks = np.atleast_2d(row_ranks(predictions))
    return 2 * ranks - (ranks.shape[1] + 1)


def _null_spread(weights: np.ndarray) -> float:
    """That of a predictor without ties, so that the order of z is the order of AUC."""
    n = len(weights)
    return float(np.std(weights) * n * np.sqrt((n + 1) / 3))


def _permuted_sums(
    ranks: np.ndarray, weights: np.ndarray, n_permutations: int, seed: int
) -> Iterator[np.ndarray]:
    ranks, weights = ranks.astype(np.float32), weights.astype(np.float32)
    shuffles = _shuffles(len(weights), n_permutations, seed)
    for start in range(0, n_permutations, _BLOCK):
        yield ranks @ weights.take(shuffles[start : start + _BLOCK]).T


@cached(LRUCache(_SHUFFLE_BYTES, getsizeof=lambda shuffles: shuffles.nbytes), lock=Lock())
def _shuffles(n: int, n_permutations: int, seed: int) -> np.ndarray:
    """Kept, because drawing them costs more than the test of a few predictors does."""
    orders = np.tile(np.arange(n, dtype=np.min_scalar_type(n)), (n_permutations, 1))
    return np.random.default_rng(seed).permuted(orders, axis=1, out=orders)


def _as_auc(sums: np.ndarray, positive: np.ndarray) -> np.ndarray:
    return 0.5 + sums.astype(float) / (2 * positive.sum() * (~positive).sum())
