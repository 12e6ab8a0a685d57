"""Inner products between samples, and principal components from them alone."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dsyrk

from precise_core.alignment.centred import Centred

RANK_TOLERANCE = 1e-10


class Grams(NamedTuple):
    """Inner products, or a kernel, within each cohort and between them (source x target)."""

    source: np.ndarray
    target: np.ndarray
    cross: np.ndarray


def gram(*cohorts: Centred) -> np.ndarray:
    """Inner products of all the samples, the cohorts' rows following one another."""
    size = sum(cohort.n_samples for cohort in cohorts)
    lower = np.zeros((size, size), order="F")
    for genes in cohorts[0].gene_blocks():
        block = np.vstack([cohort.block(genes) for cohort in cohorts])
        lower = dsyrk(1.0, block.T, beta=1.0, c=lower, trans=True, lower=True, overwrite_c=True)
    return mirrored(lower)


def mirrored(lower: np.ndarray) -> np.ndarray:
    """The symmetric matrix with this lower triangle."""
    return np.where(np.tri(len(lower), dtype=bool), lower, lower.T)


def linear_grams(source: Centred, target: Centred) -> Grams:
    """All that a kernel, or an alignment of any subset of the samples, needs of the genes."""
    joint, split = gram(source, target), source.n_samples
    return Grams(joint[:split, :split], joint[split:, split:], joint[:split, split:])


def double_centre(products: np.ndarray) -> np.ndarray:
    """The inner products after moving the rows' samples and the columns' each to their own mean."""
    centred = products - products.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


def leading_coefficients(products: np.ndarray, count: int) -> np.ndarray:
    """The top principal components as combinations of the samples (samples x components).

    `products` is a Gram or kernel matrix, centred or not, such as the sub-block of a fold. Each
    component has unit length and coefficients that sum to 0, so `rows @ coefficients` scores any
    samples, up to a constant, from their products with these. There are fewer than `count` if
    the rank is lower. The work is done in the precision of `products`.
    """
    size = len(products)
    values, vectors = eigh(
        double_centre(products).T,
        subset_by_index=(max(size - count, 0), size - 1),
        overwrite_a=True,
        check_finite=False,
    )
    tolerance = max(RANK_TOLERANCE, 10 * np.finfo(products.dtype).eps)
    real = values > tolerance * max(values[-1], products.diagonal().max())
    vectors = vectors[:, real][:, ::-1]
    return (vectors - vectors.mean(axis=0)) * (skew_signs(vectors) / np.sqrt(values[real][::-1]))


def skew_signs(scores: np.ndarray) -> np.ndarray:
    """By column, the sign that puts the longer tail on the positive side, in any sample order."""
    return np.where(np.einsum("ij,ij,ij->j", scores, scores, scores) < 0, -1, 1).astype(
        scores.dtype
    )
