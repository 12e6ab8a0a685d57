"""Fit pipelines that share a source matrix: one alone, or one task of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precise_core.errors import PreciseError
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.routes import Route, TargetVariant, route_of
from precise_core.pipelines.steps import resolve
from precise_core.pipelines.workbench import Features, Workbench
from precise_core.study import Pipeline


@dataclass(frozen=True)
class Failure:
    """Why a pipeline has no predictions."""

    reason: str
    final: bool = True
    """False where another try may work, as after running out of memory."""

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, PreciseError):
            return cls(str(error))
        return cls(f"It stopped with {type(error).__name__}: {error}", final=False)


def predict_pipeline(problem: Problem, pipeline: Pipeline) -> np.ndarray:
    """The sensitivity of each target row: minus the predicted, transformed response."""
    [result] = run_routes(Workbench(problem), [route_of(resolve(pipeline))])
    if isinstance(result, Failure):
        raise PreciseError(f"This pipeline cannot run. {result.reason}")
    return result


def run_routes(bench: Workbench, routes: Sequence[Route]) -> list[np.ndarray | Failure]:
    """Sensitivities for routes with one `matrix`. A failure reaches only the routes it concerns."""
    matrix = routes[0].matrix
    try:
        fitted = bench.preprocessed(matrix)
    except Exception as error:
        return [Failure.of(error)] * len(routes)
    targets: dict[TargetVariant, Features] = {}
    unreachable: dict[TargetVariant, Failure] = {}
    for variant in dict.fromkeys(route.variant for route in routes):
        try:
            targets[variant] = bench.features(matrix, fitted, variant)
        except Exception as error:
            unreachable[variant] = Failure.of(error)
    design = bench.design(fitted, list(targets.values()))
    results: dict[Route, np.ndarray | Failure] = {}
    for route in routes:
        if route.variant in unreachable:
            results[route] = unreachable[route.variant]
        elif route not in results:
            siblings = [route._replace(variant=variant) for variant in targets]
            try:
                response = bench.response(route.response)
                predictions = route.model.predict(design, response, bench.problem.seed)
                results.update(zip(siblings, map(_as_sensitivity, predictions), strict=True))
            except Exception as error:
                results.update(dict.fromkeys(siblings, Failure.of(error)))
    return [results[route] for route in routes]


def _as_sensitivity(prediction: np.ndarray) -> np.ndarray | Failure:
    if not np.isfinite(prediction).all():
        return Failure("The model predicted missing or infinite values.")
    return -prediction.astype(float)
