"""A cohort's shared genes, centred a block at a time so that the matrix is never copied whole."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import Cohort

BLOCK_GENES = 1024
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

    def single_precision(self) -> np.ndarray:
        """The whole matrix as float32."""
        matrix = np.empty((self.n_samples, self.n_genes), np.float32)
        for genes in self.gene_blocks():
            matrix[:, genes] = self.block(genes)
        return matrix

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
