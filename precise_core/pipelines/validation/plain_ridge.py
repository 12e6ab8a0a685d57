"""Held-out predictions of ridge on the genes, the baseline that ignores the target.

Leaving lines out of a ridge fit is a Schur complement of the whole panel's precision matrix. One
eigendecomposition therefore serves every drug and fold, and the lines left out drop out exactly.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from precise_core.alignment.gram import double_centre
from precise_core.pipelines.ridge import PENALTIES, left_out_error, line_patterns, repeated_rows
from precise_core.progress import Progress, silent

STEPS_PER_DECADE = 2


def held_out_ridge(
    gram: np.ndarray,
    responses: np.ndarray,
    patients: np.ndarray,
    folds: np.ndarray,
    progress: Progress = silent,
) -> tuple[np.ndarray, np.ndarray]:
    """Lines x drugs of predictions (NaN where not measured), and folds x drugs of penalties.

    Each fold walks a ladder of penalties to the nearest minimum of its own training lines'
    leave-one-patient-out error.
    """
    order = np.argsort(folds, kind="stable")
    gram, patients, folds = gram[np.ix_(order, order)], patients[order], folds[order]
    units = [_spread(gram, folds != fold) for fold in range(folds.max() + 1)]
    strengths, axes = np.linalg.eigh(double_centre(gram) - max(units) / len(gram))
    # The one negative direction is the constant, which belongs to the intercept.
    strengths, axes = strengths[1:].clip(min=0), axes[:, 1:]

    @cache
    def precision(rung: int) -> np.ndarray:
        root = axes / np.sqrt(strengths + 10 ** (rung / STEPS_PER_DECADE))
        return root @ root.T

    predictions = np.full(responses.shape, np.nan)
    penalties = np.full((len(units), responses.shape[1]), np.nan)
    patterns = line_patterns(~np.isnan(responses[order]))
    for done, (lines, drugs) in enumerate(patterns):
        progress(done / len(patterns), "Plain ridge, for comparison")
        rows, own_folds = order[lines], folds[lines]
        observed = responses[np.ix_(rows, drugs)]
        measured = cache(lambda rung, lines=lines: _restricted(precision(rung), lines))
        for fold in np.unique(own_folds):
            held_out = slice(*own_folds.searchsorted([fold, fold + 1]))
            trial = _Trial(measured, observed, patients[lines], held_out)
            if trial.n_patients < 2:
                continue
            for column, drug in enumerate(drugs):
                rung = _nearest_minimum(partial(trial.error, column), units[fold])
                predictions[rows[held_out], drug] = trial.fit(rung)[1][:, column]
                penalties[fold, drug] = 10 ** (rung / STEPS_PER_DECADE)
    return predictions, penalties


class _Trial:
    """One fold of the drugs that were measured in the same lines."""

    def __init__(
        self,
        precision: Callable[[int], np.ndarray],
        observed: np.ndarray,
        patients: np.ndarray,
        held_out: slice,
    ) -> None:
        self._precision, self._observed, self._held_out = precision, observed, held_out
        self._training = np.delete(np.arange(len(observed)), held_out)
        self._repeats = repeated_rows(patients[self._training])
        self.n_patients = len(self._training) - sum(len(rows) - 1 for rows in self._repeats)
        self._fits: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def error(self, column: int, rung: int) -> float:
        return self.fit(rung)[0][column]

    def fit(self, rung: int) -> tuple[np.ndarray, np.ndarray]:
        """By drug, the training lines' leave-one-out error; and the held-out predictions."""
        if rung not in self._fits:
            precision, held_out, training = self._precision(rung), self._held_out, self._training
            hidden = self._observed.copy()
            hidden[held_out] = 0
            whitener = _whitener(precision[held_out, held_out])
            lost = whitener @ precision[held_out]
            implied = lost @ hidden
            residuals = (precision @ hidden - lost.T @ implied)[training]
            diagonal = (precision.diagonal() - np.einsum("ij,ij->j", lost, lost))[training]
            blocks = [
                precision[np.ix_(rows, rows)] - lost[:, rows].T @ lost[:, rows]
                for rows in map(training.take, self._repeats)
            ]
            errors = left_out_error(residuals, diagonal, self._repeats, blocks)
            self._fits[rung] = errors, -whitener.T @ implied
        return self._fits[rung]


def _nearest_minimum(error: Callable[[int], float], unit: float) -> int:
    """The rungs are the same in every fold, but each starts from its own lines' spread."""
    lowest, rung, highest = (
        round(STEPS_PER_DECADE * np.log10(unit * times))
        for times in (PENALTIES[0], 1, PENALTIES[-1])
    )
    step = 1 if error(rung + 1) < error(rung) else -1
    while lowest <= rung + step <= highest and error(rung + step) < error(rung):
        rung += step
    return rung


def _spread(gram: np.ndarray, lines: np.ndarray) -> float:
    """Some lines' mean squared distance from their centre."""
    block = gram[np.ix_(lines, lines)]
    return block.diagonal().mean() - block.mean()


def _restricted(precision: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """The precision matrix of some lines alone."""
    if lines.all():
        return precision
    missing = precision[~lines]
    lost = _whitener(missing[:, ~lines]) @ missing[:, lines]
    restricted = precision[lines].compress(lines, axis=1)
    restricted -= lost.T @ lost
    return restricted


def _whitener(block: np.ndarray) -> np.ndarray:
    """The inverse of the Cholesky factor: multiplying by it is quicker than solving."""
    return dtrtri(dpotrf(block, lower=True)[0], lower=True, overwrite_c=True)[0]
