"""The rules of the verdict. docs/verdict.md states them in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from precise_core.evidence.effects import METRICS, effect_of, outcome_weights
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.estimates import Estimate
from precise_core.evidence.permutation import (
    ALPHA,
    PERMUTATIONS,
    permuted_extremes,
    rank_z,
    upper_tail,
)

Kind = Literal[
    "supported",
    "not distinguishable from chance",
    "contradicted",
    "cannot be judged",
    "agrees with a biomarker",
    "disagrees with a biomarker",
    "associated",
]
Obstacle = Literal["no outcome", "too few", "constant scores", "another drug"]

MIN_PATIENTS = 10
MIN_GROUP = 5
POWER = 0.8
LARGE_COHORT = 2_500
"""Beyond this many patients a fifth of the permutations is used, to answer within a second."""


@dataclass(frozen=True, eq=False)
class Tried:
    """Predictors (rows) that were held against an endpoint's patients (columns)."""

    predictions: np.ndarray
    endpoint: Endpoint


@dataclass(frozen=True, eq=False)
class Finding:
    """What the rules make of one predictor. Numbers are None where they cannot be had."""

    kind: Kind
    obstacle: Obstacle | None = None
    effect: Estimate | None = None
    is_reversed: bool = False
    """Whether predicted sensitivity goes with the worse outcome."""
    p: float | None = None
    """One-sided, in the direction that was seen, as if nothing else had been tried."""
    p_adjusted: float | None = None
    detectable: float | None = None
    """The true effect that would have passed four times in five: an AUC, a rank correlation,
    or for survival a hazard ratio per standard deviation. None if no effect would."""


def weigh(
    scores: pd.Series,
    endpoint: Endpoint,
    others: Sequence[Tried] = (),
    *,
    n_unscored: int = 0,
    was_given: bool = True,
) -> Finding:
    """Apply the rules to one predictor's scores, one for each of the endpoint's patients.

    Parameters
    ----------
    others : sequence of Tried
        Whatever else was tried, for which the p-value is corrected by the maximum statistic.
    n_unscored : int
        Further settings whose predictions are not at hand. Each costs a Bonferroni share.
    was_given : bool
        False if the patients had a drug other than the one predicted.
    """
    if is_too_small(endpoint):
        return Finding("cannot be judged", "too few")
    if scores.nunique() < 2:
        return Finding("cannot be judged", "constant scores")
    effect = effect_of(scores, endpoint)
    if not was_given:
        return Finding("cannot be judged", "another drug", effect)
    own = Tried(scores.to_numpy()[None], endpoint)
    z = float(rank_z(own.predictions, outcome_weights(endpoint))[0])
    n_permutations = PERMUTATIONS // (5 if endpoint.n > LARGE_COHORT else 1)
    alone = _extremes([own], n_permutations)
    family = _extremes([own, *others], n_permutations) if others else alone
    is_reversed = z < 0
    p = float(upper_tail(alone[int(is_reversed)], abs(z)))
    null = family[int(is_reversed)]
    # The normal tail, because permutations cannot resolve a p-value small enough to multiply.
    bonferroni = n_unscored * NormalDist().cdf(-abs(z))
    p_adjusted = min(1.0, float(upper_tail(null, abs(z))) + bonferroni)
    # With censoring, the test and the concordance can point different ways: that shows nothing.
    agree = (effect.value < METRICS[endpoint.shape].chance) == is_reversed
    finding = Finding(
        "not distinguishable from chance",
        effect=effect,
        is_reversed=is_reversed,
        p=p,
        p_adjusted=p_adjusted,
        detectable=_detectable(endpoint, family[0], n_unscored),
    )
    if p_adjusted > ALPHA or not agree:
        return finding
    return replace(finding, kind=_kind_beyond_chance(endpoint, is_reversed))


def is_too_small(endpoint: Endpoint) -> bool:
    if endpoint.n < MIN_PATIENTS:
        return True
    if endpoint.shape == "survival":
        return endpoint.events.sum() < MIN_GROUP or endpoint.values.nunique() < 2
    return endpoint.n - endpoint.values.value_counts().max() < MIN_GROUP


def _kind_beyond_chance(endpoint: Endpoint, is_reversed: bool) -> Kind:
    outcome = endpoint.outcome
    if outcome.kind == "biomarker":
        return "disagrees with a biomarker" if is_reversed else "agrees with a biomarker"
    if outcome.kind == "response" and outcome.drug:
        return "contradicted" if is_reversed else "supported"
    return "associated"


def _extremes(family: Sequence[Tried], n_permutations: int) -> np.ndarray:
    """Two rows: in each permutation the highest z of the family, and minus its lowest.

    The seed is fixed, so that nobody can try seeds. Endpoints of the same patients get the same
    shuffles, which is exact; different subsets get unrelated ones, which overcorrects.
    """
    by_weights: dict[bytes, list[np.ndarray]] = {}
    for tried in family:
        if not is_too_small(tried.endpoint):
            weights = outcome_weights(tried.endpoint).astype(float)
            by_weights.setdefault(weights.tobytes(), []).append(tried.predictions)
    extremes = np.full((2, n_permutations), -np.inf)
    for key, blocks in by_weights.items():
        rows = np.vstack(blocks)
        if len(rows := rows[np.isfinite(rows).all(axis=1)]):
            lowest, highest = permuted_extremes(rows, np.frombuffer(key), n_permutations)
            extremes = np.maximum(extremes, [highest, -lowest])
    return extremes


def _detectable(endpoint: Endpoint, highest: np.ndarray, n_unscored: int) -> float | None:
    normal, n = NormalDist(), endpoint.n
    critical = float(np.quantile(highest, 1 - ALPHA))
    if n_unscored:
        share_alone = 1 - normal.cdf(critical)
        critical = -normal.inv_cdf(1 / (1 / share_alone + n_unscored / ALPHA))
    margin = normal.inv_cdf(POWER)
    if endpoint.shape == "survival":
        return float(np.exp(-(critical + margin) / np.sqrt(endpoint.events.sum())))
    if endpoint.shape == "continuous":
        needed = critical / np.sqrt(n - 1)
        return float(np.tanh(np.arctanh(needed) + margin / np.sqrt(n - 3))) if needed < 1 else None
    n_yes = endpoint.values.sum()
    pairs = n_yes * (n - n_yes)
    needed = 0.5 + critical * np.sqrt((n + 1) / (12 * pairs))
    areas = np.linspace(0.5, 1, 501)[:-1]
    # Hanley and McNeil's variance, in Newcombe's symmetric form.
    shared = (n / 2 - 1) * ((1 - areas) / (2 - areas) + areas / (1 + areas))
    passing = areas[areas - margin * np.sqrt(areas * (1 - areas) * (1 + shared) / pairs) >= needed]
    return float(passing[0]) if len(passing) else None
