"""A cohort's shared genes, centred a block at a time so that the matrix is never copied whole."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError

BLOCK_GENES = 1024
SORT_GENES = 32
ROUNDING = 1e-12


class Centred:
    """Samples x genes, each gene with mean 0 and, if `scaled`, variance 1, in float64.

    Parameters
    ----------
    values
        Samples x genes, of any float type.
    columns
        Positions of the genes to use, in order. By default all of them.
    scaled
        Divide each gene by its standard deviation. A constant gene then counts for nothing.
    """

    def __init__(
        self, values: np.ndarray, columns: np.ndarray | None = None, scaled: bool = False
    ) -> None:
        self.values = values
        self.columns = np.arange(values.shape[1]) if columns is None else columns
        self.scaled = scaled
        self.n_samples = len(values)
        self.n_genes = len(self.columns)
        self.centre: np.ndarray = values.mean(axis=0, dtype=np.float64)[self.columns]

    @classmethod
    def of(cls, cohort: Cohort, genes: pd.Index, scaled: bool = False) -> "Centred":
        return cls(cohort.values, cohort.genes.get_indexer(genes), scaled)

    def require_variation(self, name: str) -> None:
        if not any((self.values[0] != row)[self.columns].any() for row in self.values):
            raise PreciseError(
                f"{name} has the same expression in every sample, so there is nothing to align. "
                "Check that the right table was imported."
            )

    @cached_property
    def multiplier(self) -> np.ndarray:
        """By gene, what its distance from `centre` is multiplied by."""
        if not self.scaled:
            return np.ones(self.n_genes)
        blocks = map(self._deviations, self.gene_blocks())
        squares = np.concatenate([np.einsum("ij,ij->j", block, block) for block in blocks])
        spread = np.sqrt(squares / self.n_samples)
        varies = spread > ROUNDING * np.abs(self.centre)
        return np.divide(1, spread, out=np.zeros_like(spread), where=varies)

    def gene_blocks(self) -> Iterator[slice]:
        return (slice(at, at + BLOCK_GENES) for at in range(0, self.n_genes, BLOCK_GENES))

    def block(self, genes: slice | np.ndarray) -> np.ndarray:
        """All samples on some of the genes."""
        block = self._deviations(genes)
        if self.scaled:
            block *= self.multiplier[genes]
        return block

    def rows(self, positions: np.ndarray, dtype: DTypeLike) -> np.ndarray:
        """Some samples on all the genes."""
        matrix = np.empty((len(positions), self.n_genes), dtype)
        for row, position in zip(matrix, positions, strict=True):
            np.subtract(self.values[position].take(self.columns), self.centre, out=row)
        if self.scaled:
            matrix *= self.multiplier
        return matrix

    def single_precision(self) -> np.ndarray:
        """The whole matrix as float32."""
        return self.rows(np.arange(self.n_samples), np.float32)

    def in_own_order(self, dtype: DTypeLike) -> np.ndarray:
        """The whole matrix with the samples sorted by their values, so that neither rounding nor
        a random start follows the order they came in."""
        keys = self.columns[:: max(self.n_genes // SORT_GENES, 1)]
        return self.rows(np.lexsort(self.values[:, keys].T), dtype)

    def project(self, loadings: np.ndarray) -> np.ndarray:
        """Samples x directions, from genes x directions."""
        scores = np.zeros((self.n_samples, loadings.shape[1]))
        for genes in self.gene_blocks():
            scores += self.block(genes) @ loadings[genes]
        return scores

    def combine(self, coefficients: np.ndarray) -> np.ndarray:
        """Genes x directions, from samples x directions."""
        return np.vstack([self.block(genes).T @ coefficients for genes in self.gene_blocks()])

    def squared_norms(self) -> np.ndarray:
        """By sample, its squared distance from the cohort's centre."""
        blocks = map(self.block, self.gene_blocks())
        return np.sum([np.einsum("ij,ij->i", block, block) for block in blocks], axis=0)

    def _deviations(self, genes: slice | np.ndarray) -> np.ndarray:
        block = self.values.take(self.columns[genes], axis=1).astype(np.float64, copy=False)
        block -= self.centre[genes]
        return block
