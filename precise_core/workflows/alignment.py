"""Align two cohorts, and ask whether what they share is more than chance."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.func import lru_cache

from precise_core.alignment.align import Alignment, align_cohorts, align_pair, cohort_pair
from precise_core.alignment.counts import Counts, scales_genes
from precise_core.alignment.nulls import Nulls
from precise_core.alignment.variance import BAND, plateau, variance_explained
from precise_core.cohorts.cohort import Cohort, Kind
from precise_core.cohorts.hashing import content_hash
from precise_core.progress import Progress, silent
from precise_core.study import AlignmentOptions, Subset
from precise_core.workflows.inputs import CohortLike, as_cohort


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """An alignment beside what chance would give."""

    source: Cohort
    target: Cohort
    options: AlignmentOptions
    alignment: Alignment
    nulls: Nulls
    suggested: Counts
    """Factors up to each cohort's plateau, and vectors up to the last above chance (maybe 0)."""

    @property
    def all_similarities(self) -> np.ndarray:
        """Of every pair that the factors give, kept or not."""
        return np.linalg.svd(self.alignment.factors.cosines, compute_uv=False).clip(0, 1)

    @property
    def n_above_chance(self) -> int:
        return int(self.nulls.beaten_by(self.all_similarities).sum())

    @property
    def finding(self) -> str:
        """What the cohorts share, in words."""
        source, target, count = self.source, self.target, self.n_above_chance
        if source.noun == target.noun:
            both = f"{source.name} and {target.name}"
        else:
            both = f"These {source.noun} and {target.noun}"
        patterns = "1 pattern" if count == 1 else f"{count or 'no'} patterns"
        return f"{both} share {patterns} of expression beyond chance"

    @property
    def advice(self) -> str:
        if self.suggested.vectors:
            return f"The data suggest {self.suggested}."
        return (
            "None of the strong factors' vectors beats chance, so there are no counts to suggest. "
            "Try another source, or check that both cohorts' genes are named correctly."
        )

    @property
    def table(self) -> pd.DataFrame:
        """A row a possible pair: vector, similarity, kept, chance, above_chance, and each null's
        median with the band (`_low`, `_high`) that holds 98% of its draws."""
        similarities = self.all_similarities
        table = pd.DataFrame({"vector": np.arange(len(similarities)) + 1})
        table["similarity"] = similarities
        table["kept"] = table["vector"] <= self.alignment.counts.vectors
        table["chance"] = self.nulls.threshold
        table["above_chance"] = self.nulls.beaten_by(similarities)
        for name, draws in self.nulls.draws.items():
            stem = name.replace(" ", "_")
            table[[stem, f"{stem}_low", f"{stem}_high"]] = np.quantile(draws, (0.5, *BAND), 0).T
        return table

    @property
    def variance(self) -> pd.DataFrame:
        """The share of the target's variance along each factor, with 98% bootstrap bands."""
        return variance_explained(self.alignment, self.target.patients, self.options.seed)


def align(
    source: CohortLike,
    target: CohortLike,
    n_factors: int | None = None,
    n_vectors: int | None = None,
    *,
    source_subset: Subset | str | None = None,
    target_subset: Subset | str | None = None,
    factorisation: Any = "pca",
    **options: Any,
) -> Alignment:
    """Find the directions of expression that pre-clinical models share with tumours.

    Parameters
    ----------
    source, target
        Cohorts, their names in the library, or samples x genes DataFrames on a log scale.
    n_factors, n_vectors
        By default 70 factors and 40 vectors; under a kernel, 70 source factors, 150 target
        factors and 30 vectors. A small cohort lowers them, and `.notes` says so.
    source_subset, target_subset
        Such as `"tissue=breast"`.
    factorisation
        `pca`, `ica`, `nmf`, or a linear scikit-learn transformer, which then sets its own count.
    **options
        `n_target_factors`, `scale_genes`, `kernel` (`linear`, `rbf`, `laplacian`, `polynomial`
        or `cosine`), `gamma` and `seed`.

    Examples
    --------
    >>> alignment = align("demo-lines", "demo-tumours", n_factors=20, n_vectors=8)
    >>> alignment.similarities.shape, alignment.target_features.shape
    ((8,), (300, 8))
    """
    cohorts = _cohorts(source, target, source_subset, target_subset)
    chosen = AlignmentOptions.of(n_factors=n_factors, n_vectors=n_vectors, **options)
    if hasattr(factorisation, "fit"):
        return align_pair(*cohort_pair(*cohorts, scales_genes(chosen)), chosen, factorisation)
    return align_cohorts(*cohorts, chosen.change(factorisation=factorisation))


def diagnose_alignment(
    source: CohortLike,
    target: CohortLike,
    *,
    source_subset: Subset | str | None = None,
    target_subset: Subset | str | None = None,
    **options: Any,
) -> Diagnosis:
    """An alignment with its nulls, the variance it explains and the counts that the data suggest.

    The arguments are those of `align`, with the factorisation by name.

    Examples
    --------
    >>> diagnose_alignment("demo-lines", "demo-tumours").suggested.vectors
    8
    """
    cohorts = _cohorts(source, target, source_subset, target_subset)
    return diagnose(*cohorts, AlignmentOptions.of(**options))


def diagnose(
    source: Cohort, target: Cohort, options: AlignmentOptions, progress: Progress = silent
) -> Diagnosis:
    align_cohorts(source, target, options, lambda done, words: progress(0.85 * done, words))
    progress(0.85, "Comparing with chance")
    return _diagnosis(source, target, options.part(AlignmentOptions))


def feature_table(source: Cohort, target: Cohort, alignment: Alignment) -> pd.DataFrame:
    """A row a sample: side, sample, and its consensus features v1, v2, ..."""
    names = [f"v{number + 1}" for number in range(alignment.counts.vectors)]
    sides = {
        "source": pd.DataFrame(alignment.source_features, source.samples.index, names),
        "target": pd.DataFrame(alignment.target_features, target.samples.index, names),
    }
    return pd.concat(sides, names=["side", "sample"]).reset_index()


@lru_cache(maxsize=4)
def _diagnosis(source: Cohort, target: Cohort, options: AlignmentOptions) -> Diagnosis:
    alignment = align_cohorts(source, target, options)
    by_components = options.change(
        n_factors=None, n_target_factors=None, n_vectors=None, factorisation="pca"
    )
    return Diagnosis(
        source,
        target,
        options,
        alignment,
        Nulls.of(alignment, options.seed),
        _suggested(source, target, by_components),
    )


@lru_cache(maxsize=4)
def _suggested(source: Cohort, target: Cohort, options: AlignmentOptions) -> Counts:
    stock = align_cohorts(source, target, options).stock.factors
    n_source, n_target = plateau(stock.source_on_source), plateau(stock.target_on_target)
    every_pair = Counts(n_source, n_target, min(n_source, n_target))
    alignment = align_cohorts(source, target, options.change(**every_pair.as_options()))
    real = np.flatnonzero(Nulls.of(alignment, options.seed).beaten_by(alignment.similarities))
    return Counts(n_source, n_target, int(real[-1]) + 1 if real.size else 0)


def _cohorts(
    source: CohortLike,
    target: CohortLike,
    source_subset: Subset | str | None,
    target_subset: Subset | str | None,
) -> tuple[Cohort, Cohort]:
    return (
        as_cohort(_remembered(source, "source", "cell-line"), source_subset),
        as_cohort(_remembered(target, "target", "tumour"), target_subset),
    )


def _remembered(data: CohortLike, name: str, kind: Kind) -> CohortLike:
    """Checking and copying a table again would take longer than a change of counts."""
    if not isinstance(data, pd.DataFrame):
        return data
    values = data.to_numpy()
    if values.dtype.kind != "f":
        return as_cohort(data, name=name, kind=kind)
    by_column = values.flags.f_contiguous
    labels = data.index.tolist(), data.columns.tolist()
    return _checked(
        data, name, kind, content_hash(values.T if by_column else values, by_column, *labels)
    )


@cached(LRUCache(maxsize=2), key=lambda table, *identity: identity, lock=Lock())
def _checked(table: pd.DataFrame, name: str, kind: Kind, content: str) -> Cohort:
    return as_cohort(table, name=name, kind=kind)
