"""Tables as people type them give the clean table's result, or name what is unclear."""

import numpy as np
import pytest

from precise_core.errors import PreciseError
from precise_core.formats.importer import read_expression, understand

MATRIX = "gene,1001,1002,1003\nTP53,5.1,6.2,7.3\nMYC,8.4,9.5,3.6\nEGFR,2.7,4.8,6.9\n"
IN_MICROMOLAR = {"measure.response": "uM", "measure.response (nM)": "nM"}


@pytest.mark.parametrize(
    "text",
    [
        "sample,drug,-log10 IC50 (M)\na,Lap,5\nb,Lap,5\na,Doc,6\nb,Doc,7",
        "sample,Lap -log10 IC50 (M),Doc -log10 IC50 (M)\na,5,6\nb,5,7",
        "sample,Lap,Doc\na,>10,1\nb,>10,0.1",
        "drug,a,b\nLap,>10,>10\nDoc,1,0.1",
        "sample,Lap IC50 (uM),Doc IC50 (nM)\na,10,1000\nb,10,100",
        "sample,Lap,Doc (nM)\na,10,1000\nb,10,100",
        "sample,Lap,Lap,Doc,Mean\na,1,100,1,34\nb,10,10,0.1,7",
        "drug,a,b,a,Mean\nLap,1,10,100,37\nDoc,1,0.1,1,0.7",
        "drug,measure,unit,a,b\nLap,IC50,uM,10,10\nLap,AUC,,1,1\nDoc,IC50,um,1,0.1",
    ],
)
def test_the_same_ic50s(preview, text):
    responses = preview(kind="organoid", response=text, answers=IN_MICROMOLAR).require().responses
    wide = np.exp(responses.wide("ln_ic50").droplevel("screen", axis=1)).round(4)
    assert wide.to_dict("list") == {"Doc": [1, 0.1], "Lap": [10, 10]}


@pytest.mark.parametrize("header", ["-ln(IC50)", "-log10 IC50 (uM)", "-AUC"])
def test_a_minus_in_a_measures_name_is_asked_about(preview, header):
    shown = preview(kind="organoid", response=f"sample,drug,{header}\na,Lap,1\nb,Lap,2")
    assert [question.key for question in shown.questions] == [f"measure.{header}"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("drug,unit,a,b\nLap,nM,1000,2000\nDoc,uM,1,2", "mixes units"),
        ("sample,Drug tested,auc,r2\na,Lap,0.1,0.9\nb,Lap,0.3,0.8", "names no drug"),
    ],
)
def test_responses_that_cannot_be_read(preview, text, cause):
    with pytest.raises(PreciseError, match=cause):
        preview(kind="organoid", response=text)


def test_a_column_that_is_not_read_is_noted(preview):
    shown = preview(kind="organoid", response="sample,drug,auc,Mean IC50\na,L,0.1,1\nb,L,0.3,2")
    assert any("not read as a measure: 1 (Mean IC50)" in note for note in shown.notes)


@pytest.mark.parametrize(
    ("header", "calls"),
    [
        ("mutation", ["V600E", "wild type", "not tested"]),
        ("mutation", ["yes", "no", ""]),
        ("status", ["mutant", "WT", "unknown"]),
        ("mutated", ["1", "0", "NA"]),
    ],
)
def test_a_list_that_names_the_wild_types(preview, header, calls):
    rows = [f"{sample},BRAF,{call}" for sample, call in zip("abc", calls, strict=True)]
    samples = preview(mutations="\n".join([f"sample,gene,{header}", *rows])).require().samples
    assert samples["BRAF_mutation"].fillna("").tolist() == ["mutant", "WT", ""]


def test_calls_of_a_gained_gene_are_not_taken_for_copies(preview):
    shown = preview(copy_number="gene,a,b,c\nERBB2,2,2,0\nMYC,1,2,2")
    assert [question.key for question in shown.questions] == ["copy-number.scale"]


@pytest.mark.parametrize(("other", "asked"), [("NR", []), ("sensitive", ["category.R"])])
def test_r_may_mean_resistant(preview, other, asked):
    shown = preview(outcomes=f"patient,drug,response\na,Lap,R\nb,Lap,{other}")
    assert [question.key for question in shown.questions] == asked


def test_minus_one_is_no_responder(preview):
    shown = preview(outcomes="patient,drug,responder\na,Lap,1\nb,Lap,-1")
    assert [question.key for question in shown.questions] == ["category.-1"]


def test_a_drug_with_two_ids_in_rows_stays_two_screens(preview):
    text = "drug,drug_id,a,b\nLap,1,1,2\nLap,2,4,5"
    cohort = preview(kind="organoid", response=text, answers=IN_MICROMOLAR).require()
    assert cohort.responses.table["screen"].nunique() == 2


def test_units_and_footnotes_leave_numbers_numeric(preview):
    text = "sample,age,er\n,years,\na,50,pos\nb,60,na\nc,70,neg\nn = 3,mean 60,"
    samples = preview(samples=text).require().samples
    assert samples["age"].tolist() == [50, 60, 70]
    assert samples["er"].count() == 2


@pytest.mark.parametrize("words", [("T", "N"), ("tumour", "adjacent")])
def test_short_names_of_normal_tissue(preview, words):
    text = "sample,condition\na,{0}\nb,{1}\nc,{0}".format(*words)
    assert preview(samples=text).require().samples.index.tolist() == ["a", "c"]


@pytest.mark.parametrize("name", ["adj.P.Val", "AveExpr", "Row Total", "Gene length (kb)"])
def test_statistics_are_not_samples(logged, name):
    cohort = understand("x", "tumour", logged().assign(**{name: 0.5})).require()
    assert cohort.samples.index.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("text", [f"group,T,T,N\n{MATRIX}", f"{MATRIX}Library_size,900,800,700"])
def test_rows_around_a_matrix(write, text):
    clean = read_expression(write("clean.csv", MATRIX))
    assert read_expression(write("typed.csv", text)).table.equals(clean.table)


@pytest.mark.parametrize("cell", ["<LOD", "6.25"])
def test_a_sample_of_mistyped_values_is_not_set_aside(write, cell):
    rows = "".join(f"{gene};5,1;{cell};7,3\n" for gene in ("TP53", "MYC", "EGFR"))
    with pytest.raises(PreciseError, match="where a number belongs"):
        read_expression(write("typed.csv", f"gene;a;b;c\n{rows}KRAS;1,5;2,5;3,5"))


def test_one_row_that_is_no_gene_does_not_get_logged_data_logged_again(logged):
    table = logged(genes=[f"ZNF{n}" for n in range(400, 800)])
    table.loc["depth"] = 3e7
    assert [question.key for question in understand("x", "tumour", table).questions] == ["scale"]
