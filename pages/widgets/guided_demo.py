"""The Overview's worked examples. They leave the visitor's own Study alone unless asked."""

import streamlit as st

from pages.widgets.display import plain, show_chart
from pages.widgets.state import current_study, update_study
from pages.widgets.verdict_card import verdict_card
from precise_core.cohorts.library import Library
from precise_core.figures.worked_examples import EXAMPLES, Example
from precise_core.workflows.verdict import judge


def guided_demo() -> None:
    names = set(Library().names())
    titles = [t for t, e in EXAMPLES.items() if {e.setting.source, e.setting.target} <= names]
    if not titles:
        st.info("The worked examples use the simulated study, which this showcase does not serve.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.segmented_control(
            "Example",
            titles,
            default=titles[0],
            required=True,
            label_visibility="collapsed",
            key="example",
            on_change=_go_to,
            args=[0],
        )
        st.caption("The drugs, cell lines and patients here are simulated.", width="stretch")
    example, place = EXAMPLES[title], st.session_state.get("example_step", 0)
    step, is_last = example.steps[place], place == len(example.steps) - 1
    words, picture = st.columns([2, 3], gap="medium")
    with picture, st.spinner("Working it out"):
        show_chart(step.chart(example.setting), simulated=True)
    with words:
        st.progress((place + 1) / len(example.steps), f"Step {place + 1} of {len(example.steps)}")
        st.subheader(step.title, anchor=False)
        st.markdown(plain(step.words))
        with st.container(horizontal=True):
            st.button("Back", disabled=place == 0, on_click=_go_to, args=[place - 1])
            if is_last:
                st.button("Explore this example", type="primary", on_click=_open, args=[example])
            else:
                st.button("Next", type="primary", on_click=_go_to, args=[place + 1])
        if is_last:
            verdict_card(judge(example.study))


def _go_to(place: int) -> None:
    st.session_state.example_step = place


def _open(example: Example) -> None:
    """What the visitor has tried stays on record."""
    study = example.study
    tried = tuple(dict.fromkeys([*current_study().tried, *study.tried]))
    update_study(**dict(study) | {"tried": tried})
    st.session_state.overview_tab = "Findings"
