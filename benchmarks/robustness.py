"""How long the robustness checks take on gdsc to gse6434, beside the plain way to do each.

    python benchmarks/robustness.py [--preset everything]

Needs both cohorts and the landmark genes in the library. If real_scans.py has not stored the
scan, it is run first, untimed. Plain loops are timed on a sample and scaled up.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from sklearn.metrics import roc_auc_score

from precise_core import Library, robustness, run_scan
from precise_core.figures.robustness import chance_charts, drug_charts, winner_charts
from precise_core.figures.scan import best_against_chance
from precise_core.scan import checkpoints
from precise_core.scan.controls.chance import GUESSES
from precise_core.scan.controls.weighted_aucs import weighted_aucs
from precise_core.scan.controls.winner import RESAMPLES
from precise_core.workflows.prediction import predict_drug

SOURCE, TARGET, DRUG = "gdsc", "gse6434", "Docetaxel"
SAMPLED_DRUGS, SAMPLED_AUCS = 10, 300


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def report(what: str, seconds: tuple[float, float], plain: str, plain_cpu: float) -> None:
    wall, cpu = seconds
    print(f"{what}: {wall:.2f} s wall, {cpu:.2f} s CPU")
    print(f"    {plain}: {plain_cpu:,.0f} s CPU ({plain_cpu / cpu:,.0f}x)")


def main(preset: str) -> None:
    source, target = Library().open(SOURCE), Library().open(TARGET)
    checks = robustness(source, target, DRUG, method="precise", grid=preset)
    setting, responders = checks.trial.setting, checks.trial.responders

    ranked = timed(lambda: drug_charts(checks))
    drugs = checks.drugs().effects.index
    recipes = [setting.change(drug=drug) for drug in drugs.sort_values()[:SAMPLED_DRUGS]]
    _, one_by_one = timed(lambda: [predict_drug(source, target, recipe) for recipe in recipes])
    loop = one_by_one * len(drugs) / SAMPLED_DRUGS
    report(f"Rank among {len(drugs)} drugs, alignment included", ranked, "drug by drug", loop)

    checks = robustness(source, target, DRUG, screen="GDSC1", grid=preset)
    run_scan(source, target, checks.trial.setting, preset)
    checkpoints._read_file.cache_clear()

    def open_scan() -> None:
        chance_charts(checks, wait=False)
        best_against_chance(checks.trial.scores(checks.options.grid))

    opened = timed(open_scan)
    scores = checks.trial.scores(checks.options.grid)
    rows = np.resize(scores.by_patient.to_numpy(), (SAMPLED_AUCS, len(responders)))
    one_auc = timed(lambda: [roc_auc_score(responders, row) for row in rows])[1] / SAMPLED_AUCS
    n_pipelines, n_shuffles = len(scores.scored), len(scores.chance.best_by_chance)
    what = f"Open {n_pipelines:,} pipelines: random guesses and corrected best"
    report(what, opened, "roc_auc_score", one_auc * (GUESSES + n_pipelines * n_shuffles))

    weighted_aucs(rows, responders.to_numpy(), np.ones((len(responders), 1)))  # Compiles.
    worth = timed(lambda: winner_charts(checks))
    report("The winner's worth", worth, "roc_auc_score", one_auc * n_pipelines * RESAMPLES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="everything")
    main(parser.parse_args().preset)
