"""The Study's record of what was held against an outcome."""

from contextlib import suppress

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.responses import plain_drug_name
from precise_core.errors import PreciseError
from precise_core.evidence.outcomes import default_outcome, drugs_in
from precise_core.pipelines.problem import pipeline_recipe
from precise_core.pipelines.training import chosen_drug
from precise_core.study import Attempt, ScanGrid, Setting, Study
from precise_core.workflows.inputs import as_cohort, as_recorded
from precise_core.workflows.prediction import essential

_COHORT_FIELDS = ("source", "target", "source_subset", "target_subset")


def study_outcome(study: Study, target: Cohort) -> Outcome | None:
    """The Study's own outcome, or else the target's default."""
    return study.outcome or default_outcome(target, recorded_drug(study, target))


def recorded_drug(study: Study, target: Cohort) -> str | None:
    """The Study's drug as the target spells it. A source outside the library lends no synonyms."""
    with suppress(PreciseError):
        return as_recorded(as_cohort(study.source), target, study.drug)
    return study.drug


def with_attempt(
    study: Study,
    outcome: Outcome,
    scan: ScanGrid | None = None,
    setting: Setting | None = None,
) -> Study:
    """The Study with one more entry in `tried`: its own setting, another one, or a scan."""
    setting = setting or study
    attempt = attempt_of(setting, as_cohort(setting.source), outcome, scan)
    return study if attempt in study.tried else study.change(tried=(*study.tried, attempt))


def settled(study: Study, source: Cohort, target: Cohort) -> Study:
    """For keeping: the drug and the outcome spelt out, and no scan that was merely selected."""
    study = study.change(drug=chosen_drug(source, study))
    outcome, scan = study_outcome(study, target), study.scan
    was_tried = outcome and scan and attempt_of(study, source, outcome, scan) in study.tried
    return study.change(outcome=outcome, scan=scan if was_tried else None)


def attempt_of(
    setting: Setting, source: Cohort, outcome: Outcome, scan: ScanGrid | None = None
) -> Attempt:
    """Without what cannot change the scores, so that a repeat is known for one."""
    drug = chosen_drug(source, setting)
    if scan is None:
        recipe = essential(setting, drug)
    else:
        recipe = pipeline_recipe(setting).change(drug=drug, method="pipeline")
    cohorts = {name: getattr(setting, name) for name in _COHORT_FIELDS}
    return Attempt(setting=Setting.of(**dict(recipe), **cohorts), outcome=outcome, scan=scan)


def was_given(source: Cohort, drug: str, outcome: Outcome) -> bool:
    """False if the patients are known to have had only other drugs. Synonyms count."""
    if outcome.drug is None or outcome.kind == "biomarker":
        return True
    for name in drugs_in(outcome.drug):
        with suppress(PreciseError):
            name = source.require_responses().find_drug(name)
        if plain_drug_name(name) == plain_drug_name(drug):
            return True
    return False
