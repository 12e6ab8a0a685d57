"""Each cohort's factors, known by how they meet and by every sample's scores on them."""

from dataclasses import dataclass

import numpy as np

from precise_core.alignment.centred import Centred
from precise_core.alignment.gram import Grams


@dataclass(frozen=True, eq=False)
class Factors:
    """Two orthonormal sets of directions. Nothing here is the size of the genes.

    `source_on_target` is the source's samples x the target's directions, and likewise for the
    other three. Scores are centred within their cohort.
    """

    cosines: np.ndarray
    """Source directions x target directions."""
    source_on_source: np.ndarray
    source_on_target: np.ndarray
    target_on_source: np.ndarray
    target_on_target: np.ndarray

    @classmethod
    def from_grams(cls, grams: Grams, source: np.ndarray, target: np.ndarray) -> "Factors":
        """From Gram or kernel matrices, centred or not, and each one's `leading_coefficients`."""
        source_on_target = grams.cross @ target
        scores = (
            grams.source @ source,
            source_on_target,
            grams.cross.T @ source,
            grams.target @ target,
        )
        return cls(source.T @ source_on_target, *(part - part.mean(axis=0) for part in scores))

    @classmethod
    def from_loadings(
        cls, source: Centred, target: Centred, loadings: tuple[np.ndarray, np.ndarray]
    ) -> "Factors":
        """From the source's and the target's genes x factors."""
        both, split = np.hstack(loadings), [loadings[0].shape[1]]
        return cls(
            loadings[0].T @ loadings[1],
            *np.hsplit(source.project(both), split),
            *np.hsplit(target.project(both), split),
        )

    def rotated(self, source: np.ndarray, target: np.ndarray) -> "Factors":
        """New directions, each a column of weights on the present ones."""
        return Factors(
            source.T @ self.cosines @ target,
            self.source_on_source @ source,
            self.source_on_target @ target,
            self.target_on_source @ source,
            self.target_on_target @ target,
        )
