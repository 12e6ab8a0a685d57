"""`precise verdict`, `compare-methods`, `rank-drugs` and `added-value`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from precise_core.commands.option_groups import option_group
from precise_core.commands.options import (
    Drug,
    Source,
    SourceSubset,
    Target,
    TargetSubset,
    progress_bar,
    say,
    say_table,
)
from precise_core.commands.outcome_options import OutcomeColumn, with_outcome_options
from precise_core.commands.recipe_options import Method, with_recipe_options
from precise_core.errors import PreciseError

if TYPE_CHECKING:
    import pandas as pd

MaybeOut = Annotated[Path | None, typer.Option(help="Also write the result to this CSV file.")]
DRUGS_SHOWN = 15


def _subsets(source_subset: SourceSubset = None, target_subset: TargetSubset = None) -> dict:
    return {"source_subset": source_subset, "target_subset": target_subset}


with_subsets = option_group("subsets", _subsets)


@with_recipe_options
@with_subsets
@with_outcome_options
def verdict(
    outcome_choices: dict[str, Any],
    recipe_choices: dict[str, Any],
    subsets: dict[str, Any],
    source: Annotated[str | None, typer.Argument(help="The screened models.")] = None,
    target: Annotated[str | None, typer.Argument(help="The tumours, with outcomes.")] = None,
    drug: Annotated[str | None, typer.Option(help="The drug to predict.")] = None,
    outcome: OutcomeColumn = None,
    method: Method = "recommended",
    tried_method: Annotated[
        list[str] | None, typer.Option(help="Another method that you tried; may be repeated.")
    ] = None,
    tried_scan: Annotated[
        str | None,
        typer.Option(metavar="PRESET", help="A scan that you ran, such as everything."),
    ] = None,
    study: Annotated[
        Path | None, typer.Option(help="Judge this Study file, in place of all the above.")
    ] = None,
    save_study: Annotated[
        Path | None, typer.Option(help="Write the Study that repeats this.")
    ] = None,
    out: MaybeOut = None,
) -> None:
    """Say whether a drug's predictions hold against an outcome, corrected for what was tried."""
    import pandas as pd

    from precise_core.cohorts.storage import write_text
    from precise_core.scan.grid import find_preset
    from precise_core.study import Study
    from precise_core.workflows.attempts import with_attempt
    from precise_core.workflows.evaluation import describe_study, required_outcome
    from precise_core.workflows.verdict import judge

    if study and not any([source, drug, outcome, outcome_choices, tried_method, tried_scan]):
        chosen = Study.load(study)
    elif source and target and drug and not study:
        options = study_options(outcome_choices, recipe_choices, subsets)
        _, tumours, chosen = describe_study(source, target, drug, outcome, method, options)
        for name in tried_method or ():
            other = chosen.change(method=name)
            chosen = with_attempt(chosen, required_outcome(chosen, tumours), setting=other)
        if tried_scan:
            chosen = with_attempt(
                chosen, required_outcome(chosen, tumours), find_preset(tried_scan)
            )
    else:
        raise PreciseError("Give either SOURCE TARGET --drug NAME, or --study FILE on its own.")
    with progress_bar() as progress:
        result = judge(chosen, progress, thorough=True)
    say(result.sentence)
    for reason in result.reasons:
        say(f"- {reason}")
    if chosen.method == "pipeline" and not any(attempt.scan for attempt in chosen.tried):
        say("- If a scan led you to this pipeline, add --tried-scan: this verdict ignores that.")
    if save_study:
        write_text(save_study, chosen.to_json())
    _write(pd.DataFrame([result.as_row()]), out, result.simulated)


@with_recipe_options
@with_subsets
@with_outcome_options
def compare_methods(
    source: Source,
    target: Target,
    drug: Drug,
    outcome_choices: dict[str, Any],
    recipe_choices: dict[str, Any],
    subsets: dict[str, Any],
    outcome: OutcomeColumn = None,
    method: Annotated[
        list[str] | None,
        typer.Option(help="May be repeated; the first is the reference [default: all]."),
    ] = None,
    out: MaybeOut = None,
) -> None:
    """Hold every method against one outcome, with intervals on the differences."""
    from precise_core.workflows import comparisons

    options = study_options(outcome_choices, recipe_choices, subsets)
    methods = method or comparisons.NAMED_METHODS
    with progress_bar() as progress:
        table = comparisons.compare_methods(
            source, target, drug, outcome, methods, progress=progress, **options
        )
    _show(table, table, out, source, target)
    for name, reason in table.attrs["failures"].items():
        say(f"{name} could not run: {reason}")


@with_recipe_options
@with_subsets
@with_outcome_options
def rank_drugs(
    source: Source,
    target: Target,
    outcome_choices: dict[str, Any],
    recipe_choices: dict[str, Any],
    subsets: dict[str, Any],
    outcome: OutcomeColumn = None,
    method: Method = "recommended",
    out: MaybeOut = None,
) -> None:
    """Rank all drugs by how well their predictors follow an outcome or separate two groups."""
    from precise_core.workflows import comparisons

    options = study_options(outcome_choices, recipe_choices, subsets)
    with progress_bar() as progress:
        table = comparisons.rank_drugs(
            source, target, outcome, method, progress=progress, **options
        )
    _show(table.head(DRUGS_SHOWN), table, out, source, target)


@with_recipe_options
@with_subsets
@with_outcome_options
def added_value(
    source: Source,
    target: Target,
    drug: Drug,
    outcome_choices: dict[str, Any],
    recipe_choices: dict[str, Any],
    subsets: dict[str, Any],
    outcome: OutcomeColumn = None,
    covariate: Annotated[
        list[str] | None,
        typer.Option(help="May be repeated [default: proliferation, purity and subtype]."),
    ] = None,
    method: Method = "recommended",
    out: MaybeOut = None,
) -> None:
    """Test whether the prediction adds to covariates: logistic, Cox or linear regression."""
    from precise_core.workflows import evaluation

    options = study_options(outcome_choices, recipe_choices, subsets) | {"covariates": covariate}
    result = evaluation.added_value(source, target, drug, outcome, method, **options)
    say(f"{result.finding}.")
    _show(result.table, result.table, out, source, target)
    for model, reason in result.skipped.items():
        say(f"Not fitted {model}: {reason}")


def study_options(outcome_choices: dict[str, Any], *others: dict[str, Any]) -> dict[str, Any]:
    renamed = {"drug_given" if name == "drug" else name: v for name, v in outcome_choices.items()}
    return renamed | {name: value for group in others for name, value in group.items()}


def _show(shown: "pd.DataFrame", table: "pd.DataFrame", out: Path | None, *cohorts: str) -> None:
    from precise_core.workflows.inputs import as_cohort

    simulated = any(as_cohort(name).simulated for name in cohorts)
    if simulated:
        say("Simulated data.")
    say_table(shown)
    _write(table, out, simulated)


def _write(table: "pd.DataFrame", out: Path | None, simulated: bool) -> None:
    from precise_core.formats.export import write_csv

    if out:
        write_csv(table, out, simulated)
        say(f"Wrote {out}.")
