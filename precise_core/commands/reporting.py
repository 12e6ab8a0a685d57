"""`precise report` and `precise run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from precise_core.commands.options import Drug, Out, Source, Target, progress_bar, say
from precise_core.commands.outcome_options import OutcomeColumn, with_outcome_options
from precise_core.commands.recipe_options import Method, with_recipe_options
from precise_core.commands.verdict import study_options, with_subsets


@with_recipe_options
@with_subsets
@with_outcome_options
def report(
    source: Source,
    target: Target,
    drug: Drug,
    out: Out,
    outcome_choices: dict[str, Any],
    recipe_choices: dict[str, Any],
    subsets: dict[str, Any],
    outcome: OutcomeColumn = None,
    method: Method = "recommended",
    sample: Annotated[str | None, typer.Option(help="Add a page on this one tumour.")] = None,
) -> None:
    """Write one HTML file with the verdict, its figures, and all that it takes to repeat them."""
    from precise_core.report import write_report

    options = study_options(outcome_choices, recipe_choices, subsets) | {"sample": sample}
    with progress_bar() as progress:
        verdict = write_report(
            source,
            target,
            drug,
            outcome,
            method,
            out=out,
            progress=progress,
            **options,
        )
    say(verdict.sentence)
    say(f"Wrote {out}.")


def run(
    study: Annotated[Path, typer.Argument(help="A Study file, from the dashboard or a report.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
) -> None:
    """Repeat a Study: its predictions, alignment, scan, verdict and report."""
    from precise_core.replay import run_study

    with progress_bar() as progress:
        verdict = run_study(study, out, progress)
    say(verdict.sentence)
    say(f"Wrote the results to {out}.")
