"""The gene-label null: fitted models, applied to patients whose genes have been relabelled.

Labels are permuted after the homogenizer. Each label keeps its own mean and spread among the
patients and takes another gene's pattern, so a model still sees values in the range it knows.
Unlike random guesses, this null keeps the structure that the patients' genes share.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.roc import many_aucs
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.pipeline import Failure
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.routes import Route, route_of
from precise_core.pipelines.row_maps import Affine, Columns, Projection, RowMap, standardiser
from precise_core.pipelines.steps import resolve
from precise_core.pipelines.workbench import Workbench
from precise_core.progress import Progress
from precise_core.scan.checkpoints import Stored
from precise_core.scan.controls.control import Control, Workers
from precise_core.scan.editions import keys_for
from precise_core.scan.engine import WORTH_WORKERS_SECONDS
from precise_core.scan.executor import run_tasks
from precise_core.scan.scan import Scan
from precise_core.study import Pipeline

VALUES_AT_ONCE = 50_000_000
"""Of relabelled features for one fit. A forest keeps no trees, so each further lot is a refit."""
VALUES_IN_CACHE = 200_000
SECONDS_A_RELABELLED_VALUE = 6e-9
SECONDS_A_MOVED_WEIGHT = 3e-9


def label_permutations(n_genes: int, count: int, seed: int) -> np.ndarray:
    """Permutations x labels: the gene whose pattern each label takes."""
    orders = np.tile(np.arange(n_genes, dtype=np.int32), (count, 1))
    return np.random.default_rng(seed).permuted(orders, axis=1, out=orders)


def relabelled_scores(z_scores: np.ndarray, weights: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Samples x permutations for a linear score, found by moving the weights, not the patients."""
    moved = np.empty(orders.shape, z_scores.dtype)
    np.put_along_axis(moved, orders, weights[None], axis=1)
    return z_scores @ moved.T


class GeneLabelNull(Control):
    """For each pipeline, its AUC under each permutation. All pipelines meet the same ones."""

    def __init__(
        self, scan: Scan, pipelines: Sequence[Pipeline], endpoint: Endpoint, permutations: int
    ) -> None:
        self.problem, self.endpoint = scan.problem, endpoint
        self.routes = [route_of(resolve(pipeline)) for pipeline in pipelines]
        labels = endpoint.patients.map(endpoint.responders), endpoint.patients
        keys = keys_for(scan.problem, pipelines)
        outcome = pd.concat(labels, axis=1, keys=["responder", "patient"])
        super().__init__(scan.about, keys, permutations, scan.id, outcome, permutations)

    def _seconds(self, rows: np.ndarray) -> float:
        return sum(map(self._task_seconds, self._tasks(rows)))

    def _tasks(self, rows: np.ndarray) -> list[dict[int, Route]]:
        """Routes that share their source matrix and their relabelled patients."""
        tasks: dict[tuple, dict[int, Route]] = defaultdict(dict)
        for row in rows.tolist():
            tasks[self.routes[row][:2]][row] = self.routes[row]
        return list(tasks.values())

    def _task_seconds(self, task: dict[int, Route]) -> float:
        problem, matrix = self.problem, next(iter(task.values())).matrix
        n_genes, n_rows = len(problem.genes), self.width * len(self.endpoint.patients)
        kept = problem.landmarks.sum() if matrix.genes.needs == "landmarks" else n_genes
        n_features = matrix.features.n_features(matrix.genes.n_features(int(kept)))
        per_million = 0.02 + matrix.homogenizer.seconds / 4 + matrix.features.seconds
        seconds, relabels = per_million * problem.n_training * kept / 1e6, False
        for route in task.values():
            if route.model.fit and route.variant.features.name != "zscore_samplewise":
                seconds += route.model.cost(problem.n_training, n_features, 0)
                seconds += SECONDS_A_MOVED_WEIGHT * (n_genes * self.width + 30 * n_rows)
            else:
                lots, relabels = -(-n_rows * n_features // VALUES_AT_ONCE), True
                seconds += lots * route.model.cost(problem.n_training, n_features, n_rows // lots)
        return seconds + relabels * SECONDS_A_RELABELLED_VALUE * n_rows * n_genes

    def _compute(
        self, rows: np.ndarray, progress: Progress, workers: Workers
    ) -> Generator[Stored, None, None]:
        tasks, total, share, left = self._tasks(rows), self._seconds(rows), 0.0, len(rows)
        samples = pd.Index(self.about.samples)
        finished = run_tasks(
            _Relabelling.aucs,
            tasks,
            _Relabelling(self.problem, samples, self.endpoint, self.width),
            workers=workers.count or (1 if total < WORTH_WORKERS_SECONDS else None),
            scheduler=workers.scheduler,
            heartbeat=lambda: progress(share, f"{left:,} pipelines to go on relabelled genes"),
        )
        with closing(finished):
            for task, results in finished:
                share, left = share + self._task_seconds(task) / total, left - len(task)
                yield {self.keys[row]: result for row, result in zip(task, results, strict=True)}


@dataclass(frozen=True, eq=False)
class _Relabelling:
    """What a worker holds."""

    problem: Problem
    samples: pd.Index
    endpoint: Endpoint
    permutations: int

    @cached_property
    def bench(self) -> Workbench:
        return Workbench(self.problem)

    @cached_property
    def orders(self) -> np.ndarray:
        return label_permutations(len(self.problem.varying), self.permutations, self.problem.seed)

    def aucs(self, task: dict[int, Route]) -> list[np.ndarray | Failure]:
        routes = list(task.values())
        try:
            scores = self._scores(routes)
        except Exception as error:
            if len(routes) == 1:
                return [Failure.of(error)]
            # One by one, so that a failure reaches only the pipelines it concerns.
            return [result for row in task for result in self.aucs({row: task[row]})]
        by_sample = (pd.DataFrame(own, self.endpoint.patients.index) for own in scores)
        return [many_aucs(self.endpoint.scores(s).T, self.endpoint.responders) for s in by_sample]

    def _scores(self, routes: list[Route]) -> list[np.ndarray]:
        """For each route, the judged samples x permutations of sensitivity."""
        bench, (matrix, variant, _, _), seed = self.bench, routes[0], self.problem.seed
        fitted = bench.preprocessed(matrix)
        # The first two maps lead to the homogenized target.
        after = bench.features(matrix, fitted, variant).maps[2:]
        maps = [row_map for row_map in after if row_map is not None]
        if len(maps) < len(after):
            raise PreciseError("An added preprocessor cannot be replayed on relabelled genes.")
        patients = bench.homogenized(variant.homogenizer).target
        to_z = standardiser(patients)
        z_scores = to_z(patients[self.samples.get_indexer(self.endpoint.patients.index)])
        maps.insert(0, to_z.inverse)
        design, scores = bench.design(fitted, []), {}
        is_linear = all(isinstance(row_map, Affine | Columns | Projection) for row_map in maps)
        for route in routes:
            if is_linear and route.model.fit:
                line = route.model.fit(design, bench.response(route.response), seed)
                weights = _gene_weights(-line.coefficients, maps, z_scores.shape[1])
                scores[route] = relabelled_scores(z_scores, weights, self.orders)
        others: dict[Route, list] = {route: [] for route in routes if route not in scores}
        n_lots = -(-self.permutations * len(z_scores) * design.n_features // VALUES_AT_ONCE)
        for lot in np.array_split(self.orders, min(n_lots, self.permutations)) if others else ():
            relabelled = Design(design.source, _features(z_scores, maps, lot), design.patients)
            for route, blocks in others.items():
                blocks += route.model.predict(relabelled, bench.response(route.response), seed)
        for route, blocks in others.items():
            scores[route] = -np.concatenate(blocks).reshape(self.permutations, -1).T
        return [scores[route] for route in routes]


def _features(z_scores: np.ndarray, maps: list[RowMap], orders: np.ndarray) -> list[np.ndarray]:
    """The models' view of the patients under each permutation in turn, in blocks of rows."""
    step = max(VALUES_IN_CACHE // z_scores.size, 1)
    blocks = []
    for start in range(0, len(orders), step):
        rows = np.vstack([z_scores.take(order, axis=1) for order in orders[start : start + step]])
        blocks.append(reduce(_apply, maps, rows).astype(np.float32))
    return blocks


def _gene_weights(weights: np.ndarray, maps: list[RowMap], n_genes: int) -> np.ndarray:
    """Carry weights on a model's features back through linear maps, to weights on genes."""
    inputs = accumulate(maps[:-1], _apply, initial=np.zeros((1, n_genes)))
    for row_map, taken in reversed(list(zip(maps, inputs, strict=True))):
        if isinstance(row_map, Affine):
            weights = weights * row_map.scale
        elif isinstance(row_map, Projection):
            weights = row_map.axes @ weights
        elif isinstance(row_map, Columns):
            weights = np.bincount(row_map.positions, weights, taken.size)
    return weights


def _apply(rows: np.ndarray, row_map: RowMap) -> np.ndarray:
    return row_map(rows)
