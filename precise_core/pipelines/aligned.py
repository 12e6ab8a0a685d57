"""PRECISE and TRANSACT as predictors: a regression on the features that two cohorts share."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from precise_core.alignment.align import Alignment, align_cohorts
from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.fit import Fit, Scorer, reciprocal
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.registry import find_model
from precise_core.pipelines.ridge import Ridge
from precise_core.pipelines.training import TrainingSet
from precise_core.progress import Progress
from precise_core.study import Recipe

REGRESSORS = ("ridge", "elasticnet", "lasso", "svm", "rf")
"""Those that the dashboard offers. Any model of the scan will do."""


def alignment_recipe(recipe: Recipe) -> Recipe:
    """TRANSACT takes its published kernel, RBF, unless another non-linear one is chosen."""
    if recipe.method != "transact":
        return recipe.change(kernel="linear", gamma=None)
    return recipe.change(kernel="rbf") if recipe.kernel == "linear" else recipe


def feature_scales(source_features: np.ndarray, interpolation: str) -> np.ndarray:
    """What standardises the source's features. The geodesic flow kernel's keep their ratios."""
    spreads = source_features.std(axis=0)
    if interpolation == "geodesic-flow":
        spreads = np.full_like(spreads, np.sqrt((spreads**2).mean()))
    return reciprocal(np.where(spreads > 1e-9 * spreads.max(), spreads, 0))


def fit_aligned(
    source: Cohort, target: Cohort, training: TrainingSet, recipe: Recipe, progress: Progress
) -> Fit:
    progress(0, "Aligning the cohorts")
    alignment = align_cohorts(source, target, alignment_recipe(recipe))
    lines, tumours = alignment.features(recipe.interpolation)
    scales = feature_scales(lines, recipe.interpolation)
    lines, tumours = lines * scales, tumours * scales
    if recipe.regressor == "ridge":
        fitted = Ridge(lines, training.nuisance).fit(
            training.sensitivity.to_numpy(), source.patients.to_numpy(), progress=progress
        )
        weights, intercepts = fitted.weights, fitted.intercepts
    else:
        model = find_model(recipe.regressor)
        tasks = _tasks(source, training, lines, [tumours, lines], progress)
        if model.fit is None:
            both = [model.predict(design, response, recipe.seed) for design, response in tasks]
            scores, own = (np.column_stack(side) for side in zip(*both, strict=True))
            reason = (
                f"Its regressor ({model.label}) cannot be stored as plain weights. "
                "Choose ridge, elasticnet or lasso."
            )
            return Fit(scores, alignment.genes, own.__getitem__, None, reason, alignment.notes)
        fits = [model.fit(design, response, recipe.seed) for design, response in tasks]
        weights = np.column_stack([fit.coefficients for fit in fits])
        intercepts = np.array([fit.intercept for fit in fits])
    return Fit(
        tumours @ weights + intercepts,
        alignment.genes,
        lambda rows: lines[rows] @ weights + intercepts,
        lambda: _scorer(alignment, recipe, scales[:, None] * weights, intercepts),
        notes=alignment.notes,
    )


def _tasks(
    source: Cohort,
    training: TrainingSet,
    lines: np.ndarray,
    targets: list[np.ndarray],
    progress: Progress,
) -> Iterator[tuple[Design, np.ndarray]]:
    """For each drug, its measured lines in the order of their ids, which seeds the same folds."""
    order = source.samples.index.argsort()
    responses = training.adjusted
    for done, drug in enumerate(responses):
        progress(done / responses.shape[1], f"Fitting {drug}")
        values = responses[drug].to_numpy()
        rows = order[~np.isnan(values[order])]
        features = lines[rows]
        if training.nuisance is not None:
            general = training.nuisance[rows] - training.nuisance[rows].mean()
            features = features - general @ np.linalg.lstsq(general, features)[0]
        yield Design(features, targets, source.patients.to_numpy()[rows]), values[rows]


def _scorer(
    alignment: Alignment, recipe: Recipe, weights: np.ndarray, intercepts: np.ndarray
) -> Scorer:
    """The regression folded into the projection, which leaves one column a drug."""
    projector = alignment.projector(recipe.interpolation)
    folded = projector.weights @ weights
    if alignment.is_linear:
        on_genes = projector.multiplier[:, None] * folded
        return Scorer(alignment.genes, on_genes, intercepts - projector.centre @ on_genes)
    kernel = replace(projector, weights=folded, offset=projector.offset @ weights)
    return Scorer(alignment.genes, np.eye(len(intercepts)), intercepts, (kernel,))
