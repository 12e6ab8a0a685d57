"""The choice of method, and of the response that it learns from."""

from functools import partial

import streamlit as st

from pages.widgets.alignment_controls import alignment_controls
from pages.widgets.display import explained
from pages.widgets.state import bound, current_cohorts, current_study, showing, update_study
from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.aligned import REGRESSORS, alignment_recipe
from precise_core.pipelines.methods import METHODS, find_method
from precise_core.pipelines.models.registry import MODELS
from precise_core.pipelines.steps import CHOICES, STAGES, label_of
from precise_core.pipelines.training import chosen_drug, is_pooled
from precise_core.study import Pipeline, Study

INTERPOLATIONS = {"consensus": "Consensus", "geodesic-flow": "Geodesic flow kernel"}


def method_controls() -> None:
    """The picker, with the settings in a popover beside it."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method_picker()
        settings = st.popover(
            "Settings", icon=":material/tune:", on_change="rerun", key="method_settings"
        )
        if settings.open:
            with settings, st.container(width=640), explained():
                method_settings()


def method_picker() -> None:
    name = current_study().method
    st.selectbox(
        "Method",
        list(METHODS),
        format_func=lambda option: METHODS[option].label,
        help=METHODS[name].summary if name in METHODS else None,
        width=230,
        **bound("method", name if name in METHODS else None),
    )


def method_settings() -> None:
    """Whatever the chosen method leaves open."""
    study, (source, _) = current_study(), current_cohorts()
    method = find_method(study.method)
    st.caption(method.summary)
    if study.method == "pipeline":
        _pipeline_controls(study.pipeline)
    response_controls(study, source)
    if method.aligns:
        _regression_controls(study)
        alignment_controls(alignment_recipe(study))


def response_controls(study: Study, source: Cohort) -> None:
    responses = source.require_responses()
    drug, pooled = chosen_drug(source, study), is_pooled(study)
    measures = {m.name: m.label for m in responses.measures if drug in responses.wide(m.name)}
    sizes = responses.screens(drug, study.measure if study.measure in measures else None)
    screens = {name: f"{name} ({size:,} {source.noun})" for name, size in sizes.items()}
    left, right = st.columns(2)
    with left:
        _choice("Screen", "screen", screens, "All, pooled" if pooled else "The largest")
    with right:
        default = responses.measure(None, drug).label
        _choice("Measure", "measure", measures, "All, pooled" if pooled else f"Default: {default}")
    fixed = study.method == "recommended"
    left.toggle(
        "Pool screens and measures",
        help="Standardise each of the drug's screens and measures, then average them.",
        disabled=fixed,
        **bound("pool_responses", pooled),
    )
    right.toggle(
        "Remove general drug sensitivity",
        help="Some lines succumb to almost any drug. This learns what is specific to this one.",
        disabled=fixed,
        **bound("remove_general_sensitivity", fixed or study.remove_general_sensitivity),
    )


def _choice(label: str, field: str, names: dict[str, str], default: str) -> None:
    """A select box whose first option leaves the field at None. A link's own value stays."""
    value = getattr(current_study(), field) or ""
    labels = {value: value, "": default, **names}
    options = ["", *(name for name in labels if name)]
    st.selectbox(
        label, options, format_func=labels.__getitem__, **bound(field, value, lambda v: v or None)
    )


def _regression_controls(study: Study) -> None:
    left, right = st.columns(2)
    left.selectbox(
        "Regressor",
        list(dict.fromkeys([*REGRESSORS, study.regressor])),
        format_func=lambda name: MODELS[name].label if name in MODELS else name,
        **bound("regressor"),
    )
    right.selectbox(
        "Features",
        list(INTERPOLATIONS),
        format_func=INTERPOLATIONS.__getitem__,
        help="One point on the path between each pair of vectors, or the whole path.",
        **bound("interpolation"),
    )


def _pipeline_controls(pipeline: Pipeline) -> None:
    def choose(stage: str, name: str) -> None:
        update_study(pipeline=pipeline.change(**{stage: name}))

    with st.container(horizontal=True):
        for stage, title in STAGES.items():
            chosen = getattr(pipeline, stage)
            st.selectbox(
                title,
                list(dict.fromkeys([*CHOICES[stage], chosen])),
                format_func=partial(label_of, stage),
                width=190,
                **showing(f"pipeline_{stage}", chosen, partial(choose, stage)),
            )
