"""The tumours in the order of their predicted sensitivity."""

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.evidence.endpoints import Endpoint
from precise_core.figures.outcomes import SENSITIVITY_AXIS, shorten
from precise_core.figures.theme import (
    NEUTRAL,
    NON_RESPONDER,
    RESPONDER,
    TARGET,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)
from precise_core.workflows.prediction import Prediction

MAX_BARS = 400


def ranked_table(prediction: Prediction, target: Cohort, endpoint: Endpoint | None) -> pd.DataFrame:
    """By sample, the most sensitive first, with its outcome beside it."""
    table = prediction.table.dropna(axis=1, how="all").sort_index()
    table = table.sort_values("sensitivity", ascending=False, kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    if endpoint is None:
        return table
    column = endpoint.outcome.column
    table[f"{column} (outcome)" if column in table else column] = target.samples[column]
    return table


def waterfall_chart(
    prediction: Prediction, target: Cohort, endpoint: Endpoint | None = None
) -> Chart:
    """A bar for each tumour, from the cohort's median; coloured where the outcome has groups."""
    table = ranked_table(prediction, target, endpoint)
    n, median = len(table), table["sensitivity"].median()
    groups, colours = _groups(table.index, endpoint)
    shown = table.iloc[thin(n, MAX_BARS)]
    places = pd.Series(np.linspace(1, n, len(shown)), shown.index)
    figure = new_figure(f"{n:,} {target.noun}, from most to least sensitive", SENSITIVITY_AXIS, 320)
    for group, colour in colours.items():
        bars = shown[groups[shown.index] == group]
        figure.add_bar(
            x=places[bars.index],
            y=bars["sensitivity"] - median,
            base=median,
            width=(n - 1) / max(len(shown) - 1, 1) * (0.82 if n <= 150 else 1) or 0.82,
            name=f"{escape(shorten(group, 40))} ({(groups == group).sum():,})",
            marker={"color": colour, "line": {"width": 0}},
            hovertext=[_hover(str(sample), row, prediction) for sample, row in bars.iterrows()],
            hoverinfo="text",
        )
    figure.add_hline(median, line={"color": NEUTRAL, "width": 1})
    figure.update_layout(barmode="overlay", showlegend=len(colours) > 1, xaxis={"showgrid": False})
    thinned = f" {MAX_BARS} evenly spaced ones are drawn." if n > MAX_BARS else ""
    return Chart(
        "ranking",
        _finding(prediction.drug, target, groups, endpoint),
        figure,
        f"Each bar is a sample, measured from the cohort's median.{thinned} "
        + prediction.description,
        table,
    )


def _groups(samples: pd.Index, endpoint: Endpoint | None) -> tuple[pd.Series, dict[str, str]]:
    if endpoint is None or endpoint.shape != "groups":
        return pd.Series("All", samples), {"All": TARGET}
    better, worse = endpoint.group_names
    labels = endpoint.patients.map(endpoint.responders.map({True: better, False: worse}))
    groups = labels.reindex(samples).fillna("Left out")
    colours = {better: RESPONDER, worse: NON_RESPONDER, "Left out": translucent(NEUTRAL, 0.45)}
    return groups, {group: colour for group, colour in colours.items() if (groups == group).any()}


def _hover(sample: str, row: pd.Series, prediction: Prediction) -> str:
    text = f"<b>{escape(sample)}</b><br>Rank {row['rank']:,.0f}, percentile {row['percentile']:.0f}"
    if prediction.table["predicted"].hasnans:
        return text
    return (
        f"{text}<br>Predicted {escape(prediction.response.measure.title)}: {row['predicted']:.3g}"
    )


def _finding(drug: str, target: Cohort, groups: pd.Series, endpoint: Endpoint | None) -> str:
    ranked = f"{len(groups):,} {target.noun} ranked by predicted sensitivity to {drug}"
    known = groups[groups != "Left out"]
    if endpoint is None or endpoint.shape != "groups" or len(known) < 6:
        return ranked
    better, third = endpoint.group_names[0], len(known) // 3
    top, bottom = ((end == better).sum() for end in (known.head(third), known.tail(third)))
    what = "are from responders" if endpoint.outcome.kind == "response" else f"are “{better}”"
    return (
        f"{top:,} of the {third:,} {target.noun} predicted most sensitive to {drug} {what}, "
        f"against {bottom:,} of the {third:,} predicted least"
    )
