"""Scores against an annotation: a box for each group, or a scatter for a number."""

import pandas as pd

from precise_core.evidence.biomarkers import any_group_differs, spearman, summarise_groups
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.estimates import format_p
from precise_core.evidence.roc import auc_interval
from precise_core.evidence.specificity import DrugRanking
from precise_core.figures.outcomes import SENSITIVITY_AXIS, boxes, dot_style, shorten
from precise_core.figures.theme import (
    ACCENT,
    NEUTRAL,
    NON_RESPONDER,
    RESPONDER,
    TARGET,
    Chart,
    escape,
    new_figure,
    thin,
)

MAX_BOXES = 12
TREND_BINS = 10


def group_boxplot(
    scores: pd.Series,
    groups: pd.Series,
    endpoint: Endpoint,
    ranking: DrugRanking | None = None,
    name: str = "groups",
) -> Chart:
    """Every group of an annotation, with the two that `endpoint` compares in colour.

    `scores` and `groups` are by patient, and may hold patients outside that comparison.
    """
    groups = groups.dropna()
    summary = summarise_groups(scores[groups.index], groups)
    outcome = endpoint.outcome
    by_size = summary["patients"].sort_values(ascending=False, kind="stable").index
    drawn = sorted(by_size, key=lambda group: group not in outcome.responders)[:MAX_BOXES]
    roles = dict.fromkeys(endpoint.compared_with, NON_RESPONDER) | dict.fromkeys(
        outcome.responders, RESPONDER
    )
    order = sorted(drawn, key=lambda group: _place(group, drawn, summary))
    figure = boxes(scores[groups.index], groups, {g: roles.get(g, NEUTRAL) for g in order})
    figure.update_xaxes(title_text=escape(outcome.column))
    area = auc_interval(scores[endpoint.values.index], endpoint.responders)
    first, second = (shorten(group, 40) for group in endpoint.group_names)
    hidden = f" The {MAX_BOXES} largest of {len(summary)} groups are drawn." * (
        len(summary) > MAX_BOXES
    )
    return Chart(
        name,
        f"“{first}” against “{second}”: AUC {area}{_rank(ranking)}",
        figure,
        "Green is compared with pink; a dot is a patient. Nearly every drug differs between "
        "subtypes, so trust the effect size and the drug's rank over the p-value (Kruskal-Wallis "
        f"across groups, {format_p(any_group_differs(scores[groups.index], groups))}).{hidden}",
        summary,
    )


def scatter_chart(
    scores: pd.Series, endpoint: Endpoint, ranking: DrugRanking | None = None, name: str = "scatter"
) -> Chart:
    column = endpoint.outcome.column
    values = endpoint.values * (1 if endpoint.outcome.higher_is_better else -1)
    table = pd.DataFrame({"value": values, "sensitivity": scores})
    shown = table.sort_values("value").iloc[thin(len(table))]
    figure = new_figure(escape(column), SENSITIVITY_AXIS)
    figure.add_scatter(
        x=shown["value"],
        y=shown["sensitivity"],
        mode="markers",
        marker={"color": TARGET, **dot_style(len(table))},
        name=f"{len(table):,} patients",
        text=[escape(patient) for patient in shown.index],
        hovertemplate="%{text}: %{x:.3g}, %{y:.3g}<extra></extra>",
    )
    n_bins = min(TREND_BINS, max(2, len(table) // 10))
    trend = table.groupby((values.rank() - 0.5) * n_bins // len(table)).median()
    figure.add_scatter(
        x=trend["value"],
        y=trend["sensitivity"],
        mode="lines+markers",
        line={"color": ACCENT, "width": 2.5},
        name="Running median",
        hoverinfo="skip",
    )
    return Chart(
        name,
        f"Rank correlation with {column}: {spearman(scores, values)}{_rank(ranking)}",
        figure,
        "A dot is a patient. 0 is no relation, and 1 or -1 a perfect order. "
        + endpoint.description,
        table.rename(columns={"value": f"{column} (annotation)"}),
    )


def _rank(ranking: DrugRanking | None) -> str:
    return f"; {ranking.drug} ranks {ranking}" if ranking else ""


def _place(group: str, groups: list[str], summary: pd.DataFrame) -> float:
    """Numbered groups stand in their own order, and others in that of their medians."""
    numbers = pd.to_numeric(pd.Series(groups, groups), errors="coerce")
    return float(summary.at[group, "median"] if numbers.hasnans else numbers[group])
