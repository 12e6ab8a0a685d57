"""A trained predictor that scores later samples, one at a time, against its stored cohort."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from pydantic import BaseModel

from precise_core.alignment.projector import Projector
from precise_core.cohorts.scales import Scale
from precise_core.errors import PreciseError
from precise_core.pipelines.fit import Scorer, reciprocal
from precise_core.pipelines.percentiles import percentiles
from precise_core.pipelines.reference import Reference
from precise_core.study import Recipe

MAX_MISSING_WEIGHT = 0.25
"""Of the variance of a predictor's scores."""
PROBES = 400


class DrugCard(BaseModel):
    drug: str
    screen: str
    measure: str
    unit_sign: float | None
    """Turns sensitivity into the source's unit, where it has one."""
    description: str


class ModelCard(BaseModel):
    """What a model was trained on, and how."""

    written_by: str
    recipe: Recipe
    source: str
    source_hash: str
    target: str
    target_hash: str
    simulated: bool
    drugs: tuple[DrugCard, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class FrozenModel:
    card: ModelCard
    scorer: Scorer
    reference: Reference
    cohort_scores: np.ndarray
    """The target's sensitivities, sorted for each drug and without names: for percentiles."""

    @property
    def patient_data(self) -> str:
        """What of single patients the model holds, for whoever shares its file."""
        if any(isinstance(step, Projector) for step in self.scorer.steps):
            return "It holds every reference sample's expression, unnamed: guard it as you do them."
        if self.reference.counts is not None:
            return "It holds one unnamed sample's counts, as the reference for normalisation."
        return "It holds the cohort's summary statistics and unnamed scores, but no expression."

    def score(
        self, table: pd.DataFrame, scale: Scale | None = None, skip_refused: bool = False
    ) -> pd.DataFrame:
        """Score samples x genes, given on `scale` (by default, as the model's cohort came)."""
        rows = self.reference.normalise(table, scale or self.reference.scale)
        reasons = pd.Series(self._objections(rows), table.index.astype(str))
        refusals = [f"Sample {name} is refused: {why}." for name, why in reasons.items() if why]
        if refusals and (not skip_refused or len(refusals) == len(rows)):
            raise PreciseError(self._refusal(refusals, len(rows)))
        accepted = (reasons == "").to_numpy()
        rows = rows[accepted]
        n_filled = np.isnan(rows).any(axis=0).sum()
        scores = self.scorer.score(np.where(np.isnan(rows), self.reference.centre, rows))
        result = pd.concat(
            [self._table(reasons.index[accepted], scores, n) for n in range(scores.shape[1])],
            ignore_index=True,
        )
        filled = f"{n_filled:,} of the {rows.shape[1]:,} genes are missing, and count as average."
        result.attrs = {
            "descriptions": [drug.description for drug in self.card.drugs],
            "warnings": [*self.card.warnings, *([filled] if n_filled else []), *refusals],
        }
        return result

    def _objections(self, rows: np.ndarray) -> list[str]:
        reasons = self.reference.objections(rows)
        lost = cache(lambda pattern: self._lost_signal(np.frombuffer(pattern, bool)))
        for number, missing in enumerate(np.isnan(rows)):
            if missing.any() and not reasons[number]:
                shares = lost(missing.tobytes())
                drug = self.card.drugs[shares.argmax()].drug
                if shares.max() > MAX_MISSING_WEIGHT:
                    reasons[number] = (
                        f"its {missing.sum():,} missing genes (such as "
                        f"{', '.join(self.scorer.genes[missing][:3])}) carry about "
                        f"{shares.max():.0%} of the weight for {drug}"
                    )
        return reasons

    def _lost_signal(self, missing: np.ndarray) -> np.ndarray:
        """By drug, the share of the scores' variance that some genes carry, were all independent.

        Found by scoring random samples with and without them, which suits any kind of predictor.
        """
        centre, spread = self.reference.centre, self.reference.spread
        probes = centre + spread * np.random.default_rng(0).standard_normal((PROBES, len(centre)))
        whole, gapped = map(self.scorer.score, (probes, np.where(missing, centre, probes)))
        return ((whole - gapped).var(axis=0) * reciprocal(whole.var(axis=0))).clip(max=1)

    def _refusal(self, refusals: list[str], n_samples: int) -> str:
        more = f" So are {len(refusals) - 3:,} more." if len(refusals) > 3 else ""
        others = " To score only the others, use --skip-refused." * (len(refusals) < n_samples)
        return (
            f"{' '.join(refusals[:3])}{more} This model is for samples measured like "
            f"{self.card.target}, whose scale was '{self.reference.scale}'. Check the scale "
            f"(--scale) and the genes, or train with a cohort from this platform.{others}"
        )

    def _table(self, samples: pd.Index, scores: np.ndarray, column: int) -> pd.DataFrame:
        card, own = self.card.drugs[column], scores[:, column]
        return pd.DataFrame(
            {
                "sample": samples,
                "drug": card.drug,
                "sensitivity": own,
                "percentile": percentiles(own, self.cohort_scores[:, column]),
                "predicted": (card.unit_sign or np.nan) * own,
                "measure": card.measure,
                "screen": card.screen,
            }
        )

    def __repr__(self) -> str:
        card, drugs = self.card, ", ".join(drug.drug for drug in self.card.drugs)
        return f"<FrozenModel {card.recipe.method}: {drugs}, {card.source} to {card.target}>"
