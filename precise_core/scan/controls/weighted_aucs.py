"""The AUCs of many predictors in many resamples of the patients."""

import numpy as np
from numba import njit


def weighted_aucs(predictions: np.ndarray, positive: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Predictors x resamples of AUCs, where `counts` (patients x resamples) repeats patients."""
    counts, order = np.ascontiguousarray(counts, float), predictions.argsort(axis=1)
    ordered = np.ascontiguousarray(np.take_along_axis(predictions, order, axis=1), float)
    won = _pairs_won(ordered, np.ascontiguousarray(order), positive.copy(), counts)
    return won / (counts[positive].sum(axis=0) * counts[~positive].sum(axis=0))


@njit(cache=True, nogil=True)
def _pairs_won(
    ordered: np.ndarray, order: np.ndarray, positive: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """One pass up each row's scores serves all resamples. Ties count half."""
    n_rows, n_patients = order.shape
    won = np.zeros((n_rows, counts.shape[1]))
    beaten = np.empty(counts.shape[1])
    for row in range(n_rows):
        beaten[:], start, own = 0, 0, won[row]
        for end in range(1, n_patients + 1):
            if end < n_patients and ordered[row, end] == ordered[row, start]:
                continue
            # Among ties: half of the non-responders, then the responders, then the other half.
            for turn in range(3):
                for patient in order[row, start:end]:
                    repeats = counts[patient]
                    if positive[patient] and turn == 1:
                        for resample in range(len(own)):
                            own[resample] += repeats[resample] * beaten[resample]
                    elif not positive[patient] and turn != 1:
                        for resample in range(len(own)):
                            beaten[resample] += 0.5 * repeats[resample]
            start = end
    return won
