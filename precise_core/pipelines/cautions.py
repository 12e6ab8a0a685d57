"""Reasons to doubt a prediction that hold whatever the method."""

import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.responses import LN_IC50, DrugResponse
from precise_core.cohorts.tissues import count_of_tissue, tissues_of

FEW_LINES = 50
FEW_OF_TISSUE = 20
MAIN_TISSUE_SHARE = 0.15


def cautions(source: Cohort, target: Cohort, response: DrugResponse) -> tuple[str, ...]:
    lines = source.patients[response.values.index].drop_duplicates().index
    found = _scarce_tissues(source, target, lines, response.drug)
    if len(lines) < FEW_LINES:
        found.append(
            f"Only {len(lines)} {source.noun} were tested with {response.drug}, so its predictor "
            "is noisy. A wider source or another screen may have more."
        )
    share = response.share_beyond_dose
    if share is not None and share > 0.5:
        remedy = (
            "The area under the dose curve, or pooled responses, may serve better."
            if response.measure.name == LN_IC50
            else "Few lines respond at all, and the predictor rests on them."
        )
        found.append(
            f"{share:.0%} of the IC50s of {response.drug} lie at or beyond the top tested dose, so "
            f"they were not measured but capped or extrapolated. {remedy}"
        )
    return tuple(found)


def _scarce_tissues(source: Cohort, target: Cohort, lines: pd.Index, drug: str) -> list[str]:
    screened = tissues_of(source)[lines]
    if screened.isna().all():
        return []
    shares = tissues_of(target).value_counts() / target.n_samples
    counts = {t: count_of_tissue(screened, t) for t in shares.index[shares >= MAIN_TISSUE_SHARE]}
    return [
        f"{target.name} holds {tissue} samples, but {f'only {count}' if count else 'none'} of the "
        f"{len(lines):,} {source.noun} tested with {drug} {'is' if count < 2 else 'are'} of that "
        "kind, so the prediction leans on other tissues. Prefer a source or screen with more."
        for tissue, count in sorted(counts.items())
        if count < min(FEW_OF_TISSUE, len(lines))
    ]
