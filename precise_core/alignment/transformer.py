"""The alignment as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from precise_core.alignment.align import align_arrays
from precise_core.alignment.pair import MIN_SAMPLES
from precise_core.alignment.vectors import Side
from precise_core.errors import PreciseError
from precise_core.study import AlignmentOptions

FLOATS = [np.float64, np.float32]


class ConsensusFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learn what source samples share with a target cohort, and project samples onto that.

    `fit` and `transform` take source samples, so the transformer can stand in a Pipeline under
    cross-validation, which then realigns in every fold. `transform_target` takes tumours.

    Parameters
    ----------
    target
        Samples x genes. Between DataFrames genes are matched by name; otherwise the columns must
        be those of `X`. Without one, `X` is aligned with itself, which gives its own factors.
    n_factors, n_vectors, n_target_factors, scale_genes, factorisation, kernel, gamma, seed
        As in `precise_core.align`.
    interpolation
        `consensus` or `geodesic-flow`; `source` and `target` give the principal vectors.

    Attributes
    ----------
    similarities_, tau_ : ndarray
        By pair of principal vectors.
    genes_ : ndarray
        Positions in `X` of the genes in use.

    Examples
    --------
    >>> lines, tumours = np.random.default_rng(0).normal(size=(2, 30, 100))
    >>> features = ConsensusFeatures(tumours, n_factors=8, n_vectors=3).fit(lines)
    >>> features.transform_target(tumours[:1]).shape
    (1, 3)
    """

    def __init__(
        self,
        target: pd.DataFrame | np.ndarray | None = None,
        n_factors: int | None = None,
        n_vectors: int | None = None,
        *,
        n_target_factors: int | None = None,
        scale_genes: bool | None = None,
        factorisation: Any = "pca",
        kernel: str = "linear",
        gamma: float | None = None,
        interpolation: Side = "consensus",
        seed: int = 0,
    ) -> None:
        self.target = target
        self.n_factors = n_factors
        self.n_vectors = n_vectors
        self.n_target_factors = n_target_factors
        self.scale_genes = scale_genes
        self.factorisation = factorisation
        self.kernel = kernel
        self.gamma = gamma
        self.interpolation = interpolation
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Align the source samples `X` with the target. `y` is ignored."""
        source = validate_data(self, X, dtype=FLOATS, ensure_min_samples=MIN_SAMPLES)
        self.genes_ = np.arange(source.shape[1])
        if self.target is not None and self._by_name(self.target):
            self.genes_ = np.flatnonzero(pd.Index(self.feature_names_in_).isin(list(self.target)))
        source = source[:, self.genes_]
        target = source if self.target is None else self._target_genes(self.target)
        fields = {name: getattr(self, name) for name in AlignmentOptions.model_fields}
        transformer = None if isinstance(self.factorisation, str) else fields.pop("factorisation")
        alignment = align_arrays(source, target, AlignmentOptions.of(**fields), transformer)
        self.similarities_, self.tau_ = alignment.similarities, alignment.tau
        self.source_projector_ = alignment.projector(self.interpolation, cohort="source")
        self.target_projector_ = alignment.projector(self.interpolation)
        self._n_features_out = self.source_projector_.weights.shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features of source samples, about the source's centre in the fit."""
        check_is_fitted(self)
        source = validate_data(self, X, dtype=FLOATS, reset=False)
        return self.source_projector_.project(source[:, self.genes_])

    def transform_target(self, X: Any) -> np.ndarray:
        """The features of tumours, about the target's centre in the fit: one alone will do."""
        check_is_fitted(self)
        return self.target_projector_.project(self._target_genes(X))

    def _by_name(self, table: Any) -> bool:
        return isinstance(table, pd.DataFrame) and hasattr(self, "feature_names_in_")

    def _target_genes(self, table: Any) -> np.ndarray:
        if self._by_name(table):
            names = pd.Index(self.feature_names_in_[self.genes_])
            if names.empty or not names.isin(table.columns).all():
                raise PreciseError(
                    "The tumours lack genes of the source that the alignment needs. Give both as "
                    "samples x genes, with the same kind of gene identifier."
                )
            table = table[names]
        values = check_array(table, dtype=FLOATS)
        if values.shape[1] != len(self.genes_):
            raise PreciseError(
                f"The tumours have {values.shape[1]} genes where the alignment uses "
                f"{len(self.genes_)}. Give the same columns, or DataFrames to match them by name."
            )
        return values
