"""A cohort with its drug and outcome, as the robustness checks see it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.library import Library
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint, endpoint_for
from precise_core.evidence.outcomes import default_outcome
from precise_core.evidence.roc import auc, both_groups, many_aucs
from precise_core.pipelines.fit import gene_matrix, gene_moments, reciprocal
from precise_core.progress import Progress, silent
from precise_core.scan.controls.chance import Nulls, guessed_aucs
from precise_core.scan.controls.control import LOCAL, Workers
from precise_core.scan.controls.gene_labels import label_permutations, relabelled_scores
from precise_core.scan.scan import Scan
from precise_core.scan.scoring import ScanScores
from precise_core.study import ScanGrid, Setting
from precise_core.workflows.inputs import CohortLike, as_cohort
from precise_core.workflows.prediction import gene_weights, predict_drug
from precise_core.workflows.scan import find_scan, scan_for, score_scan

SAMPLES_AT_ONCE = 2000


@dataclass(frozen=True)
class Trial:
    """Patients with an outcome, and the source and setting that are to predict it."""

    source: Cohort
    target: Cohort
    setting: Setting
    outcome: Outcome

    @property
    def name(self) -> str:
        return self.target.name

    @cached_property
    def endpoint(self) -> Endpoint:
        return endpoint_for(self.target, self.outcome)

    @cached_property
    def responders(self) -> pd.Series:
        """By patient. Raises unless there are both kinds, before any long work is begun."""
        both_groups(self.endpoint.responders)
        return self.endpoint.responders

    @cached_property
    def scan(self) -> Scan:
        return scan_for(self.source, self.target, self.setting)

    def scores(self, grid: ScanGrid) -> ScanScores:
        return score_scan(
            find_scan(self.source, self.target, self.setting, grid), self.target, self.outcome
        )

    def beside(self, target: Cohort) -> "Trial":
        """The same source against another cohort's recorded response, to the drug given there."""
        outcome, drug = recorded_response(self.source, target)
        screen = self.setting.screen if drug == self.setting.drug else None
        setting = self.setting.change(
            target=target.name, target_subset=None, drug=drug, screen=screen
        )
        return Trial(self.source, target, setting, outcome)


@dataclass(frozen=True)
class TrialScan:
    """A trial's own scan, with the interface of a `Control`."""

    trial: Trial
    grid: ScanGrid

    @property
    def id(self) -> str:
        return self.trial.scan.id

    def seconds_left(self) -> float:
        trial = self.trial
        finished = not find_scan(trial.source, trial.target, trial.setting, self.grid).n_pending
        return 0.0 if finished else trial.scan.cpu_seconds_left(self.grid)

    def run(self, progress: Progress = silent, workers: Workers = LOCAL) -> None:
        if self.seconds_left():
            self.trial.scan.run(
                self.grid, progress, workers=workers.count, scheduler=workers.scheduler
            )


@lru_cache(maxsize=32)
def recorded_response(source: Cohort, target: Cohort) -> tuple[Outcome, str]:
    """The target's own response, with the source's name for the drug that was given."""
    outcome = default_outcome(target)
    if outcome is None or outcome.kind != "response" or outcome.drug is None:
        raise PreciseError(
            f"{target.name} records no response to a named drug, so it cannot be compared. "
            "Give it the annotations 'drug' and 'responder' with 'precise annotate'."
        )
    both_groups(endpoint_for(target, outcome).responders)
    return outcome, source.require_responses().find_drug(outcome.drug)


def library_trials(source: Cohort) -> dict[str, str]:
    """By cohort with a response to a drug of the source, that drug. A simulated source gets only
    simulated cohorts, and a real one only real cohorts."""
    library, trials = Library(), {}
    cohorts = library.summaries()
    alike = (cohorts["kind"] == "tumour") & (cohorts["simulated"] == source.simulated)
    for name in cohorts.index[alike]:
        with suppress(PreciseError):
            trials[name] = recorded_response(source, library.open(name))[1]
    return trials


def trials_beside(trial: Trial, cohorts: Sequence[CohortLike]) -> tuple[Trial, ...]:
    """One for each further cohort, whatever the repeats."""
    opened = map(as_cohort, [cohorts] if isinstance(cohorts, str) else cohorts)
    by_name = {cohort.name: cohort for cohort in opened if cohort.name != trial.name}
    return tuple(map(trial.beside, by_name.values()))


@lru_cache(maxsize=8)
def predictor_nulls(trial: Trial, permutations: int) -> Nulls:
    """The setting's one predictor beside both nulls. One that is not linear in the genes has no
    gene-label null."""
    source, target, setting, endpoint = trial.source, trial.target, trial.setting, trial.endpoint
    observed = auc(
        endpoint.scores(predict_drug(source, target, setting).sensitivity), trial.responders
    )
    weights, relabelled = gene_weights(source, target, setting), None
    if weights.attrs["exact"]:
        genes = weights.index.sort_values()
        centre, spread = gene_moments(target, genes)
        orders = label_permutations(len(genes), permutations, setting.seed)
        rows = target.samples.index.get_indexer(endpoint.patients.index)
        blocks = []
        for block in np.array_split(rows, -(-len(rows) // SAMPLES_AT_ONCE)):
            z_scores = (gene_matrix(target.take(block), genes) - centre) * reciprocal(spread)
            blocks.append(
                relabelled_scores(z_scores.astype(np.float32), weights[genes].to_numpy(), orders)
            )
        scores = endpoint.scores(pd.DataFrame(np.vstack(blocks), endpoint.patients.index))
        relabelled = many_aucs(scores.T, trial.responders)[None]
    guesses = guessed_aucs(trial.responders, setting.seed)
    return Nulls(trial.name, endpoint.n, np.array([observed]), guesses, relabelled)
