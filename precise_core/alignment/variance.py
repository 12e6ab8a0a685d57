"""How much of the target's variance lies along each factor, and where the factors level off."""

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.alignment.align import Alignment
from precise_core.alignment.gram import double_centre
from precise_core.alignment.kernels import Kernel
from precise_core.alignment.pair import CohortPair

BAND = (0.01, 0.99)
N_RESAMPLES = 200
PLATEAU_HEIGHT = 2.0
PLATEAU_SPAN = 100


def variance_explained(alignment: Alignment, patients: pd.Series, seed: int = 0) -> pd.DataFrame:
    """The share of the target's variance along each source and each target factor.

    Columns: side, factor, share, low and high (98% of resamples of the target's `patients`), and
    for linear source factors the share expected with their genes `shuffled` or wholly `random`.
    """
    weights = _resample_weights(tuple(patients), seed)
    norms = _squared_norms(alignment.pair, alignment.stock.kernel)
    # A resample's mean moves a little off the centre, nearly all of it along the stock's factors.
    drift = np.square(weights @ alignment.stock.factors.target_on_target).sum(axis=1)
    totals = weights @ norms - drift
    varied = totals > 1e-9 * norms.mean()
    weights, totals = weights[varied], totals[varied]
    factors = alignment.factors
    tables = []
    for side, scores in ("source", factors.target_on_source), ("target", factors.target_on_target):
        shares = (weights @ scores**2 - (weights @ scores) ** 2) / totals[:, None]
        low, high = np.quantile(shares, BAND, axis=0) if len(shares) else (np.nan, np.nan)
        share = scores.var(axis=0) / norms.mean()
        columns = {"factor": np.arange(len(share)) + 1, "share": share, "low": low, "high": high}
        tables.append(pd.DataFrame({"side": side, **columns}))
    if alignment.is_linear:
        tables[0] = tables[0].assign(**_chance_shares(alignment, norms.mean()))
    return pd.concat(tables, ignore_index=True)


def plateau(scores: np.ndarray) -> int:
    """How many principal components stand above the level of the long tail behind them.

    That level is the lower quartile of the variances of the first `PLATEAU_SPAN` components.
    """
    variances = scores[:, :PLATEAU_SPAN].var(axis=0)
    return max(int((variances > PLATEAU_HEIGHT * np.quantile(variances, 0.25)).sum()), 1)


def _chance_shares(alignment: Alignment, total: float) -> dict[str, np.ndarray | float]:
    """Exact expectations. A shuffled factor keeps only the sum of its weights, so it gains over
    a random one as far as the tumours vary in all genes at once."""
    n_genes = len(alignment.genes)
    sums = alignment.stock.weights[0].sum(axis=0) @ alignment.selection[0]
    covariance = (_variance_of_gene_sum(alignment.pair) / total - 1) / (n_genes * (n_genes - 1))
    return {"shuffled": 1 / n_genes + (sums**2 - 1) * covariance, "random": 1 / n_genes}


@lru_cache(maxsize=2)
def _resample_weights(patients: tuple[str, ...], seed: int) -> np.ndarray:
    """Resamples x samples, each row summing to 1. A patient's samples are drawn together."""
    codes, distinct = pd.factorize(pd.Index(patients), sort=True)
    even = np.full(len(distinct), 1 / len(distinct))
    counts = np.random.default_rng(seed).multinomial(len(distinct), even, N_RESAMPLES)[:, codes]
    return counts / counts.sum(axis=1, keepdims=True)


@lru_cache(maxsize=3)
def _squared_norms(pair: CohortPair, kernel: Kernel) -> np.ndarray:
    if kernel.name == "linear":
        return pair.target.squared_norms()
    linear = pair.grams.target
    return double_centre(kernel(linear, linear.diagonal(), linear.diagonal())).diagonal().copy()


@lru_cache(maxsize=3)
def _variance_of_gene_sum(pair: CohortPair) -> float:
    return float(pair.target.project(np.ones((pair.target.n_genes, 1))).var())
