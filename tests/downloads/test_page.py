"""The Data page without a browser."""

from dataclasses import replace

import pytest

from precise_core import Library, Outcome, Subset, export_cohort
from precise_core.cohorts.gene_sets import gene_sets, stored_gene_list
from precise_core.jobs import Job, Status
from precise_core.study import Attempt, Setting
from tests.downloads import published as files

SAMPLES = [f"S{number}" for number in range(8)]
EXPRESSION = ("my trial.csv", files.log_values(SAMPLES).to_csv().encode(), "text/csv")


def sheet(name, header, cells):
    rows = (f"{sample},{cell}\n" for sample, cell in zip(SAMPLES, cells, strict=False))
    return (name, f"sample,{header}\n{''.join(rows)}".encode(), "text/csv")


class Visit:
    """AppTest forgets which tab and expander are open, so they are set before each run."""

    def __init__(self, page, **open_containers):
        self.page, self.open = page, open_containers
        self.run()

    def run(self):
        for key, value in self.open.items():
            self.page.session_state[key] = value
        self.page.run()
        assert not self.page.exception, self.page.exception[0]
        return self

    def find(self, kind, label):
        return next(w for w in getattr(self.page.main, kind) if label in w.label.replace("\\", ""))

    def set(self, kind, label, value):
        self.find(kind, label).set_value(value)
        return self.run()

    def click(self, label):
        return self.set("button", label, True)

    def drop(self, *uploads):
        self.page.file_uploader[0].set_value(list(uploads))
        return self.run()

    def said(self, kind):
        texts = " ".join(element.value for element in getattr(self.page.main, kind))
        return texts.replace("\\", "").replace("\u2060", "")

    @property
    def buttons(self):
        return [button.label for button in self.page.main.button]

    @property
    def study(self):
        return self.page.session_state["study"]


@pytest.fixture
def visit(open_page):
    def start(tab="Library", annotating=False, **study):
        return Visit(open_page("data", **study), data_tab=tab, annotations_open=annotating)

    return start


@pytest.fixture
def mine():
    return Library().save(replace(Library().open("demo-trial-b"), name="mine", simulated=False))


@pytest.fixture
def jobs_run_here(monkeypatch):
    """In this process, where the catalogue has the hashes of the invented files."""

    def resume(job):
        job._report(Status(state="running"))
        job.work()

    monkeypatch.setattr(Job, "resume", resume)


def test_the_page_opens_on_the_selected_cohorts(visit):
    page = visit()
    assert "Median expression" in page.said("markdown") and "breast" in page.said("markdown")
    assert page.page.dataframe[0].value.loc["demo-lines", "In use"] == "source"
    assert "Yes, delete it" not in page.buttons


def test_a_damaged_cohort_can_be_deleted_while_nothing_selected_opens(visit, mine, home):
    next(home.glob("cohorts/mine/description*")).write_text("broken")
    page = visit(source="gone", target="mine")
    assert "no cohort called 'gone'" in page.said("warning")
    assert page.page.dataframe[0].value.loc["mine", "Origin"].startswith("Damaged")
    page.click("Yes, delete it")
    assert "mine" not in Library().names() and page.study.target == "demo-tumours"


def test_renaming_carries_the_selection_and_the_record_of_attempts(visit, mine):
    subset, outcome = Subset.parse("tissue=breast"), Outcome(column="responder")
    tried = [Attempt(setting=Setting(target="mine"), outcome=outcome)]
    page = visit(target="mine", target_subset=subset, outcome=outcome, tried=tried)
    page.find("text_input", "New name").set_value("../x")
    assert "cannot be a name" in page.click("Change the name").said("error")
    page.find("text_input", "New name").set_value("ours")
    study = page.click("Change the name").study
    assert (study.target, study.target_subset, study.outcome) == ("ours", subset, outcome)
    assert study.tried[0].setting.target == "ours" and "mine" not in Library().names()


def test_a_showcase_offers_nothing_that_writes_or_hands_out_a_cohort(visit, mine, monkeypatch):
    monkeypatch.setenv("PRECISE_SHOWCASE", "demo-lines,mine")
    page = visit("Import", target="mine")
    assert not page.buttons and not page.page.file_uploader and not page.page.tabs
    assert "Export" not in [button.label for button in page.page.get("download_button")]
    assert list(page.page.dataframe[0].value.index) == ["mine", "demo-lines"]


def test_files_are_previewed_overridden_and_only_then_saved(visit):
    page = visit("Import").drop(EXPRESSION, sheet("b.csv", "tissue", ["skin"] * 7))
    assert "8 tumours, 400 genes" in page.said("subheader")
    assert "7 of 8 samples" in page.said("markdown")
    assert page.find("selectbox", "Scale").value == "log2" and "my-trial" not in Library().names()
    page.set("selectbox", "Scale", "as-is").click("Save to the library")
    saved = Library().open("my-trial")
    assert (saved.scale, saved.samples["tissue"].count()) == ("as-is", 7)
    assert page.click("Use as the target").study.target == "my-trial"


def test_an_open_question_blocks_saving(visit):
    scores = [f"{drug},{n}" for drug in ("A",) for n in range(8)]
    page = visit("Import").drop(EXPRESSION, sheet("screen.csv", "drug,score", scores))
    page.set("selectbox", "screen.csv", "response")
    assert page.find("selectbox", "Measure score").value is None
    assert "Save to the library" not in page.buttons
    page.set("selectbox", "Measure score", "higher-is-sensitive").click("Save to the library")
    saved = Library().open("my-trial")
    assert saved.kind == "cell-line" and saved.responses.measure().higher_is_sensitive


def test_an_override_that_fails_can_be_taken_back(visit):
    centred = ("z.csv", (files.log_values(SAMPLES) - 7).to_csv().encode(), "text/csv")
    page = visit("Import").drop(centred).set("selectbox", "Scale", "counts")
    assert "cannot be counts" in page.said("error") and "Save to the library" not in page.buttons
    assert "Save to the library" in page.click("Undo my choices").buttons


def test_a_taken_name_is_replaced_only_on_request(visit, mine):
    page = visit("Import").drop(EXPRESSION).set("text_input", "Name in the library", "mine")
    assert "is taken" in page.click("Save to the library").said("warning")
    assert Library().open("mine") == mine
    page.set("checkbox", "Replace", True).click("Save to the library")
    assert Library().open("mine").n_samples == 8


def test_a_file_that_is_no_table_is_explained(visit):
    page = visit("Import").drop(("../a.csv", b"\0\1\2" * 50, "text/csv"))
    assert "not a table" in page.said("error")


def test_an_exported_zip_is_taken_apart_into_its_roles(visit, tmp_path):
    export_cohort("demo-pdx", tmp_path / "again.zip")
    upload = ("again.zip", (tmp_path / "again.zip").read_bytes(), "application/zip")
    page = visit("Import").drop(upload)
    assert "8 drugs" in page.said("subheader")
    assert page.find("text_input", "Name in the library").value == "again"


def test_one_file_for_each_sample_makes_one_cohort(visit):
    counts = (2 ** files.log_values(SAMPLES[:3])).round().astype(int)
    counts.index = files.genes()["ensembl"]
    uploads = [
        (f"{sample}.htseq.counts", column.to_csv(sep="\t", header=False).encode(), "text/plain")
        for sample, column in counts.items()
    ]
    assert "3 tumours" in visit("Import").drop(*uploads).said("subheader")


def test_annotations_are_previewed_and_added(visit, mine):
    rows = "".join(f"{sample},{n % 3}\n" for n, sample in enumerate(mine.samples.index[:20]))
    page = visit(annotating=True, target="mine")
    page.drop(("grades.csv", f"sample,grade\n{rows}".encode(), "text/csv"))
    assert "20 of 24 samples" in page.said("markdown") and Library().open("mine") == mine
    assert "grade" in page.click("Save the annotations").said("success")
    annotated = Library().open("mine")
    assert annotated.samples["grade"].count() == 20 and annotated.outcomes == mine.outcomes


def test_gene_sets_and_lists_are_added(visit):
    page = visit("Gene sets")
    page.page.file_uploader[0].set_value(("ours.gmt", files.gene_sets()["genes"], "text/plain"))
    page.run().click("Add to the library")
    assert list(gene_sets("ours")) == ["SET_A", "SET_B"] and "cgp, ours" in page.said("markdown")
    page.page.file_uploader[0].set_value(("list.txt", b"TP53\nher2\n", "text/plain"))
    page.run().set("segmented_control", "Add", "The landmark list").click("Add to the library")
    assert stored_gene_list("landmark") == ("ERBB2", "TP53")


def test_one_click_gets_the_real_cohorts_and_another_opens_one(
    visit, publish, mirror, jobs_run_here
):
    publish("real-cohorts")
    page = visit("Download")
    assert "research and teaching" in page.said("caption") and not mirror.requests
    page.click("Get the real cohorts")
    assert "Get the real cohorts" not in page.buttons and stored_gene_list("landmark")
    study = page.click("Docetaxel in a trial").study
    assert (study.source, study.target, study.drug) == ("gdsc", "gse6434", "Docetaxel")


def test_a_refused_file_is_named_and_can_be_brought_by_hand(visit, publish, mirror, jobs_run_here):
    file = publish("gse6434")["expression"]
    mirror.break_for_good(file.url, 403)
    page = visit("Download").set("segmented_control", "Public sources", "Clinical trials")
    page.click("Download and import")
    assert f"Could not get {file.file_name}" in page.said("error")
    assert file.url in page.page.file_uploader[0].label
    page.page.file_uploader[0].set_value(("x.gz", b"<html>", "text/html"))
    assert "web page" in page.run().click("Import these files").said("warning")
    page.page.file_uploader[0].set_value(("any name", mirror.files[file.url], "text/plain"))
    assert "Added gse6434" in page.run().click("Import these files").said("success")
