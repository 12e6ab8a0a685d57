"""Every drug at once: their ranking against an outcome, and the tumours-by-drugs heatmap."""

import numpy as np
import pandas as pd

from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.specificity import DrugRanking
from precise_core.figures.outcomes import shorten
from precise_core.figures.theme import (
    ACCENT,
    DIVERGING,
    NEUTRAL,
    Chart,
    escape,
    new_figure,
    thin,
    translucent,
)

MAX_COLUMNS = 200
DRUGS_AT_EACH_END = 15
MAX_LABELLED_DRUGS = 60


def drug_ranking_chart(ranking: DrugRanking, name: str = "drug-ranking") -> Chart:
    effects, metric = ranking.effects, ranking.metric
    places = pd.Series(np.arange(1, len(effects) + 1), effects.index)
    others = effects.drop(ranking.drug)
    others = others.iloc[thin(len(others))]
    figure = new_figure(
        f"{ranking.n_drugs:,} drugs, best first", f"{metric.title} of each drug's predictor"
    )
    figure.add_hline(metric.chance, line={"color": NEUTRAL, "dash": "dot", "width": 1.5})
    hover = "%{hovertext}: %{y:.2f}<extra></extra>"
    figure.add_scatter(
        x=places[others.index],
        y=others,
        mode="markers",
        marker={"color": translucent(NEUTRAL, 0.7), "size": 9 if len(effects) < 60 else 5},
        hovertext=[escape(drug) for drug in others.index],
        hovertemplate=hover,
    )
    place = places[ranking.drug]
    figure.add_scatter(
        x=[place],
        y=[effects[ranking.drug]],
        mode="markers+text",
        marker={"color": ACCENT, "size": 14, "line": {"color": "white", "width": 1.5}},
        text=[f"<b>{escape(shorten(ranking.drug, 28))}</b>"],
        textfont={"color": ACCENT},
        textposition="top right" if place <= 0.7 * len(effects) else "bottom left",
        cliponaxis=False,
        hovertext=[escape(ranking.drug)],
        hovertemplate=hover,
    )
    margin = 0.04 * len(effects) + 0.3
    figure.update_layout(
        showlegend=False,
        xaxis={"range": [1 - margin, len(effects) + margin], "showgrid": False, "tickformat": "d"},
    )
    reading = {True: ", at the top", False: ", outside the top 5%", None: ""}[ranking.is_specific]
    return Chart(
        name,
        f"{ranking.drug} ranks {ranking}{reading}",
        figure,
        "Every drug's predictor, against the same patients. A signal that belongs to the drug "
        f"puts it in the top 5%. The best are {', '.join(effects.index[:3])}.",
        ranking.table,
    )


def drugs_heatmap(
    predictions: pd.DataFrame,
    drug: str,
    endpoint: Endpoint | None = None,
    ranking: DrugRanking | None = None,
    every_drug: bool = False,
) -> Chart:
    """Samples x drugs, each drug in standard deviations from its own mean.

    Drugs follow `ranking`, or else their likeness to `drug`. Tumours follow the endpoint's
    groups or values, and then their score for `drug`.
    """
    z_scores = (predictions - predictions.mean()) / predictions.std().replace(0, np.nan)
    z_scores = z_scores.fillna(0).sort_index()
    likeness = (z_scores.T @ z_scores[drug]).sort_values(ascending=False, kind="stable")
    drugs = ranking.effects.index if ranking else likeness.index
    if not every_drug:
        ends = {*drugs[:DRUGS_AT_EACH_END], *drugs[-DRUGS_AT_EACH_END:], drug}
        drugs = drugs[drugs.isin(ends)]
    blocks, order_words = _blocks(z_scores[drugs], drug, endpoint)
    total = sum(len(block) for block in blocks.values())
    labelled = len(drugs) <= MAX_LABELLED_DRUGS
    figure = new_figure(order_words, height=130 + 16 * len(drugs) if labelled else 760)
    labels = [escape(name) if name != drug else f"<b>{escape(name)}</b>" for name in drugs]
    start, centres = 0.0, []
    for block in blocks.values():
        cells, names = _binned(block, max(1, MAX_COLUMNS * len(block) // total))
        figure.add_heatmap(
            z=cells.T.round(2).astype(np.float32),
            x=start + np.arange(len(names) + 1),
            y=labels,
            coloraxis="coloraxis",
            text=[names] * len(drugs) if labelled else None,
            hovertemplate="%{y}: %{z:+.1f} SD" + "<br>%{text}" * labelled + "<extra></extra>",
        )
        centres.append(start + len(names) / 2)
        start += len(names) + max(0.3, 0.012 * min(total, MAX_COLUMNS))
    figure.update_layout(
        margin={"t": 20},
        coloraxis={
            "colorscale": DIVERGING,
            "cmin": -2.5,
            "cmax": 2.5,
            "colorbar": {
                "thickness": 12,
                "lenmode": "pixels",
                "len": 200,
                "tickvals": [-2, 0, 2],
                "ticktext": ["−2 SD: resistant", "0", "+2 SD: sensitive"],
            },
        },
        xaxis={
            "tickvals": centres,
            "ticktext": [f"{escape(shorten(g, 30))} ({len(b):,})" for g, b in blocks.items()],
            "showgrid": False,
        },
        yaxis={
            "type": "category",
            "autorange": "reversed",
            "showgrid": False,
            "tickvals": labels if labelled else [labels[drugs.get_loc(drug)]],
            "tickfont": {"size": 11},
        },
    )
    ordering = "how well they follow the annotation" if ranking else f"their likeness to {drug}"
    which = "All" if len(drugs) == predictions.shape[1] else "The two ends of"
    averaged = " Neighbouring samples are averaged." * (total > MAX_COLUMNS)
    return Chart(
        "all-drugs",
        f"{which} {predictions.shape[1]:,} drugs, ordered by {ordering}",
        figure,
        f"Compare along a row: each drug is scaled to its own spread in this cohort.{averaged}",
        predictions,
    )


def _blocks(
    z_scores: pd.DataFrame, drug: str, endpoint: Endpoint | None
) -> tuple[dict[str, pd.DataFrame], str]:
    by_score = f"from most to least sensitive to {escape(drug)}"
    if endpoint is None:
        return {"Samples": z_scores.sort_values(drug, ascending=False)}, f"Samples, {by_score}"
    table, column = endpoint.scores(z_scores), escape(endpoint.outcome.column)
    if endpoint.shape != "groups":
        order = endpoint.values.sort_values(ascending=False, kind="stable").index
        way = (
            "lowest to highest"
            if endpoint.outcome.higher_is_better is False
            else "highest to lowest"
        )
        return {"Patients": table.loc[order]}, f"From {way} {column}"
    table = table.sort_values(drug, ascending=False)
    better = endpoint.responders[table.index]
    blocks = dict(zip(endpoint.group_names, (table[better], table[~better]), strict=True))
    return blocks, f"Patients by {column}, then {by_score}"


def _binned(block: pd.DataFrame, limit: int) -> tuple[np.ndarray, list[str]]:
    parts = np.array_split(np.arange(len(block)), min(limit, len(block)))
    values = block.to_numpy()
    names = [escape(block.index[p[0]]) if len(p) == 1 else f"mean of {len(p)}" for p in parts]
    return np.array([values[part].mean(axis=0) for part in parts]), names
