"""An Outcome read from a cohort: one value for each patient, in an order that never varies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any, Literal, TypeVar, cast

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from precise_core.cohorts import outcome_words as words
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.hashing import content_hash
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError

Shape = Literal["groups", "continuous", "survival"]
Scores = TypeVar("Scores", pd.Series, pd.DataFrame)
Reader = TypeVar("Reader", bound=Callable[..., Any])
MAX_NAMED_LEVELS = 5


@dataclass(frozen=True, eq=False)
class Endpoint:
    """What happened to each patient who has this outcome."""

    outcome: Outcome
    shape: Shape
    values: pd.Series
    """By patient, sorted. Higher is better: 1 for a responder, a signed number, or a time."""
    events: pd.Series
    """By patient: whether the value was observed. False only for censored survival."""
    patients: pd.Series
    """By sample that contributes, its patient."""
    n_left_out: int
    """Patients of this arm with no usable outcome."""
    compared_with: tuple[str, ...] = ()
    """The categories found in the worse group."""

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def responders(self) -> pd.Series:
        """By patient, whether they responded."""
        if self.shape != "groups":
            raise PreciseError(
                f"An AUC needs responders, but {self.outcome.column} is a number. Give the cut "
                "and the direction that split it (--cut, with --higher-is-better or "
                "--lower-is-better)."
            )
        return (self.values == 1).rename("responder")

    @cached_property
    def content_hash(self) -> str:
        """The same for any two definitions that sort the same patients in the same way."""
        return content_hash(
            self.shape, self.values.index.tolist(), self.values.to_numpy(), self.events.to_numpy()
        )

    def scores(self, by_sample: Scores) -> Scores:
        """One score (or row) for each patient, in order: the mean over their samples."""
        return per_patient(by_sample, self.patients)

    @property
    def group_names(self) -> tuple[str, str]:
        """What to call the better and the worse group."""
        outcome = self.outcome
        if outcome.kind == "response":
            return "Responders", "Non-responders"
        return self._definitions

    @property
    def description(self) -> str:
        """Who counts as what, in a sentence."""
        outcome = self.outcome
        if self.shape == "groups":
            better, worse = self._definitions
            n_better = int(self.values.sum())
            n_worse = self.n - n_better
            if outcome.kind == "response":
                text = (
                    f"{n_better:,} responders ({outcome.column}: {better}) against "
                    f"{n_worse:,} non-responders ({worse})"
                )
            else:
                text = (
                    f"{outcome.column}: {n_better:,} expected to be sensitive ({better}) "
                    f"against {n_worse:,} ({worse})"
                )
        elif self.shape == "survival":
            text = f"{outcome.column} in {self.n:,} patients, with {self.events.sum():,} events"
        else:
            direction = "higher" if outcome.higher_is_better else "lower"
            meaning = "a better response" if outcome.kind == "response" else "more sensitive"
            text = f"{outcome.column} in {self.n:,} patients, where {direction} means {meaning}"
        if outcome.kind != "biomarker":
            text += f", given {outcome.drug}" if outcome.drug else ", with no drug recorded"
        return text + (f"; {self.n_left_out:,} left out." if self.n_left_out else ".")

    @property
    def _definitions(self) -> tuple[str, str]:
        outcome = self.outcome
        if outcome.cut is None:
            few = 0 < len(self.compared_with) <= MAX_NAMED_LEVELS
            others = ", ".join(self.compared_with) if few else "the rest"
            return ", ".join(outcome.responders), others
        above, below = f"{outcome.cut:g} or more", f"below {outcome.cut:g}"
        return (above, below) if outcome.higher_is_better else (below, above)


def cached_by_content(function: Reader) -> Reader:
    """Cache a function of a cohort's annotations, without keeping its expression alive."""

    def key(cohort: Cohort, *arguments: Any, **keywords: Any) -> Any:
        return hashkey(cohort.content_hash, *arguments, **keywords)

    return cast(Reader, cached(LRUCache(maxsize=32), key=key, lock=Lock())(function))


@cached_by_content
def endpoint_for(cohort: Cohort, outcome: Outcome, *, control: bool = False) -> Endpoint:
    """The outcome of the treated patients (of all, without arms), or of the control arm.

    A patient's samples are averaged. One whose samples disagree on a group or a survival time
    is left out.
    """
    shape, table = _by_sample(cohort, outcome)
    if outcome.arm:
        if not outcome.treated or set(outcome.treated) & set(outcome.control):
            raise PreciseError(
                f"Say which values of {outcome.arm} had the drug (--treated), and keep them out "
                "of the control arm."
            )
        table = table[
            cohort.labels(outcome.arm).isin(outcome.control if control else outcome.treated)
        ]
    n_patients = cohort.patients[table.index].nunique()
    table = table.dropna().sort_index()
    patients = cohort.patients[table.index]
    grouped = table.groupby(patients.rename("patient"))
    summary = grouped.mean()
    if shape != "continuous":
        summary = summary[(grouped.max() == grouped.min()).all(axis=1)]
    patients = patients[patients.isin(summary.index)]
    found = set(cohort.labels(outcome.column)[patients.index]) if outcome.responders else set()
    return Endpoint(
        outcome,
        shape,
        summary["value"],
        summary["event"] == 1,
        patients,
        n_left_out=n_patients - len(summary),
        compared_with=tuple(sorted(found - set(outcome.responders))),
    )


def per_patient(by_sample: Scores, patients: pd.Series) -> Scores:
    """The mean over each patient's samples, sorted by patient. `patients` is indexed by sample."""
    patients = patients.sort_index()
    rows = by_sample.loc[patients.index].astype(float)
    return rows.groupby(patients.to_numpy()).mean(skipna=False).rename_axis("patient")


def _by_sample(cohort: Cohort, outcome: Outcome) -> tuple[Shape, pd.DataFrame]:
    if outcome.kind == "survival":
        return "survival", _survival(cohort, outcome)
    shape: Shape = "groups"
    if outcome.responders:
        values = _categories(cohort, outcome)
    elif outcome.higher_is_better is None:
        raise _undecided(cohort, outcome)
    elif outcome.cut is None:
        shape = "continuous"
        values = _numbers(cohort, outcome.column) * (1 if outcome.higher_is_better else -1)
    elif not np.isfinite(outcome.cut):
        raise PreciseError(f"The cut must be a finite number, not {outcome.cut}.")
    else:
        numbers = _numbers(cohort, outcome.column)
        better = (numbers >= outcome.cut) == outcome.higher_is_better
        values = better.astype(float).where(numbers.notna())
        if outcome.event:
            # Censored before the cut: nobody knows on which side of it they would have fallen.
            censored = _survival(cohort, outcome)["event"] != 1
            values = values.mask(censored & (numbers < outcome.cut))
    return shape, pd.DataFrame({"value": values, "event": 1.0})


def _categories(cohort: Cohort, outcome: Outcome) -> pd.Series:
    if both := set(outcome.responders) & set(outcome.non_responders):
        raise PreciseError(f"'{min(both)}' is in both groups of {outcome.column}. Keep it in one.")
    labels = cohort.labels(outcome.column)
    levels = set(labels.dropna())
    others = outcome.non_responders or levels - set(words.among(levels, words.NOT_ASSESSED))
    meaning = dict.fromkeys(others, 0.0) | dict.fromkeys(outcome.responders, 1.0)
    return labels.map(meaning).astype(float)


def _survival(cohort: Cohort, outcome: Outcome) -> pd.DataFrame:
    if outcome.event is None:
        raise PreciseError(
            f"Survival needs the annotation that says whether {outcome.column} ended in an event "
            "(--event): 1 for an event, 0 for censoring."
        )
    labels = cohort.labels(outcome.event)
    events = words.read_events(labels)
    unread = set(labels[events.isna()].dropna())
    if unread := unread - set(words.among(unread, words.NOT_ASSESSED)):
        raise PreciseError(
            f"{outcome.event} holds '{min(unread)}', which is neither an event nor censoring. "
            "Code it 1 for an event and 0 for censoring."
        )
    times = _numbers(cohort, outcome.column)
    return pd.DataFrame({"value": times.where(times >= 0), "event": events})


def _numbers(cohort: Cohort, column: str) -> pd.Series:
    values = cohort.samples[cohort.find_column(column)]
    if not pd.api.types.is_numeric_dtype(values):
        raise PreciseError(
            f"{column} holds categories, not numbers. Name those that responded (--responders)."
        )
    numbers = values.astype(float)
    return numbers.where(np.isfinite(numbers))


def _undecided(cohort: Cohort, outcome: Outcome) -> PreciseError:
    labels = cohort.labels(outcome.column).dropna()
    numeric = pd.api.types.is_numeric_dtype(cohort.samples[cohort.find_column(outcome.column)])
    if numeric and (labels.nunique() > 2 or outcome.cut is not None):
        return PreciseError(
            f"{outcome.column} is a number, and its direction is never guessed. Say whether "
            "higher or lower is better (--higher-is-better or --lower-is-better), and give a cut "
            "(--cut) to split it into responders and non-responders."
        )
    return PreciseError(
        f"Say which values of {outcome.column} count as responders (--responders). It holds "
        f"{', '.join(sorted(set(labels))[:12]) or 'no values'}."
    )
