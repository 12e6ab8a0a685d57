"""Group pipelines into tasks that make each matrix and each fit once, the cheapest first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from precise_core.pipelines.models.registry import Model
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.routes import Route, SourceMatrix, route_of
from precise_core.pipelines.steps import resolve
from precise_core.study import Pipeline

TASK_SECONDS = 5.0
"""The models of one matrix share a task up to about this cost. A task is also a checkpoint."""
SECONDS_A_MILLION_VALUES = 0.02
"""To select, centre and scale a matrix."""


@dataclass(frozen=True)
class Task:
    """Pipelines that are fitted on one source matrix."""

    pipelines: tuple[Pipeline, ...]
    routes: tuple[Route, ...]
    seconds: float
    """Expected CPU time."""


def plan_tasks(problem: Problem, pipelines: Iterable[Pipeline]) -> list[Task]:
    by_matrix: dict[SourceMatrix, dict[Model, dict[Pipeline, Route]]] = defaultdict(dict)
    for pipeline in pipelines:
        route = route_of(resolve(pipeline))
        by_matrix[route.matrix].setdefault(route.model, {})[pipeline] = route
    tasks = [task for m, models in by_matrix.items() for task in _tasks_of(problem, m, models)]
    return sorted(tasks, key=lambda task: task.seconds / len(task.pipelines))


def _tasks_of(
    problem: Problem, matrix: SourceMatrix, by_model: dict[Model, dict[Pipeline, Route]]
) -> list[Task]:
    n_source, n_target = problem.n_training, len(problem.target)
    n_genes = matrix.genes.n_features(len(problem.genes))
    if matrix.genes.needs == "landmarks":
        n_genes = int(problem.landmarks.sum())
    n_features = matrix.features.n_features(n_genes)
    per_million = SECONDS_A_MILLION_VALUES + matrix.features.seconds
    preparation = 1e-3 + per_million * (n_source + n_target) * n_genes / 1e6

    def seconds(model: Model) -> float:
        routes = by_model[model].values()
        n_rows = n_target * len({route.variant for route in routes})
        return len({route.response for route in routes}) * model.cost(n_source, n_features, n_rows)

    tasks: list[Task] = []
    for model in sorted(by_model, key=seconds):
        joins = tasks and tasks[-1].seconds + seconds(model) <= TASK_SECONDS
        start = tasks.pop() if joins else Task((), (), preparation)
        tasks.append(
            Task(
                (*start.pipelines, *by_model[model]),
                (*start.routes, *by_model[model].values()),
                start.seconds + seconds(model),
            )
        )
    return tasks


def cpu_seconds(problem: Problem, tasks: list[Task]) -> float:
    """The expected CPU time of a plan in one process, its homogenizers included."""
    homogenizers = {route.variant.homogenizer for task in tasks for route in task.routes}
    millions = (problem.n_training + len(problem.target)) * len(problem.genes) / 1e6
    return sum(task.seconds for task in tasks) + millions * sum(h.seconds for h in homogenizers)
