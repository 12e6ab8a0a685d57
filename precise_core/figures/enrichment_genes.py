"""Charts of one vector's genes: a set's running sum, and the top genes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.figures.enrichment import SIDE_COLOURS
from precise_core.figures.gene_set_labels import set_title
from precise_core.figures.theme import (
    DIVERGING,
    NEUTRAL,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)
from precise_core.workflows.enrichment import USUAL_FDR, Enrichment, Side

RISING, FALLING = str(DIVERGING[-2][1]), str(DIVERGING[1][1])


def running_sum_chart(
    result: Enrichment,
    vector: int,
    side: Side,
    gene_set: str,
    collection: str,
    fdr: float = USUAL_FDR,
) -> Chart:
    """One set's walk down the ranking, with its genes and its leading edge marked."""
    walk = result.running_sum(vector, side, gene_set, collection)
    key = {"vector": vector, "side": side, "gene_set": gene_set, "collection": collection}
    found = result.table.merge(pd.DataFrame([key])).iloc[0]
    hits = np.flatnonzero(walk["in_set"])
    # The line is straight between the set's genes, so their corners draw it exactly.
    corners = walk.iloc[np.unique(np.r_[0, hits, np.maximum(hits - 1, 0), len(walk) - 1])]
    colour = SIDE_COLOURS[side]
    figure = new_figure("Genes, by falling correlation with the vector", "Running sum", 380)
    figure.add_scatter(
        x=corners["rank"],
        y=corners["running_sum"],
        mode="lines",
        line={"color": colour},
        fill="tozeroy",
        fillcolor=translucent(colour, 0.12),
        showlegend=False,
        hovertemplate="Rank %{x}: %{y:.2f}<extra></extra>",
    )
    members = walk.iloc[hits]
    for leading, name, ink in ((True, "Leading edge", colour), (False, "Rest of the set", NEUTRAL)):
        genes = members[members["leading_edge"] == leading]
        figure.add_scatter(
            x=genes["rank"],
            y=np.zeros(len(genes)),
            yaxis="y2",
            name=f"{name} ({len(genes)})",
            mode="markers",
            marker={"symbol": "line-ns-open", "size": 16, "color": ink, "line": {"width": 1}},
            text=[f"{escape(gene)}: r = {r:.2f}" for gene, r in genes["metric"].items()],
            hovertemplate="%{text}, rank %{x}<extra></extra>",
        )
    outline = walk.iloc[thin(len(walk), 300)]
    figure.add_scatter(
        x=outline["rank"],
        y=outline["metric"],
        yaxis="y3",
        mode="lines",
        line={"color": NEUTRAL, "width": 1},
        fill="tozeroy",
        showlegend=False,
        hovertemplate="Rank %{x}: r = %{y:.2f}<extra></extra>",
    )
    figure.update_layout(
        xaxis={"anchor": "y3", "range": [0, len(walk) + 1]},
        yaxis={"domain": [0.36, 1]},
        yaxis2={"domain": [0.24, 0.34], "visible": False},
        yaxis3={"domain": [0, 0.22], "title": {"text": "r"}, "nticks": 3},
    )
    direction = "rises" if found["es"] > 0 else "falls"
    verb = direction if found["fdr"] <= fdr else "shows no clear trend"
    title = (
        f"{set_title(gene_set)} {verb} with {side} vector {vector} "
        f"(score {found['nes']:.2f}, FDR {found['fdr']:.2g})"
    )
    how_to_read = (
        f"The sum climbs at each of the set's {len(hits)} genes and sinks at the others. The "
        "leading edge is the genes between the peak and the nearer end."
    )
    return Chart("running-sum", title, figure, how_to_read, members.drop(columns="in_set"))


def top_genes_chart(result: Enrichment, vector: int, side: Side, by: str = "correlation") -> Chart:
    """The genes with the largest `correlation` with a vector, or `weight` in it."""
    table = result.genes(vector, side)
    axis = {"correlation": "Correlation with the vector", "weight": "Weight in the vector"}[by]
    chart = gene_bars(table[by].dropna(), axis)
    leaders = ", ".join(table[by].abs().nlargest(3).index)
    how_to_read = {
        "correlation": f"Pearson correlation in {result.samples_of(side)}. Green "
        "genes rise with the vector and purple ones fall.",
        "weight": f"The vector is a weighted sum of the {len(result.alignment.genes):,} shared "
        "genes. Genes that vary more get more weight.",
    }[by]
    return Chart("top-genes", f"{leaders} lead {side} vector {vector}", chart, how_to_read, table)


def gene_bars(values: pd.Series, axis: str, count: int = 20) -> go.Figure:
    """Bars for the genes furthest from zero."""
    top = values[values.abs().nlargest(count).loc[lambda size: size > 0].index].sort_values()
    figure = new_figure(axis, height=380)
    figure.add_bar(
        x=top,
        y=[escape(gene) for gene in top.index],
        orientation="h",
        marker={"color": np.where(top > 0, RISING, FALLING)},
        hovertemplate="%{y}: %{x:.3g}<extra></extra>",
    )
    figure.update_yaxes(type="category", dtick=1, tickfont={"size": 10})
    return figure
