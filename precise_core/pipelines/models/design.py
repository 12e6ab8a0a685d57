"""A feature matrix with the work that models and responses share."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from precise_core.pipelines.models.spectrum import Spectrum

Shared = TypeVar("Shared")

# A spread this small beside the mean is the rounding error of a constant.
CONSTANT = 1e-10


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
        """The centred source, for least squares and PCA."""
        return Spectrum(self.source - self.mean)

    @cached_property
    def inverse_sd(self) -> np.ndarray:
        """One over each feature's population standard deviation; 0 for a constant feature."""
        matrix = self.centred.matrix
        sd = np.sqrt(np.einsum("ij,ij->j", matrix, matrix) / self.n_samples)
        return np.divide(1, sd, out=np.zeros_like(sd), where=sd > CONSTANT * np.abs(self.mean))

    @cached_property
    def standardised(self) -> Spectrum:
        """The source at mean 0 and population variance 1, for ridge and the SVM."""
        return Spectrum(self.centred.matrix * self.inverse_sd)

    def standardise(self, features: np.ndarray) -> np.ndarray:
        """Other samples, on the source's standardised scale."""
        return (features - self.mean) * self.inverse_sd

    def shared(self, build: Callable[..., Shared], *arguments: Hashable) -> Shared:
        """`build(self, *arguments)`, computed once: a model's own response-free work."""
        key = (build, arguments)
        if key not in self._shared:
            self._shared[key] = build(self, *arguments)
        return self._shared[key]

    def linear_fit(self, coefficients: np.ndarray, response: np.ndarray) -> LinearFit:
        """Add the intercept that takes the weights through the source's means."""
        return LinearFit(coefficients, float(response.mean() - self.mean @ coefficients))

    def principal_axes(self, count: int) -> np.ndarray:
        """Features x components of the centred source; fewer when its rank is lower."""
        return self.shared(_principal_axes, count)

    def principal_components(self, count: int) -> "Design":
        """The source and the targets as scores on the source's leading components."""
        axes = self.principal_axes(count)
        targets = [target @ axes - self.mean @ axes for target in self.targets]
        return Design(self.centred.matrix @ axes, targets, self.patients)


def _principal_axes(design: Design, count: int) -> np.ndarray:
    spectrum = design.centred
    scores = spectrum.vectors[:, :count]
    # Signs follow the samples, so that they hold under any gene order.
    signs = np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(scores.shape[1])])
    return spectrum.matrix.T @ (scores * signs / np.sqrt(spectrum.values[:count]))
