"""The charts that best show a verdict."""

from contextlib import suppress

import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint, endpoint_for
from precise_core.evidence.wording import Verdict
from precise_core.figures.all_drugs import drug_ranking_chart
from precise_core.figures.biomarkers import scatter_chart
from precise_core.figures.outcomes import responder_boxplot, roc_chart, thirds_chart
from precise_core.figures.ranking import waterfall_chart
from precise_core.figures.survival import survival_chart
from precise_core.figures.theme import Chart
from precise_core.study import Study
from precise_core.workflows.prediction import predict_drug


def outcome_charts(source: Cohort, target: Cohort, study: Study, verdict: Verdict) -> list[Chart]:
    """Up to three charts, the plainest first. Each reads well at half a page's width.

    Without an outcome there is only the ranking.
    """
    prediction, endpoint = predict_drug(source, target, study), verdict.endpoint
    if endpoint is None or verdict.finding.effect is None:
        return [waterfall_chart(prediction, target, endpoint)]
    charts = endpoint_charts(prediction.sensitivity, endpoint)[:2]
    if verdict.interaction and endpoint.shape == "survival":
        with suppress(PreciseError):
            control = endpoint_for(target, endpoint.outcome, control=True)
            charts = arm_charts(prediction.sensitivity, endpoint, control)
    if verdict.ranking and verdict.ranking.n_drugs > 1:
        return [*charts, drug_ranking_chart(verdict.ranking)]
    return [*charts, waterfall_chart(prediction, target, endpoint)]


def endpoint_charts(by_sample: pd.Series, endpoint: Endpoint) -> list[Chart]:
    """What suits the endpoint's shape, the plainest first."""
    scores = endpoint.scores(by_sample)
    if endpoint.shape == "survival":
        return [survival_chart(scores, endpoint)]
    if endpoint.shape == "continuous":
        return [scatter_chart(scores, endpoint)]
    makers = (thirds_chart, roc_chart, responder_boxplot)
    if endpoint.outcome.kind == "biomarker":
        makers = makers[::-1]
    return [make(scores, endpoint.responders, group_names=endpoint.group_names) for make in makers]


def arm_charts(
    by_sample: pd.Series, treated: Endpoint, control: Endpoint, n_groups: int | None = None
) -> list[Chart]:
    """The same picture for the treated patients and for the control arm."""
    outcome = treated.outcome
    arms = {"treated": (treated, outcome.treated), "control": (control, outcome.control)}
    return [
        survival_chart(arm.scores(by_sample), arm, n_groups, f"survival-{role}", ", ".join(names))
        for role, (arm, names) in arms.items()
    ]
