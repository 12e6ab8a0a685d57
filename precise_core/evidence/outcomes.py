"""From a column of annotations to an Outcome: its kind, the drug given, and who responded."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, get_args

import pandas as pd

from precise_core.cohorts import outcome_words as words
from precise_core.cohorts.cohort import MAX_GROUPS, PATIENT, Cohort
from precise_core.cohorts.outcome import Outcome, OutcomeKind
from precise_core.cohorts.responses import plain_drug_name
from precise_core.errors import PreciseError, did_you_mean
from precise_core.evidence.endpoints import cached_by_content, endpoint_for

MAX_CODED_LEVELS = 6


def outcome_for(
    cohort: Cohort,
    column: str | Outcome,
    *,
    predicted_drug: str | None = None,
    **choices: Any,
) -> Outcome:
    """What a column means as an outcome: as recorded or inferred, overridden by `choices`.

    Parameters
    ----------
    cohort : Cohort
    column : str or Outcome
        An annotation, whatever its case. An Outcome is checked against the cohort.
    predicted_drug : str, optional
        In a trial with several arms, picks the arm that had this drug.
    **choices
        Fields of `Outcome`: `kind`, `drug` (the one given), `responders`, `non_responders`,
        `cut`, `higher_is_better`, `event`, `arm`, `treated`, `control`. None means not chosen.

    Raises
    ------
    PreciseError
        If something must be said that is never guessed, such as a continuous column's direction.
    """
    if isinstance(column, Outcome):
        outcome = column
    else:
        outcome = suggest_outcome(cohort, column, predicted_drug)
    outcome = _with_choices(cohort, outcome, choices)
    endpoint_for(cohort, outcome)
    return outcome


def suggest_outcome(cohort: Cohort, column: str, predicted_drug: str | None = None) -> Outcome:
    """The recorded meaning of a column, or else all that can be read from it without guessing."""
    column = cohort.find_column(column)
    for recorded in cohort.outcomes:
        if recorded.column == column:
            return recorded
    treatment = _treatment(cohort, predicted_drug)
    if event := _event_column(cohort, column):
        return Outcome(column=column, kind="survival", event=event, **treatment)
    if is_continuous(cohort, column):
        if words.names_a_response(column):
            return Outcome(column=column, kind="response", **treatment)
        return Outcome(column=column)
    levels = levels_of(cohort, column)
    assessed = [level for level in levels if level not in words.among(levels, words.NOT_ASSESSED)]
    responded, did_not = words.response_groups(levels)
    if words.names_a_response(column) or (responded and did_not):
        yes, no = words.among(levels, words.YES), words.among(levels, words.NO)
        if len(assessed) <= 2 and yes and (no or len(assessed) == 1):
            responded, did_not = ((), ()) if words.is_negated(column) else (yes, no)
        return Outcome(
            column=column,
            kind="response",
            responders=responded,
            non_responders=did_not,
            **treatment,
        )
    marks = words.MARKER_PRESENT | (words.YES if len(assessed) <= 2 else set())
    present = () if words.is_negated(column) else words.among(assessed, marks)
    absent = tuple(level for level in assessed if present and level not in present)
    return Outcome(column=column, responders=present, non_responders=absent)


@cached_by_content
def default_outcome(cohort: Cohort, predicted_drug: str | None = None) -> Outcome | None:
    """The first recorded outcome; else a response; else the survival of treated patients."""
    suggested = [suggest_outcome(cohort, c, predicted_drug) for c in outcome_columns(cohort)]
    responses = [outcome for outcome in suggested if outcome.kind == "response"]
    responses.sort(key=lambda outcome: len(outcome.responders + outcome.non_responders))
    survivals = [outcome for outcome in suggested if outcome.kind == "survival" and outcome.drug]
    for outcome in (*cohort.outcomes, *responses, *survivals):
        with suppress(PreciseError):
            return outcome_for(cohort, outcome)
    return None


def choose_outcome(
    cohort: Cohort,
    column: str | Outcome | None = None,
    predicted_drug: str | None = None,
    **choices: Any,
) -> Outcome | None:
    """`outcome_for` the named column or, without one, for the default outcome if there is any."""
    chosen = column or default_outcome(cohort, predicted_drug)
    if chosen is None and choices:
        raise PreciseError(f"Name the annotation of {cohort.name} to judge by (--outcome).")
    return outcome_for(cohort, chosen, predicted_drug=predicted_drug, **choices) if chosen else None


@cached_by_content
def survival_outcomes(cohort: Cohort, predicted_drug: str | None = None) -> list[Outcome]:
    suggested = (suggest_outcome(cohort, c, predicted_drug) for c in outcome_columns(cohort))
    return [outcome for outcome in suggested if outcome.kind == "survival"]


@cached_by_content
def outcome_columns(cohort: Cohort) -> tuple[str, ...]:
    """Annotations that could serve as an outcome, the recorded ones first."""
    table = cohort.samples
    events = {_event_column(cohort, column) for column in table}
    usable = [
        column
        for column, n_levels in table.nunique().items()
        if column not in (PATIENT, drug_column(cohort), *events)
        and n_levels >= 2
        and (
            pd.api.types.is_numeric_dtype(table[column])
            or words.names_a_response(column)
            or n_levels <= min(MAX_GROUPS, max(2, table[column].count() / 2))
        )
    ]
    recorded = [outcome.column for outcome in cohort.outcomes if outcome.column in table]
    return tuple(dict.fromkeys([*recorded, *usable]))


def is_continuous(cohort: Cohort, column: str) -> bool:
    """Numbers with more levels than a grade or a code has, or with fractions."""
    values = cohort.samples[column].dropna()
    if not pd.api.types.is_numeric_dtype(values) or values.nunique() <= 2:
        return False
    return values.nunique() > MAX_CODED_LEVELS or bool((values % 1 != 0).any())


def levels_of(cohort: Cohort, column: str) -> list[str]:
    """A column's categories, sorted."""
    values = cohort.samples[cohort.find_column(column)].dropna().drop_duplicates().sort_values()
    return cohort.labels(column)[values.index].tolist()


def drug_column(cohort: Cohort) -> str | None:
    """The annotation that names each patient's treatment, if there is one."""
    text = {
        words.plain_words(column): column
        for column, values in cohort.samples.items()
        if not pd.api.types.is_numeric_dtype(values) and values.notna().any()
    }
    return next((text[name] for name in words.DRUG_COLUMNS if name in text), None)


def drugs_in(regimen: str) -> list[str]:
    """A treatment's own name, and the drugs that it combines."""
    return [regimen, *(part.strip() for part in re.split(r"[+,;/]| and | plus ", regimen))]


def _event_column(cohort: Cohort, column: str) -> str | None:
    event = words.event_column_for(column, cohort.samples.columns)
    if not event or not pd.api.types.is_numeric_dtype(cohort.samples[column]):
        return None
    return event if words.read_events(cohort.labels(event)).notna().any() else None


def _treatment(cohort: Cohort, wanted: str | None, arm: str | None = None) -> dict[str, Any]:
    """The drug given and, where patients differ, the arms: the wanted drug's, else the largest."""
    arm = arm or drug_column(cohort)
    if arm is None:
        return {}
    labels = cohort.labels(arm)
    by_size = list(labels.value_counts().sort_index().sort_values(ascending=False).index)
    control = words.among(by_size, words.CONTROL_ARMS)
    active = [name for name in by_size if name not in control]
    if not active:
        return {}
    if len(by_size) == 1 and labels.notna().all():
        return {"drug": active[0]}
    had_it = tuple(
        name
        for name in active
        if wanted and plain_drug_name(wanted) in map(plain_drug_name, drugs_in(name))
    )
    drug = wanted if len(had_it) > 1 else (had_it or active)[0]
    return {"drug": drug, "arm": arm, "treated": had_it or (active[0],), "control": control}


def _with_choices(cohort: Cohort, outcome: Outcome, choices: dict[str, Any]) -> Outcome:
    if unknown := sorted(set(choices) - set(Outcome.model_fields)):
        known = Outcome.model_fields
        raise PreciseError(f"An outcome has no '{unknown[0]}'. {did_you_mean(unknown[0], known)}")
    chosen = {name: value for name, value in choices.items() if value not in (None, (), [])}
    kind = chosen.get("kind", "survival" if "event" in chosen else outcome.kind)
    if kind not in get_args(OutcomeKind):
        raise PreciseError(f"An outcome is a response, survival or biomarker, not '{kind}'.")
    if "kind" not in chosen and "cut" in chosen and kind == "survival":
        kind = "response" if chosen.get("drug", outcome.drug) else "biomarker"
    if "kind" not in chosen and "drug" in chosen and kind == "biomarker":
        raise PreciseError(
            f"{outcome.column} is not known to record a response to {chosen['drug']}. If it does, "
            "say so (--outcome-kind response). For a biomarker, leave out the drug given."
        )
    fields = dict(outcome) | {"kind": kind}
    for name in ("event", "arm"):
        if name in chosen:
            chosen[name] = cohort.find_column(chosen[name])
    newly_treated = outcome.kind == "biomarker" and kind != "biomarker"
    if newly_treated or "arm" in chosen or ("drug" in chosen and outcome.arm):
        fields |= _treatment(cohort, chosen.get("drug"), chosen.get("arm", outcome.arm))
    if "responders" in chosen or "cut" in chosen:
        fields |= {"responders": (), "non_responders": (), "cut": None}
    fields |= chosen
    if "treated" in chosen or "control" in chosen:
        fields["arm"] = fields["arm"] or drug_column(cohort)
    for name, owner in (
        ("responders", "column"),
        ("non_responders", "column"),
        ("treated", "arm"),
        ("control", "arm"),
    ):
        if name in chosen:
            fields[name] = _find_levels(cohort, fields[owner], chosen[name])
    if "treated" in chosen and "drug" not in chosen:
        fields["drug"] = fields["treated"][0]
    if kind == "biomarker":
        fields |= {"drug": None, "arm": None, "treated": (), "control": (), "event": None}
    return Outcome(**fields)


def _find_levels(cohort: Cohort, column: str | None, wanted: Any) -> tuple[str, ...]:
    if column is None:
        raise PreciseError("Name the annotation that holds each patient's arm (--arm).")
    levels = levels_of(cohort, column)
    spelling = {level.casefold(): level for level in levels} | {level: level for level in levels}
    several = isinstance(wanted, Sequence) and not isinstance(wanted, str)
    found = []
    for value in map(str, wanted if several else [wanted]):
        level = spelling.get(value, spelling.get(value.casefold()))
        if level is None:
            raise PreciseError(
                f"No sample of {cohort.name} has {column} = '{value}'. "
                + did_you_mean(value, levels)
            )
        found.append(level)
    return tuple(dict.fromkeys(found))
