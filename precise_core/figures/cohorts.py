"""What two cohorts look like before any analysis: their values and their tissues."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.cohorts.tissues import count_of_tissue, tissues_of
from precise_core.figures.theme import SOURCE, TARGET, Chart, escape, new_figure, thin, translucent

SAMPLES_DRAWN = 150
N_BINS = 60
TISSUES_DRAWN = 11
HEIGHT = 340

Side = tuple[Cohort, str]


def expression_chart(source: Cohort | None, target: Cohort | None) -> Chart:
    """Each cohort's typical distribution of values, with the spread between its samples."""
    sides = _sides(source, target)
    as_is = any(cohort.scale == "as-is" for cohort, _ in sides)
    unit = "as imported" if as_is else "log2"
    figure = new_figure(f"Expression ({unit})", "Density of genes", HEIGHT)
    curves, medians, zeros = [], [], []
    for cohort, colour in sides:
        curve, median, zero_share = _distribution(cohort)
        _draw_band(figure, curve, _legend(cohort), colour)
        curves.append(curve.assign(cohort=cohort.name))
        medians.append(f"{median:.1f} in {cohort.name}")
        if zero_share >= 0.005:
            zeros.append(f"{zero_share:.0%} of {cohort.name}")
    figure.update_yaxes(rangemode="tozero", title_standoff=12)
    how_to_read = "Line: the typical sample. Band: 90% of samples."
    if zeros:
        how_to_read += f" Zeros ({' and '.join(zeros)}) are left out."
    title = f"Median expression is {' and '.join(medians)}"
    return Chart("expression", title, figure, how_to_read, pd.concat(curves, ignore_index=True))


def tissue_chart(source: Cohort | None, target: Cohort | None) -> Chart | None:
    """The share of each cohort by tissue, or None if neither records tissues."""
    sides = _sides(*(c if c and _tissues(c).size else None for c in (source, target)))
    if not sides:
        return None
    counts = pd.concat([_tissues(c).value_counts() for c, _ in sides], axis=1, ignore_index=True)
    counts = counts.fillna(0).astype(int).sort_index()
    sizes = [cohort.n_samples for cohort, _ in sides]
    counts = counts.loc[(counts / sizes).max(axis=1).sort_values(ascending=False).index]
    drawn = counts.copy()
    if len(counts) > TISSUES_DRAWN + 1:
        drawn = counts.iloc[:TISSUES_DRAWN].copy()
        drawn.loc[f"{len(counts) - TISSUES_DRAWN} others"] = counts.iloc[TISSUES_DRAWN:].sum()
    figure = new_figure("Share of the cohort (%)", height=HEIGHT)
    for place, (cohort, colour) in enumerate(sides):
        figure.add_bar(
            x=100 * drawn[place] / cohort.n_samples,
            y=[escape(tissue) for tissue in drawn.index],
            customdata=drawn[place],
            orientation="h",
            name=_legend(cohort),
            marker_color=colour,
            hovertemplate=f"%{{y}}: %{{customdata:,}} {cohort.noun} (%{{x:.0f}}%)<extra></extra>",
        )
    figure.update_layout(showlegend=True, bargap=0.25)
    figure.update_yaxes(autorange="reversed", type="category", dtick=1)
    how_to_read = (
        "Tissue names are brought to one vocabulary. To learn from one tissue only, choose a "
        "subset in the sidebar."
    )
    data = counts.set_axis([cohort.name for cohort, _ in sides], axis=1).rename_axis(TISSUE)
    return Chart("tissues", _tissue_finding([c for c, _ in sides]), figure, how_to_read, data)


def _sides(source: Cohort | None, target: Cohort | None) -> Sequence[Side]:
    return [(cohort, colour) for cohort, colour in ((source, SOURCE), (target, TARGET)) if cohort]


def _legend(cohort: Cohort) -> str:
    return f"{escape(cohort.name)} (n = {cohort.n_samples:,})"


@lru_cache(maxsize=8)
def _distribution(cohort: Cohort) -> tuple[pd.DataFrame, float, float]:
    """The 5th, 50th and 95th percentile of the samples' densities; the median; the zeros' share."""
    rows = cohort.values[thin(cohort.n_samples, SAMPLES_DRAWN)]
    # Sequencing gives many exact zeros, whose spike would flatten the rest.
    measured = rows[rows != 0] if rows.any() else rows.ravel()
    low, median, high = np.quantile(measured, [0.0005, 0.5, 0.9995])
    edges = np.histogram_bin_edges(measured[:1], N_BINS, (low, high))
    counts = np.array([np.histogram(row[row != 0], N_BINS, (low, high))[0] for row in rows])
    densities = counts / counts.sum(axis=1, keepdims=True).clip(min=1) / np.diff(edges)
    lower, typical, upper = np.quantile(densities, [0.05, 0.5, 0.95], axis=0)
    centres = (edges[:-1] + edges[1:]) / 2
    curve = pd.DataFrame({"expression": centres, "density": typical, "p5": lower, "p95": upper})
    return curve, float(median), float((rows == 0).mean())


def _draw_band(figure: go.Figure, curve: pd.DataFrame, name: str, colour: str) -> None:
    x = curve["expression"].to_numpy()
    figure.add_scatter(
        x=np.concatenate([x, x[::-1]]),
        y=np.concatenate([curve["p95"], curve["p5"][::-1]]),
        fill="toself",
        fillcolor=translucent(colour, 0.22),
        mode="none",
        hoverinfo="skip",
        showlegend=False,
        legendgroup=name,
    )
    figure.add_scatter(
        x=x,
        y=curve["density"],
        mode="lines",
        line={"color": colour, "width": 2.5},
        name=name,
        legendgroup=name,
        showlegend=True,
        hovertemplate="Expression %{x:.1f}: density %{y:.3f}",
    )


@lru_cache(maxsize=8)
def _tissues(cohort: Cohort) -> pd.Series:
    """In the common vocabulary where it has a word, and else in the cohort's own."""
    tissues = tissues_of(cohort)
    if TISSUE in cohort.samples:
        own = cohort.labels(TISSUE).str.replace("_", " ")
        tissues = tissues.where(tissues.notna(), own)
    return tissues.dropna().astype(str)


def _tissue_finding(cohorts: list[Cohort]) -> str:
    first, tissues = cohorts[0], _tissues(cohorts[0])
    size = f"{first.n_samples:,} {first.noun}"
    if len(cohorts) == 2:
        main = _tissues(cohorts[1]).mode().iloc[0]
        matching = count_of_tissue(tissues, main) or "None"
        return f"{matching} of the {size} match the target's main tissue, {main}"
    main = tissues.mode().iloc[0]
    return (
        f"The commonest tissue in {first.name} is {main}, with {(tissues == main).sum()} of {size}"
    )
