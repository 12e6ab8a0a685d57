"""Downloads of the report, and of the Study that repeats it."""

import streamlit as st

from pages.widgets.display import showing_simulated
from pages.widgets.state import current_cohorts, current_study
from precise_core.workflows.attempts import settled


def report_buttons(sample: str | None = None) -> None:
    """Neither file's name holds a user's text, or a patient's id."""
    source, target = current_cohorts()
    study, suffix = settled(current_study(), source, target), "-simulated" * showing_simulated()

    def render() -> str:
        from precise_core.report import render_report

        return render_report(source, target, study, sample=sample)

    st.download_button(
        "Report",
        render,
        f"report{suffix}.html",
        "text/html",
        help="One file that opens offline and prints well. It names the samples.",
        on_click="ignore",
        type="primary",
        icon=":material/description:",
    )
    st.download_button(
        "Study",
        study.to_json,
        f"study{suffix}.json",
        "application/json",
        help="Every choice behind this result. `precise run` repeats it.",
        on_click="ignore",
        icon=":material/data_object:",
    )
