"""Models and tumours on one plane, before and after the alignment."""

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.alignment.align import Alignment
from precise_core.alignment.centred import Centred
from precise_core.alignment.components import principal_components
from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import TISSUE, Cohort

MAX_MAPPED = 500


@lru_cache(maxsize=2)
def samples_before(source: Cohort, target: Cohort) -> pd.DataFrame:
    """side, sample, tissue, x, y: the top two principal components of both cohorts pooled."""
    genes = shared_genes(source, target)
    parts = [c.values[np.ix_(_mapped(c), c.genes.get_indexer(genes))] for c in (source, target)]
    pooled = Centred(np.vstack(parts))
    return _table(source, target, principal_components(pooled, 2)[1])


def samples_after(source: Cohort, target: Cohort, alignment: Alignment) -> pd.DataFrame:
    """The same samples on the top two consensus features."""
    parts = alignment.source_features[_mapped(source)], alignment.target_features[_mapped(target)]
    return _table(source, target, np.vstack(parts))


def _mapped(cohort: Cohort) -> np.ndarray:
    """A fixed random choice of rows, whatever their order."""
    return np.random.default_rng(0).permutation(cohort.samples.index.argsort())[:MAX_MAPPED]


def _table(source: Cohort, target: Cohort, scores: np.ndarray) -> pd.DataFrame:
    tissues = {
        side: cohort.samples.reindex(columns=[TISSUE]).iloc[_mapped(cohort)]
        for side, cohort in (("source", source), ("target", target))
    }
    table = pd.concat(tissues, names=["side", "sample"]).reset_index()
    return table.assign(x=scores[:, 0], y=scores[:, 1] if scores.shape[1] > 1 else 0.0)
