"""An effect with its interval, and the difference between two effects in the same patients."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float
    influence: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False, compare=False)
    """Each patient's part in the error: the squares sum to the variance."""

    @classmethod
    def of_probability(cls, value: float, influence: np.ndarray) -> "Estimate":
        """With a normal interval, clipped to [0, 1]."""
        margin = Z_95 * float(np.linalg.norm(influence))
        return cls(float(value), max(value - margin, 0.0), min(value + margin, 1.0), influence)

    @property
    def variance(self) -> float:
        return float(self.influence @ self.influence)

    def __str__(self) -> str:
        return f"{self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Difference:
    """One effect minus another, with a 95% interval and a two-sided test."""

    value: float
    low: float
    high: float
    z: float
    p: float


def paired_difference(first: Estimate, second: Estimate) -> Difference:
    """`first` minus `second`, both measured on the same patients in the same order."""
    value = first.value - second.value
    error = float(np.linalg.norm(first.influence - second.influence))
    z = value / error if error else (math.copysign(math.inf, value) if value else 0.0)
    margin = Z_95 * error
    return Difference(value, value - margin, value + margin, z, math.erfc(abs(z) / math.sqrt(2)))


def row_ranks(rows: ArrayLike, ties: str = "average") -> np.ndarray:
    """Ranks from 1 within each row (or within one vector). NaN stays NaN."""
    values = np.asarray(rows, dtype=float)
    ranks = pd.DataFrame(np.atleast_2d(values).T).rank(method=ties).to_numpy().T
    return ranks.reshape(values.shape)


def format_p(p: float) -> str:
    """`p = 0.012`, or `p < 0.001`."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
