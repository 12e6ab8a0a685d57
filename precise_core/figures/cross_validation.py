"""Held-out predictions in the source: one drug's, and every drug's against plain ridge."""

import numpy as np
import pandas as pd

from precise_core.figures.theme import ACCENT, NEUTRAL, SOURCE, Chart, escape, new_figure, thin
from precise_core.workflows.cross_validation import CrossValidation

HEIGHT = 400


def held_out_chart(result: CrossValidation, drug: str, noun: str, unit: str) -> Chart:
    """Measured against predicted. `noun` names the lines, and `unit` their sensitivity."""
    row = result.table.set_index("drug").loc[drug]
    sides = {"observed": result.observed[drug], "predicted": result.aligned[drug]}
    data = pd.DataFrame(sides).dropna().rename_axis("line").reset_index()
    shown = data.iloc[thin(len(data))]
    figure = new_figure(
        "Predicted when held out (more sensitive →)",
        f"Measured sensitivity ({escape(unit)})",
        HEIGHT,
    )
    ends = [data["predicted"].min(), data["predicted"].max()]
    figure.add_scatter(x=ends, y=ends, **_DIAGONAL)
    figure.add_scatter(
        x=shown["predicted"],
        y=shown["observed"],
        mode="markers",
        marker={"color": SOURCE, "size": 5 if len(data) > 150 else 8, "opacity": 0.6},
        text=shown["line"].map(escape),
        hovertemplate="%{text}<br>Predicted %{x:.2f}<br>Measured %{y:.2f}<extra></extra>",
    )
    figure.update_layout(showlegend=False)
    finding = "predicts" if row["r_low"] > 0 else "does not clearly predict"
    title = f"{result.label} {finding} {drug} in held-out {noun} (r = {row['r']:.2f})"
    how_to_read = (
        f"Each of the {len(data):,} {noun} is scored by a predictor that never saw it. "
        f"95% interval of r: {row['r_low']:.2f} to {row['r_high']:.2f}. "
        f"Plain ridge reaches {row['r_ridge']:.2f}."
    )
    return Chart("held-out-predictions", title, figure, how_to_read, data)


def against_ridge_chart(result: CrossValidation, drug: str | None = None) -> Chart:
    """The paper's figure 4A: a point a drug, with `drug` picked out."""
    table = result.table
    figure = new_figure("Plain ridge (held-out r)", f"{result.label} (held-out r)", HEIGHT)
    both = table[["r", "r_ridge"]].to_numpy()
    ends = [np.nanmin(both, initial=0) - 0.04, np.nanmax(both, initial=0.2) + 0.04]
    figure.add_scatter(x=ends, y=ends, **_DIAGONAL)
    dots = {"color": SOURCE, "size": 6 if len(table) > 50 else 9, "opacity": 0.55}
    picked = {
        "color": ACCENT,
        "size": 13,
        "symbol": "diamond",
        "line": {"color": "white", "width": 1.5},
    }
    for name, rows, marker in (
        ("Other drugs" if drug else "Drugs", table[table["drug"] != drug], dots),
        (escape(drug), table[table["drug"] == drug], picked),
    ):
        figure.add_scatter(
            x=rows["r_ridge"],
            y=rows["r"],
            name=name,
            mode="markers",
            marker=marker,
            text=rows["drug"].map(escape),
            customdata=rows["n"],
            hovertemplate=f"%{{text}} (n = %{{customdata}})<br>{result.label} %{{y:.2f}}"
            "<br>Plain ridge %{x:.2f}<extra></extra>",
        )
    figure.update_xaxes(range=ends).update_yaxes(range=ends)
    how_to_read = (
        f"A point a drug ({len(table):,} in all). Below the dotted line, keeping only what the "
        "tumours share costs accuracy in the models."
    )
    return Chart("against-plain-ridge", result.comparison, figure, how_to_read, table)


_DIAGONAL = {
    "mode": "lines",
    "line": {"color": NEUTRAL, "dash": "dot", "width": 1},
    "hoverinfo": "skip",
    "showlegend": False,
}
