"""Annotations to explore the scores by, each with a first comparison that ignores the scores."""

from precise_core.cohorts import outcome_words as words
from precise_core.cohorts.cohort import PATIENT, Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.evidence.endpoints import cached_by_content
from precise_core.evidence.outcomes import (
    is_continuous,
    outcome_columns,
    suggest_outcome,
    survival_outcomes,
)


@cached_by_content
def annotation_columns(cohort: Cohort) -> list[str]:
    """Numbers, and categories in which at least two groups recur; those with a plain meaning first.

    Survival times are left to the survival analyses, which know about censoring.
    """
    survival = {name for o in survival_outcomes(cohort) for name in (o.column, o.event)}
    columns = [
        column
        for column in dict.fromkeys([*outcome_columns(cohort), *cohort.samples])
        if column not in (PATIENT, *survival)
        and (is_continuous(cohort, column) or len(_groups_by_size(cohort, column)) >= 2)
    ]
    return sorted(columns, key=lambda column: not suggest_outcome(cohort, column).responders)


def likeliest_marker(columns: list[str], source: Cohort, drug: str | None) -> str:
    """The first annotation that names one of the drug's targets, or else the first of all."""
    acts_on = source.require_responses().drugs["targets"].get(drug, "")
    targets = set(words.plain_words(acts_on).split())
    return min(columns, key=lambda column: targets.isdisjoint(words.plain_words(column).split()))


def first_contrast(cohort: Cohort, column: str, predicted_drug: str | None = None) -> Outcome:
    """The column's own meaning; else high values, or the second largest group against the rest."""
    suggested = suggest_outcome(cohort, column, predicted_drug)
    if is_continuous(cohort, column):
        if suggested.higher_is_better is None:
            return Outcome(column=column, higher_is_better=True)
        return suggested.model_copy(update={"cut": None})
    groups = _groups_by_size(cohort, column)
    if set() < set(suggested.responders) & set(groups) < set(groups):
        return suggested
    return Outcome(column=column, responders=(groups[1],))


def _groups_by_size(cohort: Cohort, column: str) -> list[str]:
    """Those of two or more patients."""
    sizes = cohort.patients.groupby(cohort.labels(column)).nunique()
    sizes = sizes.drop(list(words.among(sizes.index, words.NOT_ASSESSED)))
    return list(sizes[sizes > 1].sort_values(ascending=False, kind="stable").index)
