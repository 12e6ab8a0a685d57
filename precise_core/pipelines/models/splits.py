"""The best split of one tree node, searched over sixteen genes at a time.

A node's samples arrive as `offsets` into the flat array of rank codes, and as `tallies`: the
sample's bootstrap count in the low bits of an int32, and its centred, weighted response in the
rest. One integer addition then sums both, exactly and in any order.

A split is a `key`: the float32 bits of its gain, with the low byte replaced by the highest code
that goes left. The best split has the largest key.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from precise_core.pipelines.models import lanes
from precise_core.pipelines.models.lanes import WIDTH

CODE = 0xFF
N_BINS = 64
CODES_PER_BIN = 4
# Up to this many samples, comparing all pairs is quicker than a histogram.
MAX_PAIRED = 32
MAX_PAIRED_FEW_GENES = 20
MAX_HOPEFUL = 100

# The kernels allocate nothing, so they run without Numba's reference counting.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INLINED: dict[str, Any] = {
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "fastmath": {"nnan", "nsz"},
}
inner = njit(**OPTIONS, **_INLINED)
index = np.uint64
"""Unsigned indices spare Numba its test for negative ones."""


class Search(NamedTuple):
    """Scratch space."""

    offsets: np.ndarray
    tallies: np.ndarray
    histogram: np.ndarray
    """Bins x lanes, all zero between uses."""
    node_codes: np.ndarray


def new_search(n_samples: int) -> Search:
    return Search(
        np.zeros(n_samples, np.uint64),
        np.zeros(n_samples, np.int32),
        lanes.aligned_zeros((N_BINS * WIDTH,), np.int32),
        lanes.aligned_zeros(((MAX_PAIRED + 4) * WIDTH,), np.int32),
    )


@inner
def best_split(
    search: Search, codes: np.ndarray, size: int, n_genes: int, count: int, bits: int
) -> tuple[int, int]:
    """The position among the candidates of the first best gene, or -1, and its highest left code.

    The samples are in order of response. `count` is their bootstrap count, and `bits` its width
    in a tally.
    """
    best, best_gene, best_code = CODE, -1, 0
    # Among many genes, one soon splits a small node perfectly, and that ends the search.
    hopeful = n_genes > 2 * WIDTH and size <= MAX_HOPEFUL
    enough = _perfect_key(search, size, count, bits) if hopeful else np.iinfo(np.int32).max
    paired = size <= (MAX_PAIRED if n_genes > WIDTH // 2 else MAX_PAIRED_FEW_GENES)
    for first in range(0, n_genes, WIDTH):
        width = min(WIDTH, n_genes - first)
        if paired:
            keys = _keys_by_pairs(search, codes, index(size), index(first), count, bits)
            keys = lanes.where_at_most(lanes.positions(), width - 1, keys, lanes.zeros())
        else:
            keys = _keys_by_histogram(search, codes, index(size), index(first), width, count, bits)
        # Equal gains go to the first gene, which is a random one.
        top = lanes.largest((keys | CODE) - lanes.positions())
        if top > best:
            lane = CODE - (top & CODE)
            best, best_gene, best_code = top | CODE, first + lane, lanes.pick(keys, lane) & CODE
            if best >= enough:
                break
    return best_gene, best_code


@inner
def _perfect_key(search: Search, size: int, count: int, bits: int) -> int:
    """Of the best split by the response itself, which no gene can beat."""
    left, gain = 0, np.float32(0)
    for i in range(index(size - 1)):
        left += search.tallies[i]
        total, n_left = np.float32(left >> bits), left & ((1 << bits) - 1)
        gain = max(gain, total * total / np.float32(n_left * (count - n_left)))
    return int(np.float32(gain).view(np.int32))


@inner
def _key(left: Any, code: Any, count: int, bits: int) -> Any:
    """From the tally of the left side. The gain is proportional to the fall in squared error."""
    total, n_left = lanes.as_reals(left >> bits), lanes.as_reals(left & ((1 << bits) - 1))
    # Negated, and never zero: an empty side has a total of 0, and so gains 0.
    sizes = n_left * (n_left - np.float32(count)) - np.float32(1e-9)
    return (lanes.bits_of(total * total / sizes) & (0x7FFFFFFF - CODE)) | code


@inner
def _keys_by_pairs(
    search: Search, codes: np.ndarray, size: Any, first: Any, count: int, bits: int
) -> Any:
    """Try each sample's own code as the threshold, four samples at a time."""
    node_codes = search.node_codes
    for i in range(size):
        offset = search.offsets[i] + first
        lanes.prefetch(codes, offset + index(128))
        lanes.store(node_codes, i * WIDTH, lanes.load(codes, offset))
    for spare in range(3):
        lanes.store(node_codes, (np.int64(size) + spare) * WIDTH, lanes.load(node_codes, 0))
    keys = lanes.zeros()
    for at in range(0, np.int64(size) * WIDTH, 4 * WIDTH):
        a, b = lanes.load(node_codes, at), lanes.load(node_codes, at + WIDTH)
        c, d = lanes.load(node_codes, at + 2 * WIDTH), lanes.load(node_codes, at + 3 * WIDTH)
        left_a = left_b = left_c = left_d = lanes.zeros()
        for i in range(size):
            code, tally = lanes.load(node_codes, i * WIDTH), search.tallies[i]
            left_a = lanes.where_at_most(code, a, left_a + tally, left_a)
            left_b = lanes.where_at_most(code, b, left_b + tally, left_b)
            left_c = lanes.where_at_most(code, c, left_c + tally, left_c)
            left_d = lanes.where_at_most(code, d, left_d + tally, left_d)
        ab = lanes.maximum(_key(left_a, a, count, bits), _key(left_b, b, count, bits))
        cd = lanes.maximum(_key(left_c, c, count, bits), _key(left_d, d, count, bits))
        keys = lanes.maximum(keys, lanes.maximum(ab, cd))
    return keys


@inner
def _keys_by_histogram(
    search: Search, codes: np.ndarray, size: Any, first: Any, width: int, count: int, bits: int
) -> Any:
    """Try the upper edge of each bin as the threshold."""
    if width == WIDTH:
        _fill(search, codes, size, first, WIDTH)  # A constant width is unrolled.
    else:
        _fill(search, codes, size, first, width)
    keys = left = lanes.zeros()
    for row in range(N_BINS):
        left = left + lanes.load(search.histogram, row * WIDTH)
        lanes.store(search.histogram, row * WIDTH, lanes.zeros())
        keys = lanes.maximum(keys, _key(left, (row + 1) * CODES_PER_BIN - 1, count, bits))
    return keys


@njit(inline="always")
def _fill(search: Search, codes: np.ndarray, size: Any, first: Any, width: int) -> None:
    for i in range(size):
        offset, tally = search.offsets[i] + first, search.tallies[i]
        lanes.prefetch(codes, offset + index(64))
        for lane in range(index(width)):
            row = codes[offset + lane] // index(CODES_PER_BIN)
            search.histogram[row * index(WIDTH) + lane] += tally
