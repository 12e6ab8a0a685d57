"""Two cohorts on their shared genes, with the costly stages of their alignment kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cachedmethod

from precise_core.alignment.centred import Centred
from precise_core.alignment.components import leading_directions, refinement
from precise_core.alignment.counts import factor_stock
from precise_core.alignment.factorisations import nmf_loadings, transformer_loadings
from precise_core.alignment.factors import Factors
from precise_core.alignment.gram import Grams, leading_coefficients, linear_grams
from precise_core.alignment.kernels import MAX_KERNEL_SAMPLES, Kernel
from precise_core.errors import PreciseError
from precise_core.progress import Progress
from precise_core.study import AlignmentOptions

MIN_SAMPLES = 3

Both = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Stock:
    """More factors than an alignment may use, and the way back from them to genes or samples."""

    factors: Factors
    kernel: Kernel
    weights: Both
    """For each cohort, genes x factors; under a kernel, its own samples x factors."""


def _kept(method: Callable[..., Stock]) -> Callable[..., Stock]:
    """Computed once for its positional arguments, however many visitors ask at the same time."""
    return cachedmethod(
        lambda pair: pair.stocks,
        key=lambda pair, *arguments, progress: (method.__name__, *arguments),
        condition=lambda pair: pair.turn,
    )(method)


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
        self.stocks: LRUCache[Any, Stock] = LRUCache(maxsize=3)
        self.turn = Condition()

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

    def components(self, options: AlignmentOptions, count: int, progress: Progress) -> Stock:
        """At least `count` principal components of each cohort, or as many as it has."""
        step = factor_stock(options.kernel)
        count = -(-count // step) * step
        if options.kernel == "linear":
            return self._linear_components(count, progress=progress)
        return self._kernel_components(options.kernel, options.gamma, count, progress=progress)

    @_kept
    def nonnegative_factors(self, counts: tuple[int, int], seed: int, progress: Progress) -> Stock:
        progress(0.1, "Fitting the source's non-negative factors")
        source = nmf_loadings(self.source, counts[0], seed)
        progress(0.5, "Fitting the target's non-negative factors")
        return self._from_loadings(source, nmf_loadings(self.target, counts[1], seed))

    def transformer_factors(self, transformer: Any) -> Stock:
        return self._from_loadings(
            transformer_loadings(self.source, transformer),
            transformer_loadings(self.target, transformer),
        )

    @_kept
    def _kernel_components(
        self, name: str, gamma: float | None, count: int, progress: Progress
    ) -> Stock:
        progress(0, "Comparing every sample with every other")
        kernel = self.kernel(name, gamma)
        grams = kernel.of_grams(self.grams)
        progress(0.6, "Finding each cohort's factors")
        source = leading_coefficients(grams.source, count)
        target = leading_coefficients(grams.target, count)
        if not (source.size and target.size):
            raise kernel.unsuited()
        return Stock(Factors.from_grams(grams, source, target), kernel, (source, target))

    @_kept
    def _linear_components(self, count: int, progress: Progress) -> Stock:
        """Through the genes, which spares the products between the cohorts: half of `grams`."""
        split = 0.75 * self.source.n_samples / (self.source.n_samples + self.target.n_samples)
        source = leading_directions(
            self.source, count, lambda done: progress(done * split, "Finding the source's factors")
        )
        target = leading_directions(
            self.target,
            count,
            lambda done: progress(split + done * (0.75 - split), "Finding the target's factors"),
        )
        progress(0.75, "Scoring every sample")
        rough = Factors.from_loadings(self.source, self.target, (source, target))
        of_source = refinement(source, rough.source_on_source)
        of_target = refinement(target, rough.target_on_target)
        loadings = source @ of_source, target @ of_target
        return Stock(rough.rotated(of_source, of_target), Kernel(), loadings)

    def _from_loadings(self, source: np.ndarray, target: np.ndarray) -> Stock:
        factors = Factors.from_loadings(self.source, self.target, (source, target))
        return Stock(factors, Kernel(), (source, target))
