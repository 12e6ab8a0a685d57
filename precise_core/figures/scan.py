"""The scan's AUCs: their spread, the best against chance, and the settings that matter."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.evidence.estimates import format_p
from precise_core.evidence.permutation import ALPHA
from precise_core.figures.theme import (
    ACCENT,
    NEUTRAL,
    PALETTE,
    RESPONDER,
    Chart,
    escape,
    new_figure,
)
from precise_core.figures.violins import add_violin
from precise_core.pipelines.steps import CHOICES, STAGES, label_of
from precise_core.scan.scoring import TOP_SHARE, ScanScores
from precise_core.study import Pipeline

AUC_AXIS = "AUC (higher is better)"
BINS = 40
PAPER_ALPHA = 0.01


def auc_violins(scores: ScanScores, split: str | None = None) -> Chart:
    """All AUCs, in one violin or in one for each choice at the step `split`."""
    areas = scores.scored["auc"]
    groups = {"All pipelines": areas}
    low, high = areas.quantile([0.05, 0.95])
    title = f"Nine in ten pipelines lie between AUC {low:.2f} and {high:.2f}"
    if len(areas) < 20:
        title = f"These pipelines lie between AUC {areas.min():.2f} and {areas.max():.2f}"
    if split:
        names = sorted(scores.scored[split].unique(), key=list(CHOICES[split]).index)
        groups = {label_of(split, name): areas[scores.scored[split] == name] for name in names}
    if split and len(groups) > 1:
        medians = pd.Series({label: values.median() for label, values in groups.items()})
        title = (
            f"By {STAGES[split].lower()}, the median AUC runs from {medians.min():.2f} "
            f"({medians.idxmin()}) to {medians.max():.2f} ({medians.idxmax()})"
        )
    figure = _violins(groups, [ACCENT] * len(groups))
    _level(figure, scores.chance.typical_best, "Typical best by chance", "dash")
    return Chart(
        "scan-violins",
        title,
        figure,
        f"Each pipeline gives one AUC on the same {scores.endpoint.n:,} patients; a violin is "
        "widest where most lie. The best of them all reaches the dashed line by luck alone half "
        "the time.",
        scores.leaderboard,
    )


def best_against_chance(scores: ScanScores) -> Chart:
    chance, best, responders = scores.chance, scores.best, scores.endpoint.responders
    # AUCs come in steps, so each bin holds a whole number of them.
    step = 1 / (responders.sum() * (~responders).sum())
    null = chance.best_by_chance
    width = step * max(np.ceil(np.ptp(null) / BINS / step), 1)
    counts, edges = np.histogram(null, np.arange(null.min() - step / 4, null.max() + width, width))
    table = pd.DataFrame({"best_auc": edges[:-1] + width / 2, "share": counts / len(null)})
    figure = new_figure(f"Best AUC of {len(scores.scored):,} pipelines", "Share of shuffles", 280)
    figure.add_bar(
        x=table["best_auc"],
        y=table["share"],
        marker_color=NEUTRAL,
        name="Shuffled outcomes",
        hovertemplate="Best AUC near %{x:.2f}: %{y:.1%} of shuffles<extra></extra>",
    )
    figure.add_scatter(
        x=[best["auc"]] * 2,
        y=[0, 1.05 * table["share"].max()],
        mode="lines",
        line={"color": ACCENT, "width": 3},
        name=f"True outcomes: {best['auc']:.2f}",
        hoverinfo="name",
    )
    figure.update_layout(bargap=0.08, yaxis_tickformat=".0%")
    figure.update_xaxes(range=[edges[0] - 0.01, max(edges[-1], best["auc"]) + 0.02])
    finding = "is rarely reached by luck" if best["p_adjusted"] <= ALPHA else "could be luck"
    return Chart(
        "scan-chance",
        f"The best AUC, {best['auc']:.2f}, {finding} (adjusted {format_p(best['p_adjusted'])})",
        figure,
        f"The outcomes of the {scores.endpoint.n:,} patients were shuffled {len(null):,} times, "
        f"and the best pipeline picked each time. Luck passes {chance.threshold:.2f} in "
        f"{ALPHA:.1%} of them, so that is the AUC to beat.",
        table,
    )


def settings_chart(scores: ScanScores) -> Chart | None:
    """None for a scan in which no step has two choices."""
    table = scores.settings[scores.settings.duplicated("step", keep=False)]
    if table.empty:
        return None
    enriched = table["p_adjusted"] <= ALPHA
    places = np.arange(len(table)) + 0.7 * table["step"].factorize()[0]
    rows = table.assign(
        label=list(map(label_of, table["step"], table["setting"])),
        place=places,
        star=np.select([enriched, table["p_hypergeometric"] < PAPER_ALPHA], ["★", "☆"], ""),
    )
    overall = scores.scored["auc"].mean()
    figure = new_figure(f"Mean {AUC_AXIS}", "", 110 + int(19 * (places[-1] + 1)))
    for colour, (stage, title) in zip(PALETTE, STAGES.items(), strict=False):
        part = rows[rows["step"] == stage]
        figure.add_bar(
            x=part["mean_auc"] - overall,
            base=overall,
            y=part["place"],
            width=0.75,
            orientation="h",
            name=title,
            showlegend=not part.empty,
            marker_color=colour,
            text=[f"{row.mean_auc:.2f} {row.star}" for row in part.itertuples()],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            hoverinfo="text",
            hovertext=[
                f"{escape(row.label)}: mean AUC {row.mean_auc:.3f} in {row.pipelines:,} pipelines"
                f"<br>{row.in_top:,} in the top {TOP_SHARE:.0%}, {row.enrichment:.1f} × its share"
                f"<br>On shuffled outcomes {format_p(row.p_permutation)}, "
                f"adjusted {format_p(row.p_adjusted)}"
                for row in part.itertuples()
            ],
        )
    figure.add_vline(overall, line={"color": NEUTRAL, "width": 1})
    margin = 0.12 * max(np.ptp(table["mean_auc"]), 0.02)
    figure.update_layout(barmode="overlay")
    figure.update_xaxes(range=[table["mean_auc"].min() - margin, table["mean_auc"].max() + margin])
    figure.update_yaxes(
        tickvals=places,
        ticktext=list(map(escape, rows["label"])),
        range=[places[-1] + 0.8, -0.8],
        showgrid=False,
    )
    found = [f"{row.label} ({STAGES[row.step].lower()})" for row in rows[enriched].itertuples()]
    return Chart(
        "scan-settings",
        f"Enriched among the best pipelines: {', '.join(found)}"
        if found
        else "No setting is more common among the best pipelines than luck can explain",
        figure,
        f"Bars start at the mean of all {len(scores.scored):,} pipelines, {overall:.2f}. ★ is "
        f"enriched in the top {TOP_SHARE:.0%} beyond what shuffled outcomes give. ☆ passes only "
        "the paper's hypergeometric test, which takes pipelines as independent; they are not.",
        table,
    )


def guideline_chart(scores: ScanScores) -> Chart | None:
    """None unless the scan holds both guideline pipelines and others."""
    if not (test := scores.guideline):
        return None
    areas = scores.scored["auc"]
    groups = {"All pipelines": areas, "Guideline pipelines": areas[scores.follows_guideline]}
    finding = "do better" if test.p <= ALPHA else "are not shown to do better"
    return Chart(
        "scan-guideline",
        f"The guideline pipelines {finding}: mean AUC {test.mean_auc:.2f} against "
        f"{test.overall_mean_auc:.2f} ({format_p(test.p)})",
        _violins(groups, [ACCENT, RESPONDER]),
        "The paper recommends landmark genes, PCA and linear regression. The one-sided p-value is "
        "the share of shuffled outcomes that favour those pipelines at least as much.",
        scores.scored.assign(guideline=scores.follows_guideline),
    )


def describe_pipeline(pipeline: Pipeline) -> str:
    return " · ".join(
        f"{title}: {label_of(stage, getattr(pipeline, stage))}" for stage, title in STAGES.items()
    )


def _violins(groups: dict[str, pd.Series], colours: list[str]) -> go.Figure:
    figure = new_figure("", AUC_AXIS, 340)
    for place, (areas, colour) in enumerate(zip(groups.values(), colours, strict=True)):
        add_violin(figure, place, areas, colour)
    for name, statistic, symbol in (("Median", np.median, "circle"), ("Best", np.max, "diamond")):
        figure.add_scatter(
            y=[statistic(areas) for areas in groups.values()],
            customdata=list(map(escape, groups)),
            mode="markers",
            marker={"color": colours, "size": 10, "symbol": symbol},
            name=name,
            hovertemplate=f"%{{customdata}}: {name.lower()} AUC %{{y:.3f}}<extra></extra>",
        )
    labels = [
        f"{escape(label).replace(' (', '<br>(')}<br>n = {len(a):,}" for label, a in groups.items()
    ]
    figure.update_xaxes(
        tickvals=list(range(len(groups))), ticktext=labels, range=[-0.6, len(groups) - 0.4]
    )
    _level(figure, 0.5, "Chance for one pipeline", "dot")
    return figure


def _level(figure: go.Figure, area: float, name: str, dash: str) -> None:
    figure.add_scatter(
        x=figure.layout.xaxis.range,
        y=[area, area],
        mode="lines",
        line={"color": NEUTRAL, "dash": dash, "width": 1.5},
        name=name,
        hoverinfo="skip",
    )
