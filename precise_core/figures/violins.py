"""A violin of AUCs that sends the browser a few hundred quantiles, however many values it has."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from precise_core.figures.theme import thin, translucent

VIOLIN_POINTS = 300


def add_violin(
    figure: go.Figure, place: float, aucs: ArrayLike, colour: str, width: float = 0.85
) -> None:
    ordered = np.sort(aucs)
    points = ordered[thin(len(ordered), VIOLIN_POINTS)]
    figure.add_violin(
        x0=place,
        y=points.round(4),
        width=width,
        spanmode="hard",
        bandwidth=max(0.9 * ordered.std() * len(points) ** -0.2, 0.004),
        points=False,
        line={"color": colour, "width": 1},
        fillcolor=translucent(colour, 0.3),
        showlegend=False,
        hoverinfo="skip",
    )
