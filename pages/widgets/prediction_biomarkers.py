"""The Prediction page's scores by any annotation."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.widgets.display import plain, show_chart
from pages.widgets.outcome_picker import DIRECTIONS, record_attempt
from pages.widgets.prediction_result import current_ranking, offer_all_drugs
from pages.widgets.state import current_cohorts, current_study, showing, update_study
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.evidence.biomarkers import compare_two_groups
from precise_core.evidence.contrasts import annotation_columns, first_contrast, likeliest_marker
from precise_core.evidence.covariates import groups_by_patient
from precise_core.evidence.effects import METRICS, effect_of
from precise_core.evidence.endpoints import Endpoint, endpoint_for, per_patient
from precise_core.evidence.estimates import format_p
from precise_core.evidence.specificity import DrugRanking, ordinal
from precise_core.figures.all_drugs import drug_ranking_chart
from precise_core.figures.biomarkers import group_boxplot, scatter_chart
from precise_core.workflows.prediction import Prediction


def biomarkers_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    target = current_cohorts()[1]
    contrast = contrast_picker(outcome)
    if contrast is None:
        st.info(plain(f"{target.name} has no annotations to compare. Add some on the Data page."))
        return
    endpoint = endpoint_for(target, contrast)
    record_attempt(outcome=contrast)
    ranking = current_ranking(contrast)
    _headline(prediction, endpoint, ranking)
    if endpoint.shape == "groups":
        patients = endpoint.patients if contrast.arm else target.patients
        groups = groups_by_patient(target, contrast.column, patients)
        scores = per_patient(prediction.sensitivity, patients)
        show_chart(group_boxplot(scores, groups, endpoint, ranking))
    else:
        show_chart(scatter_chart(endpoint.scores(prediction.sensitivity), endpoint, ranking))
    if ranking and ranking.n_drugs > 1:
        show_chart(drug_ranking_chart(ranking))
    offer_all_drugs()


def contrast_picker(outcome: Outcome | None) -> Outcome | None:
    """An annotation, and the groups or direction to compare. The tabs share one choice."""
    target = current_cohorts()[1]
    columns = annotation_columns(target)
    if not columns:
        return None
    contrast = _contrast(target, columns, outcome)

    def choose(chosen: Outcome) -> None:
        st.session_state.contrast = (_context(outcome), chosen)

    def change(**fields: Any) -> None:
        choose(contrast.model_copy(update=fields))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Annotation",
            columns,
            width=200,
            **showing(
                "contrast_column", contrast.column, lambda c: choose(_start(target, c, outcome))
            ),
        )
        if contrast.responders:
            counts = target.labels(contrast.column).value_counts()
            first, second = contrast.responders, contrast.non_responders
            _groups(
                "Expected to be sensitive",
                "first",
                counts,
                first,
                lambda new: change(
                    responders=new or first,
                    non_responders=tuple(v for v in second if v not in new),
                ),
            )
            rest = counts.drop(list(first), errors="ignore")
            _groups("Compared with", "second", rest, second, lambda new: change(non_responders=new))
        else:
            st.segmented_control(
                "Expected to be sensitive",
                list(DIRECTIONS),
                format_func=lambda word: f"{word.capitalize()} values",
                required=True,
                **showing(
                    "contrast_direction",
                    "higher" if contrast.higher_is_better else "lower",
                    lambda word: change(higher_is_better=DIRECTIONS[word]),
                ),
            )
        if contrast != outcome:
            st.button(
                "Judge by this",
                help="Make this the outcome of the verdict, on every page.",
                on_click=lambda: update_study(outcome=contrast),
            )
    return contrast


def _groups(
    label: str,
    key: str,
    counts: pd.Series,
    chosen: tuple[str, ...],
    on_change: Callable[[tuple[str, ...]], None],
) -> None:
    st.multiselect(
        label,
        list(dict.fromkeys([*counts.index[counts > 1], *chosen])),
        format_func=lambda level: f"{level} ({counts.get(level, 0):,})",
        placeholder="All the others",
        **showing(f"contrast_{key}", list(chosen), lambda new: on_change(tuple(new))),
    )


def _context(outcome: Outcome | None) -> tuple[object, ...]:
    """A choice holds until the cohort, its subset or the outcome changes."""
    return current_study().target, current_study().target_subset, outcome


def _contrast(target: Cohort, columns: list[str], outcome: Outcome | None) -> Outcome:
    context, chosen = st.session_state.get("contrast", (None, None))
    if context == _context(outcome) and chosen.column in columns:
        return chosen
    if outcome and outcome.column in columns:
        return _start(target, outcome.column, outcome)
    return _start(
        target, likeliest_marker(columns, current_cohorts()[0], current_study().drug), None
    )


def _start(target: Cohort, column: str, outcome: Outcome | None) -> Outcome:
    if outcome and outcome.column == column and outcome.kind != "survival":
        return outcome.model_copy(update={"cut": None})
    return first_contrast(target, column, current_study().drug)


def _headline(prediction: Prediction, endpoint: Endpoint, ranking: DrugRanking | None) -> None:
    scores, metric = endpoint.scores(prediction.sensitivity), METRICS[endpoint.shape]
    effect = effect_of(scores, endpoint)
    tiles = [
        (metric.title, f"{effect.value:.2f}", f"95% interval {effect.low:.2f} to {effect.high:.2f}")
    ]
    if ranking:
        tiles.append(("Rank of this drug", ordinal(ranking.rank), f"of {ranking.n_drugs:,} drugs"))
    if endpoint.shape == "groups":
        groups = compare_two_groups(scores, endpoint.responders)
        size = "–" if np.isnan(groups.hedges_g) else f"{groups.hedges_g:+.2f} SD"
        tiles.append(
            ("Difference in means", size, f"Mann-Whitney {format_p(groups.p_mann_whitney)}")
        )
        tiles.append(
            ("Patients", f"{endpoint.n:,}", f"{groups.n_first:,} against {groups.n_second:,}")
        )
    else:
        tiles.append(("Patients", f"{endpoint.n:,}", f"{endpoint.n_left_out:,} without a value"))
    for column, (label, value, detail) in zip(st.columns(len(tiles)), tiles, strict=True):
        column.metric(label, value, plain(detail), "off", delta_arrow="off", border=True)
