import time

import pytest

from precise_core import Library, PreciseError, ScanGrid, robustness
from precise_core.cohorts.cohort import Cohort
from precise_core.jobs import Job
from precise_core.workflows.robustness_job import start_robustness_job

GRID = ScanGrid(
    response=("none",),
    homogenizer=("none", "combat"),
    genes=("landmarkgenes",),
    features=("pca", "none"),
    model=("ridge",),
)
STUDY = {"target": "demo-trial-a", "drug": "Transferin", "scan": GRID}


def text(page):
    assert not page.exception, page.exception
    return " ".join(element.value for element in page.main.markdown).replace("\\", "")


def test_it_opens_on_the_drugs_rank_and_starts_nothing(open_page):
    page = open_page("robustness", **STUDY)
    assert "Transferin ranks 1st of 14 drugs" in text(page)
    assert "The wrong genes rarely reach" in text(page)
    assert not Job.all()
    page.selectbox("study_scan").select(ScanGrid()).run()
    assert page.button("start-random-pipelines").label == "Train every drug by 100 pipelines"


@pytest.mark.parametrize(
    ("tab", "finding"),
    [
        ("Chance", "relabelled genes reach"),
        ("The winner", "took no part in choosing it"),
        ("Other cohorts", "where they were chosen"),
        ("Within the source", "The best pipelines in validation"),
    ],
)
def test_each_tab_shows_its_finding_and_records_the_scan_as_tried(open_page, tab, finding):
    page = open_page("robustness", **STUDY)
    page.session_state["robustness_tab"] = tab
    assert finding in text(page.run())
    assert GRID in [attempt.scan for attempt in page.session_state["study"].tried]


def test_random_pipelines_run_as_a_job(open_page):
    page = open_page("robustness", **STUDY)
    page.button("start-random-pipelines").click().run()
    [job] = Job.all()
    deadline = time.monotonic() + 120
    while job.status().state == "running" and time.monotonic() < deadline:
        time.sleep(0.1)
    assert job.status().state == "done", job.status().message
    assert "Averaged over 4 random pipelines, Transferin ranks 1st of 14" in text(page.run())


def test_a_showcase_refuses_long_work(open_page, monkeypatch):
    monkeypatch.setenv("PRECISE_SHOWCASE", "demo-lines,demo-trial-a")
    page = open_page("robustness", **STUDY | {"scan": ScanGrid(model=("rf_ranger",))})
    assert page.button("start-random-pipelines").disabled
    checks = robustness(
        "demo-lines", "demo-trial-a", "Transferin", grid=ScanGrid(model=("rf_ranger",))
    )
    with pytest.raises(PreciseError, match="only short work"):
        start_robustness_job(checks, "random-pipelines")


def test_a_target_without_outcomes_leads_to_a_trial(open_page):
    Library().save(Cohort.from_frame(Library().open("demo-tumours").expression[:3], "three"))
    page = open_page("robustness", target="three")
    page.main.button[0].click().run()
    assert "Transferin ranks 1st" in text(page)
