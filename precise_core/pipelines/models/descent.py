"""Coordinate descent on the Gram matrices of each fold's working set of genes."""

from typing import NamedTuple

import numpy as np
from numba import njit

MAX_SWEEPS = 20_000
kernel = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")


class Folds(NamedTuple):
    """The training sets of a cross-validation. The last is the whole source."""

    features: np.ndarray
    """Genes x samples."""
    shares: np.ndarray
    """Folds x samples: one over the count of training samples, or 0 when held out."""
    means: np.ndarray
    inverse_sds: np.ndarray


class WorkingSets(NamedTuple):
    """By fold, the genes that may have a weight. From `genes` on, they are in order of entry."""

    sizes: np.ndarray
    members: np.ndarray
    genes: np.ndarray
    weights: np.ndarray
    previous_weights: np.ndarray
    covariances: np.ndarray
    """With the response."""
    grams: np.ndarray


@kernel
def admit(folds: Folds, sets: WorkingSets, entering: np.ndarray, covariances: np.ndarray) -> None:
    """Append genes to the working sets, and extend the Gram matrices to them."""
    n_genes, n_samples = folds.features.shape
    weighted = np.zeros((4, n_samples), folds.features.dtype)
    for fold in range(len(sets.sizes)):
        genes, gram, shares = sets.genes[fold], sets.grams[fold], folds.shares[fold]
        means, inverse_sds = folds.means[fold], folds.inverse_sds[fold]
        first = size = sets.sizes[fold]
        for gene in range(n_genes):
            if entering[fold, gene]:
                genes[size] = gene
                sets.members[fold, gene] = True
                sets.covariances[fold, size] = covariances[fold, gene]
                size += 1
        sets.sizes[fold] = size
        # Four newcomers at a time, so that each member's values are read once for all four.
        for new in range(first, size, 4):
            count = min(4, size - new)
            for k in range(count):
                gene = genes[new + k]
                values, mean, scale = folds.features[gene], means[gene], inverse_sds[gene]
                for i in range(n_samples):
                    weighted[k, i] = (values[i] - mean) * scale * shares[i]
            for member in range(new + count):
                products = _four_products(weighted, folds.features[genes[member]])
                for k in range(count):
                    product = products[k] * inverse_sds[genes[member]]
                    gram[new + k, member] = gram[member, new + k] = product


@kernel
def _four_products(rows: np.ndarray, values: np.ndarray) -> tuple[float, float, float, float]:
    a = b = c = d = values.dtype.type(0)
    for i in range(len(values)):
        a += rows[0, i] * values[i]
        b += rows[1, i] * values[i]
        c += rows[2, i] * values[i]
        d += rows[3, i] * values[i]
    return a, b, c, d


@kernel
def descend(
    folds: Folds,
    sets: WorkingSets,
    centred: np.ndarray,
    threshold: float,
    ridge: np.ndarray,
    momentum: float,
    tolerance: float,
    residuals: np.ndarray,
) -> None:
    """Solve each fold on its working set, and write its residuals for all samples."""
    real = residuals.dtype.type
    for fold in range(len(sets.sizes)):
        size, gram, weights = sets.sizes[fold], sets.grams[fold], sets.weights[fold]
        gradient = sets.covariances[fold, :size].copy()
        for j in range(size):
            if momentum:
                # The path is piecewise linear, so its last move foretells the next.
                weight = weights[j]
                guess = weight + momentum * (weight - sets.previous_weights[fold, j])
                sets.previous_weights[fold, j] = weight
                weights[j] = guess if guess * weight > 0 else 0
            if weights[j]:
                _subtract(gradient, gram, j, weights[j])

        limit, shrinkage = real(threshold), real(1 / (1 + ridge[fold]))
        for _ in range(MAX_SWEEPS):
            largest = real(0)
            for j in range(size):
                free = gradient[j] + weights[j]
                change = (free - min(max(free, -limit), limit)) * shrinkage - weights[j]
                if change:
                    weights[j] += change
                    _subtract(gradient, gram, j, change)
                    largest = max(largest, change * change)
            if largest < tolerance:
                break

        residual, offset = residuals[fold], 0.0
        residual.fill(0)
        for j in range(size):
            if weights[j]:
                gene = sets.genes[fold, j]
                weight = weights[j] * folds.inverse_sds[fold, gene]
                _subtract(residual, folds.features, gene, weight)
                offset += weight * folds.means[fold, gene]
        for i in range(len(residual)):
            residual[i] += centred[fold, i] + offset


@njit(inline="always")
def _subtract(vector: np.ndarray, matrix: np.ndarray, row: int, times: float) -> None:
    for i in range(len(vector)):
        vector[i] -= times * matrix[row, i]
