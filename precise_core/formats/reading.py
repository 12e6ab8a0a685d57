"""The record of one import: each guess with its override, the open questions and the notes."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError, did_you_mean
from precise_core.progress import Progress, silent

STANDING_CHOICES = ("duplicates", "missing", "normals", "logged", "negatives")
"""Answers that a script may give for every file, whether or not it raises the question."""


@dataclass(frozen=True)
class Guess:
    """One thing decided about a file. `answers={key: option}` overrides it."""

    key: str
    label: str
    value: str | None
    """None for an open question: the file does not say, so the user must."""
    options: tuple[str, ...]
    """Empty where any text will do."""
    reason: str
    detail: bool = False
    """About the file's layout, and seldom worth a look."""


class OpenQuestions(PreciseError):
    """Reading cannot finish until the user has answered."""

    def __init__(self, questions: Iterable[Guess]) -> None:
        super().__init__("\n".join(map(_spelled_out, questions)))


@dataclass(frozen=True, eq=False)
class Preview:
    """What was understood, before anything is saved."""

    cohort: Cohort | None
    """None while a question is open."""
    guesses: tuple[Guess, ...]
    notes: tuple[str, ...]
    matches: pd.DataFrame
    """By sample, its id in each of the other files; NaN where it was not found there."""
    unused_answers: tuple[str, ...]

    @property
    def questions(self) -> tuple[Guess, ...]:
        return tuple(guess for guess in self.guesses if guess.value is None)

    def require(self) -> Cohort:
        """The cohort, or an error that asks the open questions."""
        if self.cohort is None:
            raise OpenQuestions(self.questions)
        return self.cohort

    def check_answers(self) -> None:
        """A mistyped override must not pass for one that took effect."""
        mistyped = [key for key in self.unused_answers if key not in STANDING_CHOICES]
        if mistyped and not self.questions:
            key, known = mistyped[0], [guess.key for guess in self.guesses]
            raise PreciseError(f"These files raise no choice '{key}'. {did_you_mean(key, known)}")


class Reading(ExitStack):
    """Passed to every reader. On exit it removes the archives that were unpacked."""

    def __init__(self, answers: Mapping[str, str] | None = None, progress: Progress = silent):
        super().__init__()
        self.progress = progress
        self.notes: list[str] = []
        self.matches: dict[str, pd.Series] = {}
        self._guesses: dict[str, Guess] = {}
        self._answers = {key.casefold(): str(text) for key, text in (answers or {}).items()}

    def choose(
        self,
        key: str,
        label: str,
        guess: str | None,
        options: Iterable[str] = (),
        reason: str = "",
        detail: bool = False,
    ) -> str | None:
        """The user's answer, or else the guess. None leaves a question open."""
        options, value = tuple(options), guess
        if (answer := self._answers.get(key.casefold())) is not None:
            value = _option_meant(answer, options, label)
            reason = reason if value == guess else "your choice"
        self._guesses[key] = Guess(key, label, value, options, reason, detail and value is not None)
        return value

    def decide(
        self,
        key: str,
        label: str,
        guess: str | None,
        options: Iterable[str] = (),
        reason: str = "",
        detail: bool = False,
    ) -> str:
        """As `choose`, where reading cannot go on without an answer."""
        value = self.choose(key, label, guess, options, reason, detail)
        if value is None:
            raise OpenQuestions(self.questions)
        return value

    def silenced(self) -> "Reading":
        """The same answers, for one of many like files: nothing is recorded or kept open."""
        return Reading(self._answers)

    def answered(self, key: str) -> bool:
        return key.casefold() in self._answers

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def count(self, what: str, items: Iterable[object]) -> None:
        """Note how many things something happened to, with examples; nothing if there are none."""
        if listed := list(items):
            self.note(f"{what}: {len(listed):,} ({examples(listed)}).")

    @property
    def questions(self) -> list[Guess]:
        return [guess for guess in self._guesses.values() if guess.value is None]

    def preview(self, cohort: Cohort | None) -> Preview:
        used = {key.casefold() for key in self._guesses}
        return Preview(
            None if self.questions else cohort,
            tuple(self._guesses.values()),
            tuple(self.notes),
            pd.DataFrame(self.matches),
            tuple(key for key in self._answers if key not in used),
        )


def examples(items: Iterable[object], limit: int = 3) -> str:
    distinct = list(dict.fromkeys(str(item)[:40] for item in items))
    return ", ".join(distinct[:limit]) + (", …" if len(distinct) > limit else "")


def plain_header(name: str) -> str:
    """A spelling under which `Drug Name`, `drug.name` and `DRUG_NAME` are one column."""
    return re.sub(r"[\W_]", "", name.replace("µ", "u").replace("μ", "u").casefold())


def column_named(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The column with the first of these plain headers."""
    spellings = {plain_header(column): column for column in reversed(list(columns))}
    return next((spellings[name] for name in names if name in spellings), None)


def _option_meant(answer: str, options: tuple[str, ...], label: str) -> str:
    if not options or answer in options:
        return answer
    for option in options:
        if option.casefold() == answer.strip().casefold():
            return option
    raise PreciseError(f"{label}: '{answer}' is not an option. {did_you_mean(answer, options)}")


def _spelled_out(question: Guess) -> str:
    return (
        f"{question.label}: {question.reason}. Answer with --set '{question.key}=CHOICE' "
        f"(in Python, answers=), choosing from {examples(question.options, 12)}."
    )
