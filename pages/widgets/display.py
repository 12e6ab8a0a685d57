"""How pages show headings, charts, users' text and errors."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from precise_core.errors import PreciseError
from precise_core.figures.theme import Chart, labelled_simulated
from precise_core.formats.export import to_csv

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds addresses, emoji codes and icons even in escaped text; a joiner breaks them up.
_SELF_LINKING = re.compile(r"(:(?=\S)|@|(?<=www)(?=\.))", re.IGNORECASE)
_UNUSED_TOOLS = ["toImage", "zoom", "pan", "select", "lasso", "zoomIn", "zoomOut", "autoScale"]
_SAVE_SVG = '<button class="save-svg" name="{stem}" title="Save as a vector image">SVG</button>'


def plain(text: object) -> str:
    """Text that Markdown, and so every label and message, shows exactly as it is."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\1", _SELF_LINKING.sub("\\1\u2060", one_line))


def showing_simulated() -> bool:
    """Whether the selected source or target is simulated, as the sidebar found."""
    return st.session_state.get("simulated", False)


def page_header(title: str, question: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(title, anchor=False, width="content")
        st.markdown(f":gray[{question}]", width="stretch")
        if showing_simulated():
            st.badge("Simulated data", icon=":material/science:", color="violet")


def show_chart(chart: Chart, simulated: bool | None = None, **selection: Any) -> Any:
    """A card with the finding, the figure, how to read it, and its downloads.

    `simulated` overrides the selection's label. Other arguments go to `st.plotly_chart`.
    """
    simulated = showing_simulated() if simulated is None else simulated
    stem = re.sub(r"[^\w-]+", "-", chart.name) + ("-simulated" if simulated else "")
    with st.container(border=True, gap="xsmall", height="stretch", key=f"card-{chart.name}"):
        st.markdown(f"**{plain(chart.title)}**")
        event = st.plotly_chart(
            labelled_simulated(chart.figure) if simulated else chart.figure,
            key=f"chart-{chart.name}",
            alt=chart.title,
            config={"displaylogo": False, "modeBarButtonsToRemove": _UNUSED_TOOLS},
            **selection,
        )
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            st.caption(plain(chart.how_to_read), width="stretch")
            download_table("Data", chart.data, stem, simulated)
            st.html(_SAVE_SVG.format(stem=stem), width="content")
    return event


def in_pairs(charts: Sequence[Chart]) -> None:
    """Two charts to a row; an odd one out takes the whole width."""
    for start in range(0, len(charts), 2):
        pair = charts[start : start + 2]
        for column, chart in zip(st.columns(len(pair)), pair, strict=True):
            with column:
                show_chart(chart)


def show_warnings(warnings: Sequence[str]) -> None:
    if warnings:
        st.warning(" ".join(map(plain, warnings)), icon=":material/warning:")


def download_table(label: str, table: pd.DataFrame, stem: str, simulated: bool) -> None:
    st.download_button(
        label,
        lambda: to_csv(table, simulated),
        f"{stem}.csv",
        "text/csv",
        key=f"download-{stem}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


@contextmanager
def explained() -> Iterator[None]:
    """Show a PreciseError's message in place of what could not be drawn."""
    try:
        yield
    except PreciseError as error:
        st.warning(plain(error), icon=":material/error:")
