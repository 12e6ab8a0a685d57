"""What about this one tumour?"""

from typing import Any

import streamlit as st

from pages.widgets.display import (
    download_table,
    in_pairs,
    page_header,
    plain,
    show_chart,
    show_warnings,
    showing_simulated,
)
from pages.widgets.method_controls import method_controls
from pages.widgets.prediction_result import current_prediction, show_verdict
from pages.widgets.progress import progress_bar
from pages.widgets.report_buttons import report_buttons
from pages.widgets.state import current_cohorts, current_study
from precise_core.figures import patient as figures
from precise_core.workflows.attempts import study_outcome
from precise_core.workflows.patient import PatientProfile, profile_of


def every_drug(profile: PatientProfile) -> None:
    drugs = profile.drugs
    columns: dict[str, Any] = {
        "percentile": st.column_config.ProgressColumn("Percentile", format="%.0f", max_value=100),
        "low": st.column_config.NumberColumn("From", format="%.0f"),
        "high": st.column_config.NumberColumn("To", format="%.0f"),
        "held_out_r": st.column_config.NumberColumn("Held-out correlation", format="%.2f"),
        "n_lines": "Models tested",
        "targets": "Acts on",
    }
    for passes, title in ((True, "Predictors that pass"), (False, "Set apart: these fail")):
        if len(rows := drugs[drugs["passes"] == passes]):
            st.markdown(f"**{title} ({len(rows):,})**")
            st.dataframe(rows[list(columns)], column_config={"drug": "Drug", **columns})
    download_table("Download every drug", drugs, "patient-every-drug", showing_simulated())


page_header("Patient", "What about this one tumour?")
source, target = current_cohorts()
source.require_responses()
row = st.container(horizontal=True, vertical_alignment="bottom")
# Kept in the session only: a link never names a patient.
sample = row.selectbox(
    "Sample",
    target.samples.index.sort_values(),
    width=260,
    key=f"sample_{target.expression_hash}",
    persist_state="session",
)
with row, st.container(width=380):
    method_controls()
outcome = study_outcome(current_study(), target)
prediction = current_prediction(outcome)
with progress_bar() as progress:
    profile = profile_of(source, target, current_study(), sample, progress)
with row:
    st.space("stretch")
    report_buttons(sample)

with st.container(border=True, gap="xsmall"):
    st.markdown(f"##### {plain(profile.standing)}", anchors=False)
    st.markdown(plain(profile.trust))
    if profile.substitution:
        st.caption(plain(profile.substitution))
show_warnings(prediction.warnings)

drugs, why, trust, table = st.tabs(
    ["Drugs", "Similar models and genes", "Can it be trusted?", "Every drug"],
    key="patient_tab",
    on_change="rerun",
)
if drugs.open:
    with drugs:
        show_chart(figures.percentiles_chart(profile, target))
if why.open:
    with why:
        in_pairs([figures.neighbours_chart(profile, source), figures.driving_genes_chart(profile)])
if trust.open:
    with trust:
        show_chart(figures.reliability_chart(profile, source))
if table.open:
    with table:
        every_drug(profile)
st.caption(plain(f"What the predictions for {profile.drug} are worth in this cohort:"))
show_verdict(outcome)
