"""The genes on which two cohorts can be compared."""

from functools import reduce

import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError

MIN_SHARED_GENES = 10


def shared_genes(source: Cohort, target: Cohort, *others: Cohort) -> pd.Index:
    """The genes that all the cohorts measure, sorted, so that no result follows a file's order."""
    cohorts = (source, target, *others)
    genes = reduce(pd.Index.intersection, (cohort.genes for cohort in cohorts)).sort_values()
    if len(genes) < MIN_SHARED_GENES:
        names = " and ".join(cohort.name for cohort in cohorts)
        examples = "; ".join(f"{c.name} has {', '.join(c.genes[:3])}" for c in cohorts)
        raise PreciseError(
            f"{names} have {len(genes)} shared genes, and at least {MIN_SHARED_GENES} are needed. "
            "Check that each has genes in columns, named by the same kind of identifier "
            f"({examples})."
        )
    return genes
