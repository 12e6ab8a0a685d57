"""Who is predicted to respond, and does it hold?"""

import streamlit as st

from pages.widgets.display import explained, page_header, show_warnings
from pages.widgets.method_controls import method_controls
from pages.widgets.outcome_picker import outcome_picker
from pages.widgets.prediction_biomarkers import biomarkers_tab
from pages.widgets.prediction_comparisons import all_drugs_tab, methods_tab
from pages.widgets.prediction_result import current_prediction, result_tab, show_verdict
from pages.widgets.prediction_survival import added_value_tab, survival_tab
from pages.widgets.state import current_cohorts
from precise_core.cohorts.outcome import Outcome
from precise_core.workflows.prediction import Prediction


def cross_validation_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    from pages.widgets.cross_validation import cross_validation_panel

    cross_validation_panel()


TABS = {
    "Result": result_tab,
    "Biomarkers": biomarkers_tab,
    "Survival": survival_tab,
    "Added value": added_value_tab,
    "Methods": methods_tab,
    "All drugs": all_drugs_tab,
    "Cross-validation": cross_validation_tab,
}

page_header("Prediction", "Who is predicted to respond, and does it hold?")
current_cohorts()[0].require_responses()

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls, st.container(width=380):
    method_controls()
outcome = outcome_picker(row=controls)

# Filled last: a tab may add to the settings tried, and its figures need not wait.
verdict_place = st.container()
prediction = current_prediction(outcome)
show_warnings(prediction.warnings)

tabs = st.tabs(list(TABS), key="prediction_tab", on_change="rerun")
for tab, show_tab in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, explained():
            show_tab(prediction, outcome)
with verdict_place, explained():
    show_verdict(outcome)
