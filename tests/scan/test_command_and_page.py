import pandas as pd
import pytest

from precise_core.errors import PreciseError
from precise_core.jobs import Job
from precise_core.scan.grid import GUIDELINE
from precise_core.study import ScanGrid
from precise_core.workflows import scan_job
from precise_core.workflows.scan import run_scan, scan_for

SMALL = {"source": "lines", "target": "trial", "drug": "Drug"}
COLUMNS = ["response", "homogenizer", "genes", "features", "model", "auc", "p_adjusted"]


@pytest.fixture
def scan(precise, small, tmp_path):
    common = "scan", "lines", "trial", "--drug", "drug", "--out", tmp_path / "scan.csv"
    return lambda options: precise(*common, "--preset", "guideline", *options.split())


def titles(page):
    return " ".join(text.value.replace("\\", "") for text in page.markdown)


def test_the_command_writes_a_row_a_pipeline(scan, tmp_path):
    run = scan(f"--model ridge,svm --model linear --predictions {tmp_path}/by-sample.csv")
    table = pd.read_csv(tmp_path / "scan.csv")
    assert run.code == 0 and "13 responders" in run.out and "On shuffled outcomes" in run.out
    assert list(table.columns[:7]) == COLUMNS and len(table) == 105
    assert table["auc"].is_monotonic_decreasing and table["p_adjusted"].is_monotonic_increasing
    assert pd.read_csv(tmp_path / "by-sample.csv").shape == (105, 35)


def test_a_number_needs_a_cut_and_a_direction_before_anything_runs(scan, home, tmp_path):
    assert "never guessed" in scan("--outcome months").err
    assert not (home / "scans").exists()
    tables = []
    for options in ("--outcome responder", "--outcome months --cut 6 --higher-is-better"):
        assert scan(options).code == 0
        tables.append(pd.read_csv(tmp_path / "scan.csv"))
    assert tables[0].equals(tables[1])


def test_patients_who_had_another_drug_are_pointed_out(scan):
    assert not scan("").err.strip()
    assert "no evidence about Drug" in scan("--drug-given Another").err


def test_a_scan_in_which_nothing_can_run_fails_with_the_reason(scan, home, tmp_path):
    (home / "genes" / "landmark.txt").unlink()
    run = scan("")
    assert run.code == 1 and "import-genes landmark" in run.err
    assert (pd.read_csv(tmp_path / "scan.csv")["status"] == "failed").sum() == 35


def test_each_view_of_the_page_and_the_recorded_attempt(small, open_page):
    grid = GUIDELINE.change(model=("linear", "ridge"))
    page = open_page("scan", **SMALL, scan=grid)
    assert [metric.label for metric in page.metric][:2] == ["Median AUC of 70", "Best AUC"]
    assert [attempt.scan for attempt in page.session_state["study"].tried] == [grid]
    assert "By homogenizer" in titles(page) and "The best AUC" in titles(page)
    for view, words in [
        ("Leaderboard", "outscores a non-responder"),
        ("Settings", "among the best pipelines"),
        ("Paper's guideline", "The guideline pipelines"),
    ]:
        page.session_state["scan_view"] = view
        assert not page.run().exception and words in titles(page)


def test_a_long_scan_is_offered_with_its_time_and_not_recorded_until_started(open_page):
    page = open_page("scan", target="demo-trial-a", scan=ScanGrid())
    assert page.button("start_scan").label == "Scan 3,920 pipelines"
    assert any(caption.value.startswith("About ") for caption in page.caption)
    assert [attempt.scan for attempt in page.session_state["study"].tried] == [GUIDELINE]
    assert not Job.all()


def test_the_page_explains_pipelines_that_cannot_run(small, home, open_page):
    (home / "genes" / "landmark.txt").unlink()
    page = open_page("scan", **SMALL, scan=GUIDELINE)
    assert "35 pipelines could not run" in page.warning[0].value and not page.metric


def test_a_showcase_refuses_long_scans(monkeypatch, open_page):
    monkeypatch.setenv("PRECISE_SHOWCASE", "demo-lines,demo-trial-a")
    monkeypatch.setattr(scan_job, "SHOWCASE_CPU_SECONDS", 10)
    run_scan("demo-lines", "demo-trial-a", "Transferin", GUIDELINE)
    assert open_page("scan", target="demo-trial-a", scan=ScanGrid()).button("start_scan").disabled
    with pytest.raises(PreciseError, match="only short scans"):
        scan_job.start_scan(scan_for("demo-lines", "demo-trial-a", "Transferin"), ScanGrid())
