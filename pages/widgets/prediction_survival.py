"""The Prediction page's survival curves, and its regressions beside covariates."""

import math

import streamlit as st

from pages.widgets.display import (
    download_table,
    explained,
    in_pairs,
    plain,
    show_chart,
    showing_simulated,
)
from pages.widgets.outcome_picker import record_attempt
from pages.widgets.prediction_biomarkers import contrast_picker
from pages.widgets.state import bound, current_cohorts, current_study
from precise_core.cohorts.outcome import Outcome
from precise_core.evidence.covariates import covariate_choices, usual_covariates
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.estimates import format_p
from precise_core.evidence.outcomes import survival_outcomes
from precise_core.evidence.regression import EFFECT_NAMES
from precise_core.figures.comparisons import added_value_chart
from precise_core.figures.survival import default_group_count, survival_chart
from precise_core.figures.verdict import arm_charts
from precise_core.workflows.attempts import recorded_drug, was_given
from precise_core.workflows.evaluation import added_value_of, interaction_of
from precise_core.workflows.prediction import Prediction

SPLITS = {2: "Halves", 3: "Thirds"}


def survival_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    source, target = current_cohorts()
    own = [outcome] if outcome and outcome.kind == "survival" else []
    known: dict[str, Outcome] = {}
    for candidate in (*own, *survival_outcomes(target, recorded_drug(current_study(), target))):
        known.setdefault(candidate.column, candidate)
    if not known:
        st.info(
            plain(
                f"No survival is recorded for {target.name}. A time and an event column with one "
                "stem, such as os_months and os_event, are found by name. For other names, choose "
                "the time as the outcome and mark it as survival."
            )
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = known[st.selectbox("Survival time", list(known), width=200)]
        endpoint = endpoint_for(target, chosen)
        n_groups = st.segmented_control(
            "Split the predictions into",
            list(SPLITS),
            default=default_group_count(endpoint),
            format_func=SPLITS.__getitem__,
            required=True,
        )
        if not (chosen.drug and was_given(source, prediction.drug, chosen)):
            st.caption(
                plain(
                    f"These patients are not recorded as having had {prediction.drug}, so any "
                    "difference shows prognosis, not benefit from the drug."
                ),
                width="stretch",
            )
    record_attempt(outcome=chosen)
    if chosen.control:
        control = endpoint_for(target, chosen, control=True)
        in_pairs(arm_charts(prediction.sensitivity, endpoint, control, n_groups))
    else:
        with st.spinner("Comparing the patients' survival"):
            chart = survival_chart(endpoint.scores(prediction.sensitivity), endpoint, n_groups)
        show_chart(chart)
    _regressions(chosen)


def added_value_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    outcome = outcome or contrast_picker(None)
    if outcome is None:
        st.info("This needs an outcome or a biomarker. Add annotations on the Data page.")
        return
    record_attempt(outcome=outcome)
    _regressions(outcome)


def _regressions(outcome: Outcome) -> None:
    study, (source, target) = current_study(), current_cohorts()
    with explained():
        _interaction(outcome)
    choices = covariate_choices(target, outcome)
    shown = [
        name for name in study.covariates or usual_covariates(target, outcome) if name in choices
    ]
    st.multiselect(
        "Does the prediction add anything to",
        choices,
        help="Proliferation is the mean z-score of the Hallmark E2F and G2M genes. Add a known "
        "biomarker to see whether the predictor only repeats it.",
        **bound("covariates", shown, tuple),
    )
    with st.spinner("Fitting the models"):
        result = added_value_of(source, target, study, outcome)
    show_chart(added_value_chart(result))
    for model, reason in result.skipped.items():
        st.caption(plain(f"Not fitted {model}: {reason}"))
    fullest = list(result.models.values())[-1]
    kind = {"groups": "logistic", "survival": "Cox", "continuous": "linear"}[result.shape]
    with st.expander(f"Every term of the fullest {kind} model ({fullest.n:,} patients)"):
        number = st.column_config.NumberColumn
        st.dataframe(
            fullest.terms,
            column_config={
                "effect": number(EFFECT_NAMES[result.shape], format="%.2f"),
                "low": number("95% from", format="%.2f"),
                "high": number("to", format="%.2f"),
                "p": number(format="%.2g"),
            },
        )
        st.caption("Numbers are per standard deviation; a category is against the largest one.")
        download_table("Data", fullest.terms, "model-terms", showing_simulated())


def _interaction(outcome: Outcome) -> None:
    fit = interaction_of(*current_cohorts(), current_study(), outcome)
    if fit is None:
        return
    size = "" if math.isnan(fit.effect.value) else f"{EFFECT_NAMES[fit.shape]} {fit.effect}, "
    reading = (
        "The score matters more with the drug than without, so it predicts benefit"
        if fit.is_positive
        else "The score does not clearly matter more with the drug than without"
    )
    text = f"{reading} (treatment × score: {size}{format_p(fit.p)}; {fit.n:,} patients)."
    (st.success if fit.is_positive else st.info)(plain(text), icon=":material/compare_arrows:")
