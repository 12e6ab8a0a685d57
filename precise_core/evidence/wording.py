"""A Finding put into words: one sentence for a clinician, and the reasons behind it."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from precise_core.evidence.effects import METRICS
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.estimates import format_p
from precise_core.evidence.permutation import ALPHA
from precise_core.evidence.regression import EFFECT_NAMES, Regression
from precise_core.evidence.specificity import DrugRanking, column_name
from precise_core.evidence.verdict import MIN_GROUP, MIN_PATIENTS, Finding, Kind

Tone = Literal["good", "weak", "neutral", "bad"]

TONES: dict[Kind, Tone] = {
    "supported": "good",
    "agrees with a biomarker": "weak",
    "associated": "weak",
    "not distinguishable from chance": "neutral",
    "cannot be judged": "neutral",
    "contradicted": "bad",
    "disagrees with a biomarker": "bad",
}


@dataclass(frozen=True, eq=False)
class Verdict:
    """How far one drug's predictions hold against one outcome."""

    drug: str
    cohort: str
    finding: Finding
    endpoint: Endpoint | None = None
    n_tried: int = 1
    """Settings held against this outcome, this one included; a scan counts each pipeline."""
    n_unscored: int = 0
    ranking: DrugRanking | None = None
    interaction: Regression | None = None
    simulated: bool = False

    @property
    def kind(self) -> Kind:
        return self.finding.kind

    @property
    def tone(self) -> Tone:
        return TONES[self.kind]

    @property
    def headline(self) -> str:
        if self.kind == "associated" and self.endpoint:
            return f"Associated with {'survival' if self._is_survival else 'the outcome'}"
        return self.kind.capitalize()

    @property
    def statement(self) -> str:
        """The sentence without its headline."""
        clause = self._clause
        return clause[0].upper() + clause[1:] + "."

    @property
    def sentence(self) -> str:
        return f"{self.headline}{' (simulated data)' * self.simulated}: {self._clause}."

    @property
    def reasons(self) -> tuple[str, ...]:
        """What the sentence rests on, a line each."""
        if self.endpoint is None:
            return ()
        lines = (self.endpoint.description, self._test, self._specificity, self._arms)
        return tuple(line for line in lines if line)

    def as_row(self) -> dict[str, Any]:
        """The verdict and its numbers, for a table."""
        finding, effect, endpoint = self.finding, self.finding.effect, self.endpoint
        return {
            "drug": self.drug,
            "cohort": self.cohort,
            "outcome": endpoint and endpoint.outcome.column,
            "verdict": self.kind,
            "patients": endpoint and endpoint.n,
            "metric": endpoint and column_name(METRICS[endpoint.shape]),
            "effect": effect and effect.value,
            "low": effect and effect.low,
            "high": effect and effect.high,
            "p": finding.p,
            "p_adjusted": finding.p_adjusted,
            "settings_tried": self.n_tried,
            "detectable": finding.detectable,
            "drug_rank": self.ranking and self.ranking.rank,
            "drugs": self.ranking and self.ranking.n_drugs,
            "specific": self.ranking and self.ranking.is_specific,
            "p_interaction": self.interaction and self.interaction.p,
            "sentence": self.sentence,
        }

    def __str__(self) -> str:
        return self.sentence

    def __repr__(self) -> str:
        return f"<Verdict: {self.sentence}>"

    @property
    def _is_survival(self) -> bool:
        return self.endpoint is not None and self.endpoint.shape == "survival"

    @property
    def _is_borderline(self) -> bool:
        return self.finding.p_adjusted is not None and self.finding.p_adjusted > ALPHA / 2

    @property
    def _clause(self) -> str:
        endpoint, finding = self.endpoint, self.finding
        if endpoint is None:
            return (
                f"no treatment response is recorded for {self.cohort}, so the predictions for "
                f"{self.drug} are untested until they are held against an outcome or a biomarker"
            )
        if finding.obstacle:
            return self._obstacle(endpoint)
        among = f"among {endpoint.n:,} patients" + _treatment(endpoint)
        is_named = endpoint.outcome.drug == self.drug
        if self.kind == "not distinguishable from chance":
            predictions = "the predictions" if is_named else f"the predictions for {self.drug}"
            allowing = f", given the {self.n_tried:,} settings tried" * (self.n_tried > 1)
            rank = f"; {self.ranking}" if self.ranking else ""
            return (
                f"{among}, {predictions} matched {_subject(endpoint)} no better "
                f"than luck could{allowing} ({self._effect}{rank}); {self._power(endpoint)}"
            )
        allowing = f", even allowing for the {self.n_tried:,} settings tried" * (self.n_tried > 1)
        narrowly = ", only just beyond chance" * self._is_borderline
        seen = _observation(endpoint, finding.is_reversed)
        return (
            f"{among}, those predicted to be sensitive to {'it' if is_named else self.drug} {seen} "
            f"({self._effect}){narrowly}{allowing}{self._rank_clause}{self._caveat(endpoint)}"
        )

    def _obstacle(self, endpoint: Endpoint) -> str:
        if self.finding.obstacle == "constant scores":
            return f"this method gives all {endpoint.n:,} patients the same score for {self.drug}"
        if self.finding.obstacle == "another drug":
            return (
                f"these {endpoint.n:,} patients were given {endpoint.outcome.drug}, so their "
                f"outcomes cannot test a prediction for {self.drug} ({self._effect})"
            )
        n_better = int(endpoint.values.sum())
        have, need = {
            "groups": (f"split {n_better} to {endpoint.n - n_better}", "in each group"),
            "survival": (f"with {endpoint.events.sum()} events", "events"),
            "continuous": (f"with {endpoint.values.nunique()} distinct values", "who differ"),
        }[endpoint.shape]
        return (
            f"{endpoint.n:,} patient{'s' * (endpoint.n != 1)}, {have}, are too few to test the "
            f"predictions for {self.drug}; it takes {MIN_PATIENTS}, with {MIN_GROUP} {need}"
        )

    @property
    def _effect(self) -> str:
        effect = self.finding.effect
        assert effect and self.endpoint
        return (
            f"{METRICS[self.endpoint.shape].name} {effect.value:.2f}, 95% interval "
            f"{effect.low:.2f} to {effect.high:.2f}"
        )

    def _power(self, endpoint: Endpoint) -> str:
        size = self.finding.detectable
        if size is None:
            return "no effect of any size could have stood out"
        effect = {
            "groups": f"an AUC of {size:.2f} or more",
            "continuous": f"a correlation of {size:.2f} or more",
            "survival": f"a hazard ratio of {size:.2f} or less per standard deviation",
        }[endpoint.shape]
        return f"this cohort could reliably have shown only {effect}"

    @property
    def _rank_clause(self) -> str:
        if self.finding.is_reversed:
            return f"; it ranks {self.ranking}" if self.ranking else ""
        if self.ranking is None or self.ranking.is_specific is None:
            return "; whether this is specific to the drug is untested"
        if self.ranking.is_specific:
            return f", and this is specific to the drug ({self.ranking})"
        return f", but other drugs' predictors do as well ({self.ranking})"

    def _caveat(self, endpoint: Endpoint) -> str:
        outcome = endpoint.outcome
        if outcome.kind == "biomarker":
            return "; a biomarker does not show who responds to treatment"
        if not outcome.drug:
            return "; with no drug recorded, this says nothing about the drug's effect"
        if self.interaction and not self.finding.is_reversed:
            if self.interaction.is_positive:
                return "; the link is stronger than in the control arm, which points to benefit"
            return "; the link is not clearly stronger than in the control arm"
        return "; this may reflect prognosis rather than benefit" * self._is_survival

    @property
    def _test(self) -> str:
        finding = self.finding
        if finding.p is None or finding.p_adjusted is None:
            return ""
        side = "against the prediction" if finding.is_reversed else "in the predicted direction"
        text = f"Shuffling the outcomes gives a one-sided {format_p(finding.p)} {side}"
        if self.n_tried > 1:
            text += (
                f", and {format_p(finding.p_adjusted)} once corrected for the {self.n_tried:,} "
                "settings tried"
            )
        text += f". A finding needs {ALPHA} or less."
        effect, chance = finding.effect, self.endpoint and METRICS[self.endpoint.shape].chance
        if finding.p > ALPHA and effect and not effect.low <= (chance or 0) <= effect.high:
            text += " The interval misses chance, but it is an approximation: this test decides."
        if self.n_unscored:
            text += (
                f" The predictions of {self.n_unscored:,} of those settings are not at hand (an "
                "unfinished scan, or a cohort that is gone), so the correction is stricter."
            )
        return text

    @property
    def _specificity(self) -> str:
        if self.finding.effect is None:
            return ""
        if self.ranking is None:
            return "The other drugs' predictors have not been held against this outcome."
        effects, metric = self.ranking.effects, self.ranking.metric.name
        best = f", and the best is {effects.index[0]} at {effects.iloc[0]:.2f}"
        return (
            f"With the same method, {self.drug} ranks {self.ranking}; the median drug's "
            f"{metric} is {effects.median():.2f}{best * (self.ranking.rank > 1)}."
        )

    @property
    def _arms(self) -> str:
        if self.interaction is None:
            return ""
        fit = self.interaction
        size = "" if math.isnan(fit.effect.value) else f"{EFFECT_NAMES[fit.shape]} {fit.effect}, "
        return f"Treatment × score, in {fit.n:,} patients of both arms: {size}{format_p(fit.p)}."


def _treatment(endpoint: Endpoint) -> str:
    return f" given {endpoint.outcome.drug}" if endpoint.outcome.drug else ""


def _subject(endpoint: Endpoint) -> str:
    outcome = endpoint.outcome
    return {"response": "their responses", "survival": "their survival"}.get(
        outcome.kind, outcome.column
    )


def _observation(endpoint: Endpoint, is_reversed: bool) -> str:
    outcome = endpoint.outcome
    more = "less" if is_reversed else "more"
    if endpoint.shape == "survival":
        return f"had {'shorter' if is_reversed else 'longer'} survival by {outcome.column}"
    if outcome.kind == "response" and endpoint.shape == "groups":
        return f"responded {more} often"
    if outcome.kind == "response":
        return f"responded {'worse' if is_reversed else 'better'}"
    if endpoint.shape == "groups":
        return f"{more} often had {outcome.column} “{endpoint.group_names[0]}”"
    return (
        f"had {'higher' if outcome.higher_is_better != is_reversed else 'lower'} {outcome.column}"
    )
