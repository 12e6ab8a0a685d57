"""The kernels of TRANSACT, each a function of inner products, so one Gram matrix serves all."""

from dataclasses import dataclass

import numpy as np

from precise_core.alignment.gram import Grams
from precise_core.errors import PreciseError

MAX_KERNEL_SAMPLES = 8000
PUBLISHED_WIDTH = 5e-4 * 1800
"""TRANSACT's gamma times the total variance of its standardised panel of genes."""
SAME_SAMPLE = 1e-12
MAX_SHARPNESS = 100
"""Times the published gamma. Beyond it a sample resembles only itself, to every digit."""


@dataclass(frozen=True)
class Kernel:
    """A kernel by its name in `AlignmentOptions`. The linear and cosine ones ignore `gamma`."""

    name: str = "linear"
    gamma: float = 1.0

    @classmethod
    def suited_to(cls, grams: Grams, name: str, gamma: float | None = None) -> "Kernel":
        """With the published gamma unless one is given, rescaled to the target's total variance."""
        variance = float(grams.target.diagonal().mean())
        published = PUBLISHED_WIDTH / (variance**0.5 if name == "laplacian" else variance)
        kernel = cls(name, gamma or published)
        if name != "cosine" and kernel.gamma > MAX_SHARPNESS * published:
            raise kernel.unsuited()
        return kernel

    def unsuited(self) -> PreciseError:
        return PreciseError(
            f"With gamma = {self.gamma:g} the {self.name} kernel finds all samples equally alike. "
            "Leave gamma unset, to have it suit the genes."
        )

    def __call__(self, products: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """From inner products and the squared norms of the rows' and the columns' samples."""
        if self.name == "linear":
            return products
        if self.name == "polynomial":
            return (self.gamma * products + 1) ** 3
        if self.name == "cosine":
            lengths = np.sqrt(np.outer(rows, columns))
            return np.divide(products, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        norms = np.add.outer(rows, columns)
        distances = norms - 2 * products
        # The square root would magnify the rounding in a sample's distance from itself.
        distances[distances < SAME_SAMPLE * norms] = 0
        if self.name == "laplacian":
            np.sqrt(distances, out=distances)
        distances *= -self.gamma
        return np.exp(distances, out=distances)

    def of_grams(self, grams: Grams) -> Grams:
        """The kernel matrices, not centred, from the linear ones."""
        source, target = grams.source.diagonal(), grams.target.diagonal()
        return Grams(
            self(grams.source, source, source),
            self(grams.target, target, target),
            self(grams.cross, source, target),
        )
