"""Random regression forests that predict while they grow, and keep no trees."""

from math import ceil

import numpy as np
from numba import njit

from precise_core.errors import PreciseError
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.lanes import WIDTH
from precise_core.pipelines.models.splits import CODE, new_search
from precise_core.pipelines.models.trees import Layout, grow_trees, new_tree

# A tally's 32 bits hold both a count and a sum, which leaves too few for the sum beyond this.
MAX_SAMPLES = 16_000
# How often each gene is a node's candidate, on average, before the genes are shuffled again.
TURNS_PER_SHUFFLE = 8


def predict_forest(
    design: Design, response: np.ndarray, n_trees: int, n_candidates: int, seed: int
) -> list[np.ndarray]:
    """The mean over trees grown on bootstrap samples, with random candidate genes at each node.

    Splits minimise squared error over 256 quantiles of each gene (64 in large nodes). Targets
    are routed by the midpoint of the two values either side of the split.
    """
    if design.n_samples > MAX_SAMPLES:
        raise PreciseError(
            f"The forests take at most {MAX_SAMPLES:,} training samples, and this source has "
            f"{design.n_samples:,}. Choose a subset of it, or another model."
        )
    codes, source, targets = design.shared(_ranked)
    # Standardised, so that any change of the response's unit grows the same trees.
    mean, sd = response.mean(), response.std() or 1.0
    tree = new_tree((response - mean) / sd, targets.shape[1])
    search = new_search(design.n_samples)
    random = np.random.default_rng(seed)
    seeds = random.integers(2**64, size=n_trees, dtype=np.uint64)
    n_shuffles = ceil(n_trees * n_candidates / design.n_features / TURNS_PER_SHUFFLE)
    shuffled = np.empty((design.n_samples, design.n_features + n_candidates + WIDTH), np.uint8)
    for batch in np.array_split(seeds, n_shuffles if n_candidates > WIDTH else 1):
        genes = np.resize(random.permutation(design.n_features), shuffled.shape[1])
        _take_columns(codes, genes.astype(np.uint32), shuffled)
        layout = Layout(shuffled.ravel(), genes, source, targets, n_candidates)
        grow_trees(layout, tree, search, batch)
    ends = np.cumsum([len(target) for target in design.targets])
    return np.split(tree.sums * (sd / n_trees) + mean, ends)[:-1]


def _ranked(design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rank codes by sample, then the source's and the targets' values by gene.

    Values are standardised before they are rounded to float32, so no unit changes a route.
    """
    source, targets = _by_gene(design, [design.source]), _by_gene(design, design.targets)
    codes = np.empty(design.source.shape, np.uint8)
    for first in range(0, design.n_features, 64):
        block = source[first : first + 64]
        _code_ranks(block, block.argsort(axis=1), codes, first)
    return codes, source, targets


def _by_gene(design: Design, matrices: list[np.ndarray]) -> np.ndarray:
    values = np.empty((design.n_features, sum(map(len, matrices))), np.float32)
    start = 0
    for matrix in matrices:
        for genes, block in design.standardised_blocks(matrix):
            values[genes, start : start + len(matrix)] = block.T
        start += len(matrix)
    return values


@njit(cache=True, nogil=True)
def _code_ranks(values: np.ndarray, order: np.ndarray, codes: np.ndarray, column: int) -> None:
    """Ranks scaled to 0-255, written from a column on. Ties share their middle rank."""
    n_genes, n = values.shape
    step = (CODE + 1) / (2 * n)
    for gene in range(n_genes):
        first = 0
        for end in range(1, n + 1):
            if end == n or values[gene, order[gene, end]] != values[gene, order[gene, first]]:
                for tied in range(first, end):
                    codes[order[gene, tied], column + gene] = int((first + end) * step)
                first = end


@njit(cache=True, nogil=True)
def _take_columns(matrix: np.ndarray, columns: np.ndarray, taken: np.ndarray) -> None:
    """Several times quicker than `numpy.take`, for bytes."""
    for row in range(len(matrix)):
        for column in range(len(columns)):
            taken[row, column] = matrix[row, columns[column]]
