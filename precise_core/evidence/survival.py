"""Censored survival, where a higher score is expected to mean a longer time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from precise_core.errors import PreciseError
from precise_core.evidence.estimates import Z_95, Estimate, row_ranks


def concordance(scores: ArrayLike, times: ArrayLike, events: ArrayLike) -> Estimate:
    """Harrell's C: of two patients, how often the one who lived longer scored higher.

    Tied scores count half. The interval comes from the infinitesimal jackknife.
    """
    order, comparisons = _comparisons(times, events)
    ranks = row_ranks(scores)[order]
    agreement, pairs = np.zeros((2, len(order)))
    for patient, later in comparisons:
        signs = np.sign(ranks[later] - ranks[patient])
        agreement[later] += signs
        agreement[patient] += signs.sum()
        pairs[later] += 1
        pairs[patient] += len(signs)
    somers_d = agreement.sum() / pairs.sum()
    influence = np.empty(len(order))
    influence[order] = (agreement - somers_d * pairs) / pairs.sum()
    return Estimate.of_probability((somers_d + 1) / 2, influence)


def many_concordances(predictions: ArrayLike, times: ArrayLike, events: ArrayLike) -> np.ndarray:
    """Harrell's C for each row of a predictors x patients matrix."""
    order, comparisons = _comparisons(times, events)
    ranks = row_ranks(np.atleast_2d(np.asarray(predictions)), "dense")[:, order]
    compact = np.ascontiguousarray(ranks.T, dtype=np.min_scalar_type(-len(order) - 1))
    agreement, pairs = np.zeros(len(ranks)), 0
    for patient, later in comparisons:
        agreement += np.sign(compact[later] - compact[patient]).sum(axis=0, dtype=compact.dtype)
        pairs += len(order) - later.start
    return (agreement / pairs + 1) / 2


def logrank_weights(times: ArrayLike, events: ArrayLike) -> np.ndarray:
    """By patient, expected minus observed events: high for those who outlived expectation."""
    level = np.unique(np.asarray(times), return_inverse=True)[1]
    observed = np.asarray(events, dtype=float)
    at_risk = np.bincount(level)[::-1].cumsum()[::-1]
    return (np.bincount(level, observed) / at_risk).cumsum()[level] - observed


def kaplan_meier(times: ArrayLike, events: ArrayLike) -> pd.DataFrame:
    """The curve from time 0 to the last follow-up, with a log-log 95% band."""
    from statsmodels.duration.survfunc import SurvfuncRight

    with np.errstate(divide="ignore", invalid="ignore"):
        fit = SurvfuncRight(np.asarray(times, dtype=float), np.asarray(events, dtype=int))
        alive = fit.surv_prob
        spread = np.exp(-Z_95 * fit.surv_prob_se / (alive * np.log(alive)))
        steps = np.column_stack([fit.surv_times, alive, alive**spread, alive ** (1 / spread)])
    curve = pd.DataFrame([[0, 1, 1, 1], *steps], columns=["time", "survival", "low", "high"])
    curve = pd.concat([curve, curve.tail(1).assign(time=np.max(times))], ignore_index=True)
    at_risk = np.size(times) - np.searchsorted(np.sort(times), curve["time"])
    return curve.astype(float).fillna(0).assign(at_risk=at_risk)


def logrank_p(times: ArrayLike, events: ArrayLike, groups: ArrayLike) -> float:
    """The log-rank test of any difference between groups; NaN if there is nothing to compare."""
    from statsmodels.duration.survfunc import survdiff

    codes = np.unique(np.asarray(groups), return_inverse=True)[1]
    if codes.max() == 0 or not np.any(events):
        return np.nan
    try:
        return float(survdiff(np.asarray(times), np.asarray(events, dtype=int), codes)[1])
    except np.linalg.LinAlgError:
        return np.nan


def median_survival(curve: pd.DataFrame) -> float:
    """When a Kaplan-Meier curve first reaches one half; NaN if it never does."""
    return float(curve["time"][curve["survival"] <= 0.5 + 1e-12].min())


def _comparisons(
    times: ArrayLike, events: ArrayLike
) -> tuple[np.ndarray, Iterator[tuple[int, slice]]]:
    """An order of the patients and, in it, each event with those known to have outlived it."""
    observed = np.asarray(events, dtype=bool)
    stage = 2 * np.unique(np.asarray(times), return_inverse=True)[1] + ~observed
    order = np.argsort(stage, kind="stable")
    first_later = np.searchsorted(stage[order], stage[order], side="right")
    useful = np.flatnonzero(observed[order] & (first_later < len(order)))
    if not len(useful):
        raise PreciseError(
            "No patient is known to have outlived another, so survival cannot be compared. "
            "Check the event column, or widen the subset."
        )
    return order, ((patient, slice(first_later[patient], None)) for patient in useful.tolist())
