import zipfile

import pytest

from precise_core import Library
from tests.browser.driver import serve
from tests.downloads import published as files
from tests.downloads.mirror import running_mirror


@pytest.fixture
def mirror():
    with running_mirror() as running:
        yield running


@pytest.fixture
def server(browser, home, mirror):
    with serve(home, env={"PRECISE_MIRROR": mirror.url}) as running:
        yield running


def test_files_are_uploaded_previewed_saved_exported_and_deleted(visit, server, tmp_path):
    samples = [f"P{number}" for number in range(6)]
    (2 ** files.log_values(samples)).round().to_csv(tmp_path / "ward.tsv", sep="\t")
    (tmp_path / "sheet.csv").write_text("sample;stage\n" + "".join(f"{s};II\n" for s in samples))
    dashboard = visit(server).open("data").click("Import")
    page = dashboard.page
    page.locator("input[type=file]").set_input_files(
        [tmp_path / "ward.tsv", tmp_path / "sheet.csv"]
    )
    page.get_by_text("6 of 6 samples are in sheet").wait_for()
    assert "Counts were normalised" in dashboard.settle().text and dashboard.n_charts == 1
    assert "ward" not in Library().names()
    dashboard.choose("Scale", "linear").click("Save to the library")
    page.get_by_text("Saved ward to the library").wait_for()
    assert Library().open("ward").scale == "linear"
    assert "target=ward" in dashboard.settle().click("Use as the target").page.url

    dashboard.click("Library")
    with page.expect_download() as export:
        page.get_by_role("button", name="Export").click()
    assert b'"P5","II"' in zipfile.ZipFile(export.value.path()).read("samples.csv")
    dashboard.click("Delete")
    assert "ward" in Library().names()
    dashboard.click("Yes, delete it")
    assert "ward" not in Library().names()


def test_a_download_runs_as_a_job_that_outlives_a_refresh(visit, server, mirror):
    mirror.files |= files.published("gse123")
    mirror.faults[next(iter(mirror.files))] = ["cut"]
    mirror.flowing.clear()
    dashboard = visit(server).open("data").click("Download").click("Any GEO accession")
    page = dashboard.page
    page.get_by_label("Accession", exact=True).fill("GSE123")
    page.keyboard.press("Enter")
    page.get_by_text("NCBI sets no limit").last.wait_for()
    assert not mirror.requests
    dashboard.settle().click("Download and import")
    page.get_by_role("button", name="Cancel").wait_for()

    dashboard.open("data").click("Download")
    page.get_by_role("button", name="Cancel").wait_for()
    mirror.flowing.set()
    page.get_by_text("Added gse123").wait_for()
    assert Library().open("gse123").n_samples == 6 and len(mirror.requests) == 3
