"""`precise validate`."""

from pathlib import Path
from typing import Annotated

import typer

from precise_core.commands import recipe_options as recipe
from precise_core.commands.options import (
    Out,
    Seed,
    Source,
    SourceSubset,
    Target,
    TargetSubset,
    progress_bar,
    say,
    say_table,
)

Drugs = Annotated[list[str] | None, typer.Option(help="May be repeated [default: every drug].")]
Method = Annotated[str, typer.Option(help="precise or transact.")]
Predictions = Annotated[Path | None, typer.Option(help="Also write each held-out prediction here.")]

MAX_ROWS_SHOWN = 20


def validate(
    context: typer.Context,
    source: Source,
    target: Target,
    out: Out,
    drug: Drugs = None,
    method: Method = "precise",
    predictions: Predictions = None,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    screen: recipe.Screen = None,
    measure: recipe.Measure = None,
    pool_responses: recipe.Pool = False,
    remove_general_sensitivity: recipe.RemoveGeneral = False,
    interpolation: recipe.Interpolation = "consensus",
    factors: recipe.Factors = None,
    target_factors: recipe.TargetFactors = None,
    vectors: recipe.Vectors = None,
    kernel: recipe.Kernel = None,
    gamma: recipe.Gamma = None,
    scale_genes: recipe.ScaleGenes = None,
    seed: Seed = 0,
) -> None:
    """Cross-validate PRECISE on the source, realigned in every fold, beside plain ridge."""
    from precise_core.formats.export import write_csv
    from precise_core.workflows.cross_validation import cross_validate
    from precise_core.workflows.inputs import as_cohort

    lines, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    options = recipe.recipe_fields(context.params)
    with progress_bar() as progress:
        result = cross_validate(lines, tumours, drug or None, method, progress=progress, **options)
    simulated = lines.simulated or tumours.simulated
    write_csv(result.table, out, simulated)
    if predictions:
        write_csv(result.predictions, predictions, simulated)
    if len(result.table) <= MAX_ROWS_SHOWN:
        say_table(result.table)
    for sentence in (*result.notes, f"{result.comparison}.", f"Wrote {out}."):
        say(sentence)
