"""What else could explain an outcome: annotations, and proliferation read from expression."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from precise_core.cohorts import outcome_words as words
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gmt import shipped_sets
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import cached_by_content, per_patient
from precise_core.evidence.outcomes import is_continuous, outcome_columns, suggest_outcome

PROLIFERATION = "proliferation"
PROLIFERATION_SETS = ("HALLMARK_E2F_TARGETS", "HALLMARK_G2M_CHECKPOINT")
MIN_PROLIFERATION_GENES = 10
_USUAL = re.compile(r"purity|subtype|pam50", re.IGNORECASE)


@cached_by_content
def covariate_choices(cohort: Cohort, outcome: Outcome) -> list[str]:
    """Proliferation, and the annotations that are not themselves a response or a survival."""
    columns = [
        column
        for column in outcome_columns(cohort)
        if column not in (outcome.column, outcome.event, outcome.arm)
        and suggest_outcome(cohort, column).kind == "biomarker"
    ]
    measurable = len(_proliferation_genes(cohort)) >= MIN_PROLIFERATION_GENES
    return list(dict.fromkeys([PROLIFERATION] * measurable + columns))


def usual_covariates(cohort: Cohort, outcome: Outcome) -> tuple[str, ...]:
    """Proliferation, purity and subtype, as far as the cohort has them."""
    choices = covariate_choices(cohort, outcome)
    return tuple(name for name in choices if name == PROLIFERATION or _USUAL.search(name))


def covariate_table(cohort: Cohort, names: Iterable[str], patients: pd.Series) -> pd.DataFrame:
    """By patient: numbers averaged over their samples, and categories where the samples agree."""
    columns = {}
    for name in names:
        if name == PROLIFERATION and name not in cohort.samples:
            columns[name] = per_patient(proliferation(cohort), patients)
        elif is_continuous(cohort, column := cohort.find_column(name)):
            numbers = cohort.samples[column].replace([np.inf, -np.inf], np.nan)
            columns[column] = per_patient(numbers, patients)
        else:
            columns[column] = groups_by_patient(cohort, column, patients)
    return pd.DataFrame(columns, index=pd.Index(sorted(set(patients)), name="patient"))


def groups_by_patient(cohort: Cohort, column: str, patients: pd.Series) -> pd.Series:
    """By patient, sorted, their category; missing where not assessed or where samples disagree."""
    labels = cohort.labels(column)[patients.index]
    labels = labels.mask(labels.isin(words.among(labels.dropna().unique(), words.NOT_ASSESSED)))
    grouped = labels.groupby(patients.rename("patient"))
    return grouped.first().where(grouped.nunique() == 1)


def proliferation(cohort: Cohort) -> pd.Series:
    """By sample, the mean z-score of the Hallmark E2F and G2M genes."""
    genes = _proliferation_genes(cohort)
    if len(genes) < MIN_PROLIFERATION_GENES:
        raise PreciseError(
            f"{cohort.name} has only {len(genes)} cell-cycle genes, too few to measure "
            "proliferation. Leave that covariate out."
        )
    values = cohort.expression[genes].astype(float)
    return ((values - values.mean()) / values.std().replace(0, 1)).mean(axis=1)


def _proliferation_genes(cohort: Cohort) -> list[str]:
    hallmark = shipped_sets("hallmark")
    members = {gene for name in PROLIFERATION_SETS for gene in hallmark[name]}
    return sorted(gene for gene in members if gene in cohort.genes)
