"""PRECISE and TRANSACT: from two cohorts to the features that they share."""

from dataclasses import dataclass
from functools import cached_property
from threading import Condition
from typing import Any, Literal

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.func import lru_cache

from precise_core.alignment.centred import Centred
from precise_core.alignment.counts import Counts, requested_counts, scales_genes
from precise_core.alignment.factorisations import independent_rotation
from precise_core.alignment.factors import Factors
from precise_core.alignment.genes import shared_genes
from precise_core.alignment.pair import Both, CohortPair, Stock
from precise_core.alignment.projector import Projector
from precise_core.alignment.vectors import PrincipalVectors, Side
from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.progress import Progress, silent
from precise_core.study import AlignmentOptions


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """The directions that a source and a target share. Rows follow each cohort's own order.

    A `side` is `source`, `target`, `consensus` (where the two meet) or `geodesic-flow` (two
    features a pair, whose inner products are that kernel, and so must not be rescaled apart).
    """

    genes: pd.Index
    pair: CohortPair
    stock: Stock
    selection: Both
    """For each cohort, the stock's factors x the factors in use."""
    factors: Factors
    vectors: PrincipalVectors
    notes: tuple[str, ...]
    """Where the cohorts could not give what was asked for."""

    @property
    def similarities(self) -> np.ndarray:
        """By pair of principal vectors, the cosine of their angle, highest first."""
        return self.vectors.similarities

    @property
    def tau(self) -> np.ndarray:
        """By pair, where the consensus lies from the source vector (0) to the target's (1)."""
        return self.vectors.tau

    @property
    def ks(self) -> np.ndarray:
        """By pair, the Kolmogorov-Smirnov distance between the cohorts at the consensus."""
        return self.vectors.ks

    @property
    def counts(self) -> Counts:
        """The numbers of factors and vectors in use."""
        n_source, n_target = self.factors.cosines.shape
        return Counts(n_source, n_target, len(self.similarities))

    @property
    def is_linear(self) -> bool:
        return self.stock.kernel.name == "linear"

    @property
    def table(self) -> pd.DataFrame:
        """A row a pair: vector (from 1), similarity, tau, ks."""
        columns = {"similarity": self.similarities, "tau": self.tau, "ks": self.ks}
        return pd.DataFrame({"vector": np.arange(self.counts.vectors) + 1, **columns})

    @cached_property
    def source_features(self) -> np.ndarray:
        return self.source_scores("consensus")

    @cached_property
    def target_features(self) -> np.ndarray:
        return self.target_scores("consensus")

    def features(self, interpolation: Side = "consensus") -> Both:
        """The source's and the target's samples x features, each centred."""
        return self.vectors.scores(interpolation)

    def source_scores(self, side: Side) -> np.ndarray:
        return self.vectors.scores(side)[0]

    def target_scores(self, side: Side) -> np.ndarray:
        return self.vectors.scores(side)[1]

    def loadings(self, side: Side = "consensus") -> np.ndarray:
        """`genes` x features: the weights on centred (and perhaps scaled) expression."""
        if not self.is_linear:
            raise PreciseError(
                f"Under the {self.stock.kernel.name} kernel a vector is no weighted sum of genes. "
                "Use the linear alignment for gene weights."
            )
        source, target = self._expand(side)
        return source + target

    def projector(
        self, interpolation: Side = "consensus", cohort: Literal["source", "target"] = "target"
    ) -> Projector:
        """What it takes to give a new sample the features it would have in that cohort."""
        source, target, kernel = self.pair.source, self.pair.target, self.stock.kernel
        own = target if cohort == "target" else source
        if self.is_linear:
            weights = self.loadings(interpolation)
            offset = np.zeros(weights.shape[1])
            support = np.empty((0, len(self.genes)), np.float32)
        else:
            weights = np.vstack(self._expand(interpolation))
            grams = kernel.of_grams(self.pair.grams)
            with_own = (
                (grams.cross, grams.target) if cohort == "target" else (grams.source, grams.cross.T)
            )
            offset = np.concatenate([part.mean(axis=1) for part in with_own]) @ weights
            support = np.vstack([source.single_precision(), target.single_precision()])
        return Projector(
            own.centre, own.multiplier, weights, offset, kernel.name, kernel.gamma, support
        )

    def _expand(self, side: Side) -> Both:
        stocked = self.stock.weights
        source, target = self.vectors.factor_weights(side)
        return stocked[0] @ (self.selection[0] @ source), stocked[1] @ (self.selection[1] @ target)

    def __repr__(self) -> str:
        return (
            f"<Alignment: {self.counts.vectors} vectors on {len(self.genes)} genes, similarity "
            f"{self.similarities[0]:.2f} to {self.similarities[-1]:.2f}>"
        )


@cached(
    LRUCache(maxsize=6),
    key=lambda source, target, options, progress=silent: (
        source,
        target,
        options.part(AlignmentOptions),
    ),
    condition=Condition(),
)
def align_cohorts(
    source: Cohort, target: Cohort, options: AlignmentOptions, progress: Progress = silent
) -> Alignment:
    """Align two cohorts, reusing every stage that an earlier call has in common with this one."""
    return align_pair(*cohort_pair(source, target, scales_genes(options)), options, None, progress)


def align_arrays(
    source: np.ndarray, target: np.ndarray, options: AlignmentOptions, transformer: Any = None
) -> Alignment:
    """Align two samples x genes matrices with the same columns. Nothing is cached."""
    scaled = scales_genes(options)
    pair = CohortPair(Centred(source, scaled=scaled), Centred(target, scaled=scaled))
    return align_pair(pd.RangeIndex(source.shape[1]), pair, options, transformer)


@lru_cache(maxsize=3)
def cohort_pair(source: Cohort, target: Cohort, scaled: bool) -> tuple[pd.Index, CohortPair]:
    """The shared genes and the cohorts on them, whose `grams` are computed once."""
    genes = shared_genes(source, target)
    centred = Centred.of(source, genes, scaled), Centred.of(target, genes, scaled)
    return genes, CohortPair(*centred, names=(source.name, target.name))


def align_pair(
    genes: pd.Index,
    pair: CohortPair,
    options: AlignmentOptions,
    transformer: Any = None,
    progress: Progress = silent,
) -> Alignment:
    """A linear scikit-learn `transformer` replaces the options' factorisation and factor counts."""
    if options.kernel != "linear" and (options.factorisation == "nmf" or transformer is not None):
        raise PreciseError(
            "These factors are combinations of genes, so they need the linear kernel. "
            f"Choose PCA as the factorisation to use the {options.kernel} kernel."
        )
    asked = requested_counts(options)
    if transformer is None:
        stock = pair.components(options, max(asked[:2]), progress)
    else:
        stock = pair.transformer_factors(transformer)
        n_source, n_target = stock.factors.cosines.shape
        asked = Counts(n_source, n_target, asked.vectors)
    counts = asked.within(*stock.factors.cosines.shape)
    if options.factorisation == "nmf":
        stock = pair.nonnegative_factors(counts[:2], options.seed, progress=progress)
        counts = counts.within(*stock.factors.cosines.shape)
    selection = (
        _select(stock.factors.source_on_source, counts.source_factors, options),
        _select(stock.factors.target_on_target, counts.target_factors, options),
    )
    factors = stock.factors.rotated(*selection)
    vectors = PrincipalVectors.of(factors, counts.vectors)
    return Alignment(genes, pair, stock, selection, factors, vectors, _notes(pair, asked, counts))


def _select(scores: np.ndarray, count: int, options: AlignmentOptions) -> np.ndarray:
    leading = np.eye(scores.shape[1], count)
    if options.factorisation == "ica":
        return leading @ independent_rotation(scores[:, :count], options.seed)
    return leading


def _notes(pair: CohortPair, asked: Counts, used: Counts) -> tuple[str, ...]:
    cohorts = zip(pair.names, (pair.source, pair.target), asked, used, strict=False)
    notes = [
        f"{name} ({cohort.n_samples:,} samples, {cohort.n_genes:,} shared genes) has room for "
        f"{count} factors, so {count} are used in place of {wanted}."
        for name, cohort, wanted, count in cohorts
        if count < wanted
    ]
    if used.vectors < asked.vectors:
        notes.append(
            f"There cannot be more vectors than factors, so {used.vectors} are used in place of "
            f"{asked.vectors}."
        )
    if used.source_factors + used.target_factors > pair.source.n_genes:
        notes.append(
            f"With only {pair.source.n_genes} shared genes, this many factors overlap whatever "
            "the data. Use fewer factors before reading anything into the similarities."
        )
    return tuple(notes)
