"""`precise import`, `annotate` and `import-genes`, and the same in Python."""

import pandas as pd
import pytest

import precise_core
from precise_core.cohorts.gene_sets import gene_sets, stored_gene_list
from precise_core.cohorts.library import Library
from precise_core.errors import PreciseError


@pytest.fixture
def run_import(precise, logged, write):
    path = write("expression.csv", logged().to_csv())
    return lambda *more: precise("import", "mine", "--kind", "pdx", "--expression", path, *more)


def test_a_dry_run_shows_the_guesses_and_saves_nothing(run_import):
    result = run_import("--dry-run")
    assert "scale = log2" in result.out
    assert "expression.separator = comma" in result.out
    assert "mine" not in Library().names()


def test_import_saves_and_does_not_overwrite(run_import):
    assert "Saved mine: 3 PDX models, 6 genes" in run_import("--duplicates", "first").out
    assert "--replace" in run_import("--scale", "as-is").err
    assert Library().open("mine").scale == "log2"
    assert run_import("--scale", "as-is", "--replace").code == 0
    assert Library().open("mine").scale == "as-is"


def test_a_question_stops_the_import_until_it_is_answered(run_import, write):
    response = ("--response", write("r.csv", "sample,drug,score\na,D,1\nb,D,2"))
    asked = run_import(*response)
    assert (asked.code, "mine" in Library().names()) == (1, False)
    assert "--set 'measure.score=CHOICE'" in asked.err
    run_import(*response, "--set", "measure.score=lower-is-sensitive", "--set", "unit.score=%")
    assert Library().open("mine").responses.measure().title == "score (%)"


@pytest.mark.parametrize(
    ("answer", "message"),
    [("scael=log2", "Did you mean scale"), ("scale=lg2", "Did you mean log2"), ("log2", "KEY=")],
)
def test_a_mistyped_override_is_refused(run_import, answer, message):
    assert message in run_import("--set", answer).err


def test_overriding_any_guess_works_or_explains(preview):
    tables = {
        "samples": "sample,patient,tissue,age\na,p,lung,1\nb,p,skin,2\nc,q,lung,x",
        "response": "sample,drug,screen,IC50 (nM)\na,D,s,1\nb,D,s,>2",
    }
    for guess in preview(**tables).guesses:
        for option in guess.options[-3:]:
            try:
                shown = preview(answers={guess.key: option}, **tables)
            except PreciseError:
                assert option != guess.value
            else:
                assert {g.key: g.value for g in shown.guesses}[guess.key] == option


def test_annotate_adds_columns_and_leaves_the_expression(run_import, precise, write):
    run_import("--samples", write("first.csv", "sample,age,er\na,50,pos\nb,60,neg"))
    before = Library().open("mine")
    arguments = (
        *("annotate", "mine", "--samples", write("second.csv", "ID,Age\nb,61\nc,70")),
        *("--copy-number", write("cn.csv", "gene,a,b\nERBB2,2,0\nMYC,0,0"), "--gene", "ERBB2"),
        *("--outcomes", write("o.csv", "patient,drug,response\na,D,CR\nb,D,PD")),
    )
    precise(*arguments, "--dry-run")
    assert Library().open("mine") == before
    assert "replaced: 1 (age)" in precise(*arguments).out
    after = Library().open("mine")
    assert after.expression_hash == before.expression_hash
    assert after.samples["age"].tolist() == [50, 61, 70]
    assert after.samples.loc["a", ["er", "ERBB2_cn_class", "D_response"]].tolist() == [
        "pos",
        "gain",
        "CR",
    ]
    assert [outcome.drug for outcome in after.outcomes] == ["D"]


def test_python_takes_data_frames(logged):
    precise_core.import_cohort("mine", "tumour", logged().T)
    sheet = pd.DataFrame({"sample_type": ["tumour", "normal", "tumour"]}, list("abc"))
    assert precise_core.annotate("mine", sheet).samples.index.tolist() == ["a", "c"]


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nher2\n\nMYC\n",
        "gene\nTP53\nERBB2\nMYC",
        "TP53, ERBB2, MYC",
        "7157\n2064\n4609",
        "TP53\t0.5\nERBB2\t0.1\nMYC\t0.2",
        "pr_gene_id\tpr_gene_symbol\tpr_is_lm\n7157\tTP53\t1\n2064\tERBB2\t1\n4609\tMYC\t1\n1\tA1BG\t0",
    ],
)
def test_gene_lists(precise, write, text):
    assert "3 genes" in precise("import-genes", "landmark", write("genes.txt", text)).out
    assert stored_gene_list("landmark") == ("ERBB2", "MYC", "TP53")


@pytest.mark.parametrize("name", ["sets.gmt", "sets.txt"])
def test_gene_sets(precise, write, name):
    precise("import-genes", "mine", write(name, "ONE\tabout\tTP53\tHER2\nTWO\t\tMYC\n"))
    assert gene_sets("mine") == {"ONE": ("TP53", "ERBB2"), "TWO": ("MYC",)}


def test_a_list_of_other_things_is_refused(precise, write):
    assert (
        "too few human genes" in precise("import-genes", "landmark", write("l", "pear\nplum")).err
    )
    assert stored_gene_list("landmark") is None
