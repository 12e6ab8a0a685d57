"""Charts of the gene sets and genes that go with each vector."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.figures.gene_set_labels import set_tick, set_title
from precise_core.figures.theme import (
    ACCENT,
    DIVERGING,
    NEUTRAL,
    PALETTE,
    SOURCE,
    TARGET,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)
from precise_core.workflows.enrichment import USUAL_FDR, Enrichment, Side

SIDE_COLOURS = {"source": SOURCE, "target": TARGET, "consensus": ACCENT}
RISING, FALLING = DIVERGING[-2][1], DIVERGING[1][1]
AGREEING = 0.8
ROW_HEIGHT = 19


def enrichment_heatmap(result: Enrichment, fdr: float = USUAL_FDR, n_sets: int = 24) -> Chart:
    """Gene sets by vector, a panel for each side, blank where the FDR is above `fdr`."""
    table = result.table
    found = table[table["fdr"] <= fdr]
    rows = _headline_sets(found if len(found) else table, n_sets)
    sides = list(table["side"].unique())
    vectors = np.arange(result.n_vectors) + 1
    figure = new_figure(height=110 + ROW_HEIGHT * max(len(rows), 6))
    shown = table.merge(rows.reset_index(names="row"))
    names = {"source": result.source.name, "target": result.target.name, "consensus": "both"}
    width = 1 / len(sides)
    for panel, side in enumerate(sides):
        cells = shown[shown["side"] == side].pivot(index="row", columns="vector")
        hover = [
            [f"{escape(name)}<br>{side} vector {v}, FDR {q:.2g}" for v, q in rates.items()]
            for name, (_, rates) in zip(rows["gene_set"], cells["fdr"].iterrows(), strict=True)
        ]
        figure.add_heatmap(
            z=cells["nes"].where(cells["fdr"] <= fdr).to_numpy(np.float32),
            x=vectors,
            text=hover,
            hovertemplate="%{text}<br>normalised score %{z:.2f}<extra></extra>",
            hoverongaps=False,
            xgap=1,
            ygap=1,
            coloraxis="coloraxis",
            xaxis=f"x{panel + 1}",
        )
        domain = [panel * width + 0.012, (panel + 1) * width - 0.012]
        frame = {"showline": True, "mirror": True, "linewidth": 2, "linecolor": SIDE_COLOURS[side]}
        figure.layout[f"xaxis{panel + 1}"] = {
            "domain": domain,
            "anchor": "y",
            "title": {"text": "Vector (most similar first)"},
            "tickvals": vectors if len(vectors) <= 10 else [1, *vectors[4::5]],
            "range": [0.5, len(vectors) + 0.5],
            "showgrid": False,
            **frame,
        }
        figure.add_annotation(
            text=f"<b>{side.title()}</b> ({escape(names[side])})",
            font={"color": SIDE_COLOURS[side]},
            x=np.mean(domain),
            y=1,
            xref="paper",
            yref="paper",
            xanchor="center",
            yanchor="bottom",
            showarrow=False,
        )
    limit = max(shown["nes"].abs().max(), 1)
    figure.update_layout(
        coloraxis={
            "colorscale": DIVERGING,
            "cmin": -limit,
            "cmax": limit,
            "colorbar": {"title": {"text": "Normalised score", "side": "right"}, "thickness": 10},
        },
        yaxis={
            "tickvals": rows.index,
            "ticktext": [set_tick(name) for name in rows["gene_set"]],
            "tickfont": {"size": 10},
            "range": [len(rows) - 0.5, -0.5],
            "showgrid": False,
        },
    )
    n_found = len(found.drop_duplicates(["collection", "gene_set"]))
    how_to_read = (
        f"Green sets rise with a vector in {result.n_patients:,} {result.target.noun} and purple "
        f"sets fall; blank cells have a false discovery rate above {fdr:g} "
        f"({result.options.permutations:,} permutations of the samples). A set coloured on both "
        f"sides is shared biology. {n_found:,} of {len(result.test.sets.table):,} sets pass for "
        "some vector, and each vector's strongest are shown."
    )
    return Chart("enrichment", _heatmap_title(found, fdr), figure, how_to_read, table)


def agreement_chart(result: Enrichment) -> Chart:
    """By pair, the correlation between the source's and the target's enrichment scores."""
    table = result.agreement
    figure = new_figure("Pair of vectors (most similar first)", "Spearman correlation", 300)
    pairs = table.drop_duplicates("vector")
    figure.add_scatter(
        x=pairs["vector"],
        y=pairs["similarity"],
        name="Similarity of the vectors (cosine)",
        mode="lines",
        line={"color": NEUTRAL, "dash": "dot"},
        hovertemplate="Pair %{x}: similarity %{y:.2f}<extra></extra>",
    )
    for number, (collection, rows) in enumerate(table.groupby("collection")):
        figure.add_scatter(
            x=rows["vector"],
            y=rows["spearman"],
            name=escape(collection),
            mode="lines+markers",
            line={"color": PALETTE[number % len(PALETTE)]},
            hovertemplate="Pair %{x}: correlation %{y:.2f}",
        )
    figure.update_yaxes(range=[min(table["spearman"].fillna(0).min(), 0) - 0.05, 1.05])
    agreeing = table.groupby("vector")["spearman"].mean() >= AGREEING
    title = (
        f"Both sides point to the same gene sets in {agreeing.sum()} of {len(agreeing)} pairs "
        f"(correlation {AGREEING} or more)"
    )
    how_to_read = (
        "Each point correlates the normalised scores of a pair's source and target vector over "
        f"all sets of a collection. Both are scored on the same {result.n_patients:,} "
        f"{result.target.noun}, so it falls more slowly than the similarity."
    )
    return Chart("enrichment-agreement", title, figure, how_to_read, table)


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
        "correlation": f"Pearson correlation in {result.n_patients:,} {result.target.noun}. Green "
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


def _headline_sets(found: pd.DataFrame, count: int) -> pd.DataFrame:
    """Vectors take turns to name their strongest set. Rows follow the vector where a set peaks."""
    keys = ["collection", "gene_set"]
    peaks = found.sort_values("nes", key=np.abs, ascending=False, kind="stable")
    peaks = peaks.drop_duplicates(keys)
    turns = peaks.assign(turn=peaks.groupby("vector").cumcount())
    chosen = turns.sort_values(["turn", "vector"]).head(count).sort_values(["vector", "turn"])
    return chosen[keys].reset_index(drop=True)


def _heatmap_title(found: pd.DataFrame, fdr: float) -> str:
    if found.empty:
        return f"No gene set goes with any vector at a false discovery rate of {fdr:g}"
    first = found[found["vector"] == found["vector"].min()]
    strength = first["nes"].abs().groupby(first["gene_set"]).sum()
    names = " and ".join(set_title(name) for name in strength.nlargest(2).index)
    vector = first["vector"].iloc[0]
    subject = (
        "The most similar pair of vectors"
        if vector == 1
        else f"Pair {vector}, the first with a finding,"
    )
    return f"{subject} goes with {names}"
