"""Gene filters. Each takes the homogenized source and returns columns, the best first."""

import numpy as np

from precise_core.errors import PreciseError

SHARE_KEPT = 0.8
EXTREME_GROUP = 50


def all_genes(source: np.ndarray, response: np.ndarray) -> np.ndarray:
    return np.arange(source.shape[1])


def listed_genes(source: np.ndarray, response: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    if not landmarks.any():
        raise PreciseError(
            "No landmark gene is known among the shared genes. Download the list on the Data "
            "page, or add one with 'precise import-genes landmark FILE'."
        )
    return np.flatnonzero(landmarks)


def most_variable(source: np.ndarray, response: np.ndarray) -> np.ndarray:
    return _lowest(-source.var(axis=0))


def most_significant(source: np.ndarray, response: np.ndarray) -> np.ndarray:
    return _lowest(extreme_group_p_values(source, response))


def extreme_group_p_values(source: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Welch's test of the most sensitive against the most resistant samples, for each gene."""
    from scipy.special import stdtr

    size = min(EXTREME_GROUP, len(source) // 2)
    order = response.argsort(kind="stable")
    low, high = source[order[:size]], source[order[-size:]]
    # A gene that is constant in both groups is judged by the gap alone.
    testable = (np.ptp(low, axis=0) > 0) | (np.ptp(high, axis=0) > 0)
    p_values = (low[0] == high[0]).astype(float)
    low, high = low[:, testable], high[:, testable]
    errors = np.array([group.var(axis=0, ddof=1) / size for group in (low, high)])
    statistic = np.abs(low.mean(axis=0) - high.mean(axis=0)) / np.sqrt(errors.sum(axis=0))
    freedom = (size - 1) / ((errors / errors.sum(axis=0)) ** 2).sum(axis=0)
    p_values[testable] = 2 * stdtr(freedom, -statistic)
    return p_values


def _lowest(scores: np.ndarray) -> np.ndarray:
    return scores.argsort(kind="stable")[: max(int(SHARE_KEPT * len(scores)), 1)]
