"""The predictors as scikit-learn estimators.

Each is fitted on the source's expression and response, with the target's expression beside
them, and then predicts samples of the target's kind, each by itself. Predictions are in the unit
and direction of `y`.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from precise_core.alignment.align import align_arrays
from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.aligned import feature_scales
from precise_core.pipelines.baselines import GENE_SPACES
from precise_core.pipelines.recommended import blended_weights, pareto_scaled
from precise_core.pipelines.ridge import Ridge
from precise_core.study import AlignmentOptions, Recipe

_CHECKS: dict[str, Any] = {"dtype": np.float64, "ensure_min_samples": 3}


class _Transfer(BaseEstimator):
    def _beside(self, source: np.ndarray, other: Any) -> np.ndarray:
        """Another cohort on the source's genes. Without one, the source stands in."""
        if other is None:
            return source
        rows = check_array(self._by_name(other), dtype=np.float64)
        if rows.shape[1] != source.shape[1]:
            raise PreciseError(
                f"The source has {source.shape[1]} genes and the other cohort {rows.shape[1]}. "
                "Give both the same genes."
            )
        return rows

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64)

    def _by_name(self, table: Any) -> Any:
        if not (isinstance(table, pd.DataFrame) and hasattr(self, "feature_names_in_")):
            return table
        absent = pd.Index(self.feature_names_in_).difference(table.columns)
        if len(absent):
            raise PreciseError(
                f"{len(absent)} of the source's genes, such as {absent[0]}, are not in the other "
                "cohort. Keep only the genes that both have."
            )
        return table[self.feature_names_in_]


class _OnSharedFeatures(_Transfer):
    def __init__(
        self,
        estimator: Any = None,
        *,
        n_factors: int | None = None,
        n_target_factors: int | None = None,
        n_vectors: int | None = None,
        kernel: str = "linear",
        gamma: float | None = None,
        scale_genes: bool | None = None,
        factorisation: Any = "pca",
        interpolation: str = "consensus",
        seed: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_factors = n_factors
        self.n_target_factors = n_target_factors
        self.n_vectors = n_vectors
        self.kernel = kernel
        self.gamma = gamma
        self.scale_genes = scale_genes
        self.factorisation = factorisation
        self.interpolation = interpolation
        self.seed = seed

    def _align(self, X: np.ndarray, target: Any, unlabelled: Any) -> np.ndarray:
        """The standardised features of `X`."""
        source = X if unlabelled is None else np.vstack([X, self._beside(X, unlabelled)])
        options = {name: getattr(self, name) for name in AlignmentOptions.model_fields}
        transformer = None if isinstance(self.factorisation, str) else options.pop("factorisation")
        recipe = Recipe.of(interpolation=self.interpolation, **options)
        alignment = align_arrays(source, self._beside(source, target), recipe, transformer)
        features = alignment.features(recipe.interpolation)[0]
        self.similarities_, self.tau_ = alignment.similarities, alignment.tau
        self.projector_ = alignment.projector(recipe.interpolation)
        self.scales_ = feature_scales(features, recipe.interpolation)
        return features[: len(X)] * self.scales_

    def _features(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.projector_.project(rows) * self.scales_


class PreciseRegressor(RegressorMixin, _OnSharedFeatures):
    """PRECISE, or with `kernel="rbf"` TRANSACT, followed by a regression.

    Parameters
    ----------
    estimator : scikit-learn regressor, optional
        By default ridge, with its penalty by leave-one-out.
    n_factors, n_target_factors, n_vectors, kernel, gamma, scale_genes, seed
        As for `align`. Counts adapt to small cohorts.
    factorisation : {"pca", "ica", "nmf"} or a linear scikit-learn transformer
    interpolation : {"consensus", "geodesic-flow"}

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> lines, tumours = rng.normal(size=(60, 30)), rng.normal(size=(40, 30))
    >>> model = PreciseRegressor(n_factors=8).fit(lines, lines[:, 0], target=tumours)
    >>> model.predict(tumours[:1]).shape
    (1,)
    """

    def fit(self, X: Any, y: Any, target: Any = None, unlabelled: Any = None) -> Self:
        """`unlabelled` holds further source samples, which inform only the alignment."""
        X, y = validate_data(self, X, y, y_numeric=True, **_CHECKS)
        features = self._align(X, target, unlabelled)
        if self.estimator is None:
            self.estimator_: Any = Ridge(features).fit(y[:, None].astype(float))
        else:
            self.estimator_ = clone(self.estimator).fit(features, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        features = self._features(X)
        if self.estimator is None:
            return features @ self.estimator_.weights[:, 0] + self.estimator_.intercepts[0]
        return self.estimator_.predict(features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # A kernel's vectors are chosen without `y`, and need not span a linear signal.
        tags.regressor_tags.poor_score = self.kernel != "linear"
        return tags


def _classifier_has(method: str) -> Any:
    return available_if(lambda self: self.estimator is None or hasattr(self.estimator, method))


class PreciseClassifier(ClassifierMixin, _OnSharedFeatures):
    """As `PreciseRegressor`, for classes. `estimator` is by default a logistic regression."""

    def fit(self, X: Any, y: Any, target: Any = None, unlabelled: Any = None) -> Self:
        """`unlabelled` holds further source samples, which inform only the alignment."""
        X, y = validate_data(self, X, y, **_CHECKS)
        check_classification_targets(y)
        classifier = LogisticRegression() if self.estimator is None else clone(self.estimator)
        self.estimator_ = classifier.fit(self._align(X, target, unlabelled), y)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.estimator_.predict(features)

    @_classifier_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.estimator_.predict_proba(features)

    @_classifier_has("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.estimator_.decision_function(features)


class TransferRidge(RegressorMixin, _Transfer):
    """The methods that regress on genes.

    Parameters
    ----------
    method : {"recommended", "ridge", "combat-ridge", "raw-ridge"}
        `recommended` is here that method's scaling and regression. Its treatment of the response
        needs a whole screen, which `precise_core.predict` takes.

    Attributes
    ----------
    coef_, intercept_
        On the target's own expression.
    """

    def __init__(self, method: str = "recommended") -> None:
        self.method = method

    def fit(self, X: Any, y: Any, target: Any = None) -> Self:
        spaces = {"recommended": pareto_scaled, **GENE_SPACES}
        if self.method not in spaces:
            raise PreciseError(f"No method '{self.method}'. {did_you_mean(self.method, spaces)}")
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_features=2, **_CHECKS)
        lines, tumours = (
            Cohort.from_frame(pd.DataFrame(rows), name)
            for rows, name in ((X, "the source"), (self._beside(X, target), "the target"))
        )
        space = spaces[self.method](lines, tumours, lines.genes)
        ridge, response = Ridge(space.lines), y[:, None].astype(float)
        if self.method == "recommended":
            weights = blended_weights(space, ridge, response - response.mean(), [[]])
            scorer = space.scorer(weights, response.mean(axis=0))
        else:
            fitted = ridge.fit(response)
            scorer = space.scorer(fitted.weights, fitted.intercepts)
        self.coef_, self.intercept_ = scorer.weights[:, 0], float(scorer.intercepts[0])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._rows(X) @ self.coef_ + self.intercept_
