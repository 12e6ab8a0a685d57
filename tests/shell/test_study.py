import io

import pandas as pd
import pytest

from pages.widgets.link import from_query, to_query
from precise_core import Outcome, Pipeline, PreciseError, ScanGrid, Study, Subset
from precise_core.formats.export import to_csv
from precise_core.study import AlignmentOptions, Attempt, Setting

OUTCOME = Outcome(column="a,b=c&d", kind="response", responders=("1",), cut=0.5)
STUDY = Study(
    drug="123",
    n_factors=12,
    scale_genes=False,
    gamma=1e-4,
    source_subset=Subset.parse("tissue = breast, lung"),
    pipeline=Pipeline(model="svm"),
    outcome=OUTCOME,
    covariates=("age",),
    scan=ScanGrid(),
    tried=tuple(Attempt(setting=Setting(n_vectors=n), outcome=OUTCOME) for n in range(1, 200)),
)


def test_a_study_survives_a_file_and_a_link(tmp_path):
    (tmp_path / "study.json").write_text(STUDY.to_json())
    assert Study.load(tmp_path / "study.json") == STUDY
    assert from_query(to_query(STUDY)) == (STUDY, [])
    assert sum(map(len, to_query(STUDY).values())) < 2000


def test_a_damaged_link_keeps_what_can_be_read():
    query = {"drug": "Mycfade", "n_factors": "-3", "outcome": "{", "tried": "abcd", "x": "y"}
    study, unreadable = from_query(query)
    assert study == Study(drug="Mycfade")
    assert set(unreadable) == {"n_factors", "outcome", "tried"}


def test_a_part_ignores_the_other_fields():
    other = STUDY.change(drug="another").part(AlignmentOptions)
    assert {STUDY.part(AlignmentOptions)} == {other}
    assert other == AlignmentOptions(n_factors=12, scale_genes=False, gamma=1e-4)


@pytest.mark.parametrize(("text", "cause"), [('{"n_factor": 3}', "n_factor"), ("a,b", "JSON")])
def test_a_bad_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "study.json").write_text(text)
    with pytest.raises(PreciseError, match=cause):
        Study.load(tmp_path / "study.json")


def test_exports_hold_no_formula_and_say_when_they_are_simulated():
    names = pd.Index(["=1+1", "@SUM(A1)", " +cmd", "-3", "plain"], name="sample")
    text = to_csv(pd.DataFrame({"=head": [-1.5, 1, 2, 3, 4]}, names), simulated=True)
    table = pd.read_csv(io.StringIO(text))
    assert table["sample"].tolist() == ["'=1+1", "'@SUM(A1)", "' +cmd", "-3", "plain"]
    assert table["'=head"][0] == -1.5
    assert set(table["data"]) == {"simulated"}
