"""Seeded cross-validation folds that keep each patient's samples together."""

import numpy as np
from numpy.typing import ArrayLike


def assign_folds(patients: ArrayLike, n_folds: int, seed: int) -> np.ndarray:
    """Each sample's fold, from 0, whatever the order of the samples.

    Folds hold near-equal numbers of patients. With fewer patients than folds, each has its own.
    """
    names, patient_of_sample = np.unique(np.asarray(patients), return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(names)) % n_folds)[patient_of_sample]
