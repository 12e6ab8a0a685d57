"""`precise scan`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from precise_core.commands import recipe_options as recipe
from precise_core.commands.options import (
    Drug,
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
from precise_core.commands.outcome_options import OutcomeColumn, with_outcome_options
from precise_core.errors import PreciseError

Names = list[str] | None
SHOWN = 5


def _step(names: str) -> Any:
    return typer.Option(metavar="NAME", help=f"Only these (repeat, or use commas): {names}.")


@with_outcome_options
def scan(
    source: Source,
    target: Target,
    drug: Drug,
    out: Out,
    outcome_choices: dict[str, Any],
    outcome: OutcomeColumn = None,
    preset: Annotated[
        str, typer.Option(help="guideline (35), quick (1,120), no-forests (2,800) or everything.")
    ] = "everything",
    response: Annotated[
        Names, _step("none, logarithm, powertransform, binarization_cutoff, binarization_kmeans")
    ] = None,
    homogenizer: Annotated[Names, _step("none, limma, combat, quantile, ruv, ruv4, yugene")] = None,
    genes: Annotated[Names, _step("all, landmarkgenes, variance, pvalue")] = None,
    features: Annotated[
        Names, _step("none, zscore_genewise, zscore_samplewise, pca, precise")
    ] = None,
    model: Annotated[Names, _step("linear, ridge, lasso, elasticnet, svm, rf, rf_ranger")] = None,
    with_precise: Annotated[
        bool, typer.Option("--with-precise", help="Add PRECISE as a feature preprocessor.")
    ] = False,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    screen: recipe.Screen = None,
    measure: recipe.Measure = None,
    pool_responses: recipe.Pool = False,
    remove_general_sensitivity: recipe.RemoveGeneral = False,
    seed: Seed = 0,
    workers: Annotated[int | None, typer.Option(help="Processes [default: one a core].")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Also write each pipeline's sensitivity for each sample.")
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(help="Also write each setting's mean AUC and enrichment.")
    ] = None,
) -> None:
    """Try FORESEE's 3,920 pipelines, or a part of them, and correct the best AUC for the choice.

    Results are kept in the library, so a scan that was stopped carries on where it was.
    """
    from precise_core.evidence.endpoints import endpoint_for
    from precise_core.evidence.outcomes import default_outcome, outcome_for
    from precise_core.evidence.roc import both_groups
    from precise_core.formats.export import write_csv
    from precise_core.pipelines.steps import STAGES
    from precise_core.scan.grid import find_preset
    from precise_core.study import Setting, Subset
    from precise_core.workflows.inputs import as_recorded, open_cohorts
    from precise_core.workflows.scan import other_drug_warning, scan_for, score_scan

    chosen = zip(STAGES, (response, homogenizer, genes, features, model), strict=True)
    steps = {stage: ",".join(names).replace(",", " ").split() for stage, names in chosen if names}
    grid = find_preset(preset).change(**steps, with_precise=with_precise)
    setting = Setting.of(
        source=source,
        target=target,
        source_subset=Subset.parse(source_subset) if source_subset else None,
        target_subset=Subset.parse(target_subset) if target_subset else None,
        drug=drug,
        screen=screen,
        measure=measure,
        pool_responses=pool_responses,
        remove_general_sensitivity=remove_general_sensitivity,
        seed=seed,
    )
    models, tumours = open_cohorts(setting)
    work = scan_for(models, tumours, setting)
    # A fault in the outcome shows now, not after half an hour.
    predicted = as_recorded(models, tumours, work.about.setting.drug)
    if not (column := outcome or default_outcome(tumours, predicted)):
        raise PreciseError(f"{target} has no recorded response. Name a column with --outcome.")
    meaning = outcome_for(tumours, column, predicted_drug=predicted, **outcome_choices)
    endpoint = endpoint_for(tumours, meaning)
    both_groups(endpoint.responders)
    say(work.about.description + " Simulated data." * work.about.simulated)
    say(endpoint.description)
    if warning := other_drug_warning(models, work, meaning):
        typer.echo(f"Warning: {warning}", err=True)

    with progress_bar() as progress:
        result = work.run(grid, progress, workers=workers, scheduler=scheduler)
    simulated = result.about.simulated
    if not result.has_predictions.any():
        # The reasons are worth a file too; scoring then raises the commonest.
        write_csv(result.pipelines.assign(auc=None, p_adjusted=None), out, simulated)
    scores = score_scan(result, tumours, meaning)
    write_csv(scores.leaderboard, out, simulated)
    if predictions:
        labelled = result.predictions.set_index([result.pipelines[stage] for stage in STAGES])
        write_csv(labelled, predictions, simulated)
    if settings:
        write_csv(scores.settings, settings, simulated)
    say_table(scores.leaderboard.head(SHOWN)[[*STAGES, "auc", "p_adjusted"]])
    say(scores.summary)
    for reason, count in result.failures.items():
        typer.echo(f"Warning: {count:,} pipelines could not run. {reason}", err=True)
    say(f"Wrote {len(scores.table):,} pipelines to {out}.")
