"""The few leading directions of a matrix, for the steps that remove or keep them."""

import numpy as np

NEGLIGIBLE_VARIANCE = 1e-12


def principal_axes(matrix: np.ndarray, count: int) -> np.ndarray:
    """Right singular vectors (columns x at most `count`), each with its largest entry positive."""
    from scipy.linalg import eigh

    wide = matrix.shape[0] < matrix.shape[1]
    gram = matrix @ matrix.T if wide else matrix.T @ matrix
    variances, vectors = eigh(gram, subset_by_index=(max(len(gram) - count, 0), len(gram) - 1))
    real = np.flatnonzero(variances > NEGLIGIBLE_VARIANCE * variances[-1])[::-1]
    axes = vectors[:, real]
    if wide:
        axes = matrix.T @ axes / np.sqrt(variances[real])
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(real))])
