"""What the aligned directions and a predictor's weights mean, in terms of gene sets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from cachetools.func import lru_cache
from pydantic import Field

from precise_core.alignment.align import Alignment, align_cohorts
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gene_sets import gene_sets as stored_gene_sets
from precise_core.errors import PreciseError
from precise_core.evidence.enrichment import GeneProfiles, PermutationTest, running_sum
from precise_core.evidence.enrichment_sets import (
    MAX_SET_SIZE,
    MIN_SET_SIZE,
    MeasuredSets,
    measured_sets,
)
from precise_core.progress import Progress, silent
from precise_core.study import AlignmentOptions, Description
from precise_core.workflows.inputs import CohortLike, as_cohort

Side = Literal["source", "target", "consensus"]
GeneSetsLike = str | Iterable[str] | Mapping[str, Iterable[str]]

SIDES: tuple[Side, ...] = ("source", "target", "consensus")
USUAL_FDR = 0.25
QUICK_WORK = 1.5e11
"""Multiplications, or their worth in sorting, that take about three seconds on one core."""
SORT_AND_WALK = 1200
"""What ranking a gene and walking its sets costs, in multiplications."""


class EnrichmentOptions(Description):
    """The test's settings. The defaults are the paper's."""

    permutations: int = Field(1000, ge=20, le=20_000)
    by_rank: bool = False
    source_in_models: bool = False
    min_size: int = Field(MIN_SET_SIZE, ge=1)
    max_size: int = Field(MAX_SET_SIZE, ge=1)


@dataclass(frozen=True)
class GeneSetChoice:
    """Collections by name. Compared by content, so that an edited GMT never meets a stale cache."""

    collections: tuple[tuple[str, tuple[tuple[str, tuple[str, ...]], ...]], ...]

    @classmethod
    def of(cls, gene_sets: GeneSetsLike) -> "GeneSetChoice":
        """From the names of collections in the library, or from a mapping of set to genes."""
        if isinstance(gene_sets, Mapping):
            chosen = {"custom": {str(name): tuple(genes) for name, genes in gene_sets.items()}}
        else:
            names = [gene_sets] if isinstance(gene_sets, str) else gene_sets
            chosen = {name.casefold(): stored_gene_sets(name) for name in names}
        if not chosen:
            raise PreciseError("Choose at least one collection of gene sets, such as hallmark.")
        return cls(tuple((name, tuple(sets.items())) for name, sets in chosen.items()))

    def measured(self, genes: pd.Index, options: EnrichmentOptions) -> MeasuredSets:
        collections = {name: dict(sets) for name, sets in self.collections}
        return measured_sets(collections, genes, options.min_size, options.max_size)


@dataclass(frozen=True, eq=False)
class Enrichment:
    """Gene sets against every vector of an alignment."""

    table: pd.DataFrame
    """`vector` (from 1), `side`, `gene_set`, `nes`, `fdr`, `es`, `p`, `size` and `collection`."""
    source: Cohort
    target: Cohort
    alignment: Alignment
    options: EnrichmentOptions
    tests: dict[Side, PermutationTest]

    @property
    def n_sets(self) -> int:
        return len(self.table.drop_duplicates(["collection", "gene_set"]))

    def samples_of(self, side: Side) -> str:
        """Whom a side is tested in, such as `1,090 tumours`."""
        cohort = self.source if _in_models(side, self.options) else self.target
        return f"{len(self.tests[side].profiles.rows):,} {cohort.noun}"

    @property
    def n_vectors(self) -> int:
        return len(self.alignment.similarities)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """By `collection` and `vector`: the `spearman` correlation of the two sides' scores."""
        keys = ["collection", "vector"]
        scores = self.table.pivot(index=[*keys, "gene_set"], columns="side", values="nes")
        if not {"source", "target"} <= set(scores):
            raise PreciseError("Comparing the sides needs the source's and the target's vectors.")
        ranks = scores.dropna().groupby(keys).rank()
        ranks -= ranks.groupby(keys).transform("mean")
        lengths = np.sqrt((ranks**2).groupby(keys).sum())
        products = (ranks["source"] * ranks["target"]).groupby(keys).sum()
        table = (products / (lengths["source"] * lengths["target"])).reset_index(name="spearman")
        return table.assign(similarity=self.alignment.similarities[table["vector"] - 1])

    def correlations(self, vector: int, side: Side) -> pd.Series:
        """By gene, its correlation with the samples' scores on a vector."""
        if not 1 <= vector <= self.n_vectors or side not in self.tests:
            raise PreciseError(
                f"Choose a vector from 1 to {self.n_vectors}, and a side among "
                f"{', '.join(self.tests)}."
            )
        scores = _scores(self.alignment, side, self.options)[:, vector - 1]
        profiles = self.tests[side].profiles
        return profiles.correlations(profiles.standardise(scores, self.options.by_rank))

    def running_sum(
        self, vector: int, side: Side, gene_set: str, collection: str | None = None
    ) -> pd.DataFrame:
        """By gene: `rank`, `metric` (correlation), `in_set`, `running_sum` and `leading_edge`."""
        metric = self.correlations(vector, side)
        return running_sum(metric, self.tests[side].sets.members_of(gene_set, collection))

    def genes(self, vector: int, side: Side) -> pd.DataFrame:
        """By gene, the most correlated first: `correlation`, and `weight` in the vector.

        A gene that only one cohort measured has no weight, and nor has any gene under a kernel.
        """
        table = self.correlations(vector, side).to_frame().assign(weight=np.nan)
        if self.alignment.is_linear:
            weights = self.alignment.loadings(side)[:, vector - 1]
            table["weight"] = pd.Series(weights, self.alignment.genes)
        return table.sort_values("correlation", key=np.abs, ascending=False, kind="stable")


def enrich(
    source: CohortLike,
    target: CohortLike,
    gene_sets: GeneSetsLike = "hallmark",
    *,
    sides: Iterable[Side] = SIDES,
    permutations: int = 1000,
    by_rank: bool = False,
    source_in_models: bool = False,
    min_size: int = MIN_SET_SIZE,
    max_size: int = MAX_SET_SIZE,
    progress: Progress = silent,
    **alignment: Any,
) -> Enrichment:
    """Find the gene sets that go with each principal vector.

    The target's samples are scored on a vector, the target's genes are ranked by their Pearson
    correlation with those scores, and each set's running sum is tested by permuting the samples.

    Parameters
    ----------
    source, target : Cohort, str or DataFrame
    gene_sets : str, list of str, or mapping
        Collections of the library (`hallmark`, `reactome`, `cgp` or your own), or sets of genes.
    sides : list of {"source", "target", "consensus"}
    permutations : int
    by_rank : bool
        Replace the scores by the normal quantiles of their ranks. All vectors then share one set
        of permutations, and cost about as much as one.
    source_in_models : bool
        Test the source's vectors in the source's own samples. In the tumours, as in the paper,
        the two vectors of a pair give similar scores whether or not the models share the biology.
    min_size, max_size : int
        Sets with fewer or more measured genes are not tested.
    progress : callable
    **alignment
        As for `align`: `n_factors`, `n_vectors`, `seed` and so on.

    Examples
    --------
    >>> result = enrich("demo-lines", "demo-tumours", n_vectors=2)
    >>> list(result.table.columns[:5])
    ['vector', 'side', 'gene_set', 'nes', 'fdr']
    """
    options = EnrichmentOptions.of(
        permutations=permutations,
        by_rank=by_rank,
        source_in_models=source_in_models,
        min_size=min_size,
        max_size=max_size,
    )
    cohorts = as_cohort(source, name="source", kind="cell-line"), as_cohort(target, name="target")
    return enrich_vectors(
        *cohorts, AlignmentOptions.of(**alignment), options, gene_sets, sides, progress
    )


def enrich_vectors(
    source: Cohort,
    target: Cohort,
    alignment_options: AlignmentOptions,
    options: EnrichmentOptions,
    gene_sets: GeneSetsLike = "hallmark",
    sides: Iterable[Side] = SIDES[:2],
    progress: Progress = silent,
) -> Enrichment:
    """Each vector's result is cached by its scores, so interrupted work carries on."""
    sides = list(dict.fromkeys(sides))
    if not sides or not set(sides) <= set(SIDES):
        raise PreciseError(f"Choose sides from the list {', '.join(SIDES)}.")
    choice = GeneSetChoice.of(gene_sets)
    alignment = align_cohorts(source, target, alignment_options)
    cohorts = {side: source if _in_models(side, options) else target for side in sides}
    seed = alignment_options.seed
    tests = {side: _permutation_test(cohorts[side], choice, options, seed) for side in sides}
    count = len(alignment.similarities)
    tables: list[pd.DataFrame] = []
    for side, test in tests.items():
        results = {}
        for vector, scores in enumerate(_scores(alignment, side, options).T, start=1):
            share = (len(tables) * count + vector - 1) / (len(sides) * count)
            progress(
                share, f"Permuting the {cohorts[side].noun}: {side} vector {vector} of {count}"
            )
            results[vector] = test.test(test.profiles.standardise(scores, options.by_rank))
        found = pd.concat(results, names=["vector", "set"]).reset_index()
        tables.append(found.join(test.sets.table, on="set").assign(side=side))
    table = pd.concat(tables).sort_values("vector", kind="stable", ignore_index=True)
    columns = ["vector", "side", "gene_set", "nes", "fdr", "es", "p", "size", "collection"]
    return Enrichment(table[columns], source, target, alignment, options, tests)


def is_quick_on_raw_scores(target: Cohort, n_phenotypes: int, permutations: int) -> bool:
    """Whether each phenotype can have permutations of its own without a noticeable wait."""
    each = permutations * len(target.genes) * (target.n_samples + SORT_AND_WALK)
    return n_phenotypes * each <= QUICK_WORK


def _in_models(side: Side, options: EnrichmentOptions) -> bool:
    return side == "source" and options.source_in_models


def _scores(alignment: Alignment, side: Side, options: EnrichmentOptions) -> np.ndarray:
    return (alignment.source_scores if _in_models(side, options) else alignment.target_scores)(side)


@lru_cache(maxsize=4)
def _permutation_test(
    cohort: Cohort, choice: GeneSetChoice, options: EnrichmentOptions, seed: int
) -> PermutationTest:
    profiles = _profiles(cohort)
    sets = choice.measured(profiles.genes, options)
    return PermutationTest(profiles, sets, options.permutations, seed)


_profiles = lru_cache(maxsize=2)(GeneProfiles.of)
