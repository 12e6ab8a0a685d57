"""Scans within the source, held against the scan of the patients."""

import numpy as np
import pandas as pd

from precise_core.evidence.estimates import format_p
from precise_core.evidence.permutation import ALPHA
from precise_core.figures.robustness_chance import CHANCE_LINE
from precise_core.figures.scan import AUC_AXIS
from precise_core.figures.theme import ACCENT, NEUTRAL, PALETTE, Chart, escape, new_figure, thin
from precise_core.figures.violins import add_violin
from precise_core.pipelines.steps import STAGES, label_of
from precise_core.scan.controls.cell_lines import FOLDS, CarryOver
from precise_core.workflows.robustness_trials import Trial


def cell_lines_chart(table: pd.DataFrame, trial: Trial) -> Chart:
    """Each pipeline's cross-validated AUC in the source against its AUC in the patients."""
    aucs, noun = table.dropna(), trial.source.noun
    figure = new_figure(f"AUC in held-out {noun}", "AUC in patients", 400)
    # A seeded sample, since the grid's own order would alias with even thinning.
    shown = aucs.sample(frac=1, random_state=0).iloc[thin(len(aucs))].sort_index()
    for number, (name, rows) in enumerate(shown.groupby("homogenizer", sort=False)):
        figure.add_scatter(
            x=rows["auc_models"].round(4),
            y=rows["auc_patients"].round(4),
            mode="markers",
            name=escape(label_of("homogenizer", str(name))),
            marker={
                "color": PALETTE[number % len(PALETTE)],
                "size": 5 if len(shown) > 200 else 9,
                "opacity": 0.7,
            },
            hovertext=[escape(" · ".join(steps)) for steps in rows[list(STAGES)].to_numpy()],
            hovertemplate="%{hovertext}<br>models %{x:.2f}, patients %{y:.2f}<extra></extra>",
        )
    figure.add_hline(0.5, line=CHANCE_LINE)
    figure.add_vline(0.5, line=CHANCE_LINE)
    figure.update_layout(legend={"title": {"text": "Homogenizer"}, "itemsizing": "constant"})
    title = (
        f"The median pipeline has an AUC of {aucs['auc_models'].median():.2f} in {noun} and "
        f"{aucs['auc_patients'].median():.2f} in patients"
    )
    r = aucs[["auc_models", "auc_patients"]].corr().iloc[0, 1]
    return Chart(
        "models-against-patients",
        title + ("" if np.isnan(r) else f"; the two correlate at {r:.2f}"),
        figure,
        f"A dot is a pipeline ({len(shown):,} of {len(aucs):,}). Across: {FOLDS}-fold "
        f"cross-validation in {trial.scan.about.n_models:,} {noun}, on the patients' genes, for "
        f"being more sensitive than the median. Up: {trial.endpoint.n:,} patients.",
        table,
    )


def carry_over_chart(result: CarryOver, noun: str) -> Chart:
    """The best pipelines of the validation models, beside all, in each of the three parts."""
    table, count = result.table, int(result.best.sum())
    groups = {
        f"All {len(result.best):,} pipelines": (result.aucs, NEUTRAL, -0.19),
        f"The best {count:,} in validation": (result.aucs[result.best], ACCENT, 0.19),
    }
    figure = new_figure("", AUC_AXIS, 380)
    for name, (aucs, colour, offset) in groups.items():
        places = np.arange(len(table)) + offset
        for place, part in zip(places, table.index, strict=True):
            add_violin(figure, place, aucs[part].to_numpy(), colour, 0.34)
        figure.add_scatter(
            x=places,
            y=aucs[table.index].mean(),
            mode="markers",
            marker={"color": colour, "size": 10},
            name=name,
            hovertemplate="Mean AUC %{y:.3f}",
        )
    figure.add_hline(0.5, line=CHANCE_LINE)
    names = f"Validation {noun}", f"Test {noun}", "Patients"
    labels = [
        f"{name}<br>n = {n:,}" + ("" if np.isnan(p) else f", {format_p(p)}")
        for name, n, p in zip(names, table["n"], table["p"], strict=True)
    ]
    figure.update_xaxes(tickvals=list(range(len(table))), ticktext=labels, range=[-0.55, 2.55])
    findings = {
        (True, True): f"stay ahead in other {noun} and in patients",
        (True, False): f"stay ahead in other {noun}, but are not shown to in patients",
        (False, True): f"are ahead in patients, but are not shown to be in other {noun}",
        (False, False): f"are not shown to stay ahead, in other {noun} or in patients",
    }
    return Chart(
        "carry-over",
        f"The best pipelines in validation {findings[tuple(table['p'].iloc[1:] <= ALPHA)]}",
        figure,
        f"Every pipeline is trained on 60% of the {noun}, and the best are chosen on 20%. Dots are "
        "means. Each one-sided p-value is the share of shuffled outcomes that favour the chosen "
        "pipelines at least as much.",
        table,
    )
