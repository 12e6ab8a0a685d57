"""One tumour: where it stands for each drug, the models like it, and the genes behind its score."""

import pandas as pd
import plotly.graph_objects as go

from precise_core.cohorts.cohort import Cohort
from precise_core.figures.enrichment_genes import gene_bars
from precise_core.figures.outcomes import shorten
from precise_core.figures.theme import (
    ACCENT,
    NEUTRAL,
    NON_RESPONDER,
    RESPONDER,
    SOURCE,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)
from precise_core.pipelines.reliability import MIN_CORRELATION, PASS_RULE
from precise_core.workflows.patient import PatientProfile

TOP_DRUGS, BOTTOM_DRUGS = 12, 4
ROW_HEIGHT = 22
GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1.5}


def percentiles_chart(profile: PatientProfile, target: Cohort) -> Chart:
    """The passing drugs at both ends, and the chosen drug wherever it is."""
    drugs = profile.drugs
    passing = drugs[drugs["passes"]]
    ends = {*passing.index[:TOP_DRUGS], *passing.index[-BOTTOM_DRUGS:], profile.drug}
    shown = drugs[drugs.index.isin(ends)].assign(row=lambda table: range(len(table)))
    figure = _rows_figure(
        f"Percentile among {target.n_samples:,} {target.noun} (higher = more sensitive)",
        [_drug_label(name, row, profile.drug) for name, row in shown.iterrows()],
    )
    sides = {
        "Above the median": (RESPONDER, shown["passes"] & (shown["low"] > 50)),
        "Below it": (NON_RESPONDER, shown["passes"] & (shown["high"] < 50)),
        "Unclear": (NEUTRAL, shown["passes"] & (shown["low"] <= 50) & (shown["high"] >= 50)),
        "Predictor fails": (NEUTRAL, ~shown["passes"]),
    }
    for name, (colour, chosen) in sides.items():
        if len(rows := shown[chosen]):
            symbol = "circle" if rows["passes"].all() else "x"
            figure.add_scatter(
                x=rows["percentile"],
                y=rows["row"],
                name=name,
                mode="markers",
                marker={"color": colour, "size": 10, "symbol": symbol},
                error_x={
                    "array": rows["high"] - rows["percentile"],
                    "arrayminus": rows["percentile"] - rows["low"],
                    "color": colour,
                    "width": 0,
                },
                hovertext=[
                    f"<b>{escape(drug)}</b> {escape(shorten(row.targets, 40))}<br>Percentile "
                    f"{row.percentile:.0f} ({row.low:.0f} to {row.high:.0f})<br>Held-out "
                    f"correlation {row.held_out_r:.2f}"
                    for drug, row in rows.iterrows()
                ],
                hoverinfo="text",
            )
    title = "No drug's predictor passes the test on held-out models"
    if len(passing):
        title = (
            f"Of {len(passing):,} drug{'s' * (len(passing) > 1)} with a working predictor, this "
            f"sample is clearly above the median for {(passing['low'] > 50).sum():,} and below it "
            f"for {(passing['high'] < 50).sum():,}"
        )
    cut = " Only both ends are drawn." * (len(passing) > TOP_DRUGS + BOTTOM_DRUGS)
    return Chart(
        "patient-drugs",
        title,
        figure,
        "Each dot compares this sample with the others for one drug; it does not say which drug "
        "would work best. Among many drugs, any sample is near the top for some. Lines are 95% "
        f"intervals for the choice of models only.{cut}",
        drugs,
    )


def reliability_chart(profile: PatientProfile, source: Cohort) -> Chart:
    """Every drug's correlation in held-out models, those that fail set apart."""
    drugs = profile.drugs.sort_values("held_out_r", ascending=False, kind="stable")
    drugs = drugs.assign(place=range(1, len(drugs) + 1))
    figure = new_figure(f"{len(drugs):,} drugs, best first", "Correlation in held-out models", 320)
    figure.add_hline(MIN_CORRELATION, line=GUIDE)
    hover = "%{hovertext}: %{y:.2f}<extra></extra>"
    size = 9 if len(drugs) < 60 else 5
    for name, passes, colour, symbol in (
        ("Pass", True, SOURCE, "circle"),
        ("Fail", False, NEUTRAL, "x"),
    ):
        group = drugs[drugs["passes"] == passes]
        rows = group.iloc[thin(len(group))]
        figure.add_scatter(
            x=rows["place"],
            y=rows["held_out_r"],
            name=f"{name} ({len(group):,})",
            mode="markers",
            marker={"color": translucent(colour, 0.8), "size": size, "symbol": symbol},
            hovertext=rows.index.map(escape),
            hovertemplate=hover,
        )
    own = drugs.loc[[profile.drug]]
    figure.add_scatter(
        x=own["place"],
        y=own["held_out_r"],
        name=escape(shorten(profile.drug, 28)),
        mode="markers",
        marker={"color": ACCENT, "size": 15, "symbol": "circle-open", "line": {"width": 3}},
        hovertext=own.index.map(escape),
        hovertemplate=hover,
    )
    figure.update_xaxes(showgrid=False, tickformat="d")
    return Chart(
        "patient-reliability",
        f"{drugs['passes'].sum():,} of {len(drugs):,} drugs' predictors work on {source.noun} "
        "that they have not seen",
        figure,
        PASS_RULE,
        drugs[["held_out_r", "r_low", "r_high", "n_lines", "passes"]],
    )


def neighbours_chart(profile: PatientProfile, source: Cohort) -> Chart:
    """The measured response of the models whose expression is nearest."""
    models = profile.neighbours
    labels = [
        escape(shorten(row.name, 20) + f" ({shorten(row.tissue, 16)})" * bool(row.tissue))
        for row in models.itertuples()
    ]
    figure = _rows_figure("Measured sensitivity (percentile)", labels)
    figure.add_scatter(
        x=models["percentile"],
        y=list(range(len(models))),
        mode="markers",
        marker={"color": SOURCE, "size": 11},
        customdata=models[["response", "similarity"]],
        hovertemplate="Measured %{customdata[0]:.3g}, percentile %{x:.0f}<br>"
        "Similarity %{customdata[1]:.2f}<extra></extra>",
    )
    figure.update_layout(showlegend=False)
    return Chart(
        "patient-models",
        f"{(models['percentile'] > 50).sum()} of the {len(models)} most similar {source.noun} "
        f"were more sensitive to {profile.drug} than the median one",
        figure,
        f"The most similar is on top (rank correlation of expression "
        f"{models['similarity'].max():.2f} to {models['similarity'].min():.2f}). These are "
        f"measurements, not predictions: {profile.response_title}.",
        models,
    )


def driving_genes_chart(profile: PatientProfile) -> Chart:
    genes = profile.genes
    marked = genes["contribution"].set_axis(
        [f"{gene} ({'high' if z > 0 else 'low'})" for gene, z in genes["z_score"].items()]
    )
    leaders = ", ".join(genes.index[genes["contribution"] != 0][:3])
    nearest = "" if genes.attrs["exact"] else " This is the nearest linear predictor."
    return Chart(
        "patient-genes",
        f"{leaders or 'No genes'} move this sample's score for {profile.drug} most",
        gene_bars(marked, "← resistant      Contribution      sensitive →"),
        f"High and low are against the cohort's mean. These genes add "
        f"{genes['contribution'].sum():+.2f} to the score, and all the others "
        f"{genes.attrs['others']:+.2f}. They show association, not cause.{nearest}",
        genes.rename_axis("gene"),
    )


def _rows_figure(x_title: str, labels: list[str]) -> go.Figure:
    """A percentile axis, with a row for each label from the top down."""
    figure = new_figure(x_title, height=max(320, 110 + ROW_HEIGHT * len(labels)))
    figure.add_vline(50, line=GUIDE)
    figure.update_xaxes(range=[-2, 102], dtick=25)
    figure.update_yaxes(
        tickvals=list(range(len(labels))), ticktext=labels, range=[len(labels) - 0.4, -0.6]
    )
    return figure


def _drug_label(name: object, row: pd.Series, chosen: str) -> str:
    label = escape(shorten(str(name), 24))
    label = f"<b>{label}</b>" if name == chosen else label
    return label + f" · {escape(shorten(row['targets'], 22))}" * bool(row["targets"])
