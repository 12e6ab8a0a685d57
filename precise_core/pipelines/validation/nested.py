"""Nested cross-validation of ridge on the aligned features, for many drugs at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.ridge import PENALTIES
from precise_core.pipelines.validation.realignment import OuterFold, Realigner
from precise_core.progress import Progress, silent

N_FOLDS = 10


class FoldModel(NamedTuple):
    """One outer fold's model, as its predictions."""

    predictions: np.ndarray
    """All lines x drugs."""
    penalties: np.ndarray
    """By drug, as in `ridge.PENALTIES`."""


def fold_models(
    realigner: Realigner,
    responses: np.ndarray,
    patients: np.ndarray,
    folds: np.ndarray,
    progress: Progress = silent,
) -> Iterator[FoldModel]:
    """For each outer fold, the model of the other lines.

    Its penalties come from ten inner folds, each with an alignment of its own. `responses` is
    lines x drugs, with NaN where not measured; such lines still inform the alignments.
    """
    n_folds = folds.max() + 1
    for fold in range(n_folds):
        training = folds != fold
        outer = OuterFold(realigner, training)
        inner_folds = np.full(len(folds), -1)
        seed = realigner.recipe.seed + 1 + fold
        inner_folds[training] = assign_folds(patients[training], N_FOLDS, seed)
        errors = np.zeros((responses.shape[1], len(PENALTIES)))
        for inner in range(inner_folds.max() + 1):
            progress((fold + inner / N_FOLDS) / n_folds, f"Fold {fold + 1} of {n_folds}")
            tested = inner_folds == inner
            fitted = training & ~tested
            features = _with_intercept(outer.features(fitted, rough=True))
            weights = _ridge_paths(features[fitted], responses[fitted])
            misses = weights @ features[tested].T - responses[tested].T[:, None]
            errors += np.nansum(misses**2, axis=2)
        features, best = _with_intercept(outer.features(training)), errors.argmin(axis=1)
        weights = _ridge_paths(features[training], responses[training])
        yield FoldModel(features @ weights[np.arange(len(best)), best].T, np.take(PENALTIES, best))


def _with_intercept(features: np.ndarray) -> np.ndarray:
    return np.column_stack([features, np.ones(len(features))])


def _ridge_paths(features: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Drugs x penalties x weights, on centred features that end with a column of ones.

    `Ridge` gives one penalty's weights a call, and an inner fold needs them all.
    """
    measured = ~np.isnan(responses.T)
    whole = features.T @ features
    products = np.empty((len(measured), *whole.shape))
    for drug, lines in enumerate(measured):
        missing = features[~lines]
        products[drug] = whole - missing.T @ missing
    covariances = np.where(measured, responses.T, 0) @ features
    counts = measured.sum(axis=1, keepdims=True).clip(min=1)
    sums, means = products[:, -1, :-1], covariances[:, -1:] / counts
    centres = sums / counts
    strengths, axes = np.linalg.eigh(products[:, :-1, :-1] - sums[:, :, None] * centres[:, None])
    along = (covariances[:, :-1] - sums * means)[:, None] @ axes
    penalties = np.array(PENALTIES)[:, None] * whole.diagonal()[:-1].sum() / len(features)
    weights = (along / (strengths[:, None] + penalties)) @ axes.mT
    return np.concatenate([weights, means[:, None] - weights @ centres[:, :, None]], axis=2)
