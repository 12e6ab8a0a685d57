"""`precise predict`, `precise train` and `precise score`."""

from collections.abc import Iterable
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
)
from precise_core.errors import PreciseError

Drugs = Annotated[list[str] | None, typer.Option(help="By name or synonym; may be repeated.")]


def predict(
    context: typer.Context,
    source: Source,
    target: Target,
    out: Out,
    drug: Drugs = None,
    all_drugs: Annotated[bool, typer.Option("--all-drugs", help="In place of --drug.")] = False,
    method: recipe.Method = "recommended",
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    screen: recipe.Screen = None,
    measure: recipe.Measure = None,
    pool_responses: recipe.Pool = False,
    remove_general_sensitivity: recipe.RemoveGeneral = False,
    regressor: recipe.Regressor = "ridge",
    interpolation: recipe.Interpolation = "consensus",
    factors: recipe.Factors = None,
    target_factors: recipe.TargetFactors = None,
    vectors: recipe.Vectors = None,
    factorisation: recipe.Factorisation = "pca",
    kernel: recipe.Kernel = None,
    gamma: recipe.Gamma = None,
    scale_genes: recipe.ScaleGenes = None,
    pipeline: recipe.PipelineSteps = None,
    seed: Seed = 0,
) -> None:
    """Predict each tumour's sensitivity (higher is more sensitive) to one or more drugs."""
    from precise_core.formats.export import write_csv
    from precise_core.workflows import prediction
    from precise_core.workflows.inputs import as_cohort

    if bool(drug) == all_drugs:
        raise PreciseError("Give either --drug NAME, as often as you like, or --all-drugs.")
    lines, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    options = recipe.recipe_fields(context.params)
    with progress_bar() as progress:
        table = prediction.predict(
            lines, tumours, drug or None, method, progress=progress, **options
        )
    write_csv(table, out, lines.simulated or tumours.simulated)
    _report(table.attrs["descriptions"], table.attrs["warnings"])
    say(f"Wrote {len(table):,} predictions to {out}.")


def _report(descriptions: Iterable[str], warnings: Iterable[str]) -> None:
    for description in descriptions:
        say(description)
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
