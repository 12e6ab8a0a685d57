"""A feature matrix with the work that models and responses share."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from precise_core.pipelines.models.spectrum import Spectrum

Shared = TypeVar("Shared")

# A spread this small beside the mean is the rounding error of a constant.
CONSTANT = 1e-10
BLOCK_FEATURES = 128


@dataclass(frozen=True)
class LinearFit:
    """Weights in the features' own units."""

    coefficients: np.ndarray
    intercept: float

    def predict(self, features: np.ndarray) -> np.ndarray:
        return features @ self.coefficients + self.intercept


class Design:
    """One source matrix, and the target matrices to predict from it.

    Whatever does not depend on the response is computed on first use and kept.

    Parameters
    ----------
    source
        Training samples x features. Forests and folds are seeded by position, so callers put
        samples and genes in a canonical order.
    targets
        Matrices with the same columns. No prediction depends on any other row.
    patients
        By source row, its patient, whose samples then share a cross-validation fold.
    """

    def __init__(
        self,
        source: np.ndarray,
        targets: Sequence[np.ndarray] = (),
        patients: np.ndarray | None = None,
    ) -> None:
        self.source = source
        self.targets = list(targets)
        self.n_samples, self.n_features = source.shape
        self.patients = np.arange(self.n_samples) if patients is None else patients
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def mean(self) -> np.ndarray:
        return self.source.mean(axis=0, dtype=np.float64)

    @cached_property
    def centred(self) -> Spectrum:
        """The centred source, for least squares."""
        return Spectrum(self.source - self.mean)

    @cached_property
    def inverse_sd(self) -> np.ndarray:
        """One over each feature's population standard deviation; 0 for a constant feature."""
        sd = np.empty(self.n_features)
        for features in self._blocks():
            block = self.source[:, features] - self.mean[features]
            sd[features] = np.sqrt(np.einsum("ij,ij->j", block, block) / self.n_samples)
        return np.divide(1, sd, out=np.zeros_like(sd), where=sd > CONSTANT * np.abs(self.mean))

    @cached_property
    def standardised(self) -> Spectrum:
        """The source at mean 0 and population variance 1, for ridge and the SVM."""
        return Spectrum(self.standardise(self.source))

    def standardise(self, samples: np.ndarray, features: slice = slice(None)) -> np.ndarray:
        """Any samples, on the source's standardised scale."""
        standardised = samples[:, features] - self.mean[features]
        standardised *= self.inverse_sd[features]
        return standardised

    def standardised_blocks(self, samples: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """`standardise`, on as many features at a time as stay in the processor's cache."""
        return ((features, self.standardise(samples, features)) for features in self._blocks())

    def _blocks(self) -> Iterator[slice]:
        return (slice(at, at + BLOCK_FEATURES) for at in range(0, self.n_features, BLOCK_FEATURES))

    def shared(self, build: Callable[..., Shared], *arguments: Hashable) -> Shared:
        """`build(self, *arguments)`, computed once: a model's own response-free work."""
        key = (build, arguments)
        if key not in self._shared:
            self._shared[key] = build(self, *arguments)
        return self._shared[key]

    def linear_fit(self, coefficients: np.ndarray, response: np.ndarray) -> LinearFit:
        """Add the intercept that takes the weights through the source's means."""
        return LinearFit(coefficients, float(response.mean() - self.mean @ coefficients))
