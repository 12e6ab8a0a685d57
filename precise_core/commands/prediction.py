"""`precise predict`, `precise train` and `precise score`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from precise_core.commands.importing import Answers, parsed_answers
from precise_core.commands.options import (
    Out,
    Source,
    SourceSubset,
    Target,
    TargetSubset,
    progress_bar,
    say,
)
from precise_core.commands.recipe_options import Method, with_recipe_options
from precise_core.errors import PreciseError

DRUGS = typer.Option(help="By name or synonym; may be repeated.")


@with_recipe_options
def predict(
    source: Source,
    target: Target,
    out: Out,
    recipe_choices: dict[str, Any],
    drug: Annotated[list[str] | None, DRUGS] = None,
    all_drugs: Annotated[bool, typer.Option("--all-drugs", help="In place of --drug.")] = False,
    method: Method = "recommended",
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
) -> None:
    """Predict each tumour's sensitivity (higher is more sensitive) to one or more drugs."""
    from precise_core.formats.export import write_csv
    from precise_core.workflows import prediction
    from precise_core.workflows.inputs import as_cohort

    if bool(drug) == all_drugs:
        raise PreciseError("Give either --drug NAME, as often as you like, or --all-drugs.")
    lines, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    with progress_bar() as progress:
        table = prediction.predict(
            lines, tumours, drug or None, method, progress=progress, **recipe_choices
        )
    write_csv(table, out, lines.simulated or tumours.simulated)
    _report(table.attrs["descriptions"], table.attrs["warnings"])
    say(f"Wrote the predictions to {out}.")


@with_recipe_options
def train(
    source: Source,
    target: Target,
    drug: Annotated[list[str], DRUGS],
    out: Out,
    recipe_choices: dict[str, Any],
    method: Method = "recommended",
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
) -> None:
    """Save a predictor with the target's reference statistics, to score later samples."""
    from precise_core.workflows import frozen
    from precise_core.workflows.inputs import as_cohort

    lines, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    model = frozen.train(lines, tumours, drug, method, out=out, **recipe_choices)
    _report((drug.description for drug in model.card.drugs), model.card.warnings)
    say(f"Saved the model to {out}. {model.patient_data}")


def score(
    model: Annotated[Path, typer.Argument(help="A file from 'precise train'.")],
    expression: Annotated[Path, typer.Option(help="New samples, in any format for 'import'.")],
    out: Out,
    scale: Annotated[
        Literal["counts", "linear", "log2", "as-is"] | None,
        typer.Option(help="By default the scale that the model's cohort came in."),
    ] = None,
    probes: Annotated[Path | None, typer.Option(help="A platform annotation or probe map.")] = None,
    answers: Answers = None,
    skip_refused: Annotated[
        bool, typer.Option("--skip-refused", help="Leave out samples far from the reference.")
    ] = False,
) -> None:
    """Score new samples, even one, with a saved model. No earlier score moves."""
    from precise_core.formats.export import write_csv
    from precise_core.pipelines.model_file import load_model
    from precise_core.workflows import frozen

    loaded = load_model(model)
    table = frozen.score(
        loaded,
        expression,
        scale=scale,
        probes=probes,
        answers=parsed_answers(answers),
        skip_refused=skip_refused,
    )
    write_csv(table, out, loaded.card.simulated)
    _report(table.attrs["descriptions"], table.attrs["warnings"])
    say(f"Wrote the scores to {out}, with percentiles in {loaded.card.target}.")


def _report(descriptions: Iterable[str], warnings: Iterable[str]) -> None:
    for description in descriptions:
        say(description)
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
