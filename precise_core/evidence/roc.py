"""ROC analysis with a fixed direction: responders are expected to score higher.

`scores` are sensitivities, one per patient, and `responders` is true or false for each.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from precise_core.errors import PreciseError
from precise_core.evidence.estimates import Estimate, row_ranks


def auc(scores: ArrayLike, responders: ArrayLike) -> float:
    """The chance that a responder outscores a non-responder, ties counting half.

    Examples
    --------
    >>> auc([0.9, 0.4, 0.6, 0.1], [True, True, False, False])
    0.75
    """
    return float(many_aucs(np.atleast_2d(np.asarray(scores)), responders)[0])


def many_aucs(predictions: ArrayLike, responders: ArrayLike) -> np.ndarray:
    """The AUC of each row of a predictors x patients matrix; NaN for a row with a gap."""
    positive = both_groups(responders)
    n_positive, n_negative = positive.sum(), (~positive).sum()
    rank_sums = row_ranks(predictions) @ positive.astype(float)
    return (rank_sums - n_positive * (n_positive + 1) / 2) / (n_positive * n_negative)


def auc_interval(scores: ArrayLike, responders: ArrayLike) -> Estimate:
    """The AUC with DeLong's variance and 95% interval. A group of one gives [0, 1]."""
    values, positive = np.asarray(scores, dtype=float), both_groups(responders)
    ranks = row_ranks(values)
    area = auc(values, positive)
    influence = np.empty(len(values))
    for group, sign in ((positive, 1), (~positive, -1)):
        size = group.sum()
        if size < 2:
            return Estimate(area, 0.0, 1.0, np.full(len(values), np.nan))
        share_beaten = (ranks[group] - row_ranks(values[group])) / (len(values) - size)
        influence[group] = sign * (share_beaten - share_beaten.mean()) / np.sqrt(size * (size - 1))
    return Estimate.of_probability(area, influence)


def roc_curve(scores: ArrayLike, responders: ArrayLike) -> pd.DataFrame:
    """`threshold`, `false_positive_rate` and `true_positive_rate`, from (0, 0) to (1, 1)."""
    positive = both_groups(responders)
    descending, level = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)

    def rate(group: np.ndarray) -> np.ndarray:
        return np.r_[0, np.bincount(level, group).cumsum() / group.sum()]

    return pd.DataFrame(
        {
            "threshold": np.r_[np.inf, -descending],
            "false_positive_rate": rate(~positive),
            "true_positive_rate": rate(positive),
        }
    )


def average_precision(scores: ArrayLike, responders: ArrayLike) -> float:
    """The mean precision at each responder's score. Chance gives the share of responders."""
    return float(many_average_precisions(np.atleast_2d(np.asarray(scores)), responders)[0])


def many_average_precisions(predictions: ArrayLike, responders: ArrayLike) -> np.ndarray:
    """The average precision of each row of a predictors x patients matrix."""
    descending, positive = -np.asarray(predictions, dtype=float), both_groups(responders)
    called = row_ranks(descending, "max")[:, positive]
    return (row_ranks(descending[:, positive], "max") / called).mean(axis=1)


def both_groups(responders: ArrayLike) -> np.ndarray:
    """The labels as booleans, checked to hold both kinds."""
    positive = np.asarray(responders, dtype=bool)
    if positive.all() or not positive.any():
        raise PreciseError(
            f"An AUC needs responders and non-responders, but {positive.sum()} of these "
            f"{len(positive)} patients responded. Change who counts as a responder, or the subset."
        )
    return positive
