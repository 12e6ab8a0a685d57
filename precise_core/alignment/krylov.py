"""Principal components of a large cohort by block Lanczos, which forms no Gram matrix."""

import numpy as np

from precise_core.alignment.centred import Centred
from precise_core.alignment.gram import skew_signs

BLOCK = 48
BASIS_PER_COMPONENT = 6
SINGLE_RANK_TOLERANCE = 1e-6


def krylov_loadings(cohort: Centred, count: int, seed: int = 0) -> np.ndarray:
    """The top principal components, genes x components, orthonormal in double precision.

    The cost is linear in the samples. The start is drawn among the genes, so sample order
    changes only the rounding.
    """
    matrix = cohort.single_precision()
    size = min(BASIS_PER_COMPONENT * max(count, BLOCK), cohort.n_genes)
    basis = np.empty((size, cohort.n_genes), np.float32)
    scores = np.empty((size, cohort.n_samples), np.float32)
    random = np.random.default_rng(seed)
    block = random.standard_normal((BLOCK, cohort.n_genes), np.float32)
    for start in range(0, size, BLOCK):
        rows = slice(start, min(start + BLOCK, size))
        basis[rows] = _orthonormal_to(basis[:start], block[: rows.stop - start], random)
        scores[rows] = basis[rows] @ matrix.T
        block = scores[rows] @ matrix
    precise_scores = scores.astype(np.float64)
    values, vectors = np.linalg.eigh(precise_scores @ precise_scores.T)
    leading = vectors[:, values > SINGLE_RANK_TOLERANCE**2 * values[-1]][:, ::-1][:, :count]
    leading = leading * skew_signs(precise_scores.T @ leading)
    return _orthonormal_rows(leading.T @ basis).T


def _orthonormal_to(
    basis: np.ndarray, block: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The part of a block that is new. A trace of noise keeps it of full rank once the data's
    own directions run out, and the second pass removes what rounding left of the basis."""
    noise = random.standard_normal(block.shape, np.float32)
    block = block + noise * np.float32(1e-6 * block.std() or 1)
    for _ in range(2):
        block = _orthonormal_rows(block - (block @ basis.T) @ basis).astype(np.float32)
    return block


def _orthonormal_rows(rows: np.ndarray) -> np.ndarray:
    """Gram-Schmidt by Cholesky, many times quicker than Householder on so long a matrix."""
    rows = rows.astype(np.float64)
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.T)) @ rows
