"""AUCs beside what chance gives, and what is left of the winner's in other patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.evidence.estimates import format_p
from precise_core.evidence.permutation import ALPHA, upper_tail
from precise_core.figures.scan import AUC_AXIS
from precise_core.figures.theme import ACCENT, NEUTRAL, PALETTE, Chart, escape, new_figure
from precise_core.figures.violins import add_violin
from precise_core.scan.controls.chance import Nulls
from precise_core.scan.controls.winner import WinnersWorth

LOOKS = {
    "observed": ("Pipelines", ACCENT),
    "gene labels": ("Relabelled genes", PALETTE[3]),
    "guesses": ("Coin tosses", NEUTRAL),
}
CHANCE_LINE = {"color": NEUTRAL, "dash": "dot", "width": 1.5}


def nulls_chart(cohorts: Sequence[Nulls], subject: str) -> Chart:
    """Each cohort's scan beside its nulls. The title is about the cohort named `subject`."""
    figure = new_figure("", AUC_AXIS, 400)
    named: set[str] = set()
    for place, nulls in enumerate(cohorts):
        count = len(nulls.distributions)
        for turn, (kind, aucs) in enumerate(nulls.distributions.items()):
            _violin(figure, place + 0.28 * (turn - (count - 1) / 2), 0.26, kind, aucs, named)
    figure.add_hline(0.5, line=CHANCE_LINE)
    room = 0.5 if len(cohorts) > 1 else 0.7
    figure.update_xaxes(
        tickvals=list(range(len(cohorts))),
        ticktext=[f"{escape(nulls.name)}<br>{nulls.n_patients:,} patients" for nulls in cohorts],
        range=[-room, len(cohorts) - 1 + room],
    )
    own = next(nulls for nulls in cohorts if nulls.name == subject)
    null, source = (own.guesses, "coin tosses")
    how_to_read = (
        f"A violin is widest where most AUCs lie, and fewer patients stretch it. The "
        f"{len(own.guesses):,} coin tosses are the paper's first null, too narrow to test against."
    )
    if own.relabelled is not None:
        null, source = own.relabelled, "relabelled genes"
        how_to_read += (
            f" The fairer one applies {len(null):,} of the {len(own.observed):,} fitted pipelines, "
            f"drawn at random, to {null.shape[1]:,} permutations of the patients' gene labels."
        )
    title = (
        f"In {subject} the median pipeline has an AUC of {np.median(own.observed):.2f}; "
        f"{source} reach {np.quantile(null, 1 - ALPHA):.2f} one time in {1 / ALPHA:.0f}"
    )
    table = pd.concat([nulls.table for nulls in cohorts], ignore_index=True)
    return Chart("scan-nulls", title, figure, how_to_read, table)


def predictor_nulls_chart(nulls: Nulls, drug: str) -> Chart:
    """One predictor's AUC as a line across its nulls."""
    observed = float(nulls.observed[0])
    shown = {kind: aucs for kind, aucs in nulls.distributions.items() if kind != "observed"}
    figure = new_figure("", AUC_AXIS)
    for place, (kind, aucs) in enumerate(shown.items()):
        _violin(figure, place, 0.7, kind, aucs, set(LOOKS))
    ends = [-0.6, len(shown) - 0.4]
    figure.add_scatter(
        x=ends,
        y=[observed] * 2,
        mode="lines",
        line={"color": ACCENT, "width": 3},
        name=f"{escape(drug)}: {observed:.2f}",
        showlegend=True,
        hoverinfo="name",
    )
    labels = [f"{LOOKS[kind][0]}<br>{len(aucs):,} times" for kind, aucs in shown.items()]
    figure.update_xaxes(tickvals=list(range(len(shown))), ticktext=labels, range=ends)
    title = f"The AUC is {observed:.2f} in {nulls.n_patients:,} patients"
    how_to_read = (
        "Coin tosses vary too little to test against. This predictor is not linear in the genes, "
        "so it has no quick test on relabelled genes."
    )
    if nulls.relabelled is not None:
        p = float(upper_tail(nulls.relabelled[0], observed))
        finding = "rarely reach" if p <= ALPHA else "can also reach"
        title = f"The wrong genes {finding} an AUC of {observed:.2f} ({format_p(p)})"
        how_to_read = (
            f"The same predictor on the same {nulls.n_patients:,} patients, with their genes "
            "relabelled at random. It does not allow for other settings that were tried."
        )
    return Chart("predictor-nulls", title, figure, how_to_read, nulls.table)


def winner_chart(worth: WinnersWorth) -> Chart:
    table, scores = worth.table, worth.scores
    labels = [
        "The winner, in the<br>patients who chose it",
        "<b>The winner, in<br>other patients</b>",
        "The winner of<br>shuffled outcomes",
        "A pipeline<br>picked blindly",
    ]
    figure = new_figure(AUC_AXIS, "", 320)
    for place, (row, colour) in enumerate(
        zip(table.itertuples(), (PALETTE[3], ACCENT, NEUTRAL, NEUTRAL), strict=True)
    ):
        figure.add_scatter(
            x=[row.low, row.high],
            y=[place] * 2,
            mode="lines",
            line={"color": colour, "width": 3},
            hovertemplate="%{x:.2f}<extra></extra>",
        )
        figure.add_scatter(
            x=[row.auc],
            y=[place],
            mode="markers+text",
            marker={"color": colour, "size": 14},
            texttemplate="%{x:.2f}",
            textposition="top center",
            cliponaxis=False,
            hovertemplate=f"{row.measure.capitalize()}: %{{x:.3f}}<extra></extra>",
        )
    figure.add_vline(0.5, line=CHANCE_LINE)
    figure.update_layout(showlegend=False)
    figure.update_xaxes(range=[min(table["low"].min(), 0.45) - 0.02, 1.02])
    figure.update_yaxes(tickvals=list(range(4)), ticktext=labels, range=[3.5, -0.6], showgrid=False)
    return Chart(
        "winners-worth",
        f"The winner's AUC of {worth.apparent:.2f} is worth {worth.held_out:.2f} in patients who "
        f"took no part in choosing it ({table['low'][1]:.2f} to {table['high'][1]:.2f})",
        figure,
        f"{len(worth.resamples):,} times, the best of {len(scores.scored):,} pipelines was chosen "
        f"on a bootstrap sample of the {scores.endpoint.n:,} patients and scored on the rest. Dots "
        "are means, and bars hold the central 95% of the resamples, shuffles or pipelines.",
        table,
    )


def _violin(
    figure: go.Figure, place: float, width: float, kind: str, aucs: np.ndarray, named: set[str]
) -> None:
    """`named` holds the kinds that the legend has already."""
    label, colour = LOOKS[kind]
    add_violin(figure, place, aucs, colour, width)
    low, median, high = np.quantile(aucs, [ALPHA, 0.5, 1 - ALPHA])
    figure.add_scatter(
        x=[place],
        y=[median],
        error_y={
            "array": [high - median],
            "arrayminus": [median - low],
            "width": 0,
            "color": colour,
        },
        mode="markers",
        marker={"color": colour, "size": 9},
        name=label,
        showlegend=kind not in named,
        hovertemplate=f"{label}: median {median:.2f}<br>95% between {low:.2f} and {high:.2f}"
        f"<br>highest {aucs.max():.2f}<extra></extra>",
    )
    named.add(kind)
