"""One pipeline of the scan as a prediction method."""

import numpy as np
import pandas as pd

from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.fit import Fit, Scorer
from precise_core.pipelines.frozen_pipeline import freeze_pipeline, why_not_frozen
from precise_core.pipelines.pipeline import predict_pipeline
from precise_core.pipelines.problem import problem_for
from precise_core.pipelines.training import TrainingSet
from precise_core.progress import Progress
from precise_core.study import Recipe


def fit_scan_pipeline(
    source: Cohort, target: Cohort, training: TrainingSet, recipe: Recipe, progress: Progress
) -> Fit:
    """The scan reads each drug's response for itself, so `training` only names the drugs."""
    drugs, genes = training.sensitivity.columns, shared_genes(source, target)
    scores = np.empty((target.n_samples, len(drugs)))
    for column, drug in enumerate(drugs):
        progress(column / len(drugs), f"Fitting {drug}")
        problem = problem_for(source, target, recipe.change(drug=drug))
        scores[target.samples.index.argsort(), column] = predict_pipeline(problem, recipe.pipeline)
    reason = why_not_frozen(recipe.pipeline)
    if len(drugs) > 1 and not reason:
        reason = "A pipeline's steps are fitted for one drug. Train one model for each."
    return Fit(
        scores,
        genes,
        scorer=None if reason else lambda: _scorer(source, target, recipe, drugs[0], genes),
        why_not_frozen=reason,
        keeps_unit=recipe.pipeline.response == "none",
    )


def _scorer(source: Cohort, target: Cohort, recipe: Recipe, drug: str, genes: pd.Index) -> Scorer:
    problem = problem_for(source, target, recipe.change(drug=drug))
    frozen = freeze_pipeline(problem, recipe.pipeline)
    return Scorer(genes, frozen.weights[:, None], np.array([frozen.intercept]), frozen.steps.maps)
