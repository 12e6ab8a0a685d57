"""Epsilon support-vector regression with the defaults of R's e1071."""

import numpy as np
from sklearn import config_context
from sklearn.svm import SVR

from precise_core.pipelines.models.design import Design


def predict_svm(design: Design, response: np.ndarray, seed: int = 0) -> list[np.ndarray]:
    """A radial kernel of width 1 / features, with the features and the response standardised."""
    mean, sd = response.mean(), response.std(ddof=1)
    if np.ptp(response) == 0:
        return [np.full(len(target), mean) for target in design.targets]
    source_kernel, target_kernels = design.shared(_kernels)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVR(kernel="precomputed", C=1, epsilon=0.1, tol=1e-3)
        machine.fit(source_kernel, (response - mean) / sd)
    weights = np.zeros(design.n_samples)
    weights[machine.support_] = machine.dual_coef_[0]
    return [(kernel @ weights + machine.intercept_[0]) * sd + mean for kernel in target_kernels]


def _kernels(design: Design) -> tuple[np.ndarray, list[np.ndarray]]:
    source = design.standardised
    # e1071 divides by the sample standard deviation, and the design by the population's.
    gamma = (1 - 1 / design.n_samples) / max(np.count_nonzero(design.inverse_sd), 1)
    lengths = source.gram.diagonal()

    def kernel(products: np.ndarray, own_lengths: np.ndarray) -> np.ndarray:
        return np.exp(gamma * (2 * products - own_lengths[:, None] - lengths))

    targets = map(design.standardise, design.targets)
    return kernel(source.gram, lengths), [
        kernel(target @ source.matrix.T, np.einsum("ij,ij->i", target, target))
        for target in targets
    ]
