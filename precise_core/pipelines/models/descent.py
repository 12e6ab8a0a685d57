"""Coordinate descent on the Gram matrices of each fold's working set of genes."""

from typing import NamedTuple

import numpy as np
from numba import njit

from precise_core.pipelines.models import lanes

MAX_SWEEPS = 20_000
TILE = 4
kernel = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")


class Folds(NamedTuple):
    """The training sets of a cross-validation. The last is the whole source."""

    features: np.ndarray
    """Genes x samples, then zeros to the end of a cache line."""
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
def multiply(rows: np.ndarray, features: np.ndarray, genes: np.ndarray, out: np.ndarray) -> None:
    """`rows @ features[genes].T`, for a count of rows that TILE divides.

    For so few rows, BLAS spends most of its time repacking the features.
    """
    length, last = rows.shape[1], len(genes) - 1
    for first in range(0, len(genes), 2):
        second = min(first + 1, last)
        x_at, y_at = genes[first] * length, genes[second] * length
        for row in range(0, len(rows), TILE):
            ahead = genes[min(first + 2 + row // TILE, last)] * length
            ax = bx = cx = dx = ay = by = cy = dy = lanes.zeros_like(rows)
            for i in range(0, length, lanes.WIDTH):
                lanes.prefetch(features, ahead + i)
                x, y = lanes.load_reals(features, x_at + i), lanes.load_reals(features, y_at + i)
                a = lanes.load_reals(rows, row * length + i)
                ax, ay = lanes.add_product(ax, a, x), lanes.add_product(ay, a, y)
                b = lanes.load_reals(rows, (row + 1) * length + i)
                bx, by = lanes.add_product(bx, b, x), lanes.add_product(by, b, y)
                c = lanes.load_reals(rows, (row + 2) * length + i)
                cx, cy = lanes.add_product(cx, c, x), lanes.add_product(cy, c, y)
                d = lanes.load_reals(rows, (row + 3) * length + i)
                dx, dy = lanes.add_product(dx, d, x), lanes.add_product(dy, d, y)
            out[row, first], out[row, second] = lanes.total(ax), lanes.total(ay)
            out[row + 1, first], out[row + 1, second] = lanes.total(bx), lanes.total(by)
            out[row + 2, first], out[row + 2, second] = lanes.total(cx), lanes.total(cy)
            out[row + 3, first], out[row + 3, second] = lanes.total(dx), lanes.total(dy)


@kernel
def admit(
    folds: Folds, sets: WorkingSets, entering: np.ndarray, covariances: np.ndarray, rows: np.ndarray
) -> None:
    """Append genes to the working sets and extend their Gram matrices. `rows` is scratch."""
    n_genes, n_samples = len(folds.features), folds.shares.shape[1]
    products = np.empty((len(rows), n_genes), rows.dtype)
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
        for new in range(first, size, len(rows)):
            count = min(len(rows), size - new)
            for k in range(count):
                gene = genes[new + k]
                values, mean, scale = folds.features[gene], means[gene], inverse_sds[gene]
                for i in range(n_samples):
                    rows[k, i] = (values[i] - mean) * scale * shares[i]
            multiply(
                rows[: -(-count // TILE) * TILE], folds.features, genes[: new + count], products
            )
            for member in range(new + count):
                for k in range(count):
                    product = products[k, member] * inverse_sds[genes[member]]
                    gram[new + k, member] = gram[member, new + k] = product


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
