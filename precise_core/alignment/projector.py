"""An alignment frozen into plain arrays, to place tumours that it has never seen."""

from dataclasses import dataclass

import numpy as np

from precise_core.alignment.kernels import Kernel

BLOCK_ROWS = 512


@dataclass(frozen=True, eq=False)
class Projector:
    """Maps one cohort's samples to features, each by itself, about the centre found in the fit."""

    centre: np.ndarray
    """By gene, the cohort's mean."""
    multiplier: np.ndarray
    """By gene, 1 or the inverse of the cohort's standard deviation."""
    weights: np.ndarray
    """Genes x features; under a kernel, `support` samples x features."""
    offset: np.ndarray
    kernel: str
    gamma: float
    support: np.ndarray
    """Under a kernel, the centred expression of every source and target sample; else no rows."""

    def project(self, rows: np.ndarray) -> np.ndarray:
        """Samples x features, from samples x the alignment's genes on the cohort's scale."""
        return np.vstack([self._features(block) for block in _blocks(np.atleast_2d(rows))])

    def _features(self, rows: np.ndarray) -> np.ndarray:
        centred = (rows - self.centre) * self.multiplier
        if self.kernel == "linear":
            return centred @ self.weights
        supports = (block.astype(np.float64) for block in _blocks(self.support))
        kernel, norms = Kernel(self.kernel, self.gamma), _squared_norms(centred)
        likeness = [kernel(centred @ s.T, norms, _squared_norms(s)) for s in supports]
        return np.hstack(likeness) @ self.weights - self.offset


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS))


def _squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)
