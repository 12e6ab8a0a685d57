"""The one place where source, target, their subsets and the drug are picked."""

from contextlib import suppress
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets.display import plain
from pages.widgets.state import bound, current_study, showing, update_study
from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.cohorts.library import Library
from precise_core.cohorts.showcase import showcase
from precise_core.errors import PreciseError
from precise_core.study import Subset
from precise_core.workflows.inputs import as_cohort, drug_given

Side = Literal["source", "target"]

LABELS = {
    "source": ("Source", "The screened models that the predictor learns from."),
    "target": ("Target", "The tumours whose response is predicted."),
}


def sidebar(place: DeltaGenerator) -> None:
    library = Library()
    if showcase() and "study" not in st.session_state:
        _start_showcase(library)
    with place:
        source, target = _pick_cohort("source", library), _pick_cohort("target", library)
        st.session_state.simulated = any(c.simulated for c in (source, target) if c)
        if source:
            _pick_drug(source, target)
        st.caption("For research use only. Not for decisions about treatment.")
    if unreadable := st.session_state.pop("unreadable_in_link", None):
        fields = plain(", ".join(unreadable))
        st.warning(f"Part of this link is damaged and was left out: {fields}.")


def _start_showcase(library: Library) -> None:
    """The simulated defaults may not be on show, so open on cohorts that are."""
    by_drugs = library.summaries()["drugs"].sort_values(ascending=False, kind="stable").index
    defaults = {"source": by_drugs[0], "target": by_drugs[-1]}
    linked = {side for side in defaults if side in st.query_params}
    study, names = current_study(), library.names()
    update_study(
        **{
            s: name
            for s, name in defaults.items()
            if s not in linked and getattr(study, s) not in names
        }
    )


def _pick_cohort(side: Side, library: Library) -> Cohort | None:
    """None where the cohort cannot be opened; the page then says why."""
    cohort = None
    with suppress(PreciseError):
        cohort = library.open(getattr(current_study(), side))
    label, explanation = LABELS[side]
    shown = showing(f"study_{side}", cohort and cohort.name, lambda name: _switch(side, name))
    with st.container(gap="xsmall"):
        st.selectbox(label, library.names(), help=explanation, **shown)
        if cohort:
            _pick_subset(side, cohort)
    return cohort


def _switch(side: Side, name: str | None) -> None:
    """Move to another cohort, and to the drug its patients had where that is known."""
    if name is None:
        return
    update_study(**{side: name})
    study = current_study()
    with suppress(PreciseError):
        source = as_cohort(study.source)
        drug = drug_given(source, as_cohort(study.target)) if side == "target" else None
        with suppress(PreciseError):
            drug = drug or (study.drug and source.require_responses().find_drug(study.drug))
        update_study(drug=drug)


def _pick_subset(side: Side, cohort: Cohort) -> None:
    field = f"{side}_subset"
    subset: Subset | None = getattr(current_study(), field)
    try:
        kept = as_cohort(cohort, subset).n_samples
    except PreciseError:
        kept = 0
    total = f"{cohort.n_samples:,} {cohort.noun}"
    label = f"{kept:,} of {total}" if subset else f"All {total}"
    columns = sorted(cohort.grouping_columns, key=lambda column: column != TISSUE)
    if subset and subset.column in cohort.samples and subset.column not in columns:
        columns.append(subset.column)
    with st.popover(label, icon=":material/filter_alt:", type="tertiary", key=f"{field}_menu"):
        if subset:
            st.button(
                "Use all", key=f"{field}_clear", on_click=lambda: update_study(**{field: None})
            )
        if not columns:
            st.caption("This cohort has no annotation to choose a subset by.")
            return
        column = st.selectbox(
            "Subset by",
            columns,
            index=columns.index(subset.column) if subset and subset.column in columns else 0,
            key=f"{field}_column_{cohort.name}",
        )
        counts = cohort.labels(column).value_counts()
        wanted = (
            {v.casefold() for v in subset.values} if subset and subset.column == column else set()
        )
        st.multiselect(
            "Keep",
            list(counts.index),
            format_func=lambda value: f"{value} ({counts.get(value, 0)})",
            placeholder="Everything",
            **bound(
                field,
                [value for value in counts.index if value.casefold() in wanted],
                lambda values: Subset(column=column, values=values) if values else None,
            ),
        )
    if subset:
        st.caption(plain(subset))


def _pick_drug(source: Cohort, target: Cohort | None) -> None:
    if source.responses is None:
        st.caption("This source has no drug responses. It can be aligned, but predicts nothing.")
        return
    drugs = source.responses.drugs
    names = sorted(drugs.index, key=lambda name: (not name[:1].isalpha(), name.casefold()))
    wanted = current_study().drug or (target and drug_given(source, target)) or names[0]
    drug = None
    with suppress(PreciseError):
        drug = source.responses.find_drug(wanted)
        update_study(drug=drug, screen=current_study().screen)
    with st.container(gap="xsmall"):
        st.selectbox("Drug", names, **bound("drug", drug))
        if drug and drugs.at[drug, "targets"]:
            st.caption(plain(f"Acts on: {drugs.at[drug, 'targets']}"))
