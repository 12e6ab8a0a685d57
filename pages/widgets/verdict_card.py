"""The verdict in a sentence, with its reasons one click away."""

import streamlit as st

from pages.widgets.display import plain
from precise_core.evidence.wording import Tone, Verdict

LOOKS: dict[Tone, tuple[str, str, str]] = {
    "good": ("green", "verified", "0, 158, 115"),
    "weak": ("blue", "link", "43, 140, 206"),
    "neutral": ("gray", "help", "138, 147, 160"),
    "bad": ("red", "cancel", "213, 94, 0"),
}
_STYLE = """<style>.st-key-verdict-{tone} {{
  background: rgba({rgb}, 0.09); border-left: 4px solid rgb({rgb}); border-radius: 0.5rem;
  padding: 0.6rem 1rem 0.8rem;
}}</style>"""


def verdict_card(verdict: Verdict) -> None:
    colour, icon, rgb = LOOKS[verdict.tone]
    st.html(_STYLE.format(tone=verdict.tone, rgb=rgb))
    with st.container(key=f"verdict-{verdict.tone}", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**:{colour}[:material/{icon}: {verdict.headline}]**", width="stretch")
            if verdict.reasons:
                with st.popover("Why?", type="tertiary", key="verdict_reasons"):
                    st.markdown("\n".join(f"- {plain(reason)}" for reason in verdict.reasons))
        st.markdown(plain(verdict.statement))
