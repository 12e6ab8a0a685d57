"""Gene sets cut down to the genes that were measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError, did_you_mean

MIN_SET_SIZE = 15
MAX_SET_SIZE = 500

Collections = Mapping[str, Mapping[str, tuple[str, ...]]]


@dataclass(frozen=True, eq=False)
class MeasuredSets:
    """The sets of some collections that are of a testable size."""

    table: pd.DataFrame
    """A row per set: `collection`, `gene_set` and `size`."""
    members: list[np.ndarray]
    """By row of `table`, the positions of the set's genes."""

    def members_of(self, gene_set: str, collection: str | None = None) -> np.ndarray:
        names = self.table["gene_set"]
        if collection is not None:
            names = names[self.table["collection"] == collection]
        rows = names.index[names == gene_set]
        if rows.empty:
            raise PreciseError(f"No set '{gene_set}' was tested. {did_you_mean(gene_set, names)}")
        return self.members[rows[0]]


def measured_sets(
    collections: Collections,
    genes: pd.Index,
    min_size: int = MIN_SET_SIZE,
    max_size: int = MAX_SET_SIZE,
) -> MeasuredSets:
    """Keep the sets with `min_size` to `max_size` of `genes`; each collection must keep one."""
    largest = min(max_size, len(genes) - 1)
    rows, members = [], []
    for collection, sets in collections.items():
        names = sorted(sets)
        positions = genes.get_indexer(list(chain.from_iterable(sets[name] for name in names)))
        ends = np.cumsum([len(sets[name]) for name in names], dtype=int)
        found = [np.unique(own[own >= 0]) for own in np.split(positions, ends[:-1])]
        sized = [n for n in range(len(names)) if min_size <= len(found[n]) <= largest]
        if not sized:
            raise PreciseError(
                f"No set of {collection} has between {min_size} and {max_size} of the "
                f"{len(genes):,} measured genes (the most is {max(map(len, found))}). Check that "
                "the sets and the cohort both use gene symbols, or change the size limits."
            )
        rows += [(collection, names[n], len(found[n])) for n in sized]
        members += [found[n] for n in sized]
    return MeasuredSets(pd.DataFrame(rows, columns=["collection", "gene_set", "size"]), members)
