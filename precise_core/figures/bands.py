"""A line inside its band of uncertainty."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from precise_core.figures.theme import translucent


def add_banded_line(
    figure: go.Figure,
    x: ArrayLike,
    middle: ArrayLike,
    band: tuple[ArrayLike, ArrayLike],
    name: str,
    colour: str,
    **line: Any,
) -> None:
    """`name` must be escaped already. Other arguments go to the line's trace."""
    steps, low, high = np.asarray(x), np.asarray(band[0]), np.asarray(band[1])
    figure.add_scatter(
        x=np.r_[steps, steps[::-1]],
        y=np.r_[high, low[::-1]],
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.22),
        legendgroup=name,
        showlegend=False,
        hoverinfo="skip",
    )
    mode = "lines" if len(steps) > 1 else "markers"
    figure.add_scatter(
        x=steps, y=middle, name=name, legendgroup=name, mode=mode, line_color=colour, **line
    )


def count_axis(n: int) -> dict[str, Any]:
    """An axis from 1 to `n` with ticks on whole numbers only."""
    return {"range": [0.4, n + 0.6], **({"dtick": 1} if n <= 12 else {})}
