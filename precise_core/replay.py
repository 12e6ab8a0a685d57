"""Repeat a Study, and write everything that it leads to."""

from pathlib import Path

import pandas as pd

from precise_core.alignment.align import align_cohorts
from precise_core.cohorts.storage import write_text
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.roc import both_groups
from precise_core.evidence.wording import Verdict
from precise_core.formats.export import write_csv
from precise_core.pipelines.aligned import alignment_recipe
from precise_core.pipelines.methods import find_method
from precise_core.progress import Progress, silent
from precise_core.report import report_on
from precise_core.study import Study
from precise_core.workflows.attempts import settled, with_attempt
from precise_core.workflows.comparisons import with_targets
from precise_core.workflows.evaluation import required_outcome
from precise_core.workflows.inputs import open_cohorts
from precise_core.workflows.prediction import long_table, predict_drug
from precise_core.workflows.scan import run_scan, score_scan

OCCASIONAL_TABLES = {"drugs", "scan"}


def run_study(study: Study | str | Path, out: str | Path, progress: Progress = silent) -> Verdict:
    """Repeat a Study, or the one in a JSON file, and return its verdict.

    The folder `out` gets `study.json`, `report.html`, `predictions.csv`, `alignment.csv` and
    `verdict.csv`. With an outcome it gets `drugs.csv` too, and with a scan `scan.csv`. An earlier
    run's results in that folder are replaced.

    Examples
    --------
    >>> run_study(Study(target="demo-trial-a", drug="Transferin"), "results").kind
    'supported'
    """
    study, folder = study if isinstance(study, Study) else Study.load(study), Path(out)
    is_earlier_run = (folder / "verdict.csv").exists() and (folder / "study.json").exists()
    source, target = open_cohorts(study)
    tables = {"predictions": long_table(predict_drug(source, target, study))}
    options = alignment_recipe(study) if find_method(study.method).aligns else study
    tables["alignment"] = align_cohorts(source, target, options, progress).table
    if grid := study.scan:
        outcome = required_outcome(study, target)
        both_groups(endpoint_for(target, outcome).responders)
        study = with_attempt(study, outcome, grid)
        scan = run_scan(source, target, study, grid, progress=progress)
        tables["scan"] = score_scan(scan, target, outcome).leaderboard
    study = settled(study, source, target)
    verdict = report_on(source, target, study, folder / "report.html", None, progress)
    tables["verdict"] = pd.DataFrame([verdict.as_row()])
    if verdict.ranking:
        tables["drugs"] = with_targets(verdict.ranking.table, source)
    if is_earlier_run:
        for name in OCCASIONAL_TABLES - tables.keys():
            (folder / f"{name}.csv").unlink(missing_ok=True)
    write_text(folder / "study.json", study.to_json())
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv", verdict.simulated)
    return verdict
