"""Ridge regression for many drugs at once, each with its own missing lines and its own penalty."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from precise_core.progress import Progress, silent

PENALTIES = tuple(10 ** np.arange(-2, 3.1, 0.5))
"""As multiples of the lines' mean squared distance from their centre."""
NUISANCE_WEIGHT = 30
"""Stretches a nuisance column so far that the penalty barely touches it."""

_Trial = tuple[np.ndarray, float, np.ndarray, np.ndarray]
"""Drugs, a penalty, their coefficients under it, and their leave-one-out errors."""


@dataclass(frozen=True, eq=False)
class RidgeFit:
    weights: np.ndarray
    """Features x drugs."""
    intercepts: np.ndarray
    penalties: np.ndarray
    """By drug, in scikit-learn's unit."""


class Ridge:
    """A feature matrix (lines x features), ready to be regressed on.

    `nuisance` (lines x covariates) is regressed out of both responses and features: it takes
    part in the fit, and stays at its mean in predictions.

    Examples
    --------
    >>> features = np.arange(12.0)[:, None]
    >>> Ridge(features).fit(2 * features).weights.round(1)
    array([[2.]])
    """

    def __init__(self, features: np.ndarray, nuisance: np.ndarray | None = None) -> None:
        self._mean = features.mean(axis=0, dtype=float)
        self._features = features - self._mean
        n_lines = len(features)
        self._unit = float(np.vdot(self._features, self._features)) / n_lines or 1.0
        nuisance = np.empty((n_lines, 0)) if nuisance is None else nuisance
        self._nuisance = (nuisance - nuisance.mean(axis=0)) * NUISANCE_WEIGHT * self._unit**0.5

    def fit(
        self,
        responses: np.ndarray,
        patients: np.ndarray | None = None,
        penalties: Sequence[float] = PENALTIES,
        progress: Progress = silent,
    ) -> RidgeFit:
        """Fit each column of `responses` (lines x drugs, NaN where not measured).

        Each drug gets the penalty with the least leave-one-out error. Lines with the same label
        in `patients` are left out together.
        """
        n_lines, n_features = self._features.shape
        measured = ~np.isnan(responses)
        means = np.nanmean(responses, axis=0)
        centred = np.where(measured, responses - means, 0)
        owners = np.arange(n_lines) if patients is None else np.unique_inverse(patients)[1]
        is_wide = n_features > n_lines / 4
        search = self._in_sample_space if is_wide else self._in_feature_space
        best = np.zeros((n_lines if is_wide else n_features, len(means)))
        least, chosen = np.full(len(means), np.inf), np.zeros(len(means))
        scaled = [penalty * self._unit for penalty in penalties]
        done = 0
        for drugs, penalty, coefficients, errors in search(centred, measured, owners, scaled):
            better = errors < least[drugs]
            winners = drugs[better]
            best[:, winners], least[winners] = coefficients[:, better], errors[better]
            chosen[winners] = penalty
            done += len(drugs)
            if done % 50 < len(drugs):
                progress(done / (len(means) * len(scaled)), "Fitting ridge regressions")
        weights = self._features.T @ best if is_wide else best
        measured_centre = (measured * (self._features @ weights)).sum(0) / measured.sum(0)
        return RidgeFit(weights, means - measured_centre - self._mean @ weights, chosen)

    def _in_feature_space(
        self, centred: np.ndarray, measured: np.ndarray, owners: np.ndarray, penalties: list[float]
    ) -> Iterator[_Trial]:
        design = np.hstack([self._features, self._nuisance])
        for lines, drugs in line_patterns(measured):
            own = design[lines] - design[lines].mean(axis=0)
            strengths, axes = np.linalg.eigh(own.T @ own)
            scores, y = own @ axes, centred[np.ix_(lines, drugs)]
            along, repeats = scores.T @ y, repeated_rows(owners[lines])
            for penalty in penalties:
                shrink = 1 / (strengths.clip(min=0) + penalty)
                rotated = shrink[:, None] * along
                blocks = [
                    np.eye(len(rows)) - (scores[rows] * shrink) @ scores[rows].T - 1 / len(y)
                    for rows in repeats
                ]
                diagonal = 1 - scores**2 @ shrink - 1 / len(y)
                errors = left_out_error(y - scores @ rotated, diagonal, repeats, blocks)
                yield drugs, penalty, axes[: len(self._mean)] @ rotated, errors

    def _in_sample_space(
        self, centred: np.ndarray, measured: np.ndarray, owners: np.ndarray, penalties: list[float]
    ) -> Iterator[_Trial]:
        """One decomposition of the whole panel serves every drug: dropping a drug's missing lines
        is a Schur complement of the panel's precision matrix."""
        strengths, axes = self._spectrum
        patterns = line_patterns(measured)
        gaps = np.flatnonzero(~measured.all(axis=1))
        along, squared_axes = axes.T @ centred, axes**2
        for penalty in penalties:
            shrink = 1 / (strengths + penalty)
            whole, diagonal = axes @ (shrink[:, None] * along), squared_axes @ shrink
            gap_rows = (axes[gaps] * shrink) @ axes.T
            for lines, drugs in patterns:
                missing = np.flatnonzero(~lines)
                coupling = gap_rows[gaps.searchsorted(missing)]
                root = cholesky(coupling[:, missing], lower=True, check_finite=False)
                dual = whole[:, drugs]
                dual -= coupling.T @ cho_solve((root, True), dual[missing], check_finite=False)
                dual[missing] = 0
                errors = np.zeros(len(drugs))
                if len(penalties) > 1:
                    lost = solve_triangular(
                        root, coupling[:, lines], lower=True, check_finite=False
                    )
                    repeats, places = repeated_rows(owners[lines]), np.flatnonzero(lines)
                    blocks = [
                        (axes[places[rows]] * shrink) @ axes[places[rows]].T
                        - lost[:, rows].T @ lost[:, rows]
                        for rows in repeats
                    ]
                    own_diagonal = diagonal[lines] - np.einsum("ij,ij->j", lost, lost)
                    errors = left_out_error(dual[lines], own_diagonal, repeats, blocks)
                yield drugs, penalty, dual, errors

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the lines' Gram matrix, without the constant direction, which is the intercept's."""
        gram = self._features @ self._features.T + self._nuisance @ self._nuisance.T
        strengths, axes = np.linalg.eigh(gram - self._unit / len(gram))
        return strengths[1:].clip(min=0), np.ascontiguousarray(axes[:, 1:])


def line_patterns(measured: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each distinct mask of measured lines, with the drugs that have it."""
    drugs_by_mask: dict[bytes, list[int]] = {}
    for drug, mask in enumerate(measured.T):
        drugs_by_mask.setdefault(mask.tobytes(), []).append(drug)
    return [(measured[:, drugs[0]], np.array(drugs)) for drugs in drugs_by_mask.values()]


def repeated_rows(owners: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(owners == owner) for owner in np.flatnonzero(np.bincount(owners) > 1)]


def left_out_error(
    residuals: np.ndarray, diagonal: np.ndarray, repeats: list[np.ndarray], blocks: list[np.ndarray]
) -> np.ndarray:
    """From the residuals and the diagonal (and blocks) of the matrix that makes them."""
    left_out = residuals / diagonal[:, None]
    for rows, block in zip(repeats, blocks, strict=True):
        left_out[rows] = np.linalg.solve(block, residuals[rows])
    return (left_out**2).mean(axis=0)
