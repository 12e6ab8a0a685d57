"""Whether winners, rankings and settings hold from one cohort to the next."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from precise_core.evidence.permutation import ALPHA
from precise_core.figures.outcomes import shorten
from precise_core.figures.scan import PAPER_ALPHA
from precise_core.figures.theme import DIVERGING, Chart, escape, new_figure
from precise_core.pipelines.steps import STAGES, label_of
from precise_core.scan.controls.across_cohorts import AcrossCohorts
from precise_core.scan.scoring import TOP_SHARE


def winners_chart(across: AcrossCohorts) -> Chart:
    """Each cohort's best pipeline in every cohort, as AUC and as rank."""
    table, names = across.winners, list(across.scores)
    shape = len(names), len(names)
    words, hover = [], []
    for row in table.itertuples():
        ran = pd.notna(row.auc)
        words.append(f"<b>{row.auc:.2f}</b><br>rank {row.rank:,}" if ran else "")
        steps = "<br>".join(
            f"{title}: {escape(label_of(stage, getattr(row, stage)))}"
            for stage, title in STAGES.items()
        )
        hover.append(f"{steps}<br>among {row.pipelines:,} pipelines in {escape(row.cohort)}")
    aucs = pd.DataFrame(table["auc"].to_numpy().reshape(shape), names, names)
    figure = _heatmap(aucs, np.reshape(words, shape), "AUC", 0.5, 0.5, 54)
    figure.update_traces(
        hovertext=np.reshape(hover, shape), hovertemplate="%{hovertext}<extra></extra>"
    )
    columns = [
        f"{escape(shorten(name, 24))}<br>{escape(shorten(str(scores.scan.about.setting.drug), 18))}"
        f"<br>n = {scores.endpoint.n:,}"
        for name, scores in across.scores.items()
    ]
    figure.update_xaxes(ticktext=columns, title={"text": "Scored in"})
    figure.update_yaxes(title={"text": "Best pipeline of"})
    at_home = table["chosen_in"] == table["cohort"]
    return Chart(
        "winners-across-cohorts",
        f"Winners average an AUC of {table.loc[at_home, 'auc'].mean():.2f} where they were chosen, "
        f"and {table.loc[~at_home, 'auc'].mean():.2f} elsewhere",
        figure,
        "Each row is one cohort's best pipeline, trained afresh on each column's drug. The "
        "diagonal is flattered by the choice; a pipeline that is really better stays green and "
        f"near rank 1 of {table['pipelines'].max():,} along its row.",
        table,
    )


def correlations_chart(across: AcrossCohorts) -> Chart:
    table, count = across.correlations, len(across.scores)
    words = table.map(lambda r: "" if np.isnan(r) else f"{r:.2f}").to_numpy()
    figure = _heatmap(table, words, "Correlation", 0, 1, 40)
    pairs = pd.Series(table.to_numpy()[np.triu_indices(count, 1)]).dropna()
    title = "These pipelines' AUCs vary too little to be correlated"
    if len(pairs):
        low, high = pairs.min(), pairs.max()
        size = f"at {low:.2f}" if len(pairs) == 1 else f"from {low:.2f} to {high:.2f}"
        title = f"Between patient cohorts, the pipelines' AUCs correlate {size}"
    return Chart(
        "auc-correlations",
        title,
        figure,
        f"Pearson correlation over {len(across.aucs):,} pipelines. Near 0, doing well in one "
        "cohort says nothing of another. Cross-validated scans of the source join once they have "
        "been run.",
        table,
    )


def settings_across_cohorts_chart(across: AcrossCohorts) -> Chart | None:
    """None for a grid in which no step has two choices."""
    table = across.settings[across.settings.duplicated(["cohort", "step"], keep=False)]
    if table.empty:
        return None
    enriched = table["p_adjusted"] <= ALPHA
    stars = np.select([enriched, table["p_hypergeometric"] < PAPER_ALPHA], [" ★", " ☆"], "")
    cells = table.assign(
        label=[f"{STAGES[r.step]}: {label_of(r.step, r.setting)}" for r in table.itertuples()],
        words=table["mean_auc"].map("{:.2f}".format) + stars,
    )
    order = {"index": cells["label"].unique(), "columns": list(across.scores)}
    means, words = (
        cells.pivot(index="label", columns="cohort", values=column).reindex(**order)
        for column in ("mean_auc", "words")
    )
    reach = max((table["mean_auc"] - 0.5).abs().max(), 0.05)
    figure = _heatmap(means, words.fillna("").to_numpy(), "Mean AUC", 0.5, reach, 22)
    figure.update_xaxes(side="top")
    repeats = cells.loc[enriched, "label"].value_counts().loc[lambda counts: counts > 1]
    title = "No setting is enriched among the best pipelines of more than one cohort"
    if len(repeats):
        title = f"Enriched among the best pipelines of several cohorts: {', '.join(repeats.index)}"
    return Chart(
        "settings-across-cohorts",
        title,
        figure,
        f"The mean AUC of the pipelines with each setting. ★ is enriched in that cohort's top "
        f"{TOP_SHARE:.0%} beyond what shuffled outcomes give; ☆ passes only the paper's "
        "hypergeometric test, which takes pipelines as independent.",
        table,
    )


def _heatmap(
    values: pd.DataFrame, words: np.ndarray, unit: str, middle: float, reach: float, row_height: int
) -> go.Figure:
    figure = new_figure(height=130 + row_height * len(values))
    figure.add_heatmap(
        z=values.to_numpy(float),
        text=words,
        texttemplate="%{text}",
        textfont={"size": 12},
        hovertemplate=f"{unit} %{{z:.3f}}<extra></extra>",
        hoverongaps=False,
        colorscale=DIVERGING,
        zmin=middle - reach,
        zmax=middle + reach,
        colorbar={"title": {"text": unit, "side": "right"}, "thickness": 10},
        xgap=2,
        ygap=2,
    )
    for update, labels in (
        (figure.update_xaxes, values.columns),
        (figure.update_yaxes, values.index),
    ):
        ticks = [escape(shorten(label, 48)) for label in labels]
        update(tickvals=list(range(len(ticks))), ticktext=ticks, showgrid=False)
    figure.update_yaxes(autorange="reversed")
    return figure
