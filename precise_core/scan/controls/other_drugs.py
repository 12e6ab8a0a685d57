"""Predictors trained on every drug, where that is too slow to do in one go."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

import numpy as np
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.pipelines.methods import fit_method
from precise_core.pipelines.models.registry import PAPER_MODELS, find_model
from precise_core.pipelines.problem import Problem, pipeline_recipe, problem_for
from precise_core.pipelines.training import training_set
from precise_core.progress import Progress
from precise_core.scan.checkpoints import Key, Stored
from precise_core.scan.controls.control import Control, Workers
from precise_core.scan.controls.variations import Variations
from precise_core.scan.editions import REVISION
from precise_core.scan.engine import WORTH_WORKERS_SECONDS
from precise_core.scan.executor import run_tasks
from precise_core.scan.scan import Scan
from precise_core.study import Pipeline, Recipe

DRUGS_A_TASK = 8
TYPICAL_VECTORS = 40


@lru_cache(maxsize=2)
def pipelines_on_every_drug(
    source: Cohort, target: Cohort, scan: Scan, pipelines: tuple[Pipeline, ...]
) -> Variations:
    """One variation for each drug, which predicts as that drug's own scan would."""
    recipe = pipeline_recipe(scan.about.setting)

    def problem_of(drug: str) -> Problem:
        own = problem_for(source, target, recipe.change(drug=drug))
        return replace(own, source=scan.problem.source, target=scan.problem.target)

    sizes = dict.fromkeys(_drugs_in_turn(source, recipe), target.n_samples)
    return Variations(scan, pipelines, sizes, problem_of, *_identity(source, target, recipe))


class MethodOnEveryDrug(Control):
    """An aligned method with a regressor that has to be fitted drug by drug."""

    def __init__(self, source: Cohort, target: Cohort, scan: Scan, recipe: Recipe) -> None:
        self.source, self.target, self.recipe = source, target, recipe
        self.drugs = _drugs_in_turn(source, recipe)
        keys = [Key("", "", "", "", recipe.regressor, f"{REVISION}/{drug}") for drug in self.drugs]
        super().__init__(scan.about, keys, target.n_samples, *_identity(source, target, recipe))

    def predictions(self) -> dict[str, np.ndarray]:
        """By finished drug, one row of sensitivities for the target's samples, sorted by id."""
        matrix, pending = self.read()
        return {self.drugs[row]: matrix[[row]] for row in np.flatnonzero(~pending)}

    def _seconds(self, rows: np.ndarray) -> float:
        shape = self.source.n_samples, self.recipe.n_vectors or TYPICAL_VECTORS, self.width
        return len(rows) * find_model(self.recipe.regressor).cost(*shape)

    def _compute(
        self, rows: np.ndarray, progress: Progress, workers: Workers
    ) -> Generator[Stored, None, None]:
        key_of, left = dict(zip(self.drugs, self.keys, strict=True)), len(rows)
        drugs = [self.drugs[row] for row in rows]
        # A regressor that the user added is known only to this process.
        here = (
            self.recipe.regressor not in PAPER_MODELS or self._seconds(rows) < WORTH_WORKERS_SECONDS
        )
        finished = run_tasks(
            _fit_drugs,
            [drugs[start : start + DRUGS_A_TASK] for start in range(0, left, DRUGS_A_TASK)],
            (self.source, self.target, self.recipe),
            workers=workers.count or (1 if here else None),
            scheduler=workers.scheduler,
            heartbeat=lambda: progress(1 - left / len(rows), f"{left:,} drugs to go"),
        )
        with closing(finished):
            for names, scores in finished:
                left -= len(names)
                yield {key_of[name]: row for name, row in zip(names, scores, strict=True)}


def _fit_drugs(shared: tuple[Cohort, Cohort, Recipe], drugs: list[str]) -> np.ndarray:
    source, target, recipe = shared
    fit = fit_method(source, target, training_set(source, recipe, drugs), recipe)
    return fit.scores[target.samples.index.argsort()].T


def _drugs_in_turn(source: Cohort, recipe: Recipe) -> list[str]:
    """The recipe's drug, then the rest shuffled, so that unfinished work is a fair sample."""
    drugs = sorted(training_set(source, recipe).sensitivity.columns)
    shuffled = [drugs[n] for n in np.random.default_rng(recipe.seed).permutation(len(drugs))]
    return sorted(shuffled, key=lambda drug: drug != recipe.drug)


def _identity(source: Cohort, target: Cohort, recipe: Recipe) -> tuple[str, ...]:
    return source.content_hash, target.expression_hash, recipe.change(drug=None).model_dump_json()
