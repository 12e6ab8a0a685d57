"""Matching sheets to samples; patients, repeats and normal tissue."""

import pandas as pd
import pytest

from precise_core.errors import PreciseError
from precise_core.formats.importer import understand
from precise_core.formats.sample_ids import match_ids
from precise_core.pipelines.folds import assign_folds

TCGA = ["TCGA-A1-0001-01A", "TCGA-A1-0001-06A", "TCGA-A1-0001-11A", "TCGA-B2-0002-01A"]


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        ("X22RV1", "22Rv1"),
        ("HCC.1954", "HCC-1954"),
        ("X.1004", "X-1004"),
        ("MCF7", "MCF-7"),
        ("007", "7"),
        ("683665", "683665.0"),
        ("TCGA.A1.A0SB.01A.11R.A144.07", "TCGA-A1-A0SB-01"),
        ("TCGA-A1-A0SB-01", "tcga-a1-a0sb"),
        ("TCGA-A1-A0SB", "TCGA-A1-A0SB-06A"),
    ],
)
def test_one_sample_under_two_spellings(own, theirs):
    assert match_ids(pd.Series([own, "other"]), [theirs, "else"]).dropna().tolist() == [theirs]


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (["1-11"], ["11-1"]),
        (["CD44+"], ["CD44-"]),
        (["KMH2"], ["KM-H2", "KMH-2"]),
        (["TCGA-A1-A0SB-01"], ["TCGA-A1-A0SB-11", "TCGA-A1-A0SB-06"]),
        (["TCGA-A1-A0SB"], ["TCGA-A1-A0SB-11"]),
    ],
)
def test_different_samples_are_not_matched(own, theirs):
    assert match_ids(pd.Series(own), theirs).isna().all()


def test_an_exact_match_is_not_shared_with_a_lookalike():
    assert match_ids(pd.Series(["TT", "T.T"]), ["TT"]).fillna("").tolist() == ["TT", ""]


def test_normal_tissue_is_left_out_and_metastases_are_kept(preview):
    cohort = preview(TCGA, samples="patient,age\nTCGA-A1-0001,50\nTCGA-B2-0002,60").require()
    assert cohort.samples["sample_type"].tolist() == [
        "Primary Tumor",
        "Metastatic",
        "Primary Tumor",
    ]
    assert cohort.patients.tolist() == ["TCGA-A1-0001", "TCGA-A1-0001", "TCGA-B2-0002"]
    assert cohort.samples["age"].tolist() == [50, 50, 60]
    assert "normal tissue, left out: 1 (TCGA-A1-0001-11A)" in " ".join(cohort.notes)
    assert preview(TCGA, answers={"normals": "keep"}).require().n_samples == 4


@pytest.mark.parametrize(
    ("column", "values", "kept"),
    [
        ("Sample Type", "Primary,Adjacent Normal,Metastasis", "ac"),
        ("group", "tumour,non-tumour,tumour", "ac"),
        ("group", "LumA,Normal,Basal", "abc"),
        ("subtype", "LumA,Normal,Basal", "abc"),
        ("tissue", "breast,normal-like tumour,breast", "abc"),
    ],
)
def test_normal_tissue_named_by_the_sheet(preview, column, values, kept):
    sheet = pd.DataFrame({"id": list("abc"), column: values.split(",")}).to_csv(index=False)
    assert "".join(preview(samples=sheet).require().samples.index) == kept


def test_a_repeated_cell_line_never_straddles_folds(logged, write):
    ids = [f"line{n}" for n in range(20)] + ["line0", "line1.1", "copy"]
    names = pd.DataFrame({"sample": [*ids[:20], "copy"], "name": [*ids[:20], "LINE2"]})
    path = write("t.csv", logged(ids).to_csv())
    cohort = understand("x", "cell-line", path, names).require()
    assert (cohort.n_samples, cohort.patients.nunique()) == (23, 20)
    for seed in range(5):
        folds = assign_folds(cohort.patients.to_numpy(), 5, seed)
        assert list(folds[:3]) == list(folds[20:])


def test_the_id_column_is_found_by_its_content(preview):
    shown = preview(samples="n,lab code,age\n1,C,30\n2,A,10\n3,Z,99")
    assert shown.require().samples["age"].dropna().to_dict() == {"a": 10, "c": 30}
    assert shown.matches["samples.csv"].dropna().to_dict() == {"a": "A", "c": "C"}


def test_numbered_samples_are_not_matched_to_a_measurement(preview):
    sheet = "sample,grade\n1,3\n2,1\n9,2"
    assert preview(["1", "2", "3"], samples=sheet).require().samples["grade"].iloc[0] == 3


def test_rows_that_disagree_leave_a_blank(preview):
    cohort = preview(samples="sample,er,age\na,pos,50\na,neg,50\nb,neg,60").require()
    assert cohort.samples["er"].dropna().to_dict() == {"b": "neg"}
    assert cohort.samples.loc["a", "age"] == 50
    assert "er of a" in " ".join(cohort.notes)


def test_a_word_among_numbers_is_shown_and_can_be_dropped(preview):
    sheet = "sample,age\na,50\nb,60\nc,old"
    assert "type.age" in [guess.key for guess in preview(samples=sheet).guesses]
    ages = preview(samples=sheet, answers={"type.age": "number"}).require().samples["age"]
    assert ages.dropna().tolist() == [50, 60]


def test_a_title_as_wide_as_the_table(preview):
    cohort = preview(samples="Exported by,Jo\nsample,age\na,50\nb,60\nc,70").require()
    assert cohort.samples["age"].tolist() == [50, 60, 70]


def test_a_sheet_without_a_header_is_refused(preview):
    with pytest.raises(PreciseError, match="no header"):
        preview(samples="a,50\nb,60\nc,70")


def test_a_sheet_of_other_samples_is_refused(preview):
    with pytest.raises(PreciseError, match=r"No sample .*\(a, b, c\).*\(x, y\)"):
        preview(samples="sample,age\nx,1\ny,2")
