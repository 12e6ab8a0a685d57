"""Scores against responders: the ROC curve, the boxplot, and response rates by third.

`scores` and `responders` are by patient, in the same order (see `Endpoint.scores`).
"""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.evidence.biomarkers import compare_two_groups
from precise_core.evidence.estimates import format_p
from precise_core.evidence.roc import auc_interval, average_precision, roc_curve
from precise_core.evidence.thirds import GROUP_NAMES, response_by_third
from precise_core.figures.theme import (
    ACCENT,
    MAX_POINTS,
    NEUTRAL,
    NON_RESPONDER,
    RESPONDER,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)

SENSITIVITY_AXIS = "Predicted sensitivity (higher = more)"
RESPONSE_NAMES = ("Responders", "Non-responders")
THIRD_COLOURS = dict(zip(GROUP_NAMES[3], (NON_RESPONDER, NEUTRAL, RESPONDER), strict=True))


def roc_chart(
    scores: pd.Series,
    responders: pd.Series,
    name: str = "roc",
    group_names: tuple[str, str] = RESPONSE_NAMES,
) -> Chart:
    curve, area = roc_curve(scores, responders), auc_interval(scores, responders)
    better, worse = (_within_a_sentence(group) for group in group_names)
    n_better = int(responders.sum())
    figure = new_figure(
        f"Share of {escape(worse)} called sensitive", f"Share of {escape(better)} called sensitive"
    )
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", line={"color": NEUTRAL, "dash": "dot", "width": 1.5},
        name="Chance", hoverinfo="skip",
    )  # fmt: skip
    shown = curve.iloc[thin(len(curve))]
    figure.add_scatter(
        x=shown["false_positive_rate"],
        y=shown["true_positive_rate"],
        customdata=shown["threshold"],
        mode="lines",
        line={"color": ACCENT, "width": 2.5},
        fill="tozeroy",
        fillcolor=translucent(ACCENT, 0.12),
        name=f"AUC {area.value:.2f}",
        hovertemplate="At a score of %{customdata:.3g} or more: %{y:.0%} of "
        f"{escape(better)}, %{{x:.0%}} of {escape(worse)}<extra></extra>",
    )
    one, other = (
        ("A responder", "a non-responder") if group_names == RESPONSE_NAMES else (better, worse)
    )
    share_axis = {"range": [-0.02, 1.02], "tickformat": ".0%", "dtick": 0.25}
    figure.update_layout(xaxis=share_axis, yaxis=share_axis)
    return Chart(
        name,
        f"{one} outscores {other} in {area.value:.0%} of pairs: AUC {area}",
        figure,
        f"Above the dotted line is better than chance. {n_better:,} against "
        f"{len(scores) - n_better:,} patients; average precision "
        f"{average_precision(scores, responders):.2f} (chance: {responders.mean():.2f}).",
        curve,
    )


def responder_boxplot(
    scores: pd.Series,
    responders: pd.Series,
    name: str = "responders",
    group_names: tuple[str, str] = RESPONSE_NAMES,
) -> Chart:
    comparison = compare_two_groups(scores, responders)
    better, worse = group_names
    groups = responders.map({True: better, False: worse})
    figure = boxes(scores, groups, {worse: NON_RESPONDER, better: RESPONDER})
    side = "higher" if comparison.auc.value > 0.5 else "lower"
    unclear = comparison.auc.low <= 0.5 <= comparison.auc.high
    first, second = (_within_a_sentence(group) for group in group_names)
    finding = (
        f"No clear difference between {first} and {second}"
        if unclear
        else f"Scores are {side} for {first} than for {second}"
    )
    welch = "" if np.isnan(comparison.p_welch) else f", Welch {format_p(comparison.p_welch)}"
    return Chart(
        name,
        finding,
        figure,
        f"A dot is a patient; a box spans the middle half. Mann-Whitney "
        f"{format_p(comparison.p_mann_whitney)}{welch}, uncorrected for settings tried.",
        pd.DataFrame({"sensitivity": scores, "group": groups}),
    )


def thirds_chart(
    scores: pd.Series,
    responders: pd.Series,
    name: str = "thirds",
    group_names: tuple[str, str] = RESPONSE_NAMES,
) -> Chart:
    table = response_by_third(scores, responders)
    counts = [f"{row.responders:,} of {row.patients:,}" for row in table.itertuples()]
    is_response = group_names == RESPONSE_NAMES
    what = "responded" if is_response else f"were “{group_names[0]}”"
    figure = new_figure("", f"Share who {escape(what)}")
    figure.add_bar(
        x=[
            f"{group.removeprefix('Predicted ').capitalize()}<br><b>{count}</b>"
            for group, count in zip(table.index, counts, strict=True)
        ],
        y=table["rate"],
        marker={
            "color": [translucent(THIRD_COLOURS[g], 0.8) for g in table.index],
            "cornerradius": 4,
        },
        width=0.6,
        error_y={
            "array": table["high"] - table["rate"],
            "arrayminus": table["rate"] - table["low"],
            "color": NEUTRAL,
            "thickness": 1.5,
        },
        customdata=table[["low", "high"]],
        hovertemplate="%{y:.0%} (%{customdata[0]:.0%} to %{customdata[1]:.0%})<extra></extra>",
    )
    figure.add_hline(responders.mean(), line={"color": NEUTRAL, "dash": "dot", "width": 1.5})
    figure.update_layout(
        yaxis={"range": [0, min(1.03, 1.3 * table["high"].max())], "tickformat": ".0%"},
        xaxis={"title": {"text": "As predicted"}, "tickangle": 0},
    )
    rates = table["rate"]
    title = (
        f"{rates.iloc[-1]:.0%} {what} in the third predicted most sensitive, and "
        f"{rates.iloc[0]:.0%} in the least"
        if len(table) == 3
        else "Too many scores are equal to split the patients into thirds"
    )
    return Chart(
        name,
        title,
        figure,
        f"A useful predictor rises from left to right. Lines are 95% intervals; the dotted line "
        f"is all {len(scores):,} patients ({responders.mean():.0%}).",
        table,
    )


def boxes(scores: pd.Series, groups: pd.Series, colours: dict[str, str]) -> go.Figure:
    """A box and jittered dots for each group in `colours`, with the group sizes on the axis."""
    figure = new_figure("", SENSITIVITY_AXIS)
    rng = np.random.default_rng(0)
    labels = []
    for place, (group, colour) in enumerate(colours.items()):
        values = scores[groups == group].sort_values()
        labels.append(f"{escape(shorten(group, 24))}<br>n = {len(values):,}")
        lower, median, upper = values.quantile([0.25, 0.5, 0.75])
        within = values[
            values.between(lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower))
        ]
        dots = values.iloc[thin(len(values), max(20, MAX_POINTS * len(values) // len(scores)))]
        figure.add_scatter(
            x=place + rng.uniform(-0.2, 0.2, len(dots)).round(3),
            y=dots,
            mode="markers",
            marker={"color": colour, **dot_style(len(scores))},
            text=[escape(patient) for patient in dots.index],
            hovertemplate="%{text}: %{y:.3g}<extra></extra>",
        )
        figure.add_box(
            x=[place], q1=[lower], median=[median], q3=[upper], lowerfence=[within.min()],
            upperfence=[within.max()], width=0.56, whiskerwidth=0.3, hoverinfo="y",
            line={"color": colour, "width": 2}, fillcolor=translucent(colour, 0.14),
        )  # fmt: skip
    figure.update_layout(
        showlegend=False,
        xaxis={
            "tickvals": list(range(len(labels))),
            "ticktext": labels,
            "range": [-0.6, len(labels) - 0.4],
            "showgrid": False,
        },
    )
    return figure


def dot_style(n: int) -> dict[str, float]:
    """Smaller and fainter as they get more crowded."""
    size, opacity = (8, 0.8) if n <= 100 else (5.5, 0.55) if n <= 500 else (4, 0.4)
    return {"size": size, "opacity": opacity}


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _within_a_sentence(group: str) -> str:
    return group.lower() if group in RESPONSE_NAMES else f"“{shorten(group, 24)}”"
