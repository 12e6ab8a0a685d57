"""Could it be chance, or any drug?"""

import streamlit as st

from pages.widgets import robustness as panels
from pages.widgets.display import explained, page_header
from pages.widgets.outcome_picker import outcome_picker

PANELS = {
    "Any drug?": panels.any_drug,
    "Chance": panels.chance,
    "The winner": panels.winner,
    "Other cohorts": panels.other_cohorts,
    "Within the source": panels.within_the_source,
}

page_header("Robustness", "Could it be chance, or any drug?")
top = st.container()
tabs = st.tabs(list(PANELS), key="robustness_tab", on_change="rerun")
for tab, panel in zip(tabs, PANELS.values(), strict=True):
    if tab.open:
        with top:
            outcome = outcome_picker(needs_responders=panel is not panels.any_drug)
        with tab, explained():
            if outcome:
                panel(outcome)
            else:
                panels.without_an_outcome()
