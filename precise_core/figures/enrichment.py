"""Charts of the gene sets that go with each vector."""

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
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
)
from precise_core.workflows.enrichment import USUAL_FDR, Enrichment

SIDE_COLOURS = {"source": SOURCE, "target": TARGET, "consensus": ACCENT}
AGREEING = 0.8
ROW_HEIGHT = 19


def enrichment_heatmap(
    result: Enrichment, fdr: float = USUAL_FDR, n_sets: int = 24, containing: str = ""
) -> Chart:
    """Gene sets by vector, a panel for each side, blank where the FDR is above `fdr`.

    `containing` keeps the sets whose name holds any of its comma-separated phrases.
    """
    table = _named(result.table, containing)
    found = table[table["fdr"] <= fdr]
    rows = _headline_sets(found if len(found) else table, n_sets)
    sides = list(result.tests)
    vectors = np.arange(result.n_vectors) + 1
    figure = new_figure(height=110 + ROW_HEIGHT * max(len(rows), 6))
    shown = table.merge(rows.reset_index(names="row"))
    width = 1 / len(sides)
    for panel, side in enumerate(sides):
        own = shown[shown["side"] == side]
        nes, rates = (
            own.pivot(index="row", columns="vector", values=column).reindex(
                rows.index, columns=vectors
            )
            for column in ("nes", "fdr")
        )
        hover = [
            [f"{escape(name)}<br>{side} vector {v}, FDR {q:.2g}" for v, q in enumerate(row, 1)]
            for name, row in zip(rows["gene_set"], rates.to_numpy(), strict=True)
        ]
        figure.add_heatmap(
            z=nes.where(rates <= fdr).to_numpy(np.float32),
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
            text=f"<b>{side.title()} vectors</b> in {result.samples_of(side)}",
            font={"color": SIDE_COLOURS[side]},
            x=np.mean(domain),
            y=1,
            xref="paper",
            yref="paper",
            xanchor="center",
            yanchor="bottom",
            yshift=10,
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
        "Green sets rise with a vector and purple sets fall. Blank cells have a false discovery "
        f"rate above {fdr:g}, from {result.options.permutations:,} permutations of the samples"
        f"{' (scores taken by rank)' * result.options.by_rank}. Shown are each vector's strongest "
        f"of the {n_found:,} sets that pass somewhere."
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
    figure.update_xaxes(range=[0.5, result.n_vectors + 0.5], tickformat="d")
    agreeing = table.groupby("vector")["spearman"].mean() >= AGREEING
    title = (
        f"Both sides point to the same gene sets in {agreeing.sum()} of {len(agreeing)} pairs "
        f"(correlation {AGREEING} or more)"
    )
    how_to_read = (
        "Each point correlates the normalised scores of a pair's source and target vector over "
        "all sets of a collection. "
    )
    if result.options.source_in_models:
        how_to_read += "Each is tested in its own cohort, so agreement means shared biology."
    else:
        how_to_read += (
            f"Both are tested in the same {result.samples_of('target')}, which makes them agree "
            f"even where the {result.source.noun} lack that biology."
        )
    return Chart("enrichment-agreement", title, figure, how_to_read, table)


def _named(table: pd.DataFrame, phrases: str) -> pd.DataFrame:
    wanted = [set_title(p.strip().upper()) for p in phrases.split(",") if p.strip()]
    if not wanted:
        return table
    names = table["gene_set"].unique()
    kept = [n for n in names if any(phrase in n.upper().replace("_", " ") for phrase in wanted)]
    if not kept:
        raise PreciseError(f"No tested set has '{phrases}' in its name. Try another collection.")
    return table[table["gene_set"].isin(kept)]


def _headline_sets(found: pd.DataFrame, count: int) -> pd.DataFrame:
    """Vectors take turns to name their strongest sets.

    Strength is by raw or by normalised score. The latter alone would miss the most tightly
    co-expressed sets, whose permuted scores are high too.
    """
    keys = ["collection", "gene_set"]
    places = found[["es", "nes"]].abs().groupby(found["vector"]).rank(ascending=False)
    turns = found.assign(turn=np.minimum(places["es"], places["nes"] + 0.25))
    chosen = turns.sort_values(["turn", "vector"]).drop_duplicates(keys).head(count)
    return chosen.sort_values(["vector", "turn"])[keys].reset_index(drop=True)


def _heatmap_title(found: pd.DataFrame, fdr: float) -> str:
    if found.empty:
        return f"No gene set goes with any vector at a false discovery rate of {fdr:g}"
    first = found[found["vector"] == found["vector"].min()]
    names = " and ".join(map(set_title, _headline_sets(first, 2)["gene_set"]))
    vector = first["vector"].iloc[0]
    subject = (
        "The most similar pair of vectors"
        if vector == 1
        else f"Pair {vector}, the first with a finding,"
    )
    return f"{subject} goes with {names}"
