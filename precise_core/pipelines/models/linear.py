"""Least squares, and ridge with the penalty of Cule and De Iorio."""

import numpy as np

from precise_core.pipelines.models.design import Design, LinearFit

VARIANCE_SHARE = 0.9


def fit_least_squares(design: Design, response: np.ndarray, seed: int = 0) -> LinearFit:
    """The least-norm solution, so that gene order never matters."""
    return design.linear_fit(design.centred.solve(response - response.mean()), response)


def fit_ridge(design: Design, response: np.ndarray, seed: int = 0) -> LinearFit:
    """Ridge on standardised features, whose degrees of freedom match a count of components."""
    if not design.standardised.values.size or np.ptp(response) == 0:
        return design.linear_fit(np.zeros(design.n_features), response)
    penalties, freedom = ridge_candidates(design, response)
    chosen = np.abs(freedom - np.arange(1, len(freedom) + 1)).argmin()
    weights = design.standardised.solve(
        response - response.mean(), penalties[chosen] * design.n_samples
    )
    return design.linear_fit(weights * design.inverse_sd, response)


def ridge_candidates(design: Design, response: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For 1, 2, ... components: the penalty on unit-length features, and its degrees of freedom."""
    centred = response - response.mean()
    values = design.standardised.values / design.n_samples
    # The slack settles an exact tie, as nine of ten principal components make.
    most = np.searchsorted(values.cumsum(), (VARIANCE_SHARE - 1e-9) * values.sum()) + 1
    counts = np.arange(1, most + 1)
    explained = (centred @ design.standardised.vectors[:, :most]) ** 2
    noise = np.maximum(centred @ centred - explained.cumsum(), 0) / (design.n_samples - counts)
    signal = np.maximum((explained / values[:most]).cumsum(), 1e-30 * (centred @ centred))
    penalties = counts * noise / signal
    return penalties, ((values / (values + penalties[:, None])) ** 2).sum(axis=1)
