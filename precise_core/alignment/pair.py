"""Two cohorts on their shared genes, with the costly stages of their alignment kept."""

from dataclasses import dataclass
from functools import cached_property
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cachedmethod

from precise_core.alignment.centred import Centred
from precise_core.alignment.components import MAX_GRAM_SAMPLES as MAX_GRAM_SAMPLES
from precise_core.alignment.components import leading_directions, refinement
from precise_core.alignment.factorisations import nmf_loadings, transformer_loadings
from precise_core.alignment.factors import Factors
from precise_core.alignment.gram import Grams, leading_coefficients, linear_grams
from precise_core.alignment.kernels import MAX_KERNEL_SAMPLES, Kernel
from precise_core.errors import PreciseError

MIN_SAMPLES = 3
FACTOR_STOCK = 100
"""Components are found this many at a time, so that most changes of count find them ready."""

Both = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Stock:
    """More factors than an alignment may use, and the way back from them to genes or samples."""

    factors: Factors
    kernel: Kernel
    weights: Both
    """For each cohort, genes x factors; under a kernel, its own samples x factors."""


class CohortPair:
    """A source and a target with the same genes in the same order. `names` are for messages."""

    def __init__(
        self,
        source: Centred,
        target: Centred,
        names: tuple[str, str] = ("The source", "The target"),
    ) -> None:
        for name, cohort in zip(names, (source, target), strict=True):
            if cohort.n_samples < MIN_SAMPLES:
                raise PreciseError(
                    f"{name} has too few samples to align: {cohort.n_samples}, where at least "
                    f"{MIN_SAMPLES} are needed. Choose a larger cohort or subset."
                )
            cohort.require_variation(name)
        self.source, self.target, self.names = source, target, names
        self._stocks: LRUCache[Any, Stock] = LRUCache(maxsize=3)
        self._turn = Condition()

    @cached_property
    def grams(self) -> Grams:
        """The linear Gram matrices, centred within each cohort."""
        return linear_grams(self.source, self.target)

    def kernel(self, name: str, gamma: float | None) -> Kernel:
        if name == "linear":
            return Kernel()
        size = self.source.n_samples + self.target.n_samples
        if size > MAX_KERNEL_SAMPLES:
            raise PreciseError(
                f"A kernel compares every sample with every other, so it takes at most "
                f"{MAX_KERNEL_SAMPLES:,} samples in all, and these cohorts have {size:,}. "
                "Choose a subset, or the linear alignment (method precise), which has no limit."
            )
        return Kernel.suited_to(self.grams, name, gamma)

    def components(self, kernel: Kernel, count: int) -> Stock:
        """At least `count` principal components of each cohort, or as many as it has."""
        step = FACTOR_STOCK if kernel.name == "linear" else 2 * FACTOR_STOCK
        return self._components(kernel, -(-count // step) * step)

    @cachedmethod(
        lambda self: self._stocks, condition=lambda self: self._turn, key=lambda _, *key: key
    )
    def nonnegative_factors(self, n_source: int, n_target: int, seed: int) -> Stock:
        return self._from_loadings(
            nmf_loadings(self.source, n_source, seed), nmf_loadings(self.target, n_target, seed)
        )

    def transformer_factors(self, transformer: Any) -> Stock:
        return self._from_loadings(
            transformer_loadings(self.source, transformer),
            transformer_loadings(self.target, transformer),
        )

    @cachedmethod(
        lambda self: self._stocks, condition=lambda self: self._turn, key=lambda _, *key: key
    )
    def _components(self, kernel: Kernel, count: int) -> Stock:
        if kernel.name == "linear":
            return self._linear_components(count)
        grams = kernel.of_grams(self.grams)
        source = leading_coefficients(grams.source, count)
        target = leading_coefficients(grams.target, count)
        if not (source.size and target.size):
            raise PreciseError(
                f"With gamma = {kernel.gamma:g} the kernel cannot tell the samples apart. "
                "Leave gamma unset, to have it suit the number of genes."
            )
        return Stock(Factors.from_grams(grams, source, target), kernel, (source, target))

    def _linear_components(self, count: int) -> Stock:
        """Through the genes, which spares the products between the cohorts: half of `grams`."""
        source = leading_directions(self.source, count)
        target = leading_directions(self.target, count)
        rough = Factors.from_loadings(self.source, self.target, (source, target))
        of_source = refinement(source, rough.source_on_source)
        of_target = refinement(target, rough.target_on_target)
        loadings = source @ of_source, target @ of_target
        return Stock(rough.rotated(of_source, of_target), Kernel(), loadings)

    def _from_loadings(self, source: np.ndarray, target: np.ndarray) -> Stock:
        factors = Factors.from_loadings(self.source, self.target, (source, target))
        return Stock(factors, Kernel(), (source, target))
