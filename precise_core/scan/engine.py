"""Run any pipelines on any Problems. Nothing here knows of cohorts or of the library."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import lru_cache

import numpy as np

from precise_core.pipelines.pipeline import Failure, run_routes
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.workbench import Workbench
from precise_core.progress import Progress, silent
from precise_core.scan.executor import run_tasks
from precise_core.scan.plan import Task, cpu_seconds, plan_tasks
from precise_core.study import Pipeline

Results = dict[Pipeline, np.ndarray | Failure]
Request = tuple[Problem, Sequence[Pipeline]]

WORTH_WORKERS_SECONDS = 4.0
"""Less work than this is done before new processes would have paid for their start."""


def stream_results(
    requests: Sequence[Request],
    progress: Progress = silent,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[int, Results], None, None]:
    """Yield a request's position and some of its results, whenever a task finishes."""
    problems = [problem for problem, _ in requests]
    plans = [plan_tasks(*request) for request in requests]
    # One problem after another, so that a worker holds the matrices of only one.
    tasks = [(number, task) for number, plan in enumerate(plans) for task in plan]
    if workers is None and sum(map(cpu_seconds, problems, plans)) < WORTH_WORKERS_SECONDS:
        workers = 1
    seconds = sum(task.seconds for _, task in tasks)
    left, share = sum(len(task.pipelines) for _, task in tasks), 0.0
    finished = run_tasks(
        _run_task,
        tasks,
        problems,
        workers=workers,
        scheduler=scheduler,
        heartbeat=lambda: progress(share, f"{left:,} pipelines to go"),
    )
    try:
        with closing(finished):
            for (number, task), results in finished:
                left, share = left - len(task.pipelines), share + task.seconds / seconds
                yield number, dict(zip(task.pipelines, results, strict=True))
    finally:
        _workbench.cache_clear()


def as_matrix(results: Sequence[np.ndarray | Failure | None], n_samples: int) -> np.ndarray:
    matrix = np.full((len(results), n_samples), np.nan)
    for row, result in zip(matrix, results, strict=True):
        if isinstance(result, np.ndarray):
            row[:] = result
    return matrix


_workbench = lru_cache(maxsize=1)(Workbench)


def _run_task(problems: list[Problem], numbered: tuple[int, Task]) -> list[np.ndarray | Failure]:
    number, task = numbered
    return run_routes(_workbench(problems[number]), task.routes)
