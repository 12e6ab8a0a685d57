"""What a fitted step does to each sample. Plain arrays, so that it can be stored and replayed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

ROWS_AT_ONCE = 64
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Affine:
    """A positive scale and a shift for each gene."""

    scale: np.ndarray
    shift: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        mapped = rows * self.scale
        mapped += self.shift
        return mapped

    @property
    def inverse(self) -> "Affine":
        return Affine(1 / self.scale, -self.shift / self.scale)


@dataclass(frozen=True, eq=False)
class Columns:
    positions: np.ndarray
    """Ascending, without repeats."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows if len(self.positions) == rows.shape[1] else rows.take(self.positions, axis=1)


@dataclass(frozen=True, eq=False)
class Projection:
    centre: np.ndarray
    axes: np.ndarray
    """Genes x features."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.axes


@dataclass(frozen=True, eq=False)
class FactorRemoval:
    """Measures each sample's unwanted factors and takes their effect away."""

    axes: np.ndarray
    """Genes x factors."""
    effects: np.ndarray
    """Factors x genes."""
    shift: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows - (rows @ self.axes) @ self.effects + self.shift


@dataclass(frozen=True, eq=False)
class Quantiles:
    """The value of rank r becomes `reference[r]`. Ties take their average rank."""

    reference: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return _by_rank(rows, self._at_rank)

    def _at_rank(self, ordered: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        twice = first + last
        return (self.reference[twice // 2] + self.reference[(twice + 1) // 2]) / 2


@dataclass(frozen=True, eq=False)
class CumulativeShare:
    """YuGene: one minus the share of a sample's total held by a value and all greater ones."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return _by_rank(rows.clip(min=0), self._share)

    def _share(self, ordered: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        running = ordered.cumsum(axis=1)
        total = running[:, -1:]
        return (np.take_along_axis(running, last, axis=1) - ordered) / np.where(total, total, 1)


@dataclass(frozen=True, eq=False)
class SampleScores:
    """Each sample to mean 0 and standard deviation 1 over its genes."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return standardiser(rows.T)(rows.T).T


RowMap = Affine | Columns | Projection | FactorRemoval | Quantiles | CumulativeShare | SampleScores


@dataclass(frozen=True, eq=False)
class Adjusted:
    """Both cohorts after a step, and the maps that made them where the step has any."""

    source: np.ndarray
    target: np.ndarray
    source_map: RowMap | None = None
    target_map: RowMap | None = None

    @classmethod
    def by(
        cls, source: np.ndarray, target: np.ndarray, source_map: RowMap, target_map: RowMap
    ) -> "Adjusted":
        return cls(source_map(source), target_map(target), source_map, target_map)


def standardiser(rows: np.ndarray) -> Affine:
    """To mean 0 and standard deviation 1 in each column. A constant column is only centred."""
    mean, spread = rows.mean(axis=0), rows.std(axis=0, ddof=1)
    scale = 1 / np.where(spread > ROUNDING * np.abs(mean), spread, 1)
    return Affine(scale, -mean * scale)


def _by_rank(
    rows: np.ndarray, replace: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """`replace` gets sorted rows, and the first and last place of each value's run of ties."""
    result = np.empty(rows.shape)
    places = np.arange(rows.shape[1])
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        order = rows[block].argsort(axis=1)
        ordered = np.take_along_axis(rows[block], order, axis=1)
        steps = np.diff(ordered, axis=1, prepend=-np.inf, append=np.inf) > 0
        first = np.maximum.accumulate(np.where(steps[:, :-1], places, 0), axis=1)
        ends = np.where(steps[:, 1:], places, places[-1])
        last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
        np.put_along_axis(result[block], order, replace(ordered, first, last), axis=1)
    return result
