"""One prediction against one outcome: beside covariates, and between treatment arms."""

from typing import Any

from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.covariates import covariate_table, usual_covariates
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.outcomes import choose_outcome
from precise_core.evidence.regression import (
    AddedValue,
    Regression,
    beside_covariates,
    treatment_interaction,
)
from precise_core.study import Recipe, Study, Subset
from precise_core.workflows.attempts import study_outcome
from precise_core.workflows.inputs import CohortLike, as_cohort, as_recorded
from precise_core.workflows.prediction import Prediction, predict_drug, recipe_of

_OUTCOME_OPTIONS = {name: name for name in Outcome.model_fields.keys() - {"column", "drug"}} | {
    "drug_given": "drug"
}


def describe_study(
    source: CohortLike,
    target: CohortLike,
    drug: str | None,
    outcome: str | Outcome | None,
    method: str,
    options: dict[str, Any],
) -> tuple[Cohort, Cohort, Study]:
    """From a Python caller's arguments: subsets, `covariates`, and Recipe and Outcome fields."""
    options = dict(options)
    subsets = {name: options.pop(name, None) for name in ("source_subset", "target_subset")}
    subsets = {name: Subset.parse(s) if isinstance(s, str) else s for name, s in subsets.items()}
    lines = as_cohort(source, subsets["source_subset"], name="source", kind="cell-line")
    tumours = as_cohort(target, subsets["target_subset"], name="target")
    choices = {
        field: options.pop(name) for name, field in _OUTCOME_OPTIONS.items() if name in options
    }
    covariates = options.pop("covariates", None) or ()
    drug = drug and lines.require_responses().find_drug(drug)
    study = Study.of(
        **dict(recipe_of(method, {**options, "drug": drug})),
        **subsets,
        source=lines.name,
        target=tumours.name,
        outcome=choose_outcome(tumours, outcome, as_recorded(lines, tumours, drug), **choices),
        covariates=[covariates] if isinstance(covariates, str) else covariates,
    )
    return lines, tumours, study


def required_outcome(study: Study, target: Cohort) -> Outcome:
    if outcome := study_outcome(study, target):
        return outcome
    raise PreciseError(
        f"{target.name} records no response to treatment. Name an annotation to hold the "
        "predictions against (--outcome)."
    )


def added_value(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    outcome: str | Outcome | None = None,
    method: str = "recommended",
    **options: Any,
) -> AddedValue:
    """Whether the prediction adds to covariates, by logistic, Cox or linear regression.

    Takes the arguments of `verdict`, and `covariates`: annotations of the target, or
    `proliferation`. By default these are proliferation, purity and subtype, where known.

    Examples
    --------
    >>> result = added_value("demo-lines", "demo-trial-a", "Transferin")
    >>> result.table["model"].tolist()
    ['alone', 'beside proliferation']
    """
    lines, tumours, study = describe_study(source, target, drug, outcome, method, options)
    return added_value_of(lines, tumours, study, required_outcome(study, tumours))


def added_value_of(source: Cohort, target: Cohort, study: Study, outcome: Outcome) -> AddedValue:
    """Beside the Study's covariates, or else the usual ones. The outcome is never its own."""
    names = study.covariates or usual_covariates(target, outcome)
    others = tuple(name for name in names if name not in (outcome.column, outcome.arm))
    return _added_value(predict_drug(source, target, study), target, outcome, others)


def interaction_of(
    source: Cohort, target: Cohort, recipe: Recipe, outcome: Outcome
) -> Regression | None:
    """Treatment x score, or None without a control arm."""
    if not (outcome.arm and outcome.control):
        return None
    return _interaction(predict_drug(source, target, recipe), target, outcome)


@lru_cache(maxsize=4)
def _added_value(
    prediction: Prediction, target: Cohort, outcome: Outcome, covariates: tuple[str, ...]
) -> AddedValue:
    endpoint = endpoint_for(target, outcome)
    table = covariate_table(target, covariates, endpoint.patients)
    return beside_covariates(endpoint.scores(prediction.sensitivity), endpoint, table)


@lru_cache(maxsize=4)
def _interaction(prediction: Prediction, target: Cohort, outcome: Outcome) -> Regression:
    treated, control = (endpoint_for(target, outcome, control=arm) for arm in (False, True))
    return treatment_interaction(prediction.sensitivity, treated, control)
