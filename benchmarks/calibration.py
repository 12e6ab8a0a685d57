"""How often the verdict says "supported" when it should not, and when it should.

Real predictions for 100 simulated tumours meet outcomes that are drawn afresh for each
simulation, and go through the same `judge_cohorts` as the dashboard's.

Run: python benchmarks/calibration.py [SIMULATIONS]
"""

import os
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.simulated import simulated_study
from precise_core.evidence.roc import many_aucs
from precise_core.scan.grid import PRESETS
from precise_core.study import ScanGrid, Study
from precise_core.workflows.attempts import attempt_of
from precise_core.workflows.prediction import predict_drug
from precise_core.workflows.scan import run_scan
from precise_core.workflows.verdict import judge_cohorts

DRUG = "Transferin"


def one_setting(
    simulations: int, auc: float = 0.5, patients: int = 100, method: str = "recommended"
) -> pd.DataFrame:
    """A row for each verdict, where half respond and the predictor's true AUC is `auc`."""
    source, target = _cohorts(patients)
    study = Study(drug=DRUG, method=method, target=target.name)
    ranks = predict_drug(source, target, study).sensitivity.rank().to_numpy()
    # The correlation at which a median split of a bivariate normal gives this AUC.
    rho = np.sqrt(2) * np.sin(np.pi / 2 * (auc - 0.5))
    noise = np.random.default_rng(1).standard_normal((simulations, patients))
    benefit = rho * ndtri((ranks - 0.5) / patients) + np.sqrt(1 - rho**2) * noise
    trial, outcomes = _with_outcomes(target, benefit)
    return pd.DataFrame(
        judge_cohorts(source, trial, study.change(outcome=outcome)).as_row() for outcome in outcomes
    )


def best_of_scan(
    simulations: int, grid: ScanGrid, patients: int = 24, recorded: bool = True
) -> pd.DataFrame:
    """A row for each verdict on the pipeline with the best AUC, where outcomes are pure noise."""
    source, target = _cohorts(patients)
    noise = np.random.default_rng(2).standard_normal((simulations, patients))
    trial, outcomes = _with_outcomes(target, noise)
    study = Study(drug=DRUG, method="pipeline", target=trial.name)
    scan = run_scan(source, trial, study, grid, workers=1)
    rows = []
    for outcome in outcomes:
        responders = trial.samples[outcome.column][scan.predictions.columns]
        best = scan.pipeline(int(np.nanargmax(many_aucs(scan.predictions, responders))))
        tried = (attempt_of(study, source, outcome, grid),) if recorded else ()
        chosen = study.change(pipeline=best, outcome=outcome, tried=tried)
        rows.append(judge_cohorts(source, trial, chosen).as_row())
    return pd.DataFrame(rows)


def _cohorts(patients: int) -> tuple[Cohort, Cohort]:
    cohorts = simulated_study().cohorts
    return cohorts["demo-lines"], cohorts["demo-tumours"].take(np.arange(patients))


def _with_outcomes(target: Cohort, benefit: np.ndarray) -> tuple[Cohort, list[Outcome]]:
    responded = benefit > np.median(benefit, axis=1, keepdims=True)
    samples = pd.DataFrame(responded.T.astype(int), target.samples.index).add_prefix("draw ")
    outcomes = [Outcome(column=c, kind="response", drug=DRUG, responders=("1",)) for c in samples]
    return replace(target, samples=samples, outcomes=()), outcomes


def main() -> None:
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    scan = PRESETS["quick"]
    cases = {
        "no signal, 100 patients": lambda: one_setting(n),
        "no signal, 100 patients, precise": lambda: one_setting(n, method="precise"),
        "no signal, 24 patients": lambda: one_setting(n, patients=24),
        "no signal, 24 patients, best of a scan": lambda: best_of_scan(n, scan),
        "the same, with the scan left out of Study.tried": lambda: best_of_scan(n, scan, 24, False),
        "AUC 0.75, 100 patients": lambda: one_setting(n, 0.75),
        "AUC 0.75, 100 patients, precise": lambda: one_setting(n, 0.75, method="precise"),
        "AUC 0.75, 24 patients": lambda: one_setting(n, 0.75, 24),
        "the detectable AUC, 24 patients": lambda: one_setting(
            n, one_setting(1, patients=24)["detectable"][0], 24
        ),
    }
    print("| Case | Settings | Mean AUC | Supported | Contradicted |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        os.environ["PRECISE_HOME"] = home
        for name, simulate in cases.items():
            table = simulate()
            shares = table["verdict"].value_counts(normalize=True)
            print(
                f"| {name} | {table['settings_tried'].max():,} | {table['effect'].mean():.2f} | "
                f"{shares.get('supported', 0):.1%} | {shares.get('contradicted', 0):.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
