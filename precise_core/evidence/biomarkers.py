"""Scores against a biomarker: groups with their sizes and effects, or a rank correlation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from precise_core.errors import PreciseError
from precise_core.evidence.estimates import Z_95, Estimate, row_ranks
from precise_core.evidence.roc import auc, auc_interval, both_groups


@dataclass(frozen=True)
class TwoGroups:
    """How far the first group's scores lie above the second's. The tests are two-sided."""

    n_first: int
    n_second: int
    auc: Estimate
    hedges_g: float
    """The difference of means in pooled standard deviations; NaN without any spread."""
    p_mann_whitney: float
    p_welch: float


def compare_two_groups(scores: ArrayLike, in_first: ArrayLike) -> TwoGroups:
    from scipy import stats

    values, chosen = np.asarray(scores, dtype=float), both_groups(in_first)
    first, second = values[chosen], values[~chosen]
    hedges_g, p_welch, p_ranks = np.nan, np.nan, 1.0
    if np.ptp(values):
        p_ranks = float(stats.mannwhitneyu(first, second).pvalue)
    if min(len(first), len(second)) > 1 and (np.ptp(first) or np.ptp(second)):
        freedom = len(values) - 2
        pooled = np.sqrt((first.var() * len(first) + second.var() * len(second)) / freedom)
        hedges_g = (first.mean() - second.mean()) / pooled * (1 - 3 / (4 * freedom - 1))
        summaries = [x for g in (first, second) for x in (g.mean(), g.std(ddof=1), len(g))]
        p_welch = float(stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)
    area = auc_interval(values, chosen)
    return TwoGroups(len(first), len(second), area, float(hedges_g), p_ranks, p_welch)


def summarise_groups(scores: pd.Series, groups: pd.Series) -> pd.DataFrame:
    """By group: its size, quartiles, and AUC against all the other groups."""
    grouped = scores.groupby(groups.rename("group"))
    table = grouped.quantile(np.array([0.25, 0.5, 0.75])).unstack()
    table.columns = ["lower_quartile", "median", "upper_quartile"]
    table.insert(0, "patients", grouped.size())
    table["auc_against_rest"] = [
        auc(scores, groups == group) if len(table) > 1 else np.nan for group in table.index
    ]
    return table


def any_group_differs(scores: pd.Series, groups: pd.Series) -> float:
    """The p-value of the Kruskal-Wallis test."""
    from scipy import stats

    if scores.nunique() < 2 or groups.nunique() < 2:
        return 1.0
    return float(stats.kruskal(*(part for _, part in scores.groupby(groups))).pvalue)


def many_spearmans(predictions: ArrayLike, values: ArrayLike) -> np.ndarray:
    """Spearman's correlation of each row with `values`; 0 for a constant row."""
    return _unit_ranks(np.atleast_2d(np.asarray(predictions))) @ _unit_ranks(values)


def spearman(scores: ArrayLike, values: ArrayLike) -> Estimate:
    """Spearman's correlation, with Bonett and Wright's 95% interval."""
    x, y = _unit_ranks(scores), _unit_ranks(values)
    n = len(x)
    if n < 4 or not y.any():
        raise PreciseError(
            f"A correlation needs at least 4 patients whose values differ, and there are {n}"
            f"{'' if y.any() else ', all alike'}. Choose another annotation or a wider subset."
        )
    rho = float(np.clip(x @ y, -1, 1))
    margin = np.tanh(Z_95 * np.sqrt((1 + rho**2 / 2) / (n - 3)))
    low, high = ((rho + step) / (1 + rho * step) for step in (-margin, margin))
    # A patient moves the correlation by their own ranks, and by shifting everyone else's.
    influence = x * y + (_sum_above(x, y) + _sum_above(y, x)) * np.sqrt(12 / (n**3 - n))
    return Estimate(rho, float(low), float(high), influence - influence.mean())


def _unit_ranks(rows: ArrayLike) -> np.ndarray:
    ranks = row_ranks(rows)
    ranks = ranks - ranks.mean(axis=-1, keepdims=True)
    length = np.linalg.norm(ranks, axis=-1, keepdims=True)
    return ranks / np.where(length == 0, 1, length)


def _sum_above(order: np.ndarray, terms: np.ndarray) -> np.ndarray:
    level = np.unique(order, return_inverse=True)[1]
    sums = np.bincount(level, terms)
    return (sums[::-1].cumsum()[::-1] - sums / 2)[level]
