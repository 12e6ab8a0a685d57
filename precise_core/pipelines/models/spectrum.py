"""The Gram matrix of a centred matrix, and its eigenpairs."""

from functools import cached_property

import numpy as np

# Eigenvalues below this share of the largest are rounding error, even of float32 input.
NULL_SPACE = 1e-12
ORTHONORMAL = 1e-5


class Spectrum:
    """Decomposes a centred samples x features matrix along its shorter side, on first use."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix

    @cached_property
    def gram(self) -> np.ndarray:
        return self.matrix @ self.matrix.T

    @property
    def values(self) -> np.ndarray:
        """The non-zero squared singular values, largest first."""
        return self._eigenpairs[0]

    @property
    def vectors(self) -> np.ndarray:
        """Their left singular vectors, samples x components."""
        return self._eigenpairs[1]

    def solve(self, response: np.ndarray, penalty: float = 0.0) -> np.ndarray:
        """Ridge weights for a centred response; without a penalty, the least-norm solution."""
        return self.vectors @ (response @ self.vectors / (self.values + penalty)) @ self.matrix

    @cached_property
    def _eigenpairs(self) -> tuple[np.ndarray, np.ndarray]:
        n_samples, n_features = self.matrix.shape
        if n_features >= n_samples:
            return _leading(self.gram)
        products = self.matrix.T @ self.matrix
        length = np.trace(products) / max(n_features, 1)
        if length and np.allclose(products / length, np.eye(n_features), atol=ORTHONORMAL):
            # Any basis would do (standardised PCA scores), and rounding must not pick it.
            values, axes = np.full(n_features, length), np.eye(n_features)
        else:
            values, axes = _leading(products)
        return values, self.matrix @ (axes / np.sqrt(values))


def _leading(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(products)
    kept = np.flatnonzero(values > NULL_SPACE * values.max(initial=0))[::-1]
    return values[kept], vectors[:, kept]
