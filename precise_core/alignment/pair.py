"""Two cohorts on their shared genes, with the costly stages of their alignment kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cachedmethod

from precise_core.alignment.centred import Centred
from precise_core.alignment.factorisations import nmf_loadings, transformer_loadings
from precise_core.alignment.factors import Factors
from precise_core.alignment.gram import Grams, gram, leading_coefficients, linear_grams
from precise_core.alignment.kernels import MAX_KERNEL_SAMPLES, Kernel
from precise_core.alignment.krylov import krylov_loadings
from precise_core.errors import PreciseError

MIN_SAMPLES = 3
MAX_GRAM_SAMPLES = 3000
"""Above this many samples in a cohort, its components come from the Krylov solver."""
FACTOR_STOCK = 150
"""Components are found this many at a time, so that most changes of count find them ready."""

Both = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Stock:
    """More factors than an alignment may use, and the way back from them to genes or samples."""

    factors: Factors
    kernel: Kernel
    loadings: Callable[[], Both]
    """Each cohort's genes x factors, made on the first call. Meaningless under a kernel."""
    coefficients: Both | None = None
    """Each cohort's samples x factors, if the factors came from Gram matrices."""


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
            if not any((cohort.values[0] != row)[cohort.columns].any() for row in cohort.values):
                raise PreciseError(
                    f"{name} has the same expression in every sample, so there is nothing to "
                    "align. Check that the right table was imported."
                )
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
        return self._components(kernel, -(-count // FACTOR_STOCK) * FACTOR_STOCK)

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
        source, target = self.source, self.target
        if kernel.name == "linear" and max(source.n_samples, target.n_samples) > MAX_GRAM_SAMPLES:
            return self._from_loadings(pca_loadings(source, count), pca_loadings(target, count))
        grams = kernel.of_grams(self.grams)
        of_source = leading_coefficients(grams.source, count)
        of_target = leading_coefficients(grams.target, count)
        if not (of_source.size and of_target.size):
            raise PreciseError(
                f"With gamma = {kernel.gamma:g} the kernel cannot tell the samples apart. "
                "Leave gamma unset, to have it suit the number of genes."
            )
        return Stock(
            Factors.from_grams(grams, of_source, of_target),
            kernel,
            cache(lambda: (source.combine(of_source), target.combine(of_target))),
            (of_source, of_target),
        )

    def _from_loadings(self, source: np.ndarray, target: np.ndarray) -> Stock:
        factors = Factors.from_loadings(self.source, self.target, (source, target))
        return Stock(factors, Kernel(), lambda: (source, target))


def pca_loadings(cohort: Centred, count: int) -> np.ndarray:
    """One cohort's top principal components, genes x components, by the solver that suits it."""
    if cohort.n_samples > MAX_GRAM_SAMPLES:
        return krylov_loadings(cohort, count)
    return cohort.combine(leading_coefficients(gram(cohort), count))
