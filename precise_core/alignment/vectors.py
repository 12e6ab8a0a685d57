"""Principal vectors and their consensus: all of PRECISE that follows the factors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from precise_core.alignment.factors import Factors
from precise_core.alignment.gram import skew_signs
from precise_core.alignment.interpolation import (
    TAU_GRID,
    flow_weights,
    geodesic_weights,
    ks_along,
)
from precise_core.errors import PreciseError, did_you_mean

Side = Literal["source", "target", "consensus", "geodesic-flow"]


@dataclass(frozen=True, eq=False)
class PrincipalVectors:
    """Pairs of a source and a target direction, the most similar pair first."""

    similarities: np.ndarray
    """The cosine of each pair's angle."""
    source_rotation: np.ndarray
    """Source factors x vectors."""
    target_rotation: np.ndarray
    pairs: Factors
    """Every sample's scores on the vectors."""

    @classmethod
    def of(cls, factors: Factors, count: int) -> "PrincipalVectors":
        """The top `count` pairs, each signed so that its scores have their longer tail above 0."""
        left, similarities, right = np.linalg.svd(factors.cosines, full_matrices=False)
        source, target = left[:, :count], right[:count].T
        signs = skew_signs(
            np.vstack([factors.source_on_source @ source, factors.target_on_target @ target])
        )
        source, target = source * signs, target * signs
        return cls(similarities[:count].clip(0, 1), source, target, factors.rotated(source, target))

    @cached_property
    def angles(self) -> np.ndarray:
        return np.arccos(self.similarities)

    @cached_property
    def ks_traces(self) -> np.ndarray:
        """The KS statistic between the cohorts, `TAU_GRID` x vectors."""
        weights = geodesic_weights(self.angles[:, None], TAU_GRID).transpose(1, 2, 0)
        n_source = len(self.pairs.source_on_source)
        return np.column_stack(
            [ks_along(*path, n_source) for path in zip(weights, self._ends, strict=True)]
        )

    @cached_property
    def tau(self) -> np.ndarray:
        """By vector, the first point of the path at which the cohorts differ least."""
        return TAU_GRID[self.ks_traces.argmin(axis=0)]

    @cached_property
    def ks(self) -> np.ndarray:
        """By vector, the KS statistic at `tau`."""
        return self.ks_traces.min(axis=0)

    def scores(self, side: Side = "consensus") -> tuple[np.ndarray, np.ndarray]:
        """The source's and the target's samples x features."""
        pairs = self.pairs
        return (
            self._mix(side, pairs.source_on_source, pairs.source_on_target),
            self._mix(side, pairs.target_on_source, pairs.target_on_target),
        )

    def factor_weights(self, side: Side = "consensus") -> tuple[np.ndarray, np.ndarray]:
        """Source factors x features and target factors x features.

        Any sample's features are its scores on each set of factors times these, added up.
        """
        source, target = self.source_rotation, self.target_rotation
        return (
            self._mix(side, source, np.zeros_like(source)),
            self._mix(side, np.zeros_like(target), target),
        )

    def along(self, vector: int, tau: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The source's and the target's scores at a point of one pair's path (or a row a point)."""
        scores = geodesic_weights(self.angles[vector], tau).T @ self._ends[vector]
        split = len(self.pairs.source_on_source)
        return scores[..., :split], scores[..., split:]

    @cached_property
    def _ends(self) -> np.ndarray:
        """Vectors x (source vector, target vector) x pooled samples."""
        pairs = self.pairs
        on_source = np.vstack([pairs.source_on_source, pairs.target_on_source])
        on_target = np.vstack([pairs.source_on_target, pairs.target_on_target])
        return np.ascontiguousarray(np.stack([on_source.T, on_target.T], axis=1))

    def _mix(self, side: Side, on_source: np.ndarray, on_target: np.ndarray) -> np.ndarray:
        if side not in get_args(Side):
            raise PreciseError(
                f"'{side}' is no set of vectors. {did_you_mean(side, get_args(Side))}"
            )
        if side == "geodesic-flow":
            features = zip(*flow_weights(self.angles), strict=True)
            return np.hstack([on_source * first + on_target * last for first, last in features])
        tau = self.tau if side == "consensus" else float(side == "target")
        first, last = geodesic_weights(self.angles, tau)
        return on_source * first + on_target * last
