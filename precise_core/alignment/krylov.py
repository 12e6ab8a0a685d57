"""Principal components of a large cohort by block Lanczos, which forms no Gram matrix."""

from collections.abc import Callable

import numpy as np

BLOCK = 48
BASIS_PER_COMPONENT = 8


def krylov_directions(
    matrix: np.ndarray, count: int, report: Callable[[float], None]
) -> np.ndarray:
    """Genes x the top principal components of centred float32 samples x genes.

    The cost is linear in the samples.
    """
    n_samples, n_genes = matrix.shape
    size = min(BASIS_PER_COMPONENT * max(count, BLOCK), n_genes)
    basis = np.empty((size, n_genes), np.float32)
    scores = np.empty((size, n_samples), np.float32)
    random = np.random.default_rng(0)
    block = random.standard_normal((BLOCK, n_genes), np.float32)
    for start in range(0, size, BLOCK):
        report(start / size)
        rows = slice(start, min(start + BLOCK, size))
        basis[rows] = _orthonormal_to(basis[:start], block[: rows.stop - start], random)
        scores[rows] = basis[rows] @ matrix.T
        block = scores[rows] @ matrix
    double = scores.astype(np.float64)
    _, blends = np.linalg.eigh(double @ double.T)
    return (blends[:, -count:].T @ basis).T


def _orthonormal_to(
    basis: np.ndarray, block: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The part of a block that is new. A trace of noise keeps it of full rank once the data's
    own directions run out, and the later passes remove what rounding left of the basis."""
    noise = random.standard_normal(block.shape, np.float32) * np.float32(1e-6 * block.std() or 1)
    block = block - (block @ basis.T) @ basis + noise
    for _ in range(2):
        block = _orthonormal_rows(block - (block @ basis.T) @ basis).astype(np.float32)
    return block


def _orthonormal_rows(rows: np.ndarray) -> np.ndarray:
    """Gram-Schmidt by Cholesky, many times quicker than Householder on so long a matrix."""
    rows = rows.astype(np.float64)
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.T)) @ rows
