"""Could a result be chance, any drug's, or one cohort's? The FORESEE paper's controls."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd
from cachetools.func import lru_cache
from pydantic import Field

from precise_core.errors import PreciseError
from precise_core.evidence.effects import METRICS, many_effects
from precise_core.evidence.roc import both_groups
from precise_core.evidence.specificity import DrugRanking
from precise_core.progress import Progress, silent
from precise_core.scan.controls.across_cohorts import AcrossCohorts
from precise_core.scan.controls.cell_lines import MIN_LINES, CarryOver, CellLineScans
from precise_core.scan.controls.chance import Nulls, guessed_aucs
from precise_core.scan.controls.control import LOCAL, Control, Workers, random_pipelines
from precise_core.scan.controls.gene_labels import GeneLabelNull
from precise_core.scan.controls.other_drugs import MethodOnEveryDrug, pipelines_on_every_drug
from precise_core.scan.controls.variations import Variations
from precise_core.scan.controls.winner import WinnersWorth, replay_choice
from precise_core.scan.scoring import ScanScores
from precise_core.study import Description, Pipeline, ScanGrid
from precise_core.workflows.comparisons import drug_ranking, is_ridge
from precise_core.workflows.prediction import essential
from precise_core.workflows.robustness_trials import (
    Trial,
    TrialScan,
    predictor_nulls,
)

Work = Literal["scans", "drugs", "random-pipelines", "gene-labels", "cell-lines", "carry-over"]


class RobustnessOptions(Description):
    """The sizes of the controls. The defaults are the paper's, but for the grid."""

    grid: ScanGrid = ScanGrid()
    pipelines: int = Field(100, ge=1)
    """How many random pipelines of the grid meet every drug, and the relabelled genes."""
    permutations: int = Field(1000, ge=10, le=10_000)


@dataclass(frozen=True, eq=False, repr=False)
class Robustness:
    """The checks of one trial. Each method runs what the library does not hold yet."""

    trial: Trial
    others: tuple[Trial, ...]
    options: RobustnessOptions
    workers: Workers = LOCAL
    progress: Progress = silent
    _controls: dict[Work, list[Control | TrialScan]] = field(default_factory=dict, init=False)

    def drugs(self, wait: bool = True) -> DrugRanking | None:
        """The drug's rank among all drugs, each trained by the setting's method.

        With `wait=False`, slow methods give the rank among the drugs finished so far, if any.
        """
        trial = self.trial
        if is_ridge(trial.setting):
            return drug_ranking(
                trial.source, trial.target, trial.setting, trial.outcome, self.progress
            )
        return self._ranking("drugs", wait)

    def random_pipelines(self, wait: bool = True) -> DrugRanking | None:
        """The drug's rank among all drugs, by their mean effect under random pipelines."""
        return self._ranking("random-pipelines", wait)

    def predictor(self) -> Nulls:
        """The setting's own AUC beside both nulls."""
        return predictor_nulls(self.trial, self.options.permutations)

    def chance(self, wait: bool = True) -> list[Nulls]:
        """Each cohort's scan beside both nulls, the smallest cohort first.

        With `wait=False`, a gene-label null that has not been run is left out.
        """
        self.run("gene-labels" if wait else "scans")
        found = []
        for trial, control in zip(self.trials, self.controls("gene-labels"), strict=False):
            assert isinstance(control, GeneLabelNull)
            aucs, pending = control.read()
            aucs = aucs[np.isfinite(aucs).all(axis=1)]
            relabelled = aucs if len(aucs) and not pending.any() else None
            observed = trial.scores(self.options.grid).chance.auc
            guesses = guessed_aucs(trial.responders, trial.setting.seed)
            found.append(Nulls(trial.name, trial.endpoint.n, observed, guesses, relabelled))
        return found

    def winner(self) -> WinnersWorth:
        """The best pipeline's AUC in patients who took no part in choosing it."""
        return _worth(self._own_scores())

    def cohorts(self) -> AcrossCohorts:
        """Each cohort's best pipeline in every other, correlations, and enriched settings."""
        if not self.others:
            raise PreciseError(
                "Comparing cohorts needs a second one with a response to a drug of "
                f"{self.trial.source.name}. Import or download a trial, and name it (--with)."
            )
        self.run("scans")
        grid = self.options.grid
        scans = {
            f"{trial.source.noun} for {trial.name}": CellLineScans(trial.scan, grid)
            for trial in self.trials
            if trial.scan.about.n_models >= MIN_LINES
        }
        finished = {n: s for n, s in scans.items() if not s.cross_validation.seconds_left()}
        return AcrossCohorts(
            {trial.name: trial.scores(grid) for trial in self.trials},
            {name: scan.cross_validated_aucs() for name, scan in finished.items()},
        )

    def cell_lines(self) -> pd.DataFrame:
        """By pipeline: its five steps, `auc_models` (five-fold) and `auc_patients`."""
        table = self._own_scores().table
        self.run("cell-lines")
        aucs = CellLineScans(self.trial.scan, self.options.grid).cross_validated_aucs()
        return table[list(Pipeline.model_fields)].assign(auc_models=aucs, auc_patients=table["auc"])

    def carry_over(self) -> CarryOver:
        """Whether the best pipelines on validation models do better on test models and patients."""
        both_groups(self.trial.endpoint.responders)
        self.run("carry-over")
        return CellLineScans(self.trial.scan, self.options.grid).carry_over(self.trial.endpoint)

    @property
    def simulated(self) -> bool:
        trials = self.trial, *self.others
        return self.trial.source.simulated or any(trial.target.simulated for trial in trials)

    @cached_property
    def trials(self) -> list[Trial]:
        return sorted([self.trial, *self.others], key=lambda t: (len(t.responders), t.name))

    @cached_property
    def sample(self) -> list[Pipeline]:
        return random_pipelines(self.options.grid, self.options.pipelines, self.trial.setting.seed)

    def controls(self, work: Work) -> list[Control | TrialScan]:
        if work not in self._controls:
            self._controls[work] = self._plan(work)
        return self._controls[work]

    def seconds_left(self, work: Work) -> float:
        """The expected CPU time of what is missing; 0 once nothing is."""
        return sum(control.seconds_left() for control in self.controls(work))

    def run(self, work: Work, progress: Progress | None = None) -> None:
        report, controls = progress or self.progress, self.controls(work)
        costs = np.array([control.seconds_left() for control in controls])
        edges = np.r_[0, costs.cumsum()] / (costs.sum() or 1)
        for control, start, end in zip(controls, edges, edges[1:], strict=False):
            control.run(partial(_within, report, start, end), self.workers)

    def _plan(self, work: Work) -> list[Control | TrialScan]:
        trial, grid = self.trial, self.options.grid
        cohorts = trial.source, trial.target
        match work:
            case "scans":
                return [TrialScan(each, grid) for each in self.trials]
            case "gene-labels":
                count = self.options.permutations
                nulls = [GeneLabelNull(t.scan, self.sample, t.endpoint, count) for t in self.trials]
                return [*nulls, *self.controls("scans")]
            case "random-pipelines":
                return [pipelines_on_every_drug(*cohorts, trial.scan, tuple(self.sample))]
            case "drugs" if trial.setting.method == "pipeline":
                return [pipelines_on_every_drug(*cohorts, trial.scan, (trial.setting.pipeline,))]
            case "drugs":
                recipe = essential(trial.setting, trial.setting.drug)
                return [MethodOnEveryDrug(*cohorts, trial.scan, recipe)]
            case "cell-lines":
                return [CellLineScans(trial.scan, grid).cross_validation]
            case "carry-over":
                return [CellLineScans(trial.scan, grid).split]

    def _own_scores(self) -> ScanScores:
        both_groups(self.trial.endpoint.responders)
        TrialScan(self.trial, self.options.grid).run(self.progress, self.workers)
        return self.trial.scores(self.options.grid)

    def _ranking(self, work: Work, wait: bool) -> DrugRanking | None:
        if self.trial.endpoint.shape == "groups":
            both_groups(self.trial.endpoint.responders)
        if wait:
            self.run(work)
        [control], trial = self.controls(work), self.trial
        assert isinstance(control, Variations | MethodOnEveryDrug)
        drug, finished = str(trial.setting.drug), control.predictions()
        if drug not in finished:
            return None
        names = np.repeat(list(finished), [len(rows) for rows in finished.values()])
        by_sample = pd.DataFrame(np.vstack(list(finished.values())).T, list(control.about.samples))
        by_patient = trial.endpoint.scores(by_sample).dropna(axis=1)
        if drug not in names[by_patient.columns]:
            raise PreciseError(
                f"None of these pipelines can run for {drug}. The Scan page, or 'precise scan', "
                "gives each one's reason."
            )
        effects = many_effects(by_patient, trial.endpoint).groupby(names[by_patient.columns]).mean()
        ordered = effects.rename_axis("drug").sort_values(ascending=False, kind="stable")
        return DrugRanking(drug, ordered, METRICS[trial.endpoint.shape])

    def __repr__(self) -> str:
        return f"<Robustness: {self.trial.setting.drug} in {self.trial.name}>"


@lru_cache(maxsize=4)
def _worth(scores: ScanScores) -> WinnersWorth:
    seed = scores.scan.about.setting.seed
    return WinnersWorth(
        scores, replay_choice(scores.by_patient.to_numpy(), scores.endpoint.responders, seed)
    )


def _within(progress: Progress, start: float, end: float, share: float, message: str) -> None:
    progress(min(start + share * (end - start), 1.0), message)
