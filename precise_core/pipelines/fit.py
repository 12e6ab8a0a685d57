"""What every prediction method returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.alignment.projector import Projector
from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.row_maps import RowMap

BLOCK_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores samples of the target's kind, each on its own: linear in genes or in features."""

    genes: pd.Index
    weights: np.ndarray
    """Genes (or features) x drugs."""
    intercepts: np.ndarray
    steps: tuple[RowMap | Projector, ...] = ()
    """What turns genes into features, in order."""

    def score(self, rows: np.ndarray) -> np.ndarray:
        """Rows hold `genes`, on the log scale."""
        for step in self.steps:
            rows = step.project(rows) if isinstance(step, Projector) else step(rows)
        return rows @ self.weights + self.intercepts

    def score_cohort(self, cohort: Cohort) -> np.ndarray:
        return np.vstack([self.score(rows) for rows in row_blocks(cohort, self.genes)])


@dataclass(frozen=True, eq=False)
class Fit:
    """Sensitivities (samples x drugs), and how to get them for later samples."""

    scores: np.ndarray
    genes: pd.Index
    score_lines: Callable[[np.ndarray], np.ndarray] | None = None
    """Scores the source's own samples under a mask, such as those whose responses were hidden."""
    scorer: Callable[[], Scorer] | None = None
    """Built on request, because a kernel's holds both cohorts."""
    why_not_frozen: str = ""
    notes: tuple[str, ...] = ()
    keeps_unit: bool = True


def row_blocks(cohort: Cohort, genes: pd.Index) -> Iterator[np.ndarray]:
    """Some genes in double precision, a few samples at a time, so a large cohort is not copied."""
    columns = cohort.genes.get_indexer(genes)
    step = max(1, BLOCK_VALUES // len(genes))
    for start in range(0, cohort.n_samples, step):
        yield cohort.values[start : start + step].take(columns, axis=1).astype(float)


def gene_matrix(cohort: Cohort, genes: pd.Index) -> np.ndarray:
    return cohort.values.take(cohort.genes.get_indexer(genes), axis=1).astype(float)


def gene_moments(cohort: Cohort, genes: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean and standard deviation, which is exactly 0 for a constant gene."""
    columns = cohort.genes.get_indexer(genes)
    centre, spread = _moments(cohort)
    return centre[columns], spread[columns]


@lru_cache(maxsize=4)
def _moments(cohort: Cohort) -> tuple[np.ndarray, np.ndarray]:
    genes, first = cohort.genes, cohort.values[0].astype(float)
    sums, squares = np.zeros(len(genes)), np.zeros(len(genes))
    for rows in row_blocks(cohort, genes):
        rows -= first
        sums += rows.sum(axis=0)
        squares += np.einsum("ij,ij->j", rows, rows)
    offset = sums / cohort.n_samples
    return first + offset, np.sqrt((squares / cohort.n_samples - offset**2).clip(min=0))


def reciprocal(spreads: np.ndarray) -> np.ndarray:
    """The factors that standardise; 0 for what does not vary."""
    return np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
