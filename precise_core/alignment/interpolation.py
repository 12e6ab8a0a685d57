"""The path from a source vector to its target vector, and where the cohorts meet on it."""

import numpy as np

TAU_GRID = np.arange(101) / 100
SMALLEST_ANGLE = 1e-4


def geodesic_weights(angle: np.ndarray | float, tau: np.ndarray | float) -> np.ndarray:
    """The weights of the source and of the target vector (first axis), `tau` of the way along."""
    turn = np.divide(angle, np.pi)
    shares = np.broadcast_arrays(1 - np.asarray(tau), tau, turn)[:2]
    return np.array([share * np.sinc(share * turn) / np.sinc(turn) for share in shares])


def flow_weights(angles: np.ndarray) -> np.ndarray:
    """Weights (source or target vector x 2 features x pairs) of the geodesic flow kernel.

    The inner products of these features are the integral over every point of the paths. The
    kernel's block [[A, B], [B, A]] has the sum and the difference as its eigenvectors.
    """
    angles = np.maximum(angles, SMALLEST_ANGLE)
    ratio = np.sin(angles) / angles
    along = np.sqrt((1 + ratio) / 8) / np.cos(angles / 2)
    across = np.sqrt((1 - ratio) / 8) / np.sin(angles / 2)
    return np.array([[along, across], [along, -across]])


def ks_along(weights: np.ndarray, scores: np.ndarray, n_source: int) -> np.ndarray:
    """The two-sample Kolmogorov-Smirnov statistic at several points of one path.

    `weights` is points x 2 and `scores` is 2 x samples, the source's samples first.
    """
    n_pooled = scores.shape[1]
    pooled = weights.astype(scores.dtype) @ scores
    # The last bit of each number says which cohort it is from, so a plain sort does for argsort.
    bits = pooled.view(f"i{pooled.itemsize}")
    bits[:, :n_source] |= 1
    bits[:, n_source:] &= ~1
    pooled.sort(axis=1)
    from_source = (bits.astype(np.uint8) & 1).view(bool)
    ranks = np.flatnonzero(from_source).reshape(len(weights), n_source)
    # The target's lead just before each source sample, in whole units so that ties are exact.
    lead = np.multiply(ranks, n_source, out=ranks)
    lead -= np.arange(n_source) * n_pooled
    row_starts = np.arange(len(weights)) * n_pooled * n_source
    n_target = n_pooled - n_source
    widest = np.maximum(lead.max(axis=1) - row_starts, row_starts - lead.min(axis=1) + n_target)
    return widest / (n_source * n_target)
