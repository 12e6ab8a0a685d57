"""The path from each source vector to its target vector, and the cohorts along it."""

import numpy as np
import pandas as pd

from precise_core.alignment.align import Alignment
from precise_core.alignment.interpolation import TAU_GRID
from precise_core.cohorts.cohort import Cohort
from precise_core.figures.alignment import cohort_label
from precise_core.figures.bands import count_axis
from precise_core.figures.theme import (
    ACCENT,
    NEUTRAL,
    SOURCE,
    TARGET,
    Chart,
    new_figure,
    translucent,
)

PATH_TITLE = "Position, tau (0 = source vector, 1 = target vector)"
KS_TITLE = "Gap between the cohorts (KS)"


def distributions_chart(
    source: Cohort, target: Cohort, alignment: Alignment, vector: int, step: int
) -> Chart:
    """Both cohorts' scores at `TAU_GRID[step]` on the path of `vector` (from 0)."""
    vectors, tau = alignment.vectors, TAU_GRID[step]
    n_bins = int(np.clip(2 * min(source.n_samples, target.n_samples) ** 0.5, 8, 40))
    # Axes that hold the whole path, so that only the shapes move with the slider.
    paths = vectors.along(vector, TAU_GRID[::10])
    reach = 1.01 * max(np.abs(path).max() for path in paths)
    edges = np.linspace(-reach, reach, n_bins + 1)
    tallest = max(_shares(scores, edges).max() for path in paths for scores in path)
    figure = new_figure("Score along this direction", "Share of the cohort", 340)
    data = pd.DataFrame({"from": edges[:-1], "to": edges[1:]})
    sides = zip(("source", "target"), (source, target), (SOURCE, TARGET), strict=True)
    for (side, cohort, colour), scores in zip(sides, vectors.along(vector, tau), strict=True):
        data[side] = _shares(scores, edges)
        figure.add_scatter(
            x=np.repeat(edges, 2),
            y=np.r_[0, np.repeat(data[side], 2), 0],
            name=cohort_label(cohort),
            mode="lines",
            line={"color": colour, "width": 1.5},
            fill="tozeroy",
            fillcolor=translucent(colour, 0.3),
            hovertemplate="%{y:.1%}",
        )
    figure.update_layout(hovermode="x unified", xaxis_range=[-reach, reach])
    figure.update_yaxes(range=[0, 1.1 * tallest], tickformat=".0%")
    return Chart(
        "distributions",
        f"At {tau:.2f} the cohorts differ by {vectors.ks_traces[step, vector]:.2f}",
        figure,
        "A predictor carries over best where the two shapes overlap. Move the slider to see "
        "them part.",
        data,
    )


def traces_chart(alignment: Alignment, vector: int, step: int) -> Chart:
    """Every pair's KS statistic along its path, with one pair and one position picked out."""
    traces, tau, ks = alignment.vectors.ks_traces, alignment.tau, alignment.ks
    numbers = np.arange(len(tau)) + 1
    figure = new_figure(PATH_TITLE, KS_TITLE, 340)
    # One trace with gaps, as a trace a pair makes the slider lag.
    figure.add_scatter(
        x=np.tile(np.r_[TAU_GRID, np.nan], len(tau)).astype(np.float32),
        y=np.vstack([traces, np.full(len(tau), np.nan)]).T.ravel().astype(np.float32),
        name="Other pairs",
        mode="lines",
        line={"color": translucent(NEUTRAL, 0.3), "width": 1},
        hoverinfo="skip",
        legendrank=2,
    )
    figure.add_scatter(
        x=TAU_GRID,
        y=traces[:, vector],
        name=f"Pair {vector + 1}",
        mode="lines",
        line={"color": ACCENT, "width": 3},
        hovertemplate="%{y:.3f} at %{x:.2f}",
        legendrank=1,
    )
    chosen = numbers == vector + 1
    figure.add_scatter(
        x=tau,
        y=ks,
        text=numbers,
        name="Minima",
        mode="markers",
        marker={"color": np.where(chosen, ACCENT, NEUTRAL), "size": np.where(chosen, 13, 5)},
        hovertemplate="Pair %{text}: %{y:.3f} at %{x:.2f}<extra></extra>",
    )
    figure.add_vline(TAU_GRID[step], line={"color": NEUTRAL, "dash": "dash", "width": 1.5})
    figure.update_layout(xaxis_range=[-0.02, 1.02], yaxis_rangemode="tozero")
    return Chart(
        "ks-traces",
        f"On pair {vector + 1} the cohorts come closest at {tau[vector]:.2f}",
        figure,
        "The gap (Kolmogorov-Smirnov) runs from 0, the same distribution, to 1. The dashed line "
        "is the slider.",
        pd.DataFrame(traces, pd.Index(TAU_GRID, name="tau"), [f"v{n}" for n in numbers]),
    )


def consensus_chart(alignment: Alignment) -> Chart:
    """For every pair, the gap at each end of its path and at the consensus."""
    traces = alignment.vectors.ks_traces
    table = alignment.table.assign(ks_source_vector=traces[0], ks_target_vector=traces[-1])
    figure = new_figure("Pair of vectors, most similar first", KS_TITLE, 300)
    for column, name, colour, symbol, hover in (
        ("ks_source_vector", "On the source vector", SOURCE, "square", ""),
        ("ks_target_vector", "On the target vector", TARGET, "diamond", ""),
        ("ks", "At the consensus", ACCENT, "circle", " at %{customdata:.2f}"),
    ):
        figure.add_scatter(
            x=table["vector"],
            y=table[column],
            customdata=table["tau"],
            name=name,
            mode="markers",
            marker={"color": colour, "size": 7, "symbol": symbol},
            hovertemplate=f"%{{y:.3f}}{hover}",
        )
    figure.update_layout(
        hovermode="x unified", xaxis=count_axis(len(table)), yaxis_rangemode="tozero"
    )
    return Chart(
        "consensus",
        f"Meeting on the way takes the median gap from {np.median(traces[0]):.2f} on the source's "
        f"vectors to {np.median(alignment.ks):.2f}",
        figure,
        "The consensus is chosen to make this gap small, so it shrinks even for pairs that share "
        "nothing. The Alignment page says which pairs are real.",
        table,
    )


def _shares(scores: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.histogram(scores, edges)[0] / len(scores)
