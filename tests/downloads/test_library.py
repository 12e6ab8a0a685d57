"""Renaming, deleting and exporting from the command line, and the Data page's figures."""

import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from precise_core import Cohort, Library, export_cohort
from precise_core.figures.cohorts import expression_chart, tissue_chart
from precise_core.formats.importer import import_cohort


@pytest.fixture
def mine():
    return Library().save(replace(Library().open("demo-pdx"), name="mine", simulated=False))


def test_rename_keeps_the_content_and_refuses_a_taken_name(precise, mine):
    assert precise("rename", "mine", "demo-pdx").code == 1
    assert precise("rename", "MINE", "yours").code == 0
    assert Library().open("yours").content_hash == mine.content_hash
    assert "mine" not in Library().names()


def test_delete_needs_confirming(precise, mine, monkeypatch):
    assert "--yes" in precise("delete", "mine").err
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda question, abort: exit(1))
    assert precise("delete", "mine").code == 1 and "mine" in Library().names()
    assert precise("delete", "mine", "--yes").code == 0 and "mine" not in Library().names()
    assert "simulated" in precise("delete", "demo-pdx", "--yes").err


@pytest.mark.parametrize("name", ["demo-lines", "demo-pdx"])
def test_an_export_imports_again_as_the_same_numbers(precise, tmp_path, name):
    original = Library().open(name)
    assert precise("export", name, "--out", tmp_path / "out.zip").code == 0
    zipfile.ZipFile(tmp_path / "out.zip").extractall(tmp_path)
    assert "SIMULATED" in (tmp_path / "README.txt").read_text()
    tables = (tmp_path / f"{part}.csv" for part in ("expression", "samples", "response", "drugs"))
    again = import_cohort("again", original.kind, *tables, answers={"identifiers": "as-is"})
    pd.testing.assert_frame_equal(again.expression, original.expression)
    assert again.simulated
    assert again.samples["tissue"].equals(original.samples["tissue"])
    first, second = (cohort.responses.select("Transferin") for cohort in (original, again))
    assert (first.screen, first.measure.sign) == (second.screen, second.measure.sign)
    np.testing.assert_allclose(first.values, second.values)


def test_an_export_holds_no_formula_and_can_be_a_subset(tmp_path):
    values = pd.DataFrame([[1.0, -2.0], [3.0, 4.0]], ["=SUM(A1)", "b"], ["@gene", "TP53"])
    notes = pd.DataFrame({"note": ["+cmd", "x"]}, values.index)
    export_cohort(Cohort.from_frame(values, samples=notes), tmp_path / "a.zip", "note=+cmd")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        table = pd.read_csv(archive.open("expression.csv"), index_col=0)
        assert table.to_dict() == {"'=SUM(A1)": {"'@gene": 1, "TP53": -2}}
        assert b"'+cmd" in archive.read("samples.csv")


def test_an_export_must_be_called_zip(precise, tmp_path):
    assert ".zip" in precise("export", "demo-pdx", "--out", tmp_path / "a.csv").err


def cohort_of(tissues, values=None, kind="tumour"):
    ids = [f"s{number}" for number in range(len(tissues))]
    values = np.random.default_rng(0).normal(7, 1, (len(ids), 2000)) if values is None else values
    samples = pd.DataFrame({"tissue": tissues}, ids)
    return Cohort.from_frame(pd.DataFrame(values, ids), kind, kind, samples=samples)


def test_the_distribution_is_a_density_of_the_values_that_are_not_zero():
    values = np.random.default_rng(1).normal(5, 1, (30, 4000))
    values[:, :1000] = 0
    chart = expression_chart(None, cohort_of([None] * 30, values))
    assert "5.0 in tumour" in chart.title and "25%" in chart.how_to_read
    assert np.trapezoid(chart.data["density"], chart.data["expression"]) == pytest.approx(1, 0.03)
    assert chart.data["density"].max() == pytest.approx(1 / np.sqrt(2 * np.pi), 0.06)


@pytest.mark.parametrize("value", [0.0, 3.0])
def test_constant_expression_can_be_drawn(value):
    chart = expression_chart(cohort_of([None], np.full((1, 3), value)), None)
    assert chart.data["density"].notna().all()


def test_tissues_meet_across_vocabularies_and_users_text_stays_text():
    lines = cohort_of(["lung_NSCLC", "lung_SCLC", "<b>odd</b>", None], kind="cell-line")
    chart = tissue_chart(lines, cohort_of(["LUAD"] * 3))
    assert chart.title.startswith("2 of the 4 cell lines") and chart.title.endswith("lung")
    assert chart.data.loc["lung"].tolist() == [2, 3]
    assert "&lt;b&gt;odd&lt;/b&gt;" in chart.figure.data[0].y
    assert tissue_chart(cohort_of([None] * 3), None) is None


def test_rare_tissues_share_a_bar_but_not_a_row_of_the_data():
    chart = tissue_chart(cohort_of([f"place {number}" for number in range(30)]), None)
    assert len(chart.figure.data[0].y) == 12 and len(chart.data) == 30
    assert sum(chart.figure.data[0].x) == pytest.approx(100)
