"""Which outcome the predictions are held against, and who counts as a responder."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets.display import plain
from pages.widgets.state import current_cohorts, current_study, showing, update_study
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.outcome_words import read_events
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint, endpoint_for
from precise_core.evidence.outcomes import (
    is_continuous,
    levels_of,
    outcome_columns,
    outcome_for,
    suggest_outcome,
)
from precise_core.study import ScanGrid, Setting
from precise_core.workflows.attempts import recorded_drug, study_outcome, with_attempt
from precise_core.workflows.inputs import as_cohort

KINDS = {"response": "Response", "survival": "Survival", "biomarker": "Biomarker"}
DIRECTIONS = {"higher": True, "lower": False}


def outcome_picker(
    needs_responders: bool = False, row: DeltaGenerator | None = None
) -> Outcome | None:
    """Show the choice, and return it once it is complete.

    With `needs_responders`, a number or a survival time is complete only when it is split.
    `row` is a horizontal container to share with other controls.
    """
    target = current_cohorts()[1]
    whole = as_cohort(current_study().target)
    columns = list(outcome_columns(whole))
    outcome = _draft() or study_outcome(current_study(), target)
    if outcome and outcome.column not in columns:
        columns.append(outcome.column)
    if not columns:
        st.caption(plain(f"{target.name} has no annotations to hold the predictions against."))
        return None
    row = row or st.container(horizontal=True, vertical_alignment="bottom")
    row.selectbox(
        "Outcome",
        columns,
        placeholder="Choose an annotation",
        width=200,
        help="A response to treatment, a survival time, or a biomarker of sensitivity.",
        **showing("outcome_column", outcome and outcome.column, _pick_column),
    )
    if outcome is None:
        return None
    if outcome.column not in whole.samples:
        st.warning(plain(f"{target.name} has no annotation '{outcome.column}'. Choose another."))
        return None
    endpoint, fault = _read(target, outcome)
    if endpoint and needs_responders and endpoint.shape != "groups":
        endpoint, fault = None, "This page needs responders. Give the cut that splits the patients."
    if endpoint:
        with row.popover("Definition", icon=":material/tune:"), st.container(width=420):
            _definition(whole, outcome, needs_responders)
        st.caption(plain(f"{KINDS[outcome.kind]}: {endpoint.description}"))
        return outcome
    with st.container(border=True):
        st.markdown(f"**{plain(fault)}**")
        _definition(whole, outcome, needs_responders)
    return None


def record_attempt(
    scan: ScanGrid | None = None, outcome: Outcome | None = None, setting: Setting | None = None
) -> None:
    """Note in `Study.tried` that a setting or a scan is being shown against an outcome.

    By default these are the Study's own.
    """
    study = current_study()
    if outcome := outcome or study_outcome(study, current_cohorts()[1]):
        update_study(tried=with_attempt(study, outcome, scan, setting).tried)


def _read(target: Cohort, outcome: Outcome) -> tuple[Endpoint | None, str]:
    try:
        return endpoint_for(target, outcome), ""
    except PreciseError as error:
        if outcome.arm and not outcome.treated:
            return None, f"Say which values of {outcome.arm} had the drug."
        if outcome.kind == "survival":
            return None, str(error) if outcome.event else "Choose the column that records events."
        if is_continuous(target, outcome.column) and outcome.higher_is_better is None:
            return None, f"{outcome.column} is a number. Say which way it points."
        if not outcome.responders and outcome.higher_is_better is None:
            return None, f"Say which values of {outcome.column} should go with sensitivity."
        return None, str(error)


def _draft() -> Outcome | None:
    """An unfinished definition, which stays out of the Study and lapses when that moves on."""
    study = current_study()
    made_under, draft = st.session_state.get("outcome_draft", (None, None))
    return draft if made_under == (study.target, study.outcome) else None


def _keep(outcome: Outcome) -> None:
    study = current_study()
    try:
        update_study(outcome=outcome_for(as_cohort(study.target), outcome))
        st.session_state.pop("outcome_draft", None)
    except PreciseError:
        st.session_state.outcome_draft = ((study.target, study.outcome), outcome)


def _pick_column(column: str | None) -> None:
    if column is None:
        st.session_state.pop("outcome_draft", None)
        update_study(outcome=None)
        return
    study = current_study()
    target = as_cohort(study.target)
    _keep(suggest_outcome(target, column, recorded_drug(study, target)))


def _field(
    outcome: Outcome, name: str, shown: Any, changes: Callable[[Any], dict[str, Any]]
) -> dict[str, Any]:
    return showing(
        f"outcome_{name}", shown, lambda new: _keep(outcome.model_copy(update=changes(new)))
    )


def _levels(
    outcome: Outcome, name: str, rival: str, label: str, options: list[str], placeholder: str
) -> None:
    """A choice of categories, each of which leaves the rival group when it joins this one."""
    st.multiselect(
        label,
        options,
        placeholder=placeholder,
        **_field(
            outcome,
            name,
            [level for level in getattr(outcome, name) if level in options],
            lambda new: {
                name: tuple(new),
                rival: tuple(level for level in getattr(outcome, rival) if level not in new),
            },
        ),
    )


def _definition(cohort: Cohort, outcome: Outcome, needs_responders: bool) -> None:
    numeric = is_continuous(cohort, outcome.column)
    st.segmented_control(
        "What it records",
        [kind for kind in KINDS if numeric or kind != "survival"],
        format_func=KINDS.__getitem__,
        required=True,
        help="Only the response of treated patients can support a prediction.",
        **_field(outcome, "kind", outcome.kind, lambda kind: _as_kind(cohort, outcome, kind)),
    )
    if outcome.kind == "survival":
        _events(cohort, outcome)
    if not numeric:
        levels = levels_of(cohort, outcome.column)
        label = "Responders" if outcome.kind == "response" else "Expected to be sensitive"
        _levels(outcome, "responders", "non_responders", label, levels, "Choose values")
        _levels(outcome, "non_responders", "responders", "Compared with", levels, "All the others")
    elif outcome.kind != "survival" or needs_responders:
        _direction_and_cut(cohort, outcome)
    if outcome.kind != "biomarker":
        _treatment(cohort, outcome)


def _as_kind(cohort: Cohort, outcome: Outcome, kind: str) -> dict[str, Any]:
    changes: dict[str, Any] = {"kind": kind}
    if kind == "biomarker":
        return changes | {"drug": None, "arm": None, "treated": (), "control": ()}
    if kind == "survival":
        changes |= {"cut": None, "higher_is_better": None}
    with suppress(PreciseError):
        return dict(outcome_for(cohort, outcome, kind=kind)) | changes
    return changes


def _events(cohort: Cohort, outcome: Outcome) -> None:
    options = [
        c for c in cohort.samples if read_events(cohort.labels(c)).nunique() or c == outcome.event
    ]
    st.selectbox(
        "Event column",
        options,
        help="1 where the time ended in an event, and 0 where the patient was censored.",
        **_field(
            outcome,
            "event",
            outcome.event if outcome.event in options else None,
            lambda event: {"event": event},
        ),
    )


def _direction_and_cut(cohort: Cohort, outcome: Outcome) -> None:
    def split_at(cut: float | None) -> dict[str, Any]:
        if outcome.kind == "survival" and cut is not None:
            return {"cut": cut, "kind": "response", "higher_is_better": True}
        return {"cut": cut}

    if outcome.kind != "survival":
        meaning = "a better response" if outcome.kind == "response" else "more sensitive"
        st.segmented_control(
            "Direction",
            list(DIRECTIONS),
            format_func=lambda word: f"{word.capitalize()} means {meaning}",
            **_field(
                outcome,
                "direction",
                next((w for w, way in DIRECTIONS.items() if way == outcome.higher_is_better), None),
                lambda word: {"higher_is_better": DIRECTIONS.get(word)},
            ),
        )
    median = float(f"{cohort.samples[outcome.column].median():.6g}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Split at",
            value=None,
            format="%g",
            placeholder="No split",
            width=170,
            help="A value at the cut counts as higher. Patients censored before it are left out.",
            **_field(outcome, "cut", outcome.cut, split_at),
        )
        st.button(
            f"Use the median, {median:g}",
            key="outcome_median",
            on_click=lambda: _keep(outcome.model_copy(update=split_at(median))),
        )


def _treatment(cohort: Cohort, outcome: Outcome) -> None:
    responses = current_cohorts()[0].responses
    known = [outcome.drug, current_study().drug, *(responses.drugs.index if responses else ())]
    st.selectbox(
        "Drug given",
        [name for name in dict.fromkeys(known) if name],
        index=None,
        accept_new_options=True,
        placeholder="Not recorded",
        **_field(outcome, "drug", outcome.drug, lambda drug: {"drug": drug}),
    )
    arms = [
        c for c in dict.fromkeys([outcome.arm, *cohort.grouping_columns]) if c in cohort.samples
    ]
    st.selectbox(
        "Treatment arms, if not all had it",
        [column for column in arms if column != outcome.column],
        index=None,
        placeholder="One arm",
        **_field(
            outcome,
            "arm",
            outcome.arm if outcome.arm in arms else None,
            lambda arm: {"arm": arm, "treated": (), "control": ()},
        ),
    )
    if outcome.arm in arms:
        levels = levels_of(cohort, str(outcome.arm))
        _levels(outcome, "treated", "control", "Had the drug", levels, "Choose values")
        _levels(outcome, "control", "treated", "Control arm", levels, "None")
