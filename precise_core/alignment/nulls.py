"""The similarities that chance gives: the source with its genes shuffled, or turned at random."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from cachetools.func import lru_cache

from precise_core.alignment.align import Alignment
from precise_core.alignment.pair import CohortPair, Stock

SHUFFLED, RANDOM = "genes shuffled", "random covariance"
DRAWS = 49
"""Chance beats the best of this many draws 2 times in 100."""
KERNEL_DRAWS = 4
"""Fewer, since each needs the kernel between every model and every tumour anew."""
ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Nulls:
    """The similarities of sources that share nothing with the target."""

    draws: dict[str, np.ndarray]
    """By null, draws x every possible pair of vectors."""
    threshold: np.ndarray
    """By pair, the similarity that it must exceed to count as more than chance."""

    @classmethod
    def of(cls, alignment: Alignment, seed: int = 0) -> "Nulls":
        """A pair must beat every draw's pair of its own rank, and also the draws' best pairs:
        after the shared directions, the next pair is the best that the remaining noise can do.

        That second bar leaves out what all draws have in common. A direction that survives the
        null (all genes rising at once, or distance from the centre) can fake only one pair.
        """
        source, target = alignment.selection
        stocked = _null_cosines(alignment.pair, alignment.stock, seed)
        cosines = {name: source.T @ draws @ target for name, draws in stocked.items()}
        draws = {name: _singular_values(matrices) for name, matrices in cosines.items()}
        best = max(_singular_values(_deviations(matrices)).max() for matrices in cosines.values())
        return cls(draws, np.vstack(list(draws.values())).max(axis=0).clip(min=best))

    def beaten_by(self, similarities: np.ndarray) -> np.ndarray:
        return similarities > self.threshold[: len(similarities)] + ROUNDING


def random_cosines(shape: tuple[int, int], n_genes: int, random: np.random.Generator) -> np.ndarray:
    """Cosines between uniformly random orthonormal directions (rows) and any fixed ones.

    Those are the factors of Gaussian data whose covariance favours no direction. The genes
    outside the fixed directions matter only through their Wishart matrix, so its triangular
    (Bartlett) factor stands in for them.
    """
    n_random, n_fixed = shape
    other_genes = n_genes - n_fixed
    rest = np.triu(random.standard_normal((min(other_genes, n_random), n_random)))
    np.fill_diagonal(rest, np.sqrt(random.chisquare(other_genes - np.arange(len(rest)))))
    directions, _ = np.linalg.qr(np.vstack([random.standard_normal((n_fixed, n_random)), rest]))
    return directions[:n_fixed].T * random.choice([-1, 1], (n_random, 1))


@lru_cache(maxsize=3)
def _null_cosines(pair: CohortPair, stock: Stock, seed: int) -> dict[str, np.ndarray]:
    """For the whole stock of factors, so that a change of counts needs no new draws."""
    random = np.random.default_rng(seed)
    if stock.kernel.name != "linear":
        products = {SHUFFLED: _shuffled_products, RANDOM: _turned_products}
        return {
            name: np.array([_kernel_cosines(pair, stock, cross) for cross in draw(pair, random)])
            for name, draw in products.items()
        }
    source, target = (loadings.astype(np.float32) for loadings in stock.weights)
    shape, n_genes = stock.factors.cosines.shape, len(source)
    return {
        SHUFFLED: np.array([random.permutation(source).T @ target for _ in range(DRAWS)]),
        RANDOM: np.array([random_cosines(shape, n_genes, random) for _ in range(DRAWS)]),
    }


def _kernel_cosines(pair: CohortPair, stock: Stock, products: np.ndarray) -> np.ndarray:
    """Neither null alters distances within a cohort, so its factors keep their coefficients."""
    source, target = stock.weights
    cross = stock.kernel(products, pair.grams.source.diagonal(), pair.grams.target.diagonal())
    return source.T @ cross @ target


def _shuffled_products(pair: CohortPair, random: np.random.Generator) -> Iterator[np.ndarray]:
    source, target = pair.source.single_precision(), pair.target.single_precision()
    for _ in range(KERNEL_DRAWS):
        yield source.take(random.permutation(source.shape[1]), axis=1) @ target.T


def _turned_products(pair: CohortPair, random: np.random.Generator) -> Iterator[np.ndarray]:
    n_genes = pair.source.n_genes
    source, target = _coordinates(pair.grams.source), _coordinates(pair.grams.target)
    source, target = source[:, :n_genes], target[:, :n_genes]
    for _ in range(KERNEL_DRAWS):
        cosines = random_cosines((source.shape[1], target.shape[1]), n_genes, random)
        yield source @ cosines @ target.T


def _coordinates(products: np.ndarray) -> np.ndarray:
    """Samples x rank with these inner products. Pivoting makes it follow no sample order."""
    from scipy.linalg.lapack import dpstrf

    triangle, order, rank, _ = dpstrf(products, lower=True)
    return np.tril(triangle)[np.argsort(order), :rank]


def _deviations(draws: np.ndarray) -> np.ndarray:
    """From the mean draw, scaled up for the variance that the mean takes with it."""
    return (draws - draws.mean(axis=0)) * np.sqrt(len(draws) / (len(draws) - 1))


def _singular_values(matrices: np.ndarray) -> np.ndarray:
    """From the smaller Gram matrix, which takes half the time of an SVD."""
    wide = matrices if matrices.shape[1] <= matrices.shape[2] else matrices.mT
    return np.sqrt(np.linalg.eigvalsh(wide @ wide.mT)[:, ::-1].clip(0, 1))
