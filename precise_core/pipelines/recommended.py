"""The default method."""

from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.baselines import _prepared
from precise_core.pipelines.fit import Fit
from precise_core.pipelines.training import TrainingSet
from precise_core.progress import Progress
from precise_core.study import Recipe


def fit_recommended(
    source: Cohort, target: Cohort, training: TrainingSet, recipe: Recipe, progress: Progress
) -> Fit:
    space, ridge = _prepared(source, target, "ridge", training.general is not None)
    fitted = ridge.fit(training.sensitivity.to_numpy(), penalties=[1.0], progress=progress)
    return space.as_fit(target, fitted.weights, fitted.intercepts)
