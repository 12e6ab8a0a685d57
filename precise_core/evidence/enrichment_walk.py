"""The weighted running sum of Subramanian et al. (2005), for many rankings and sets at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit


@dataclass(frozen=True, eq=False)
class SetIndex:
    """Which genes each set has, and which sets each gene is in, both in compressed rows."""

    set_starts: np.ndarray
    genes_of_set: np.ndarray
    gene_starts: np.ndarray
    sets_of_gene: np.ndarray

    @classmethod
    def of(cls, members: Sequence[np.ndarray], n_genes: int) -> "SetIndex":
        """From each set's gene positions. No set may be empty or hold every gene."""
        sizes = [len(genes) for genes in members]
        genes = np.concatenate(members)
        sets = np.repeat(np.arange(len(members)), sizes)[np.argsort(genes, kind="stable")]
        per_gene = np.bincount(genes, minlength=n_genes)
        # Unsigned positions spare the compiled loops their checks for negative ones.
        parts = (np.r_[0, np.cumsum(sizes)], genes, np.r_[0, np.cumsum(per_gene)], sets)
        return cls(*(part.astype(np.uint32) for part in parts))


def enrichment_scores(metrics: np.ndarray, index: SetIndex) -> np.ndarray:
    """Rankings x sets: each running sum's largest distance from zero, with its sign.

    Each row of `metrics` ranks the genes from high to low; ties keep the order of the columns.
    """
    metrics = np.ascontiguousarray(metrics, np.float32)
    # NumPy sorts plain integers several times faster than it finds an argsort.
    keys = _sort_keys(metrics.view(np.uint32))
    keys.sort(axis=1)
    return _walk(
        metrics, keys, index.set_starts, index.genes_of_set, index.gene_starts, index.sets_of_gene
    )


@njit(cache=True, nogil=True)
def _sort_keys(bits: np.ndarray) -> np.ndarray:
    """Integers that rise as the metric falls, with the gene's position in the low half."""
    keys = np.empty(bits.shape, np.uint64)
    for row in range(bits.shape[0]):
        for gene in range(bits.shape[1]):
            value = np.uint64(bits[row, gene])
            falling = value if value >> np.uint64(31) else value ^ np.uint64(0x7FFFFFFF)
            keys[row, gene] = (falling << np.uint64(32)) | np.uint64(gene)
    return keys


@njit(cache=True, nogil=True, fastmath=True)
def _walk(
    metrics: np.ndarray,
    keys: np.ndarray,
    set_starts: np.ndarray,
    genes_of_set: np.ndarray,
    gene_starts: np.ndarray,
    sets_of_gene: np.ndarray,
) -> np.ndarray:
    """One pass down each ranking serves all sets: a sum peaks only beside one of its genes."""
    n_rankings, n_genes = metrics.shape
    n_sets = len(set_starts) - 1
    scores = np.empty((n_rankings, n_sets), np.float32)
    per_weight, per_miss = np.empty(n_sets), np.empty(n_sets)
    # `climbed` leaves out the steady fall of one `per_miss` for each place in the ranking.
    climbed, highest, lowest = np.empty(n_sets), np.empty(n_sets), np.empty(n_sets)
    for row in range(n_rankings):
        metric = metrics[row]
        for s in range(n_sets):
            total = 0.0
            for at in range(set_starts[s], set_starts[s + 1]):
                total += abs(metric[genes_of_set[at]])
            per_weight[s] = 1 / total if total > 0 else 0.0
            per_miss[s] = 1 / (n_genes - (set_starts[s + 1] - set_starts[s]))
            climbed[s] = highest[s] = lowest[s] = 0.0
        for place in range(n_genes):
            gene = np.uint32(keys[row, place])
            weight = np.float64(abs(metric[gene]))
            for at in range(gene_starts[gene], gene_starts[gene + 1]):
                own = sets_of_gene[at]
                before = climbed[own] - place * per_miss[own]
                step = weight * per_weight[own]
                lowest[own] = min(lowest[own], before)
                highest[own] = max(highest[own], before + step)
                climbed[own] += step + per_miss[own]
        for s in range(n_sets):
            scores[row, s] = highest[s] if highest[s] > -lowest[s] else lowest[s]
    return scores
