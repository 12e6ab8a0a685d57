"""One pipeline of the scan as a prediction method."""

import numpy as np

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

    def freeze() -> Scorer:
        """Makes the problem afresh, so that a cached Fit does not hold on to its matrices."""
        own = problem_for(source, target, recipe.change(drug=drugs[0]))
        return freeze_pipeline(own, recipe.pipeline)

    return Fit(
        scores,
        genes,
        scorer=None if reason else freeze,
        why_not_frozen=reason,
        keeps_unit=recipe.pipeline.response == "none",
    )
