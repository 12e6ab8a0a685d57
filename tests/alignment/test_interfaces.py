"""The commands, and the two pages without a browser."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from precise_core import Cohort, Library, align


def titles(page):
    return " ".join(text.value for text in page.markdown).replace("\\", "")


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def test_align_writes_what_python_gives(precise, tmp_path):
    out, features = tmp_path / "out.csv", tmp_path / "features.csv"
    counts = ["--factors", 12, "--vectors", 5, "--source-subset", "tissue=breast"]
    run = precise(
        "align", "demo-lines", "demo-tumours", *counts, "--out", out, "--features-out", features
    )
    expected = align("demo-lines", "demo-tumours", 12, 5, source_subset="tissue=breast")
    table = pd.read_csv(out)
    assert list(table) == ["vector", "similarity", "tau", "ks", "data"]
    assert_allclose(table.iloc[:, :4], expected.table)
    assert pd.read_csv(features)["side"].value_counts().to_dict() == {"target": 300, "source": 100}
    assert "(simulated)" in run.out


def test_align_with_the_suggested_counts(precise, tmp_path):
    out, variance = tmp_path / "out.csv", tmp_path / "variance.csv"
    cohorts = "align", "demo-lines", "demo-tumours", "--suggested", "--out", out
    assert "share 8 patterns" in precise(*cohorts, "--variance-out", variance).out
    assert pd.read_csv(out)["above_chance"].tolist() == [True] * 8
    assert pd.read_csv(variance).eval("low <= share <= high").all()
    assert "Leave out either" in precise(*cohorts, "--vectors", 3).err


def test_compare_sources_command(precise, tmp_path):
    out = tmp_path / "out.csv"
    run = precise("compare-sources", "demo-lines", "demo-pdx", "demo-tumours", "--out", out)
    assert run.out.index("demo-pdx") < run.out.index("demo-lines")
    assert len(pd.read_csv(out)) == 40


def test_one_click_applies_the_suggested_counts(open_page):
    page = open_page("alignment")
    labelled(page.button, "Use suggested").click().run()
    assert page.session_state["study"].n_vectors == 8
    assert labelled(page.slider, "Vectors").value == 8
    assert "These are the suggested counts" in titles(page)
    labelled(page.button, "Back to the published").click().run()
    assert labelled(page.slider, "Vectors").value == 40


def test_under_a_kernel_the_target_keeps_its_own_count(open_page):
    page = open_page("interpolation", factorisation="nmf", n_factors=5, target="demo-trial-b")
    labelled(page.selectbox, "Kernel").select("rbf").run()
    assert page.session_state["study"].factorisation == "pca"
    page = open_page("interpolation", kernel="rbf")
    labelled(page.slider, "Source factors").set_value(30).run()
    assert labelled(page.slider, "Target factors").value == 150


def test_a_small_cohort_is_told_that_its_counts_adapted(open_page):
    page = open_page("alignment", target="demo-trial-b")
    assert "so 23 are used in place of 70" in page.info[0].value


def test_the_slider_starts_at_the_consensus_and_moves_the_cohorts(open_page):
    page = open_page("interpolation")
    alignment = align("demo-lines", "demo-tumours")
    labelled(page.selectbox, "Pair").select(20).run()
    assert labelled(page.slider, "Position").value == alignment.tau[20]
    labelled(page.slider, "Position").set_value(0.0).run()
    assert f"At 0.00 the cohorts differ by {alignment.vectors.ks_traces[0, 20]:.2f}" in titles(page)
    labelled(page.button, "Go to the consensus").click().run()
    assert f"differ by {alignment.ks[20]:.2f}" in titles(page)


@pytest.mark.parametrize(
    "settings",
    [{}, {"n_factors": 1}, {"kernel": "rbf"}, {"factorisation": "ica"}, {"factorisation": "nmf"}],
    ids=str,
)
def test_every_view_of_three_samples_with_markup_in_their_names(open_page, settings):
    genes = Library().open("demo-lines").genes[:300]
    values = np.random.default_rng(0).normal(8, 1, (3, len(genes)))
    Library().save(Cohort.from_frame(pd.DataFrame(values, ["<b>a</b>", "b", "c"], genes), "three"))
    settings = {"target": "three", "n_factors": 6, **settings}
    assert len(open_page("interpolation", **settings).get("plotly_chart")) == 3
    page = open_page("alignment", **settings)
    views = {"Variance explained": 2, "Samples before and after": 3, "Compare sources": 3}
    for tab, n_charts in views.items():
        page.session_state["alignment_tab"] = tab
        page.run()
        assert not page.exception
        assert len(page.get("plotly_chart")) == n_charts
        assert "<b>a" not in str([json.loads(c.proto.spec) for c in page.get("plotly_chart")])


def test_a_failed_alignment_leaves_its_settings_in_reach(open_page):
    page = open_page("alignment", kernel="rbf", gamma=5.0)
    assert "Leave gamma unset" in page.warning[0].value
    labelled(page.button, "Back to the published").click().run()
    assert not page.warning
