"""What two cohorts share: similarity against chance, cosines, variance, and the samples."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.alignment.align import Alignment
from precise_core.alignment.nulls import RANDOM, SHUFFLED
from precise_core.cohorts.cohort import Cohort
from precise_core.figures.bands import add_banded_line, count_axis
from precise_core.figures.theme import (
    ACCENT,
    NEUTRAL,
    PALETTE,
    SEQUENTIAL,
    SOURCE,
    TARGET,
    Chart,
    escape,
    new_figure,
    translucent,
)
from precise_core.workflows.alignment import Diagnosis
from precise_core.workflows.sample_map import samples_after, samples_before

NULL_STYLES = {SHUFFLED: (NEUTRAL, "solid"), RANDOM: (PALETTE[7], "dot")}


def cohort_label(cohort: Cohort) -> str:
    """For a legend."""
    return f"{escape(cohort.name)} ({cohort.n_samples:,})"


def similarity_chart(diagnosis: Diagnosis, height: int = 330) -> Chart:
    """The similarity of each pair of principal vectors, over both nulls."""
    table, source, target = diagnosis.table, diagnosis.source, diagnosis.target
    figure = new_figure("Pair of vectors, best first", "Similarity (1 = identical)", height)
    vectors, kept = table["vector"], diagnosis.alignment.counts.vectors
    hover = "%{y:.2f}"
    for name, (colour, dash) in NULL_STYLES.items():
        stem = name.replace(" ", "_")
        band = table[f"{stem}_low"], table[f"{stem}_high"]
        style = {"line_dash": dash, "line_width": 1.5, "hovertemplate": hover}
        add_banded_line(figure, vectors, table[stem], band, name.capitalize(), colour, **style)
    figure.add_scatter(
        x=vectors,
        y=table["chance"],
        name="Best of chance",
        mode="lines",
        line={"color": NEUTRAL, "dash": "dash", "width": 1},
        hovertemplate=hover,
    )
    figure.add_scatter(
        x=vectors,
        y=table["similarity"],
        name="Observed",
        mode="lines+markers",
        line={"color": ACCENT, "width": 1.5},
        marker={"size": 7, "symbol": np.where(table["above_chance"], "circle", "circle-open")},
        legendrank=1,
        hovertemplate=hover,
    )
    if kept < len(table):
        figure.add_vrect(
            0,
            kept + 0.5,
            fillcolor=translucent(ACCENT, 0.07),
            line_width=0,
            layer="below",
            annotation={"text": f"{kept} kept", "font": {"color": ACCENT, "size": 11}},
            annotation_position="top right",
        )
    figure.update_layout(hovermode="x unified", xaxis=count_axis(len(table)), yaxis_range=[0, 1.04])
    return Chart(
        "similarity",
        diagnosis.finding,
        figure,
        f"Each dot pairs a pattern in {source.n_samples:,} {source.noun} with its closest match in "
        f"{target.n_samples:,} {target.noun}, over {len(diagnosis.alignment.genes):,} genes. "
        "Filled dots beat every source made to share nothing (bands: 98% of those).",
        table,
    )


def factor_heatmap(alignment: Alignment) -> Chart:
    cosines = np.abs(alignment.factors.cosines)
    return _heatmap(
        "factor",
        cosines,
        f"Before: the best match of two factors is {cosines.max():.2f}",
        "Factors are found in each cohort alone, so a shared pattern can be spread over several.",
    )


def vector_heatmap(alignment: Alignment) -> Chart:
    return _heatmap(
        "vector",
        np.abs(alignment.vectors.pairs.cosines),
        f"After: vectors match one to one, at up to {alignment.similarities[0]:.2f}",
        "Each vector is a blend of factors that resembles only its partner. The scales differ.",
    )


def variance_chart(diagnosis: Diagnosis) -> Chart:
    """The share of the target's variance along each cohort's factors."""
    table, source, target = diagnosis.variance, diagnosis.source, diagnosis.target
    figure = new_figure("Factor", "Share of the target's variance")
    sides = {side: table[table["side"] == side] for side in ("source", "target")}
    hover = "%{y:.3%}"
    for side, cohort, colour in ("target", target, TARGET), ("source", source, SOURCE):
        rows, name = sides[side], f"Factors of {cohort_label(cohort)}"
        band = rows["low"], rows["high"]
        add_banded_line(
            figure, rows["factor"], rows["share"], band, name, colour, hovertemplate=hover
        )
    for column, null in ("shuffled", SHUFFLED), ("random", RANDOM):
        if column in table:
            figure.add_scatter(
                x=sides["source"]["factor"],
                y=sides["source"][column],
                name=null.capitalize(),
                mode="lines",
                line=dict(zip(("color", "dash"), NULL_STYLES[null], strict=True), width=1.5),
                hovertemplate=hover,
            )
    # A log axis would stretch to any band that reaches 0.
    shown = table.filter(["share", "random"]).stack().dropna().clip(lower=1e-6)
    figure.update_layout(hovermode="x unified", xaxis=count_axis(table["factor"].max()))
    figure.update_yaxes(
        type="log",
        dtick=1,
        tickformat=".2~%",
        range=np.log10([shown.min() / 2, min(max(shown.max() * 2, 0.11), 1)]),
    )
    by_source, by_target = (rows["share"].sum() for rows in sides.values())
    return Chart(
        "variance-explained",
        f"The source's factors carry {by_source:.0%} of the variance between these {target.noun}; "
        f"their own carry {by_target:.0%}",
        figure,
        "The closer blue is to orange, the more of the target the source describes. Bands hold 98% "
        f"of resamples of its {target.patients.nunique():,} patients. Log scale.",
        table,
    )


def before_chart(source: Cohort, target: Cohort) -> Chart:
    table = samples_before(source, target)
    return Chart(
        "samples-before",
        f"Before: {_cohort_share(table):.0%} of this spread lies between the cohorts",
        _sample_figure(table, source, target, "Pooled component"),
        "The two main directions of both cohorts pooled." + _drawn(table, source, target),
        table,
    )


def after_chart(source: Cohort, target: Cohort, alignment: Alignment) -> Chart:
    table = samples_after(source, target, alignment)
    return Chart(
        "samples-after",
        "After: both lie on the same shared axes",
        _sample_figure(table, source, target, "Consensus feature"),
        "Centring alone puts the clouds on one spot. Look for whether their shapes agree.",
        table,
    )


def _heatmap(noun: str, cosines: np.ndarray, title: str, how_to_read: str) -> Chart:
    rows, columns = (np.arange(n) + 1 for n in cosines.shape)
    figure = new_figure(f"Target {noun}", f"Source {noun}", 340)
    figure.update_layout(margin_t=16)
    figure.add_heatmap(
        z=cosines.astype(np.float32),
        x=columns,
        y=rows,
        zmin=0,
        colorscale=SEQUENTIAL,
        colorbar={"title": {"text": "Absolute cosine", "side": "right"}, "thickness": 10},
        hovertemplate=f"Source {noun} %{{y}}, target {noun} %{{x}}: %{{z:.2f}}<extra></extra>",
    )
    figure.update_xaxes(count_axis(len(columns)), title_font_color=TARGET, showgrid=False)
    figure.update_yaxes(
        count_axis(len(rows)), range=[len(rows) + 0.5, 0.5], title_font_color=SOURCE, showgrid=False
    )
    data = pd.DataFrame(
        cosines, pd.Index(rows, name=f"source_{noun}"), [f"target_{n}" for n in columns]
    )
    return Chart(f"{noun}-cosines", title, figure, how_to_read, data)


def _sample_figure(table: pd.DataFrame, source: Cohort, target: Cohort, axis: str) -> go.Figure:
    figure = new_figure(f"{axis} 1", f"{axis} 2", 380)
    for side, cohort, colour in ("source", source, SOURCE), ("target", target, TARGET):
        rows = table[table["side"] == side]
        names = rows["sample"].map(escape) + "<br>" + rows["tissue"].fillna("").map(escape)
        figure.add_scatter(
            x=rows["x"],
            y=rows["y"],
            text=names,
            name=cohort_label(cohort),
            mode="markers",
            marker={"color": colour, "size": 5 if len(rows) > 100 else 8, "opacity": 0.65},
            hovertemplate="%{text}<extra></extra>",
        )
    return figure


def _cohort_share(table: pd.DataFrame) -> float:
    """Of the variance on the plane, the part between the two cohorts' centres."""
    centres = table.groupby("side")[["x", "y"]].transform("mean")
    return float(centres.var().sum() / table[["x", "y"]].var().sum())


def _drawn(table: pd.DataFrame, source: Cohort, target: Cohort) -> str:
    total = source.n_samples + target.n_samples
    return f" A random {len(table):,} of {total:,} are drawn." if len(table) < total else ""
