"""The scan of one source, target and drug: what the library holds of it, and how to get more."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.hashing import content_hash
from precise_core.cohorts.storage import library_home
from precise_core.pipelines.pipeline import Failure
from precise_core.pipelines.problem import Problem, problem_for
from precise_core.pipelines.training import drug_response
from precise_core.progress import Progress, silent
from precise_core.scan.checkpoints import About, Checkpoints, Key
from precise_core.scan.editions import keys_for
from precise_core.scan.engine import stream_results
from precise_core.scan.grid import pipelines_of
from precise_core.scan.plan import cpu_seconds, plan_tasks
from precise_core.scan.result import ScanResult
from precise_core.study import Pipeline, ScanGrid, Setting


@dataclass(frozen=True, eq=False)
class Scan:
    """Results are stored by content and by pipeline, so every grid reuses every other's."""

    problem: Problem
    about: About

    @classmethod
    def of(cls, source: Cohort, target: Cohort, setting: Setting) -> "Scan":
        problem, response = problem_for(source, target, setting), drug_response(source, setting)
        about = About(
            setting=setting.change(drug=response.drug),
            screen=response.screen,
            measure=response.measure.label,
            n_models=problem.n_training,
            n_genes=len(problem.varying),
            n_constant_genes=len(problem.genes) - len(problem.varying),
            simulated=source.simulated or target.simulated,
            samples=tuple(target.samples.index.sort_values()),
        )
        return cls(problem, about)

    @cached_property
    def id(self) -> str:
        return content_hash(self.problem.content_hash, self.about.samples)[:24]

    @property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(library_home() / "scans" / self.id)

    def keys(self, grid: ScanGrid) -> list[Key]:
        return keys_for(self.problem, pipelines_of(grid))

    def result(self, grid: ScanGrid) -> ScanResult:
        """What has been stored so far. The rest of the grid is `pending`."""
        return self._result(self.keys(grid))

    def cpu_seconds_left(self, grid: ScanGrid) -> float:
        pending = self._pending(grid, self.keys(grid))
        return cpu_seconds(self.problem, plan_tasks(self.problem, pending))

    def run(
        self,
        grid: ScanGrid,
        progress: Progress = silent,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> ScanResult:
        """Run whatever of a grid is not stored yet."""
        keys, checkpoints = self.keys(grid), self.checkpoints
        checkpoints.describe(self.about)
        if pending := self._pending(grid, keys):
            n_samples, requests = len(self.about.samples), [(self.problem, list(pending))]
            stream = stream_results(requests, progress, workers=workers, scheduler=scheduler)
            with closing(stream):
                for _, results in stream:
                    checkpoints.add({pending[p]: r for p, r in results.items()}, n_samples)
            checkpoints.merge(n_samples)
        return self._result(keys)

    def _result(self, keys: list[Key]) -> ScanResult:
        stored = self.checkpoints.read()
        return ScanResult.of(self.about, keys, [stored.get(key) for key in keys])

    def _pending(self, grid: ScanGrid, keys: list[Key]) -> dict[Pipeline, Key]:
        stored = self.checkpoints.read()
        settled = {key for key, r in stored.items() if not isinstance(r, Failure) or r.final}
        return {p: k for p, k in zip(pipelines_of(grid), keys, strict=True) if k not in settled}
