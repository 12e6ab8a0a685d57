"""Lasso and elastic net as glmnet fits them, with the penalty of least cross-validated error.

The folds and the full fit walk one grid of penalties together, so that a single matrix product
checks every gene's optimality in all of them.
"""

from dataclasses import dataclass

import numpy as np

from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.models.descent import TILE, Folds, WorkingSets, admit, descend, multiply
from precise_core.pipelines.models.design import Design, LinearFit
from precise_core.pipelines.models.lanes import WIDTH, aligned_zeros

N_FOLDS = 10
N_PENALTIES = 100
# The walk ends once the error is this many steps past its minimum, and this far above it.
PATIENCE, CLEAR_RISE = 8, 1.01
# Larger matrices are held in float32, which halves the time and bounds the tolerance.
MAX_FLOAT64_VALUES = 50_000
TOLERANCES = {"float64": 1e-16, "float32": 1e-9}


@dataclass(frozen=True)
class PenaltyPath:
    """By step: glmnet's lambda, the cross-validated squared error, and the fit on all samples."""

    penalties: np.ndarray
    errors: np.ndarray
    coefficients: np.ndarray


def fit_elastic_net(
    design: Design, response: np.ndarray, l1_ratio: float = 0.5, seed: int = 0
) -> LinearFit:
    """Fit at the penalty of least 10-fold error. `l1_ratio` 1 is the lasso.

    When no feature beats the mean, every coefficient is 0.
    """
    if np.ptp(response) == 0 or not design.inverse_sd.any() or len(set(design.patients)) < 3:
        return design.linear_fit(np.zeros(design.n_features), response)
    path = walk_path(design, response, l1_ratio, assign_folds(design.patients, N_FOLDS, seed))
    return design.linear_fit(path.coefficients[path.errors.argmin()].copy(), response)


def walk_path(
    design: Design,
    response: np.ndarray,
    l1_ratio: float,
    fold_of_sample: np.ndarray,
    patience: int = PATIENCE,
) -> PenaltyPath:
    """Lower the penalty until the held-out error has clearly turned, or the fit saturates."""
    folds = design.shared(_folds, tuple(fold_of_sample.tolist()))
    dtype = folds.features.dtype
    sd = response.std()
    scaled = (response - response.mean()) / sd
    centred = scaled - (folds.shares @ scaled)[:, None]
    # glmnet standardises the response in each fold, which rescales the ridge part alone.
    fold_sd = np.maximum(np.sqrt((folds.shares * centred**2).sum(axis=1)), 1e-6)
    held_out = folds.shares == 0

    residuals = centred.astype(dtype)
    gradients = _gradients(folds, residuals)
    start = gradients.copy()
    ratio = (0.01 if design.n_samples < design.n_features else 1e-4) ** (1 / (N_PENALTIES - 1))
    thresholds = max(float(np.abs(start[-1]).max()), 1e-12) * ratio ** np.arange(N_PENALTIES)
    sets = _working_sets(folds, min(design.n_features, 256))
    errors, weights, explained = [], [], [0.0]
    for step, threshold in enumerate(thresholds):
        ridge = threshold * (1 - l1_ratio) / l1_ratio / fold_sd
        # The sequential strong rule names nearly every gene that can enter at this step.
        sets, _ = _admit(folds, sets, gradients, start, threshold * (2 - 1 / ratio))
        momentum, unsettled = ratio, True
        while unsettled:
            descend(
                folds, sets, centred, threshold, ridge, momentum, TOLERANCES[dtype.name], residuals
            )
            if sets.sizes.min() == design.n_features:
                break
            gradients = _gradients(folds, residuals)
            sets, unsettled = _admit(folds, sets, gradients, start, threshold)
            momentum = 0.0
        errors.append(np.square(residuals[held_out], dtype=float).mean())
        weights.append(np.zeros(design.n_features))
        if step:
            size = sets.sizes[-1]
            weights[-1][sets.genes[-1, :size]] = sets.weights[-1, :size]
        explained.append(1 - np.square(residuals[-1], dtype=float).mean())
        best = int(np.argmin(errors))
        turned = step - best >= patience and errors[-1] > CLEAR_RISE * errors[best]
        saturated = explained[-1] > 0.999 or explained[-1] - explained[-2] < 1e-5 * explained[-1]
        if turned or (step >= 4 and saturated):
            break
    return PenaltyPath(
        thresholds[: len(errors)] * sd / l1_ratio,
        np.array(errors) * sd**2,
        np.array(weights) * (sd * design.inverse_sd),
    )


def _folds(design: Design, fold_of_sample: tuple[int, ...]) -> Folds:
    dtype = np.float64 if design.source.size <= MAX_FLOAT64_VALUES else np.float32
    features = aligned_zeros((design.n_features, -(-design.n_samples // WIDTH) * WIDTH), dtype)
    training = np.array(fold_of_sample) != np.append(np.unique(fold_of_sample), -1)[:, None]
    shares = training / training.sum(axis=1, keepdims=True)
    means, squares = np.empty((2, len(shares), design.n_features))
    for genes, block in design.standardised_blocks(design.source):
        features[genes, : design.n_samples] = block.T
        means[:, genes], squares[:, genes] = shares @ block, shares @ block**2
    variances = squares - means**2
    inverse_sds = np.where(variances > 1e-6, np.maximum(variances, 1e-6) ** -0.5, 0)
    return Folds(features, *(array.astype(dtype) for array in (shares, means, inverse_sds)))


def _sample_rows(folds: Folds) -> np.ndarray:
    """Zeros in the shape that `multiply` takes, with a row for each fold."""
    n_rows = -(-len(folds.shares) // TILE) * TILE
    return aligned_zeros((n_rows, folds.features.shape[1]), folds.features.dtype)


def _gradients(folds: Folds, residuals: np.ndarray) -> np.ndarray:
    """Folds x genes: each standardised gene's covariance with the fold's training residuals."""
    rows, (n_fits, n_samples) = _sample_rows(folds), residuals.shape
    rows[:n_fits, :n_samples] = residuals * folds.shares
    products = np.empty((len(rows), len(folds.features)), rows.dtype)
    multiply(rows, folds.features, np.arange(len(folds.features)), products)
    return products[:n_fits] * folds.inverse_sds


def _working_sets(folds: Folds, capacity: int) -> WorkingSets:
    (n_fits, n_genes), dtype = folds.means.shape, folds.features.dtype
    return WorkingSets(
        sizes=np.zeros(n_fits, np.int64),
        members=np.zeros((n_fits, n_genes), np.bool_),
        genes=np.zeros((n_fits, n_genes), np.int64),
        weights=np.zeros((n_fits, n_genes), dtype),
        previous_weights=np.zeros((n_fits, n_genes), dtype),
        covariances=np.zeros((n_fits, n_genes), dtype),
        grams=np.empty((n_fits, capacity, capacity), dtype),
    )


def _admit(
    folds: Folds, sets: WorkingSets, gradients: np.ndarray, start: np.ndarray, threshold: float
) -> tuple[WorkingSets, bool]:
    """Add the genes whose gradient passes the threshold, and say whether there were any."""
    entering = (np.abs(gradients) > float(threshold)) & ~sets.members
    if not entering.any():
        return sets, False
    needed = (sets.sizes + [np.count_nonzero(fold) for fold in entering]).max()
    n_fits, capacity, _ = sets.grams.shape
    if needed > capacity:
        larger = min(2 * needed, len(folds.features))
        grams = np.empty((n_fits, larger, larger), sets.grams.dtype)
        grams[:, :capacity, :capacity] = sets.grams
        sets = sets._replace(grams=grams)
    admit(folds, sets, entering, start, _sample_rows(folds))
    return sets, True
