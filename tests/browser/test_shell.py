"""What holds on every page, in Chromium."""

import json
import shutil

import psutil
import pytest

from app import PAGES
from precise_core import Study, judge, verdict
from tests.browser.driver import serve


@pytest.mark.parametrize("name", PAGES)
def test_every_page_opens_cold_from_its_link_on_real_cohorts(name, real_dashboard):
    path = "" if name == "overview" else name
    guideline = json.dumps({"genes": ["landmarkgenes"], "features": ["pca"], "model": ["linear"]})
    page = real_dashboard.open(f"{path}?source=gdsc&target=gse6434&scan={guideline}").page
    assert page.get_by_role("heading", name=name.title()).first.is_visible()
    assert page.get_by_role("combobox", name="Drug").first.input_value() == "Docetaxel"
    assert real_dashboard.n_charts and "Simulated" not in real_dashboard.text


def test_the_selection_survives_page_changes_and_a_reload(real_dashboard):
    real_dashboard.open("?source=gdsc&target=gse6434").choose("Target", "battle-erlotinib")
    real_dashboard.click("More on the Alignment page").go_to("Prediction").page.reload()
    assert "25 patients given Erlotinib".lower() in real_dashboard.settle().text.lower()


def test_the_server_listens_on_loopback_only(demo_server):
    connections = psutil.Process(demo_server.pid).net_connections()
    assert {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_five_browsers_keep_their_own_selections(visit, demo_server):
    drugs = ["Transferin", "Noisomab", "Cyclostop", "Hormonix", "Mycfade"]
    visitors = [visit(demo_server, width=1000, height=400) for _ in drugs]
    for visitor, drug in zip(visitors, drugs, strict=True):
        visitor.page.goto(f"{demo_server.url}/?drug={drug}")
    for visitor in visitors:
        visitor.settle()
    visitors[0].choose("Drug", "Duoplex")
    for visitor, drug in zip(visitors, ["Duoplex", *drugs[1:]], strict=True):
        effect = verdict("demo-lines", "demo-tumours", drug).finding.effect
        assert f"drug={drug}" in visitor.page.url
        assert f"AUC {effect}" in visitor.text and drug in visitor.text


def test_the_buttons_give_the_pages_report_and_study(dashboard, tmp_path):
    dashboard.open("patient?target=demo-trial-a").choose("Sample", "SIM-PATIENT-A-007")
    assert "007" not in dashboard.page.url
    for label in ("Report", "Study"):
        with dashboard.page.expect_download() as download:
            dashboard.page.get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert "Sample SIM-PATIENT-A-007" in (tmp_path / "report-simulated.html").read_text("utf-8")
    assert judge(Study.load(tmp_path / "study-simulated.json")).statement in dashboard.text


def test_names_with_markup_stay_text_on_the_pages(hostile, visit, home):
    with serve(home) as server:
        dashboard = visit(server).open("?source=lines&target=trial")
        for title in ("Overview", "Prediction", "Patient"):
            assert hostile.drug in dashboard.go_to(title).text.replace("\u2060", "")
            assert not dashboard.page.get_by_test_id("stMain").locator("img").count()
        assert not dashboard.page.evaluate("window.hacked")


def test_a_showcase_serves_only_its_cohorts_and_offers_no_changes(visit, real_home, home):
    shutil.copytree(real_home / "cohorts" / "gse6434", home / "cohorts" / "gse6434")
    with serve(home, "--showcase", "demo-lines", "--showcase", "demo-trial-a") as server:
        dashboard = visit(server).open()
        assert "Supported" in dashboard.text and "Get the real cohorts" not in dashboard.text
        page = dashboard.go_to("Data").page
        assert not page.locator("input[type=file]").count()
        assert not page.get_by_role("button", name="Delete").count()
        assert "no cohort called" in dashboard.open("prediction?target=gse6434").text
        assert not dashboard.n_charts
