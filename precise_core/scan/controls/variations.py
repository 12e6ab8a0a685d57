"""The same pipelines on variations of a scan's problem: other drugs, or held-out models."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from functools import cache

import numpy as np

from precise_core.pipelines.pipeline import Failure
from precise_core.pipelines.problem import Problem
from precise_core.progress import Progress
from precise_core.scan.checkpoints import Stored
from precise_core.scan.controls.control import Control, Workers
from precise_core.scan.editions import keys_for
from precise_core.scan.engine import as_matrix, stream_results
from precise_core.scan.plan import cpu_seconds, plan_tasks
from precise_core.scan.scan import Scan
from precise_core.study import Pipeline


class Variations(Control):
    """Predictions of each pipeline under each named variation, run in the order of `sizes`.

    `sizes` gives each variation's count of target rows, and `problem_of` builds it on demand.
    """

    def __init__(
        self,
        scan: Scan,
        pipelines: Sequence[Pipeline],
        sizes: Mapping[str, int],
        problem_of: Callable[[str], Problem],
        *identity: object,
    ) -> None:
        self.pipelines, self.sizes, self.problem_of = tuple(pipelines), dict(sizes), problem_of
        self._typical = cache(lambda: problem_of(next(iter(sizes))))
        self._cost = cache(self._cost_of)
        own = keys_for(scan.problem, pipelines)
        keys = [key._replace(edition=f"{key.edition}/{name}") for name in sizes for key in own]
        super().__init__(scan.about, keys, max(sizes.values()), *identity)

    def predictions(self) -> dict[str, np.ndarray]:
        """By finished variation, pipelines x its target rows of sensitivity."""
        stored, count, finished = self.checkpoints.read(), len(self.pipelines), {}
        for number, (name, size) in enumerate(self.sizes.items()):
            keys = self.keys[number * count : (number + 1) * count]
            if all(key in stored for key in keys):
                finished[name] = as_matrix([stored[key] for key in keys], self.width)[:, :size]
        return finished

    def _seconds(self, rows: np.ndarray) -> float:
        return sum(map(self._cost, self._by_variation(rows).values()))

    def _cost_of(self, positions: tuple[int, ...]) -> float:
        problem = self._typical()
        return cpu_seconds(problem, plan_tasks(problem, [self.pipelines[n] for n in positions]))

    def _by_variation(self, rows: np.ndarray) -> dict[int, tuple[int, ...]]:
        variations, positions = np.divmod(rows, len(self.pipelines))
        numbers, starts = np.unique(variations, return_index=True)
        groups = (tuple(group.tolist()) for group in np.split(positions, starts[1:]))
        return dict(zip(numbers.tolist(), groups, strict=True))

    def _compute(
        self, rows: np.ndarray, progress: Progress, workers: Workers
    ) -> Generator[Stored, None, None]:
        names, wanted, requests = list(self.sizes), self._by_variation(rows), []
        for number, positions in wanted.items():
            progress(0, f"Preparing {names[number]}")
            requests.append(
                (self.problem_of(names[number]), [self.pipelines[n] for n in positions])
            )
        first_rows = [number * len(self.pipelines) for number in wanted]
        position = {pipeline: n for n, pipeline in enumerate(self.pipelines)}
        stream = stream_results(
            requests, progress, workers=workers.count, scheduler=workers.scheduler
        )
        with closing(stream):
            for request, results in stream:
                yield {
                    self.keys[first_rows[request] + position[pipeline]]: self._padded(result)
                    for pipeline, result in results.items()
                }

    def _padded(self, result: np.ndarray | Failure) -> np.ndarray | Failure:
        if isinstance(result, Failure):
            return result
        return np.pad(result, (0, self.width - len(result)))
