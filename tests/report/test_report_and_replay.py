import base64
import html
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from precise_core import Library, ScanGrid, Study, judge, predict, run_study, write_report
from precise_core.scan.grid import GUIDELINE
from precise_core.workflows.attempts import settled, with_attempt
from precise_core.workflows.inputs import open_cohorts

TRIAL = Study(target="demo-trial-a", drug="Transferin")


def words(path):
    return html.unescape(path.read_text("utf-8").split("<script>")[0])


def study_in(path):
    return base64.b64decode(re.search(r"application/json;base64,([^\"]+)", words(path))[1])


def test_a_reports_study_replays_to_the_same_numbers(precise, tmp_path, home):
    report = tmp_path / "report.html"
    arguments = ["demo-lines", "demo-trial-a", "--drug", "sim-101", "--method", "precise"]
    made = precise("report", *arguments, "--vectors", 9, "--outcome", "pfs_months", "--out", report)
    sentence = made.out.splitlines()[0]
    assert sentence.split(": ", 1)[1][1:] in words(report)
    for part in ("Research use only", "Simulated data", "n_vectors", "Mourragui", "numpy"):
        assert part in words(report)
    assert Library().open("demo-trial-a").content_hash in words(report)

    (tmp_path / "study.json").write_bytes(study_in(report))
    replayed = precise("run", tmp_path / "study.json", "--out", tmp_path / "again")
    assert replayed.out.splitlines()[0] == sentence
    assert (tmp_path / "again" / "report.html").read_text() == report.read_text()
    expected = predict("demo-lines", "demo-trial-a", "Transferin", "precise", n_vectors=9)
    found = pd.read_csv(tmp_path / "again" / "predictions.csv")
    assert found["sensitivity"].tolist() == pytest.approx(expected["sensitivity"].tolist())
    assert len(pd.read_csv(tmp_path / "again" / "alignment.csv")) == 9


def test_a_run_corrects_for_its_scan_and_a_later_one_leaves_nothing_stale(tmp_path, home):
    first = run_study(TRIAL.change(scan=GUIDELINE), tmp_path / "out")
    assert first.n_tried == 36 and len(pd.read_csv(tmp_path / "out" / "scan.csv")) == 35
    assert "The best AUC" in words(tmp_path / "out" / "report.html")
    shutil.rmtree(home / "scans")
    assert run_study(tmp_path / "out" / "study.json", tmp_path / "out").as_row() == first.as_row()
    run_study(TRIAL, tmp_path / "out")
    assert not (tmp_path / "out" / "scan.csv").exists()


def test_a_run_spares_files_that_no_run_wrote(tmp_path):
    (tmp_path / "scan.csv").write_text("mine")
    run_study(TRIAL, tmp_path)
    assert (tmp_path / "scan.csv").read_text() == "mine"


def test_a_scan_that_was_only_selected_is_not_replayed():
    selected = TRIAL.change(scan=ScanGrid())
    kept = settled(selected, *open_cohorts(selected))
    assert kept.scan is None and judge(kept).as_row() == judge(selected).as_row()
    tried = with_attempt(selected, kept.outcome, selected.scan)
    assert settled(tried, *open_cohorts(tried)).scan == selected.scan


@pytest.mark.parametrize("method", ["recommended", "transact", "ridge", "pipeline"])
def test_tables_without_an_outcome_get_a_report_that_says_so(method, tmp_path):
    tumours = Library().open("demo-tumours").expression.head(3)
    sample, out = tumours.index[1], tmp_path / "report.html"
    verdict = write_report("demo-lines", tumours, "Noisomab", None, method, out=out, sample=sample)
    assert verdict.kind == "cannot be judged"
    assert f"Sample {sample}" in words(out) and "Do not rely on this" in words(out)


def test_no_export_holds_a_formula(hostile, tmp_path):
    assert run_study(hostile.change(scan=GUIDELINE), tmp_path / "out").kind == "supported"
    tables = [pd.read_csv(path, dtype=str) for path in (tmp_path / "out").glob("*.csv")]
    cells = pd.concat([table.stack() for table in tables]).dropna()
    assert len(tables) == 5 and cells.str.contains("1+1", regex=False).any()
    assert not cells.str.match(r"\s*[=@+]").any()


def test_bad_requests_write_nothing(precise, tmp_path):
    report = ["report", "demo-lines", "demo-trial-a", "--drug", "Transferin"]
    assert "no sample 'P1'" in precise(*report, "--sample", "P1", "--out", tmp_path / "r.html").err
    (tmp_path / "study.json").write_text(TRIAL.change(target="gone").to_json())
    assert (
        "no cohort called" in precise("run", tmp_path / "study.json", "--out", tmp_path / "o").err
    )
    assert [path.name for path in tmp_path.iterdir()] == ["study.json"]


def test_a_study_in_format_1_replays(tmp_path):
    verdict = run_study(Path(__file__).parents[1] / "fixtures/format-1/study.json", tmp_path)
    assert (verdict.kind, verdict.n_tried) == ("supported", 36)
