"""Charts of a predictor's gene weights and of the gene sets that they fall in."""

import numpy as np
import pandas as pd

from precise_core.figures.enrichment_genes import FALLING, RISING, gene_bars
from precise_core.figures.gene_set_labels import gene_lines, set_tick, set_title
from precise_core.figures.theme import NEUTRAL, Chart, escape, new_figure
from precise_core.workflows.enrichment_weights import WeightEnrichment

STRICT_FDR = 0.05
SHOWN_SETS = 20


def gene_weights_chart(weights: pd.Series, drug: str) -> Chart:
    """The heaviest genes of a predictor."""
    sizes = weights.abs()
    figure = gene_bars(weights, "← resistant      Weight      sensitive →")
    share = sizes.nlargest(20).sum() / (sizes.sum() or 1)
    leaders = ", ".join(sizes.nlargest(3).index)
    title = f"{leaders} weigh most for {drug}" if share else f"No gene has a weight for {drug}"
    how_to_read = (
        f"Higher expression of a green gene raises predicted sensitivity. These bars hold "
        f"{share:.0%} of the weight of all {len(weights):,} genes. A weight shows association in "
        "the models, not cause."
    )
    table = weights[sizes.sort_values(ascending=False).index].rename_axis("gene").to_frame("weight")
    return Chart("gene-weights", title, figure, how_to_read, table)


def weight_enrichment_chart(result: WeightEnrichment) -> Chart:
    """The gene sets that the weights favour most, in either direction."""
    table = result.table
    sign = np.where(table["direction"] == "sensitive", 1, -1)
    if result.test == "prerank":
        values, axis, method = (
            table["nes"],
            "Normalised score",
            "Pre-ranked enrichment of all genes",
        )
    else:
        values = -sign * np.log10(table["p"].clip(lower=1e-300))
        axis, method = "Signed −log10 p", "Overlap with the heaviest genes in each direction"
    strongest = table.assign(value=values).sort_values("value", key=np.abs, ascending=False)
    top = strongest.drop_duplicates(["collection", "gene_set"]).head(SHOWN_SETS)
    top = top.sort_values("value", ignore_index=True)
    colours = np.where(top["value"] > 0, RISING, FALLING)
    figure = new_figure(axis, height=380)
    figure.add_bar(
        x=top["value"],
        y=top.index,
        orientation="h",
        marker={"color": np.where(top["fdr"] <= STRICT_FDR, colours, NEUTRAL)},
        hovertext=[
            f"{escape(row.gene_set)}<br>FDR {row.fdr:.2g}<br>{gene_lines(row.genes.split(';'))}"
            for row in top.itertuples()
        ],
        hoverinfo="text",
    )
    ticks = [set_tick(name, 32) for name in top["gene_set"]]
    figure.update_yaxes(tickvals=top.index, ticktext=ticks, tickfont={"size": 10}, showgrid=False)
    found = strongest[strongest["fdr"] <= STRICT_FDR]
    title = f"No gene set stands out among the weights for {result.drug}"
    if len(found):
        best = found.iloc[0]
        title = f"{set_title(best['gene_set'])} marks samples predicted {best['direction']}"
    how_to_read = (
        f"{method}; grey bars have an FDR above {STRICT_FDR}. This test treats genes as "
        "independent and overstates significance, so read it as an ordering."
    )
    return Chart("weight-enrichment", title, figure, how_to_read, table)
