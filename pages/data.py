"""What do I have, and how do I get more?"""

import streamlit as st

from pages.widgets.display import explained, in_pairs, page_header
from pages.widgets.downloads import downloads_panel
from pages.widgets.importing import gene_sets_panel, import_panel
from pages.widgets.library import library_table, manage_cohort
from pages.widgets.state import current_study
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.showcase import showcase
from precise_core.figures.cohorts import expression_chart, tissue_chart
from precise_core.workflows.inputs import as_cohort


def selected(side: str) -> Cohort | None:
    """Each side opens on its own, since this is the page on which to mend a broken one."""
    study = current_study()
    with explained():
        return as_cohort(getattr(study, side), getattr(study, f"{side}_subset"))
    return None


def library_panel() -> None:
    source, target = selected("source"), selected("target")
    if source or target:
        charts = [expression_chart(source, target), *filter(None, [tissue_chart(source, target)])]
        in_pairs(charts)
    library_table()
    manage_cohort()


if st.session_state.get("data_tab", "Library") != "Library":
    st.session_state.simulated = False  # The other tabs are not about the selected cohorts.
page_header("Data", "What do I have, and how do I get more?")

if showcase():
    library_panel()
else:
    panels = {
        "Library": library_panel,
        "Import": import_panel,
        "Download": downloads_panel,
        "Gene sets": gene_sets_panel,
    }
    tabs = st.tabs(list(panels), key="data_tab", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, explained():
                panel()
