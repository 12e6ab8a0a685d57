"""What did we find, and can we trust it?"""

import streamlit as st

from pages.widgets.display import explained, in_pairs, page_header, show_warnings
from pages.widgets.downloads import real_cohorts_offer
from pages.widgets.key_figures import key_figures
from pages.widgets.outcome_picker import outcome_picker
from pages.widgets.prediction_result import current_prediction, show_verdict
from pages.widgets.report_buttons import report_buttons
from pages.widgets.state import current_cohorts, current_study
from precise_core.figures.verdict import outcome_charts
from precise_core.workflows.attempts import study_outcome
from precise_core.workflows.verdict import judge


def findings() -> None:
    source, target = current_cohorts()
    source.require_responses()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    outcome = outcome_picker(row=row)
    prediction = current_prediction(outcome)
    verdict_place = st.container()
    show_warnings(prediction.warnings)
    study = current_study()
    if outcome == study_outcome(study, target):
        with row:
            st.space("stretch")
            report_buttons()
        # The figures need not wait for the verdict, which ranks every drug.
        in_pairs(outcome_charts(source, target, study, judge(study, rank=False))[:2])
    with verdict_place:
        show_verdict(outcome)
    st.subheader("The key figure of each page", anchor=False)
    key_figures(outcome)


page_header("Overview", "What did we find, and can we trust it?")
own, demo = st.tabs(["Findings", "Guided demo"], key="overview_tab", on_change="rerun")
if own.open:
    with own:
        with explained():
            findings()
        real_cohorts_offer()
else:
    from pages.widgets.guided_demo import guided_demo

    with demo:
        guided_demo()
