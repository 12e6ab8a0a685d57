"""Estimates side by side with their intervals: methods, and models with covariates."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.evidence.estimates import format_p
from precise_core.evidence.regression import EFFECT_NAMES, AddedValue
from precise_core.figures.outcomes import shorten
from precise_core.figures.theme import (
    ACCENT,
    DIVERGING,
    NEUTRAL,
    NON_RESPONDER,
    RESPONDER,
    Chart,
    escape,
    new_figure,
)
from precise_core.pipelines.methods import METHODS
from precise_core.workflows.comparisons import MethodComparison

_READING = {
    "groups": "above 1 favours the predicted sensitive",
    "survival": "below 1 favours the predicted sensitive",
    "continuous": "above 0 favours the predicted sensitive",
}


def methods_chart(comparison: MethodComparison) -> Chart:
    table, metric = comparison.table, comparison.metric
    colours = [ACCENT] + [NEUTRAL] * (len(table) - 1)
    figure = _forest(
        table[["effect", "low", "high"]].rename(_label),
        colours,
        metric.chance,
        f"{metric.title} in {comparison.n_patients:,} patients",
    )
    effects = table["effect"]
    return Chart(
        "methods",
        f"The {metric.name} runs from {effects.min():.2f} to {effects.max():.2f} across "
        f"{len(table)} methods",
        figure,
        "Lines are 95% intervals, and the dotted line is chance.",
        table,
    )


def differences_chart(comparison: MethodComparison) -> Chart:
    table, reference = comparison.table, _label(comparison.table.index[0])
    gaps = table[["difference", "difference_low", "difference_high"]].fillna(0)
    better, worse = gaps["difference_low"] > 0, gaps["difference_high"] < 0
    colours = [ACCENT, *np.select([better, worse], [RESPONDER, NON_RESPONDER], NEUTRAL)[1:]]
    figure = _forest(
        gaps.rename(_label), colours, 0, f"Difference in {comparison.metric.name}", "+"
    )
    counts = [
        f"{n} clearly {side}" for n, side in ((better.sum(), "better"), (worse.sum(), "worse")) if n
    ]
    return Chart(
        "method-differences",
        f"Against {reference}: {' and '.join(counts) or 'no method clearly differs'}",
        figure,
        "Paired 95% intervals. One that crosses the dotted line shows no difference.",
        table,
    )


def agreement_chart(correlations: pd.DataFrame) -> Chart:
    labels = [_label(method) for method in correlations]
    figure = new_figure(height=120 + 42 * len(labels))
    figure.add_heatmap(
        z=correlations,
        x=labels,
        y=labels,
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        texttemplate="%{z:.2f}",
        xgap=2,
        ygap=2,
        colorbar={"thickness": 12, "title": {"text": "Rank correlation", "side": "right"}},
        hovertemplate="%{y} and %{x}: %{z:.2f}<extra></extra>",
    )
    figure.update_layout(yaxis={"autorange": "reversed", "showgrid": False}, margin={"t": 20})
    pairs = pd.Series(correlations.to_numpy()[np.triu_indices(len(labels), 1)])
    return Chart(
        "method-agreement",
        f"The methods' rankings correlate between {pairs.min():.2f} and {pairs.max():.2f}",
        figure,
        "1 means that two methods put the patients in the same order.",
        correlations.rename_axis(columns=None),
    )


def added_value_chart(result: AddedValue, name: str = "added-value") -> Chart:
    table, is_ratio = result.table, result.shape != "continuous"
    labels = [
        f"{shorten(model[0].upper() + model[1:], 40)} (n = {fit.n:,}, {format_p(fit.p)})"
        for model, fit in result.models.items()
    ]
    colours = [
        NEUTRAL if fit.p > 0.05 else RESPONDER if fit.favours_sensitive else NON_RESPONDER
        for fit in result.models.values()
    ]
    axis = f"{EFFECT_NAMES[result.shape].capitalize()} per standard deviation of the score"
    figure = _forest(table.iloc[:, 2:5].set_axis(labels), colours, float(is_ratio), axis)
    if is_ratio:
        ticks = [0.01, 0.1, 0.25, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 5, 10, 30, 100]
        wide = table["high"].max() / table["low"].min() > 6
        ticks = [tick for tick in ticks if not wide or tick not in (0.67, 0.8, 1.25, 1.5)]
        figure.update_xaxes(type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])
    unbounded = " A missing dot means that the groups separate completely." * table["low"].hasnans
    return Chart(
        name,
        result.finding,
        figure,
        f"Each row is one model; {_READING[result.shape]}. An effect that shrinks to the dotted "
        f"line beside a covariate only repeats that covariate.{unbounded}",
        table,
    )


def _label(method: str) -> str:
    return METHODS[method].label


def _forest(
    rows: pd.DataFrame, colours: list[str], null: float, axis: str, sign: str = ""
) -> go.Figure:
    """`rows` holds a value and its two limits, under each row's label."""
    figure = new_figure(axis, height=110 + 40 * len(rows))
    figure.add_scatter(
        x=[null, null],
        y=[-0.8, len(rows) - 0.5],
        mode="lines",
        line={"color": NEUTRAL, "dash": "dot", "width": 1.5},
        hoverinfo="skip",
    )
    for place, (value, low, high) in enumerate(rows.to_numpy()):
        figure.add_scatter(
            x=[value],
            y=[place],
            mode="markers+text",
            text=["reference" if sign and not place else f"{value:{sign}.2f}"],
            cliponaxis=False,
            textposition="top center",
            marker={"color": colours[place], "size": 11},
            error_x={
                "array": [high - value],
                "arrayminus": [value - low],
                "color": colours[place],
                "thickness": 2.5,
                "width": 0,
            },
            hovertemplate=f"{value:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})<extra></extra>",
        )
    figure.update_layout(
        showlegend=False,
        margin={"t": 16},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [escape(label) for label in rows.index],
            "range": [len(rows) - 0.5, -0.8],
            "showgrid": False,
        },
    )
    return figure
