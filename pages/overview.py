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


def findings() -> None:
    source, target = current_cohorts()
    source.require_responses()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    outcome = outcome_picker(row=row)
    prediction = current_prediction(outcome)
    verdict = show_verdict(outcome)
    show_warnings(prediction.warnings)
    if verdict:
        with row:
            st.space("stretch")
            report_buttons()
        in_pairs(outcome_charts(source, target, current_study(), verdict)[:2])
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
