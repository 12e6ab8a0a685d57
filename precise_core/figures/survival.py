"""Kaplan-Meier curves by predicted group."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.cohorts.outcome_words import time_unit
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.estimates import format_p
from precise_core.evidence.survival import concordance, kaplan_meier, logrank_p, median_survival
from precise_core.evidence.thirds import GROUP_NAMES, predicted_groups
from precise_core.figures.outcomes import THIRD_COLOURS
from precise_core.figures.theme import (
    NON_RESPONDER,
    RESPONDER,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)

COLOURS = THIRD_COLOURS | dict(zip(GROUP_NAMES[2], (NON_RESPONDER, RESPONDER), strict=True))
MAX_STEPS = 300
THIRDS_FROM = 90


def survival_chart(
    scores: pd.Series,
    endpoint: Endpoint,
    n_groups: int | None = None,
    name: str = "survival",
    arm: str = "",
) -> Chart:
    """`arm` names these patients in the title."""
    times, events = endpoint.values, endpoint.events
    agreement = concordance(scores, times, events)
    groups = predicted_groups(scores, n_groups or default_group_count(endpoint))
    column = endpoint.outcome.column
    figure = new_figure(escape(column), "Share without an event", 420)
    ticks = _ticks(times.max())
    curves, medians = {}, []
    for row, group in enumerate(reversed(groups.cat.remove_unused_categories().cat.categories)):
        members = groups == group
        curves[group] = kaplan_meier(times[members], events[members])
        _add_curve(figure, group, curves[group], times[members & ~events])
        figure.add_scatter(
            x=ticks,
            y=[-row] * len(ticks),
            yaxis="y2",
            mode="text",
            text=[f"{(times[members] >= tick).sum():,}" for tick in ticks],
            textfont={"color": COLOURS[group], "size": 12},
            hoverinfo="skip",
            showlegend=False,
            cliponaxis=False,
        )
        median = median_survival(curves[group])
        medians.append("not reached" if np.isnan(median) else f"{round(median, 1):,g}")
    figure.update_layout(
        xaxis={
            "anchor": "y2",
            "tickvals": ticks,
            "range": [-0.04 * times.max(), 1.03 * times.max()],
        },
        yaxis={"domain": [0.2, 1], "range": [-0.02, 1.03], "tickformat": ".0%"},
        yaxis2={
            "domain": [0, 0.16],
            "range": [0.5 - len(curves), 0.5],
            "tickvals": [0.5 - len(curves) / 2],
            "ticktext": ["At risk"],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
    )
    link = f"has no clear link to {column}"
    if not agreement.low <= 0.5 <= agreement.high:
        link = f"goes with {'longer' if agreement.value > 0.5 else 'shorter'} {column}"
    p = logrank_p(times, events, groups.cat.codes)
    unit = f" in {unit}" if (unit := time_unit(column)) else ""
    return Chart(
        name,
        f"{f'On {arm}, p' if arm else 'P'}redicted sensitivity {link}: concordance {agreement}",
        figure,
        f"{endpoint.n:,} patients, {events.sum():,} events; ticks mark censoring. 0.5 is chance. "
        f"Medians{unit}, from sensitive to resistant: {'; '.join(medians)}."
        + ("" if np.isnan(p) else f" Log-rank {format_p(p)}."),
        pd.concat(curves, names=["group", None]),
    )


def default_group_count(endpoint: Endpoint) -> int:
    """Thirds, or halves in a small cohort."""
    return 3 if endpoint.n >= THIRDS_FROM else 2


def _add_curve(figure: go.Figure, group: str, curve: pd.DataFrame, censored: pd.Series) -> None:
    colour, shown = COLOURS[group], curve.iloc[thin(len(curve), MAX_STEPS)]
    quiet = {"hoverinfo": "skip", "showlegend": False, "legendgroup": group}
    for edge, fill in (("high", None), ("low", "tonexty")):
        figure.add_scatter(
            x=shown["time"],
            y=shown[edge],
            mode="lines",
            line={"width": 0, "shape": "hv"},
            fill=fill,
            fillcolor=translucent(colour, 0.1),
            **quiet,
        )
    figure.add_scatter(
        x=shown["time"],
        y=shown["survival"],
        customdata=shown["at_risk"],
        mode="lines",
        line={"color": colour, "width": 2.5, "shape": "hv"},
        name=group.removesuffix(" third").removesuffix(" half"),
        legendgroup=group,
        hovertemplate="%{y:.0%} at %{x:.4g}; %{customdata} at risk",
    )
    marks = censored.sort_values().iloc[thin(len(censored), MAX_STEPS // 3)]
    figure.add_scatter(
        x=marks,
        y=shown["survival"].iloc[shown["time"].searchsorted(marks, side="right") - 1],
        mode="markers",
        marker={"symbol": "line-ns", "size": 7, "line": {"color": colour, "width": 1}},
        **quiet,
    )


def _ticks(longest: float) -> np.ndarray:
    """Four to six round times from 0."""
    steps = 10 ** np.floor(np.log10(longest / 5)) * np.array([1, 2, 2.5, 5, 10])
    return np.arange(0, longest, steps[steps >= longest / 6][0]).round(6)
