"""Whether a drug's own predictor agrees with an outcome better than other drugs' predictors do."""

from dataclasses import dataclass

import pandas as pd

from precise_core.evidence.effects import METRICS, Metric, many_effects
from precise_core.evidence.endpoints import Endpoint

SPECIFIC_SHARE = 0.05
MIN_DRUGS = 10
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class DrugRanking:
    """Every drug's predictor against one outcome, and where one drug stands among them."""

    drug: str
    effects: pd.Series
    """By drug, the best first."""
    metric: Metric

    @property
    def n_drugs(self) -> int:
        return len(self.effects)

    @property
    def rank(self) -> int:
        """From 1. Drugs that tie with this one count as ahead of it."""
        return int((self.effects >= self.effects[self.drug] - _TIE).sum())

    @property
    def is_specific(self) -> bool | None:
        """First, or in the top 5%. None where the source has too few drugs to tell."""
        if self.n_drugs < MIN_DRUGS:
            return None
        return self.rank <= max(1, SPECIFIC_SHARE * self.n_drugs)

    @property
    def table(self) -> pd.DataFrame:
        ranks = self.effects.round(9).rank(method="max", ascending=False).astype(int)
        return pd.DataFrame({"rank": ranks, column_name(self.metric): self.effects}).reset_index()

    def __str__(self) -> str:
        return f"{ordinal(self.rank)} of {self.n_drugs:,} drug{'s' * (self.n_drugs > 1)}"


def rank_drugs(predictions: pd.DataFrame, endpoint: Endpoint, drug: str) -> DrugRanking:
    """From samples x drugs sensitivities, which must include `drug`."""
    effects = many_effects(endpoint.scores(predictions).dropna(axis=1), endpoint)
    ordered = effects.rename_axis("drug").sort_index().sort_values(ascending=False, kind="stable")
    return DrugRanking(drug, ordered, METRICS[endpoint.shape])


def column_name(metric: Metric) -> str:
    return metric.name.lower().replace(" ", "_")


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{'th' if number % 100 in (11, 12, 13) else ending}"
