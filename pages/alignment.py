"""What do these models share with these tumours?"""

import streamlit as st

from pages.widgets.alignment_controls import alignment_controls
from pages.widgets.display import explained, in_pairs, page_header, plain, show_chart
from pages.widgets.progress import progress_bar
from pages.widgets.source_comparison import source_comparison
from pages.widgets.state import current_cohorts, current_study, update_study
from precise_core.alignment.counts import Counts
from precise_core.figures import alignment as figures
from precise_core.workflows.alignment import diagnose


def use_counts(counts: Counts) -> None:
    update_study(**counts.as_options())


page_header("Alignment", "What do these models share with these tumours?")
source, target = current_cohorts()
finding, settings = st.container(), st.container()
with settings:
    alignment_controls()

with finding:
    with progress_bar() as progress:
        diagnosis = diagnose(source, target, current_study(), progress)
    alignment, suggested = diagnosis.alignment, diagnosis.suggested
    show_chart(figures.similarity_chart(diagnosis))
    with st.container(horizontal=True, vertical_alignment="center"):
        in_use = suggested == alignment.counts
        advice = "These are the suggested counts." if in_use else diagnosis.advice
        st.markdown(
            plain(f"In use: {alignment.counts}. {advice}"),
            help="Factors are suggested up to where each cohort's variance levels off, and "
            "vectors as far as they then beat chance. No drug response or outcome is looked at.",
            width="stretch",
        )
        if suggested.vectors and not in_use:
            st.button("Use suggested", on_click=use_counts, args=(suggested,))
    if alignment.notes:
        st.info(plain(" ".join(alignment.notes)), icon=":material/info:")

cosines, variance, samples, sources = st.tabs(
    ["Factors and vectors", "Variance explained", "Samples before and after", "Compare sources"],
    key="alignment_tab",
    on_change="rerun",
)
if cosines.open:
    with cosines:
        in_pairs([figures.factor_heatmap(alignment), figures.vector_heatmap(alignment)])
if variance.open:
    with variance:
        show_chart(figures.variance_chart(diagnosis))
if samples.open:
    with samples:
        before = figures.before_chart(source, target)
        in_pairs([before, figures.after_chart(source, target, alignment)])
if sources.open:
    with sources, explained():
        source_comparison(target)
