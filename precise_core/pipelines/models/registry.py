"""The scan's models by name, and the way to add one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import isqrt, log2
from typing import Any, Literal

import numpy as np

from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.models.design import Design, LinearFit
from precise_core.pipelines.models.linear import fit_least_squares, fit_ridge

Invariance = Literal["none", "shift", "affine"]
Fit = Callable[[Design, np.ndarray, int], LinearFit]
Predict = Callable[[Design, np.ndarray, int], list[np.ndarray]]
Cost = Callable[[int, int, int], float]


@dataclass(frozen=True)
class Model:
    """A regressor, with what a planner needs to share and order its fits."""

    name: str
    label: str
    predict: Predict
    """`(design, response, seed)` to one vector of predictions for each of the design's targets."""
    cost: Cost
    """`(samples, features, target rows)` to the rough CPU seconds of one fit."""
    invariance: Invariance = "none"
    """What may be done to each feature, in source and target alike, without changing a
    prediction: nothing, adding a constant, or also multiplying by a positive one."""
    fit: Fit | None = None
    """For a linear model, `(design, response, seed)` to its weights."""


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise PreciseError(f"There is no model '{name}'. {did_you_mean(name, MODELS)}")
    return MODELS[name]


def register_model(name: str, regressor: Any, invariance: Invariance = "none") -> Model:
    """Offer a scikit-learn regressor as a model of the scan.

    Parameters
    ----------
    name
        What grids and pipelines call it. The paper's seven names are taken.
    regressor
        Cloned for each fit. Any `random_state` left at None takes the scan's seed.
    invariance
        `shift` or `affine` lets pipelines share fits; see `Model.invariance`.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsRegressor
    >>> register_model("neighbours", KNeighborsRegressor(10), invariance="shift").label
    'KNeighborsRegressor'
    >>> del MODELS["neighbours"]
    """
    if name in PAPER_MODELS:
        raise PreciseError(f"'{name}' is one of the paper's models. Choose another name.")
    if isinstance(regressor, type) or not all(
        hasattr(regressor, method) for method in ("fit", "predict", "get_params")
    ):
        raise PreciseError(
            f"The model '{name}' must be an instance of a scikit-learn regressor, such as "
            "KNeighborsRegressor(n_neighbors=10)."
        )
    predict = partial(_predict_regressor, regressor)
    MODELS[name] = Model(name, type(regressor).__name__, predict, _unknown_cost, invariance)
    return MODELS[name]


def _predict_regressor(
    regressor: Any, design: Design, response: np.ndarray, seed: int
) -> list[np.ndarray]:
    from sklearn.base import clone

    unseeded = [
        name
        for name, value in regressor.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    # Copies, because a regressor may work in place and other models share the design.
    fitted = clone(regressor).set_params(**dict.fromkeys(unseeded, seed))
    fitted.fit(design.source.copy(), response.copy())
    return [np.ravel(fitted.predict(target.copy())).astype(float) for target in design.targets]


def _predict_linear(fit: Fit, design: Design, response: np.ndarray, seed: int) -> list[np.ndarray]:
    weights = fit(design, response, seed)
    return [weights.predict(target) for target in design.targets]


# scikit-learn and Numba take a second each to load, so the models that need them import late.


def _fit_elastic_net(l1_ratio: float, design: Design, response: np.ndarray, seed: int) -> LinearFit:
    from precise_core.pipelines.models.elastic_net import fit_elastic_net

    return fit_elastic_net(design, response, l1_ratio, seed)


def _predict_svm(design: Design, response: np.ndarray, seed: int) -> list[np.ndarray]:
    from precise_core.pipelines.models.svm import predict_svm

    return predict_svm(design, response)


@dataclass(frozen=True)
class ForestSize:
    """A forest's count of trees, and its rule for the count of candidate features a split."""

    n_trees: int
    rule: Literal["third", "root"]

    def n_candidates(self, n_features: int) -> int:
        return max(n_features // 3 if self.rule == "third" else isqrt(n_features), 1)

    def predict(self, design: Design, response: np.ndarray, seed: int) -> list[np.ndarray]:
        from precise_core.pipelines.models.forest import predict_forest

        n_candidates = self.n_candidates(design.n_features)
        return predict_forest(design, response, self.n_trees, n_candidates, seed)

    def cost(self, n: int, p: int, n_targets: int) -> float:
        return 1.3e-10 * self.n_trees * log2(n + 1) * (n * (self.n_candidates(p) + 50) + n_targets)


def _spectral_cost(n: int, p: int, n_targets: int) -> float:
    return 1e-3 + 6e-12 * n * p * min(n, p) + 4e-11 * min(n, p) ** 3


def _path_cost(n: int, p: int, n_targets: int) -> float:
    return 0.01 + 1e-4 * min(n, p) + 3e-8 * n * p


def _svm_cost(n: int, p: int, n_targets: int) -> float:
    return 2e-3 + 4e-8 * n * n + 6e-12 * n * p * n_targets


def _unknown_cost(n: int, p: int, n_targets: int) -> float:
    return 0.05 + 1e-6 * n * p


def _linear(name: str, label: str, fit: Fit, cost: Cost, invariance: Invariance) -> Model:
    return Model(name, label, partial(_predict_linear, fit), cost, invariance, fit)


FORESTS = {"rf": ForestSize(500, "third"), "rf_ranger": ForestSize(10_000, "root")}
L1_RATIOS = {"lasso": 1.0, "elasticnet": 0.5}

MODELS: dict[str, Model] = {
    model.name: model
    for model in (
        _linear("linear", "Linear regression", fit_least_squares, _spectral_cost, "shift"),
        _linear("ridge", "Ridge", fit_ridge, _spectral_cost, "affine"),
        *(
            _linear(name, label, partial(_fit_elastic_net, L1_RATIOS[name]), _path_cost, "affine")
            for name, label in (("lasso", "Lasso"), ("elasticnet", "Elastic net"))
        ),
        Model("svm", "Support vector machine", _predict_svm, _svm_cost, "affine"),
        *(
            Model(name, label, FORESTS[name].predict, FORESTS[name].cost, "affine")
            for name, label in (("rf", "Random forest"), ("rf_ranger", "Random forest (ranger)"))
        ),
    )
}
PAPER_MODELS = tuple(MODELS)
