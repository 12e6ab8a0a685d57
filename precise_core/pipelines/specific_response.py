"""The part of a response that belongs to the drug's mechanism, with as little noise as may be."""

import numpy as np
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.fit import reciprocal
from precise_core.pipelines.training import TrainingSet, general_part, training_set
from precise_core.study import Recipe

MAX_BORROWED = 2.0
"""The most that a drug's relatives weigh together, where the drug itself weighs 1."""
DOUBT = 30
"""Imagined uncorrelated lines, which shrink a correlation that rests on few real ones."""


def specific_responses(
    source: Cohort, training: TrainingSet, recipe: Recipe, general_share: float, borrowing: float
) -> np.ndarray:
    """Lines x drugs, standardised, and NaN wherever `training` is.

    Each drug is averaged with the drugs that share its targets, as far as their responses agree
    with its own. Only the lines that `training` shows for the drug are looked at.
    """
    screened = training_set(source, recipe).sensitivity
    others, targets = screened.to_numpy(), drug_targets(source)
    targets_of_others = [targets[name] for name in screened.columns]
    own = training.sensitivity.to_numpy()
    general = np.zeros((len(own), 1)) if training.nuisance is None else training.nuisance
    result = np.full(own.shape, np.nan)
    for column, drug in enumerate(training.sensitivity.columns):
        overlap = {
            place: len(targets[drug] & theirs) / len(targets[drug] | theirs)
            for place, theirs in enumerate(targets_of_others)
            if not targets[drug].isdisjoint(theirs)
        }
        overlap.pop(screened.columns.get_loc(drug), None)
        rows = np.flatnonzero(~np.isnan(own[:, column]))
        family = np.column_stack(
            [own[rows, column], others[np.ix_(rows, np.fromiter(overlap, int))]]
        )
        measured = ~np.isnan(family)
        shared = general_part(family, general[rows])
        specific = _standard(family - shared, measured)
        agreement = specific[:, 0] @ specific[:, 1:] / (measured[:, 1:].sum(axis=0) + DOUBT)
        trust = borrowing * np.array(list(overlap.values())) * agreement.clip(min=0)
        trust = np.append(1, trust / max(1, trust.sum() / MAX_BORROWED))
        blend = _standard(family - general_share * shared, measured) @ trust / (measured @ trust)
        result[rows, column] = _standard(blend[:, None], measured[:, :1])[:, 0]
    return result


@lru_cache(maxsize=4)
def drug_targets(source: Cohort) -> dict[str, frozenset[str]]:
    return {
        drug: frozenset(name.strip().upper() for name in text.split(",")) - {""}
        for drug, text in source.require_responses().drugs["targets"].items()
    }


def _standard(values: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Columns at mean 0 and variance 1 where measured, and 0 elsewhere."""
    counts = measured.sum(axis=0).clip(min=1)
    centred = np.where(measured, values - np.nansum(values, axis=0) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / counts)
    return centred * reciprocal(np.where(spread > 1e-9, spread, 0))
