"""The look of every figure: colours that work on light and dark and for colour-blind readers."""

import html
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

SOURCE = "#2b8cce"
TARGET = "#e8890c"
RESPONDER = "#009e73"
NON_RESPONDER = "#c267a0"
NEUTRAL = "#8a93a0"
ACCENT = "#6f6bd8"
PALETTE = (ACCENT, RESPONDER, NON_RESPONDER, "#56b4e9", "#d55e00", "#b8a000", NEUTRAL, "#8c6d4f")
"""For groups that are neither the source nor the target."""
SEQUENTIAL = "Viridis"
DIVERGING = [[0, "#8e3b78"], [0.25, "#d29cc0"], [0.5, "#eceef1"], [0.75, "#74c4a8"], [1, "#00694d"]]
"""From resistant (or negative) to sensitive (or positive)."""

MAX_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with its words and its numbers. `title` and `how_to_read` are plain text."""

    name: str
    """Unique on its page, and the stem of downloaded files."""
    title: str
    """States the finding."""
    figure: go.Figure
    how_to_read: str
    data: pd.DataFrame


def new_figure(x_title: str = "", y_title: str = "", height: int = 360) -> go.Figure:
    """An empty figure in the theme. Backgrounds and text colours are left to its host."""
    axis = {"automargin": True, "zeroline": False}
    return go.Figure(
        layout={
            "template": {"layout": {"hoverlabel": {"namelength": -1}}},
            "height": height,
            "colorway": PALETTE,
            "margin": {"l": 10, "r": 16, "t": 34, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
            "xaxis": {"title": {"text": x_title, "standoff": 8}, **axis},
            "yaxis": {"title": {"text": y_title, "standoff": 14}, **axis},
        }
    )


def labelled_simulated(figure: go.Figure) -> go.Figure:
    """A copy that says so inside the picture, where the label survives a download."""
    stamped = go.Figure(figure)
    top = stamped.layout.margin.t or 0
    stamped.layout.margin.t = top + 8
    stamped.add_annotation(
        text="SIMULATED DATA",
        font={"size": 10, "color": NEUTRAL},
        showarrow=False,
        xref="paper",
        yref="paper",
        x=1,
        y=1,
        xanchor="right",
        yanchor="top",
        yshift=top + 9,  # To the very top, clear of any legend.
    )
    return stamped


def escape(text: object) -> str:
    """Users' text, made safe from Plotly's markup and its `%{...}` templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def thin(n: int, limit: int = MAX_POINTS) -> np.ndarray:
    """Evenly spread positions of at most `limit` out of `n` points, both ends included."""
    return np.linspace(0, n - 1, min(n, limit)).round().astype(int)
