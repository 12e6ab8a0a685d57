"""Several sources against one target."""

from precise_core.figures.bands import add_banded_line, count_axis
from precise_core.figures.theme import NEUTRAL, PALETTE, Chart, escape, new_figure
from precise_core.workflows.resemblance import Resemblance

COLOURS = PALETTE[:5]
"""For the best sources; the others are grey."""
LABEL_LENGTH = 24


def ranking_chart(result: Resemblance) -> Chart:
    """The sources by their mean similarity."""
    ranking = result.ranking
    figure = new_figure("Mean similarity (1 = identical)", height=_height(result))
    means = ranking["mean_similarity"]
    for position, row in enumerate(ranking.itertuples()):
        figure.add_scatter(
            x=[row.mean_similarity],
            y=[position],
            error_x={
                "array": [row.high - row.mean_similarity],
                "arrayminus": [row.mean_similarity - row.low],
                "width": 0,
            },
            mode="markers",
            marker={"color": _colour(position), "size": 9},
            name=f"{escape(row.source)} ({row.samples:,})",
            hovertemplate="%{x:.3f}",
        )
    figure.update_layout(showlegend=False, xaxis_range=[0, 1.1 * max(*ranking["high"], *means)])
    figure.update_yaxes(
        tickvals=ranking.index,
        ticktext=[f"{_short(row.source)} ({row.samples:,})" for row in ranking.itertuples()],
        range=[len(ranking) - 0.4, -0.9],
    )
    bars = " Bars hold 90% of the draws." if result.n_drawn else ""
    how_to_read = f"Further right is more alike; in brackets, the distinct samples.{bars}"
    return Chart("source-ranking", _finding(result), figure, how_to_read, ranking)


def curves_chart(result: Resemblance) -> Chart:
    """Every source's similarity curve on one plot."""
    curves = result.curves
    figure = new_figure("Pair of vectors, best first", "Similarity", _height(result))
    for position, source in reversed(list(enumerate(result.ranking["source"]))):
        rows = curves[curves["source"] == source]
        leading = position < len(COLOURS)
        add_banded_line(
            figure,
            rows["vector"],
            rows["similarity"],
            (rows["low"], rows["high"]) if position < 2 else (rows["similarity"],) * 2,
            _short(source),
            _colour(position),
            line_width=2 if leading else 0.7,
            showlegend=leading,
            legendrank=position,
            hovertemplate="Pair %{x}: %{y:.2f}",
        )
    figure.update_layout(xaxis=count_axis(curves["vector"].max()), yaxis_range=[0, 1.02])
    best = curves[curves["vector"] == 1]["similarity"]
    bands = " The two best have bands for 90% of the draws." if result.n_drawn else ""
    return Chart(
        "source-curves",
        f"The best pair reaches a similarity of {best.max():.2f}",
        figure,
        f"A higher curve shares more with the target.{bands}",
        curves,
    )


def _finding(result: Resemblance) -> str:
    best, *others = result.ranking.itertuples()
    if not others:
        return f"{best.source} has a mean similarity of {best.mean_similarity:.2f}"
    if best.low <= others[0].high:
        return f"Closest: {best.source}, but not clearly ahead of {others[0].source}"
    return f"Most like {result.target.name}: {best.source}"


def _colour(position: int) -> str:
    return COLOURS[position] if position < len(COLOURS) else NEUTRAL


def _height(result: Resemblance) -> int:
    return max(320, 90 + 19 * len(result.ranking))


def _short(label: str) -> str:
    return escape(label if len(label) <= LABEL_LENGTH else f"{label[: LABEL_LENGTH - 1]}…")
