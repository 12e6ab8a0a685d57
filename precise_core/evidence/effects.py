"""One measure of agreement for each shape of outcome, so that callers need not tell them apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from precise_core.evidence.biomarkers import many_spearmans, spearman
from precise_core.evidence.endpoints import Endpoint, Shape
from precise_core.evidence.estimates import Estimate, row_ranks
from precise_core.evidence.roc import auc_interval, many_aucs
from precise_core.evidence.survival import concordance, logrank_weights, many_concordances


@dataclass(frozen=True)
class Metric:
    name: str
    chance: float

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


METRICS: dict[Shape, Metric] = {
    "groups": Metric("AUC", 0.5),
    "continuous": Metric("rank correlation", 0.0),
    "survival": Metric("concordance", 0.5),
}


def effect_of(scores: pd.Series, endpoint: Endpoint) -> Estimate:
    """How well scores, one for each of the endpoint's patients, agree with it."""
    if endpoint.shape == "groups":
        return auc_interval(scores, endpoint.responders)
    if endpoint.shape == "continuous":
        return spearman(scores, endpoint.values)
    return concordance(scores, endpoint.values, endpoint.events)


def many_effects(scores: pd.DataFrame, endpoint: Endpoint) -> pd.Series:
    """The same measure, without intervals, for each column of a patients x predictors table."""
    rows = scores.to_numpy().T
    if endpoint.shape == "groups":
        values = many_aucs(rows, endpoint.responders)
    elif endpoint.shape == "continuous":
        values = many_spearmans(rows, endpoint.values)
    else:
        values = many_concordances(rows, endpoint.values, endpoint.events)
    return pd.Series(values, scores.columns, name=METRICS[endpoint.shape].name)


def outcome_weights(endpoint: Endpoint) -> np.ndarray:
    """What the permutation test shuffles: labels, ranks or log-rank scores."""
    if endpoint.shape == "survival":
        return logrank_weights(endpoint.values, endpoint.events)
    if endpoint.shape == "continuous":
        return row_ranks(endpoint.values) - (endpoint.n + 1) / 2
    return endpoint.values.to_numpy()
