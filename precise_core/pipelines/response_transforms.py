"""Transforms of the source's response. High means resistant before and after each."""

import numpy as np


def untransformed(response: np.ndarray) -> np.ndarray:
    return response


def logarithm(response: np.ndarray) -> np.ndarray:
    return np.log(_positive(response))


def power_transform(response: np.ndarray) -> np.ndarray:
    """Box-Cox at its maximum-likelihood exponent, which keeps the order whatever its sign.

    The values are taken relative to their geometric mean, so that no exponent overflows or
    rounds their differences away.
    """
    from scipy.optimize import minimize_scalar
    from scipy.special import boxcox

    logs = logarithm(response)
    relative = np.exp(logs - logs.mean())
    # On this scale the likelihood depends on the variance alone.
    best = minimize_scalar(lambda power: np.log(boxcox(relative, power).var()), bracket=(0, 1))
    return boxcox(relative, best.x)


def median_split(response: np.ndarray) -> np.ndarray:
    """1 at or above the median; only above it where the median is also the minimum."""
    return ((response >= np.median(response)) & (response > response.min())).astype(float)


def kmeans_split(response: np.ndarray) -> np.ndarray:
    """1 for the higher of two clusters, at the cut with the least variance within them."""
    ordered = np.sort(response)
    below = np.arange(1, len(ordered))
    between = (ordered - ordered.mean()).cumsum()[:-1] ** 2 / (below * below[::-1])
    return (response > ordered[between.argmax()]).astype(float)


def _positive(response: np.ndarray) -> np.ndarray:
    return response if response.min() > 0 else response - response.min() + 1
