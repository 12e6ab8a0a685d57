"""Long work whose rows of numbers are checkpointed in the library, in the scans' own format."""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from precise_core.cohorts.hashing import content_hash
from precise_core.cohorts.storage import library_home
from precise_core.pipelines.pipeline import Failure
from precise_core.progress import Progress, silent
from precise_core.scan.checkpoints import About, Checkpoints, Key, Stored
from precise_core.scan.engine import as_matrix
from precise_core.scan.grid import pipelines_of
from precise_core.study import Pipeline, ScanGrid

SAVE_EVERY_SECONDS = 2.0
MERGE_EVERY_SAVES = 100


@dataclass(frozen=True)
class Workers:
    """Where tasks run: in local processes (by default one a core), or on a Dask cluster."""

    count: int | None = None
    scheduler: str | None = None


LOCAL = Workers()


class Control(ABC):
    """A row of `width` numbers for each key. `identity` is all else that decides the rows."""

    def __init__(self, about: About, keys: Sequence[Key], width: int, *identity: object) -> None:
        self.about, self.keys, self.width = about, list(keys), width
        self.id = content_hash(type(self).__name__, *identity)[:24]

    @abstractmethod
    def _seconds(self, rows: np.ndarray) -> float:
        """The expected CPU time of some rows."""

    @abstractmethod
    def _compute(
        self, rows: np.ndarray, progress: Progress, workers: Workers
    ) -> Generator[Stored, None, None]:
        """Yield the results of some rows as they arrive."""

    @property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(library_home() / "controls" / self.id)

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """Keys x width, with NaN for a row that failed or is pending; and which are pending."""
        stored = self.checkpoints.read()
        results = [stored.get(key) for key in self.keys]
        return as_matrix(results, self.width), np.array([result is None for result in results])

    def seconds_left(self) -> float:
        """Expected CPU time; 0 only once every row is stored."""
        stored = self.checkpoints.read()
        rows = np.flatnonzero([key not in stored for key in self.keys])
        return self._seconds(rows) if len(rows) else 0.0

    def run(self, progress: Progress = silent, workers: Workers = LOCAL) -> None:
        """Compute what is missing, and retry what failed for a passing reason."""
        stored = self.checkpoints.read()
        settled = {key for key, r in stored.items() if not isinstance(r, Failure) or r.final}
        rows = np.flatnonzero([key not in settled for key in self.keys])
        if not len(rows):
            return
        checkpoints, saved_at, saves = self.checkpoints, time.monotonic(), 0
        checkpoints.describe(self.about)
        unsaved: Stored = {}
        try:
            with closing(self._compute(rows, progress, workers)) as stream:
                for results in stream:
                    unsaved |= results
                    if time.monotonic() - saved_at >= SAVE_EVERY_SECONDS:
                        checkpoints.add(unsaved, self.width)
                        unsaved, saved_at, saves = {}, time.monotonic(), saves + 1
                        if saves % MERGE_EVERY_SAVES == 0:
                            checkpoints.merge(self.width)
        finally:
            if unsaved:
                checkpoints.add(unsaved, self.width)
        checkpoints.merge(self.width)


def random_pipelines(grid: ScanGrid, count: int, seed: int) -> list[Pipeline]:
    """A seeded sample of a grid, or all of a small one. A larger sample holds every smaller."""
    pipelines = pipelines_of(grid)
    return [pipelines[n] for n in np.random.default_rng(seed).permutation(len(pipelines))[:count]]
