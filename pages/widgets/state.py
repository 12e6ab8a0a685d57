"""The visitor's Study: kept in the session, mirrored in the link, and tied to widgets."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets.link import from_query, to_query
from precise_core.cohorts.cohort import Cohort
from precise_core.study import Study
from precise_core.workflows.inputs import open_cohorts

DEPENDENT_FIELDS = {
    "source": ("source_subset", "screen", "measure"),
    "target": ("target_subset", "outcome", "covariates"),
    "drug": ("screen",),
}
"""Choices that mean nothing once the field they belong to has changed."""

_FROM_STUDY = object()


def current_study() -> Study:
    if "study" not in st.session_state:
        st.session_state.study, unreadable = from_query(st.query_params)
        st.session_state.unreadable_in_link = unreadable
    return st.session_state.study


def update_study(**fields: Any) -> None:
    """Change some fields. Call it from a callback, or before the widgets that show them."""
    study = current_study()
    resets = {
        dependent: Study.model_fields[dependent].default
        for field, value in fields.items()
        if value != getattr(study, field)
        for dependent in DEPENDENT_FIELDS.get(field, ())
    }
    st.session_state.study = study.change(**{**resets, **fields})
    write_link()


def write_link() -> None:
    query = to_query(current_study())
    if st.query_params.to_dict() != query:
        st.query_params.from_dict(query)


def current_cohorts() -> tuple[Cohort, Cohort]:
    """The source and the target, with their subsets applied."""
    return open_cohorts(current_study())


def bound(
    field: str, shown: Any = _FROM_STUDY, convert: Callable[[Any], Any] | None = None
) -> dict[str, Any]:
    """Keyword arguments that tie a widget to a Study field: `st.slider(..., **bound("seed"))`.

    Give the widget no default of its own. `shown` is what it displays where that is not the
    field's value (a count that adapted, say), and `convert` turns its value into the field's.
    """
    value = getattr(current_study(), field) if shown is _FROM_STUDY else shown
    return showing(
        f"study_{field}",
        value,
        lambda new: update_study(**{field: convert(new) if convert else new}),
    )


def showing(key: str, value: Any, on_change: Callable[[Any], Any]) -> dict[str, Any]:
    """Keyword arguments for a widget that displays `value` and hands a new one to `on_change`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}
