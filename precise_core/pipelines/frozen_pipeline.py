"""A fitted pipeline as plain arrays, which scores later samples one at a time."""

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.pipelines.fit import Scorer
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.routes import route_of
from precise_core.pipelines.steps import BUILT_IN, STAGES, resolve
from precise_core.pipelines.workbench import Workbench
from precise_core.study import Pipeline


def why_not_frozen(pipeline: Pipeline) -> str:
    """The reason that a pipeline cannot be saved as a model; empty if it can."""
    steps = resolve(pipeline)
    if steps.model.fit is None:
        return (
            f"The model '{steps.model.name}' has no weights to store: it predicts from the "
            "source's own samples, or from trees grown only where the target's samples lead. "
            "Choose linear, ridge, lasso or elasticnet."
        )
    for stage in ("homogenizer", "features"):
        if (name := getattr(steps, stage).name) not in BUILT_IN[stage]:
            return (
                f"The {STAGES[stage].lower()} '{name}' is Python code, which a model file never "
                "holds. Choose a built-in one."
            )
    return ""


def freeze_pipeline(problem: Problem, pipeline: Pipeline) -> Scorer:
    """Fit a pipeline for later samples. On the target it agrees with `predict_pipeline`."""
    if reason := why_not_frozen(pipeline):
        raise PreciseError(reason)
    bench, route = Workbench(problem), route_of(resolve(pipeline))
    fitted = bench.preprocessed(route.matrix)
    maps = bench.features(route.matrix, fitted, route.variant).maps
    assert route.model.fit is not None
    line = route.model.fit(bench.design(fitted, []), bench.response(route.response), problem.seed)
    steps = tuple(row_map for row_map in maps if row_map is not None)
    weights, intercepts = -line.coefficients[:, None], -np.array([line.intercept])
    return Scorer(pd.Index(problem.genes), weights, intercepts, steps)
