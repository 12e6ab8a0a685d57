"""Runs the steps of routes on one Problem, and keeps what later routes can use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from precise_core.errors import PreciseError
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.routes import SourceMatrix, TargetVariant
from precise_core.pipelines.row_maps import Adjusted, Affine, Columns, RowMap
from precise_core.pipelines.steps import Step


@dataclass(frozen=True, eq=False)
class Features:
    """The target as a model sees it."""

    rows: np.ndarray
    maps: tuple[RowMap | None, ...]
    """In order, what made `rows` of `Problem.target`. None stands for a step without a map."""

    def then(self, row_map: RowMap) -> "Features":
        return Features(row_map(self.rows), (*self.maps, row_map))

    def after(self, step: Adjusted) -> "Features":
        return Features(step.target, (*self.maps, step.target_map))

    def before_source_map(self, step: Adjusted) -> "Features":
        """In the coordinates that the source had before a step that acts on each gene alone."""
        assert isinstance(step.source_map, Affine)
        return self.then(step.source_map.inverse)


class Workbench:
    """Holds each homogenized pair of matrices, gene list and transformed response once made."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.varying = Columns(problem.varying)
        self.source = self.varying(problem.source[problem.training]).astype(float, order="C")
        self.target = Features(
            self.varying(problem.target).astype(float, order="C"), (self.varying,)
        )
        self.untransformed = problem.response[problem.training]
        self._homogenized: dict[Step, Adjusted] = {}
        self._columns: dict[tuple[Step, Step], Columns] = {}
        self._responses: dict[Step, np.ndarray] = {}

    def response(self, step: Step) -> np.ndarray:
        if step not in self._responses:
            everyone = np.concatenate([self.untransformed, self.problem.other_responses])
            self._responses[step] = step.function(everyone)[: len(self.untransformed)]
        if np.ptp(self._responses[step]) == 0:
            raise PreciseError(
                f"After the transform '{step.name}' all these models have the same response. "
                "Choose another transform, or a wider subset."
            )
        return self._responses[step]

    def preprocessed(self, matrix: SourceMatrix) -> Adjusted:
        """The source that a model is fitted on, beside the target that took the same steps."""
        columns, homogenized = self.columns(matrix), self.homogenized(matrix.homogenizer)
        pair = columns(homogenized.source), columns(homogenized.target)
        return self._run(matrix.features, *pair, columns=columns)

    def features(self, matrix: SourceMatrix, fitted: Adjusted, variant: TargetVariant) -> Features:
        """A variant of the target, in the coordinates of `fitted = preprocessed(matrix)`."""
        homogenized = self.homogenized(variant.homogenizer)
        target = self.target.after(homogenized)
        if variant.homogenizer != matrix.homogenizer:
            assert fitted.target_map is not None
            return (
                target.before_source_map(homogenized)
                .then(self.columns(matrix))
                .then(fitted.target_map)
            )
        target = target.then(self.columns(matrix)).after(fitted)
        if variant.features != matrix.features:
            scaled = variant.features.function(fitted.source, fitted.target)
            return target.after(scaled).before_source_map(scaled)
        return target

    def design(self, fitted: Adjusted, targets: Sequence[Features]) -> Design:
        patients = self.problem.patients
        in_training = None if patients is None else patients[self.problem.training]
        return Design(fitted.source, [target.rows for target in targets], in_training)

    def homogenized(self, step: Step) -> Adjusted:
        if step not in self._homogenized:
            self._homogenized[step] = self._run(step, self.source, self.target.rows)
        return self._homogenized[step]

    def columns(self, matrix: SourceMatrix) -> Columns:
        key = matrix.genes, matrix.filtered_after
        if key not in self._columns:
            source = self.homogenized(matrix.filtered_after).source
            self._columns[key] = Columns(np.sort(self._run(key[0], source, self.untransformed)))
        return self._columns[key]

    def _run(self, step: Step, *arrays: np.ndarray, columns: Columns | None = None) -> Any:
        if step.needs is None:
            return step.function(*arrays)
        by_gene = getattr(self.problem, step.needs)[self.varying.positions]
        return step.function(*arrays, by_gene[columns.positions] if columns else by_gene)
