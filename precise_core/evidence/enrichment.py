"""Gene-set enrichment with a continuous phenotype, tested by permuting the samples.

Genes of a set rise and fall together. Permuting samples keeps that, where permuting genes
does not and so overstates significance.
"""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from scipy.special import ndtri

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.hashing import content_hash
from precise_core.errors import PreciseError
from precise_core.evidence.enrichment_sets import MeasuredSets
from precise_core.evidence.enrichment_walk import SetIndex, enrichment_scores

MIN_PATIENTS = 7
"""The fewest whose orderings outnumber 1,000 permutations."""
PERMUTATIONS_AT_ONCE = 1000
RANKINGS_AT_ONCE = 8
GENES_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class GeneProfiles:
    """Genes x patients, each row centred and of length 1, so that a product is a correlation.

    Genes and patients are in alphabetical order, which frees every result from the order of the
    file. A patient with several samples is represented by the first of their ids.
    """

    values: np.ndarray
    genes: pd.Index
    rows: np.ndarray
    """Each patient's row in the cohort."""

    @classmethod
    def of(cls, cohort: Cohort) -> "GeneProfiles":
        by_id = cohort.samples.index.argsort()
        rows = by_id[~cohort.patients.iloc[by_id].duplicated().to_numpy()]
        if len(rows) < MIN_PATIENTS:
            raise PreciseError(
                f"Enrichment permutes the {cohort.noun}, and needs at least {MIN_PATIENTS} from "
                f"different patients; {cohort.name} has {len(rows)}. Choose a larger cohort."
            )
        columns = cohort.genes.argsort()
        values = np.empty((len(columns), len(rows)), np.float32)
        varies = np.empty(len(columns), bool)
        filled = 0
        for start in range(0, len(columns), GENES_AT_ONCE):
            chunk = slice(start, start + GENES_AT_ONCE)
            block = np.ascontiguousarray(cohort.values.take(columns[chunk], axis=1)[rows].T)
            block -= block[:, :1].copy()
            block -= block.mean(axis=1, keepdims=True)
            lengths = np.sqrt(np.einsum("gp,gp->g", block, block))
            varies[chunk] = kept = lengths > 0
            np.divide(block[kept], lengths[kept, None], out=values[filled : filled + kept.sum()])
            filled += kept.sum()
        return cls(values[:filled], cohort.genes[columns[varies]], rows)

    def standardise(self, scores: np.ndarray, by_rank: bool = False) -> np.ndarray:
        """A score for each sample of the cohort, as a phenotype: a centred unit vector.

        `by_rank` first replaces the scores with the normal quantiles of their ranks.
        """
        phenotype = np.asarray(scores, float)[self.rows]
        if np.ptp(phenotype) == 0:
            raise PreciseError("Every sample has the same score, so no gene can correlate with it.")
        if by_rank:
            shares = (pd.Series(phenotype).rank() - 0.5) / len(phenotype)
            phenotype = ndtri(shares.to_numpy())
        # Sums in sorted order, so that phenotypes with the same values agree to the last bit.
        phenotype = phenotype - np.sort(phenotype).mean()
        return (phenotype / np.linalg.norm(np.sort(phenotype))).astype(np.float32)

    def correlations(self, phenotype: np.ndarray) -> pd.Series:
        """Each gene's Pearson correlation with a standardised phenotype."""
        return pd.Series(self.values @ phenotype, self.genes, name="correlation")


class PermutationTest:
    """Tests phenotypes against gene sets. Every set is scored on the same permuted rankings.

    The permuted scores depend only on a phenotype's sorted values. Phenotypes taken by rank
    therefore share them exactly, and only the first one pays for them.
    """

    def __init__(
        self, profiles: GeneProfiles, sets: MeasuredSets, permutations: int = 1000, seed: int = 0
    ) -> None:
        self.profiles, self.sets = profiles, sets
        self.permutations, self.seed = permutations, seed
        self._index = SetIndex.of(sets.members, len(profiles.genes))
        self._collections = list(sets.table.groupby("collection").indices.values())
        self._nulls = cached(LRUCache(2), content_hash, Lock())(self._permute)
        self._tables = cached(LRUCache(256), content_hash, Lock())(self._test)

    def test(self, phenotype: np.ndarray) -> pd.DataFrame:
        """By row of `sets.table`: `es`, `nes`, `p` and `fdr` (within the set's collection)."""
        return self._tables(phenotype)

    def _test(self, phenotype: np.ndarray) -> pd.DataFrame:
        observed = enrichment_scores((self.profiles.values @ phenotype)[None], self._index)[0]
        columns = np.empty((3, len(observed)))
        for rows, null in zip(self._collections, self._nulls(np.sort(phenotype)), strict=True):
            columns[:, rows] = null.judge(observed[rows])
        return pd.DataFrame(np.vstack([observed, columns]).T, columns=["es", "nes", "p", "fdr"])

    def _permute(self, values: np.ndarray) -> list["_Null"]:
        rng = np.random.default_rng(self.seed)
        scores = []
        for start in range(0, self.permutations, PERMUTATIONS_AT_ONCE):
            count = min(PERMUTATIONS_AT_ONCE, self.permutations - start)
            metrics = rng.permuted(np.tile(values, (count, 1)), axis=1) @ self.profiles.values.T
            scores += [
                enrichment_scores(metrics[at : at + RANKINGS_AT_ONCE], self._index)
                for at in range(0, count, RANKINGS_AT_ONCE)
            ]
        permuted = np.concatenate(scores)
        return [_Null(permuted[:, rows]) for rows in self._collections]


class _Null:
    """One collection's scores under permutation. Rising and falling sets are judged apart."""

    def __init__(self, scores: np.ndarray) -> None:
        self.tails = _Tail(np.maximum(scores, 0)), _Tail(np.maximum(-scores, 0))

    def judge(self, observed: np.ndarray) -> np.ndarray:
        """Rows of normalised scores, p-values and false discovery rates."""
        rising = self.tails[0].judge(np.maximum(observed, 0))
        falling = self.tails[1].judge(np.maximum(-observed, 0)) * [[-1], [1], [1]]
        return np.where(observed >= 0, rising, falling)


class _Tail:
    """Permutations x sets: the size of each score with one sign, and 0 for the other sign."""

    def __init__(self, sizes: np.ndarray) -> None:
        self.sizes = sizes
        self.counts = np.count_nonzero(sizes, axis=0)
        totals = sizes.sum(axis=0)
        # A set that never took this sign is measured against the largest possible score.
        self.means = np.divide(totals, self.counts, out=np.ones_like(totals), where=totals > 0)

    @cached_property
    def pooled(self) -> np.ndarray:
        normalised = np.sort(self.sizes / self.means, axis=None)
        return normalised[len(normalised) - self.counts.sum() :]

    def judge(self, observed: np.ndarray) -> np.ndarray:
        as_large = np.count_nonzero(self.sizes >= observed, axis=0)
        p = np.minimum((1 + as_large) / (1 + self.counts), 1)
        nes = observed / self.means
        order = np.argsort(nes)
        ranked = nes[order]
        by_chance = 1 - np.searchsorted(self.pooled, ranked) / (1 + len(self.pooled))
        seen = (len(nes) - np.searchsorted(ranked, ranked)) / max(np.count_nonzero(nes), 1)
        fdr = np.empty(len(nes))
        # A set gets the best rate among the thresholds that it passes, as a q-value does.
        fdr[order] = np.minimum.accumulate(np.where(ranked > 0, np.minimum(by_chance / seen, 1), 1))
        return np.stack([nes, p, fdr])


def running_sum(metric: pd.Series, members: np.ndarray) -> pd.DataFrame:
    """One set's walk, gene by gene, for drawing. `members` are positions in `metric`.

    Returns
    -------
    By gene, from the highest metric down: `rank`, `metric`, `in_set`, `running_sum`, and
    `leading_edge` for the set's genes between the peak and the nearer end of the ranking.
    """
    order = np.argsort(-metric.to_numpy(), kind="stable")
    values, in_set = metric.to_numpy(float)[order], np.isin(order, members)
    weights = np.abs(values) * in_set
    walk = np.cumsum(weights / (weights.sum() or 1) - ~in_set / np.count_nonzero(~in_set))
    rank, peak = np.arange(len(order)), np.abs(walk).argmax()
    leading = in_set & (rank <= peak if walk[peak] > 0 else rank > peak)
    columns = {"metric": values, "in_set": in_set, "running_sum": walk, "leading_edge": leading}
    return pd.DataFrame({"rank": rank + 1, **columns}, metric.index[order])
