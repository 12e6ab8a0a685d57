"""Alignments of some of the source's lines, from Gram matrices that all folds share."""

import numpy as np

from precise_core.alignment.centred import Centred
from precise_core.alignment.components import MAX_DOUBLE_SAMPLES
from precise_core.alignment.counts import requested_counts
from precise_core.alignment.factors import Factors
from precise_core.alignment.gram import Grams, leading_coefficients, linear_grams
from precise_core.alignment.pair import CohortPair
from precise_core.alignment.vectors import PrincipalVectors
from precise_core.errors import PreciseError
from precise_core.pipelines.aligned import feature_scales
from precise_core.study import Recipe


class Realigner:
    """What every fold has in common: the kernel and the target's factors."""

    def __init__(self, pair: CohortPair, recipe: Recipe) -> None:
        if recipe.factorisation == "nmf":
            raise PreciseError(
                "NMF would have to be fitted on the genes again in each of 110 folds. "
                "Choose PCA or ICA as the factorisation to cross-validate."
            )
        self.pair, self.recipe = pair, recipe
        self.counts = requested_counts(recipe)
        self.kernel = pair.kernel(recipe.kernel, recipe.gamma)
        products = self.kernel.of_grams(pair.grams).target
        self.target_coefficients = leading_coefficients(products, self.counts.target_factors)
        scores = products @ self.target_coefficients
        self.target_scores = scores - scores.mean(axis=0)


class OuterFold:
    """All lines, centred (and perhaps scaled) by the statistics of the `training` ones."""

    def __init__(self, shared: Realigner, training: np.ndarray) -> None:
        self._shared = shared
        source, _, cross = shared.kernel.of_grams(_fold_grams(shared.pair, training))
        self._exact = source, cross, cross @ shared.target_coefficients, shared.target_scores
        # By their values, so that rounding does not follow the order that the lines came in.
        self._order = self._exact[2][:, :1].sum(axis=1).argsort(kind="stable")
        is_large = training.sum() > MAX_DOUBLE_SAMPLES
        self._rough = tuple(m.astype(np.float32) for m in self._exact) if is_large else self._exact

    def features(self, training: np.ndarray, rough: bool = False) -> np.ndarray:
        """Every line's standardised features, under the alignment of the lines in a mask.

        `rough` allows single precision, which is plenty for choosing a penalty.
        """
        shared, rows = self._shared, self._order[training[self._order]]
        source, cross, lines_on_target, target_scores = self._rough if rough else self._exact
        products = source[rows]
        coefficients = leading_coefficients(products.take(rows, 1), shared.counts.source_factors)
        if not (coefficients.size and shared.target_scores.size):
            raise PreciseError(
                "The training lines of a fold cannot be told apart, so there is nothing to "
                "align. Use a larger source, and leave gamma unset."
            )
        on_source, on_target = (
            scores - scores[rows].mean(axis=0)
            for scores in (products.T @ coefficients, lines_on_target)
        )
        tumours = cross[rows].T @ coefficients
        factors = Factors(
            coefficients.T @ on_target[rows],
            on_source[rows],
            on_target[rows],
            tumours - tumours.mean(axis=0),
            target_scores,
        )
        vectors = PrincipalVectors.of(factors, shared.counts.within(*factors.cosines.shape).vectors)
        source_weights, target_weights = vectors.factor_weights(shared.recipe.interpolation)
        features = on_source @ source_weights + on_target @ target_weights
        return features * feature_scales(features[rows], shared.recipe.interpolation)


def _fold_grams(pair: CohortPair, training: np.ndarray) -> Grams:
    source = pair.source
    if source.scaled:
        own = Centred(source.values[training], source.columns, scaled=True)
        lines = Centred(source.values, source.columns, scaled=True)
        lines.centre, lines.multiplier = own.centre, own.multiplier
        return linear_grams(lines, pair.target)
    products, target, cross = pair.grams
    with_centre = products[training].mean(axis=0)
    products = products - with_centre - with_centre[:, None] + with_centre[training].mean()
    return Grams(products, target, cross - cross[training].mean(axis=0))
