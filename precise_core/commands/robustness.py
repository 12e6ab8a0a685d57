"""`precise robustness`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from precise_core.commands import recipe_options as training
from precise_core.commands.options import (
    Drug,
    Seed,
    Source,
    SourceSubset,
    Target,
    TargetSubset,
    progress_bar,
    say,
)
from precise_core.commands.outcome_options import OutcomeColumn, with_outcome_options
from precise_core.commands.verdict import study_options

USUAL_CHECKS = ["drugs", "predictor", "chance", "winner"]


@with_outcome_options
def robustness(
    source: Source,
    target: Target,
    drug: Drug,
    out: Annotated[Path, typer.Option(help="A folder for the tables.")],
    outcome_choices: dict[str, Any],
    outcome: OutcomeColumn = None,
    check: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="drugs, predictor, chance, winner (these four by default), cell-lines, "
            "carry-over, cohorts or random-pipelines. Repeat, or use commas.",
        ),
    ] = None,
    others: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="COHORT", help="A further trial to compare. May be repeated."
        ),
    ] = None,
    preset: Annotated[
        str, typer.Option(help="The scan: guideline, quick, no-forests or everything.")
    ] = "quick",
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Scan only this model. May be repeated."),
    ] = None,
    pipelines: Annotated[
        int, typer.Option(help="Random pipelines for every drug and for the gene-label null.")
    ] = 100,
    permutations: Annotated[int, typer.Option(help="Of the gene labels.")] = 1000,
    method: training.Method = "recommended",
    regressor: training.Regressor = "ridge",
    factors: training.Factors = None,
    vectors: training.Vectors = None,
    pipeline: training.PipelineSteps = None,
    screen: training.Screen = None,
    measure: training.Measure = None,
    pool_responses: training.Pool = False,
    remove_general_sensitivity: training.RemoveGeneral = False,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    seed: Seed = 0,
    workers: Annotated[int | None, typer.Option(help="Processes [default: one a core].")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the long work on this Dask cluster.")
    ] = None,
) -> None:
    """Ask whether a result could be chance, any drug's, or one cohort's.

    Long work is kept in the library, so a run that was stopped carries on where it was.
    """
    recipe = training.recipe_fields(locals())
    from precise_core.figures.robustness import find_check
    from precise_core.formats.export import write_csv
    from precise_core.scan.grid import find_preset
    from precise_core.workflows import robustness as workflow
    from precise_core.workflows.evaluation import describe_study

    names = ",".join(check or []).replace(",", " ").split()
    wanted = {name: find_check(name) for name in names or USUAL_CHECKS + ["cohorts"] * bool(others)}
    grid = find_preset(preset)
    options = study_options(outcome_choices, {"target_subset": target_subset})
    meaning = describe_study(source, target, drug, outcome, "recommended", options)[2].outcome
    for number, charts_of in enumerate(wanted.values()):
        with progress_bar() as progress:
            checks = workflow.robustness(
                source,
                target,
                drug,
                meaning,
                method=method,
                grid=grid.change(model=model) if model else grid,
                others=others or (),
                pipelines=pipelines,
                permutations=permutations,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
                source_subset=source_subset,
                target_subset=target_subset,
                **recipe,
            )
            charts = charts_of(checks)
        if number == 0:
            say("Simulated data. " * checks.simulated + checks.trial.endpoint.description)
        for chart in charts:
            write_csv(chart.data, out / f"{chart.name}.csv", checks.simulated)
            say(f"{chart.title}. ({out / chart.name}.csv)")
