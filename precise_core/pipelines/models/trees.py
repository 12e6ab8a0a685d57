"""Grow regression trees, but only the branches that some target sample reaches.

Every node draws its randomness from its own seed, which follows from its parent's. A node is
therefore the same whichever other nodes are grown.
"""

from math import frexp
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from precise_core.pipelines.models import lanes
from precise_core.pipelines.models.lanes import WIDTH
from precise_core.pipelines.models.splits import OPTIONS, Search, best_split, index, inner

MAX_LEAF = 5
"""A node with this many rows or fewer, counting bootstrap repeats, is not split."""

NODE = np.dtype(
    [
        ("seed", np.uint64),
        ("total", np.float64),
        *((name, np.int64) for name in ("count", "first", "size", "first_target", "n_targets")),
        *((name, np.int64) for name in ("column", "code")),
    ]
)


class Layout(NamedTuple):
    """The data under one shuffle of the genes."""

    codes: np.ndarray
    """Samples x columns of ranks from 0 to 255, flat."""
    genes: np.ndarray
    """By column. After the last gene the first ones repeat, so that a run can wrap round."""
    source: np.ndarray
    """Genes x samples."""
    targets: np.ndarray
    n_candidates: int


class Tree(NamedTuple):
    """The response, the running sums of the predictions, and scratch space."""

    response: np.ndarray
    by_response: np.ndarray
    sums: np.ndarray
    nodes: np.ndarray
    counts: np.ndarray
    rows: np.ndarray
    """Each node owns a slice, in order of response."""
    target_rows: np.ndarray
    spare_rows: np.ndarray
    drawn: np.ndarray
    drawn_codes: np.ndarray


def new_tree(response: np.ndarray, n_targets: int) -> Tree:
    n = len(response)
    return Tree(
        response,
        by_response=np.argsort(response, kind="stable").astype(np.uint32),
        sums=np.zeros(n_targets),
        nodes=np.zeros(2 * n, NODE),
        counts=np.zeros(n, np.int32),
        rows=np.zeros(n + 1, np.uint32),
        target_rows=np.zeros(n_targets, np.uint32),
        spare_rows=np.zeros(max(n, n_targets), np.uint32),
        drawn=np.zeros(WIDTH, np.uint32),
        drawn_codes=np.zeros(n * WIDTH, np.uint8),
    )


@njit(cache=True, nogil=True, **OPTIONS)
def grow_trees(layout: Layout, tree: Tree, search: Search, seeds: np.ndarray) -> None:
    """Add one tree's predictions to `tree.sums` for each seed."""
    for seed in seeds:
        _plant(tree, seed)
        searched, divided, queued = 0, 0, 1
        while divided < queued:
            # Searching one node ahead gives the winning gene's values time to arrive from memory.
            if searched < min(queued, divided + 2):
                _search(layout, tree, search, tree.nodes[searched])
                searched += 1
            else:
                queued = _divide(layout, tree, tree.nodes[divided], queued)
                divided += 1


@inner
def _next(seed: Any, step: int) -> Any:
    """The output of SplitMix64 some steps after a state."""
    mixed = seed + np.uint64(step) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inner
def _below(random: Any, limit: int) -> Any:
    return ((random >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)


@inner
def _plant(tree: Tree, seed: Any) -> None:
    """Draw the bootstrap sample and make the root."""
    n = len(tree.counts)
    for row in range(n):
        tree.counts[row] = 0
    for draw in range(n):
        tree.counts[_below(_next(seed, draw + 1), n)] += 1
    size, total = 0, 0.0
    for row in tree.by_response:
        tree.rows[index(size)] = row
        size += tree.counts[row] > 0
        total += tree.counts[row] * tree.response[row]
    for target in range(len(tree.target_rows)):
        tree.target_rows[target] = target
    _describe(tree.nodes[0], _next(seed, 0), total, n, 0, size, 0, len(tree.target_rows))


@inner
def _describe(
    node: Any,
    seed: Any,
    total: float,
    count: int,
    first: int,
    size: int,
    first_target: int,
    n_targets: int,
) -> None:
    node.seed, node.total, node.count, node.column = seed, total, count, -1
    node.first, node.size, node.first_target, node.n_targets = first, size, first_target, n_targets


@inner
def _search(layout: Layout, tree: Tree, search: Search, node: Any) -> None:
    """Set the node's column and code, unless it is a leaf."""
    rows = tree.rows[node.first : node.first + node.size]
    spread = tree.response[rows[-1]] - tree.response[rows[0]]
    if node.count <= MAX_LEAF or spread == 0:
        return
    bits = frexp(node.count)[1]
    _tally(tree, search, rows, node, bits, spread)
    stride, n_genes = index(len(layout.genes)), len(layout.source)
    if layout.n_candidates <= WIDTH:
        _draw_candidates(tree.drawn, layout.n_candidates, n_genes, node.seed)
        for lane in range(index(layout.n_candidates)):
            column = tree.drawn[lane]
            for i in range(index(node.size)):
                tree.drawn_codes[i * index(WIDTH) + lane] = layout.codes[rows[i] * stride + column]
        for i in range(index(node.size)):
            search.offsets[i] = i * index(WIDTH)
        codes, start = tree.drawn_codes, index(0)
    else:
        # The genes lie in random order, so a run from a random start is a random subset.
        codes, start = layout.codes, _below(node.seed, n_genes)
        for i in range(index(node.size)):
            search.offsets[i] = rows[i] * stride + start
            lanes.prefetch(codes, search.offsets[i])
    winner, node.code = best_split(search, codes, node.size, layout.n_candidates, node.count, bits)
    if winner >= 0:
        few = layout.n_candidates <= WIDTH
        node.column = tree.drawn[winner] if few else np.int64(start) + winner
        if not few:
            gene = layout.genes[node.column]
            _prefetch_row(layout.source, gene, rows, 0, node.size)
            _prefetch_row(layout.targets, gene, tree.target_rows, node.first_target, node.n_targets)


@inner
def _prefetch_row(matrix: np.ndarray, gene: int, rows: np.ndarray, first: int, size: int) -> None:
    for i in range(index(first), index(first + min(size, 64))):
        lanes.prefetch(matrix, gene * matrix.shape[1] + rows[i])


@inner
def _tally(
    tree: Tree, search: Search, rows: np.ndarray, node: Any, bits: int, spread: float
) -> None:
    # No subset's centred total can exceed count * spread / 4, so none overflows.
    scale = 3 * (1 << (31 - bits)) / (node.count * spread)
    mean = node.total / node.count
    running, before = 0.0, np.int64(0)
    for i in range(index(len(rows))):
        count = tree.counts[rows[i]]
        running += count * (tree.response[rows[i]] - mean)
        # Rounding the running total makes the node's own total exactly 0.
        total = np.int64(np.rint(running * scale))
        search.tallies[i] = ((total - before) << bits) + count
        before = total


@inner
def _draw_candidates(drawn: np.ndarray, n_candidates: int, n_genes: int, seed: Any) -> None:
    """Distinct columns, in random order."""
    size, step = 0, 3
    while size < n_candidates:
        drawn[size] = _below(_next(seed, step), n_genes)
        step += 1
        is_new = True
        for earlier in range(size):
            is_new &= drawn[earlier] != drawn[size]
        size += is_new


@inner
def _divide(layout: Layout, tree: Tree, node: Any, queued: int) -> int:
    """Pay out a leaf, or queue each child that holds a target. Returns the queue's new length."""
    targets = tree.target_rows[node.first_target : node.first_target + node.n_targets]
    if node.column < 0:
        mean = node.total / node.count
        for target in targets:
            tree.sums[target] += mean
        return queued

    rows, gene = tree.rows[node.first : node.first + node.size], layout.genes[node.column]
    stride, column, limit = index(len(layout.genes)), index(node.column), node.code
    size = 0
    for i in range(index(len(rows))):
        size = _place(tree, rows, i, size, layout.codes[rows[i] * stride + column] <= limit)
    values = layout.source[gene]
    count, total, low, high = 0, 0.0, np.float32(-np.inf), np.float32(np.inf)
    for row in rows[:size]:
        count += tree.counts[row]
        total += tree.counts[row] * tree.response[row]
        low = max(low, values[row])
    for i in range(index(len(rows) - size)):
        rows[index(size) + i] = tree.spare_rows[i]
        high = min(high, values[tree.spare_rows[i]])

    values, midpoint = layout.targets[gene], (low + high) * np.float32(0.5)
    n_left = 0
    for i in range(index(len(targets))):
        n_left = _place(tree, targets, i, n_left, values[targets[i]] <= midpoint)
    for i in range(index(len(targets) - n_left)):
        targets[index(n_left) + i] = tree.spare_rows[i]

    left, right = _next(node.seed, 1), _next(node.seed, 2)
    _describe(tree.nodes[queued], left, total, count, node.first, size, node.first_target, n_left)
    queued += n_left > 0
    _describe(
        tree.nodes[queued],
        right,
        node.total - total,
        node.count - count,
        node.first + size,
        node.size - size,
        node.first_target + n_left,
        node.n_targets - n_left,
    )
    return queued + (n_left < node.n_targets)


@njit(inline="always")
def _place(tree: Tree, rows: np.ndarray, i: Any, n_left: int, goes_left: bool) -> int:
    """One step of a stable partition, without a branch. The right side gathers in `spare_rows`."""
    rows[index(n_left)] = tree.spare_rows[i - index(n_left)] = rows[i]
    return n_left + goes_left
