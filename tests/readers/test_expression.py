"""Orientation, gene identifiers, scale, repeats and gaps."""

import datetime

import numpy as np
import pandas as pd
import pytest

from precise_core.cohorts.genes import current_symbols, genes_behind_date, updated_symbols
from precise_core.errors import PreciseError
from precise_core.formats.importer import read_expression, understand
from precise_core.resources import DATA
from precise_core.workflows.prediction import predict

SYMBOLS = ["TP53", "ERBB2", "HLA-A", "AFDN"]
SPELLINGS = {
    "any case": ["tp53", "Erbb2", " hla-a", "afdn"],
    "previous symbols": ["TP53", "HER2", "HLA-A", "MLLT4"],
    "R": ["TP53", "ERBB2", "HLA.A", "AFDN"],
    "entrez": ["7157", "2064", "3105", "4301"],
    "ensembl": ["ENSG00000141510.18", "ENSG00000141736", "ENSG00000206503.1", "ENSG00000130396_at"],
    "depmap": ["TP53 (7157)", "ERBB2 (2064)", "HLA-A (3105)", "MLLT4 (4301)"],
    "firehose": ["TP53|7157", "?|2064", "HLA-A|3105", "MLLT4|4301"],
}
MANY = (DATA / "housekeeping.txt").read_text().split()[:300]


def cohort_of(table, **options):
    return understand("x", "tumour", table, **options).require()


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("kind", SPELLINGS)
def test_identifiers_in_either_orientation(logged, write, kind, turned):
    samples = ["683665", "684052", "687448"]
    table = logged(samples, SPELLINGS[kind])
    cohort = cohort_of(write("t.csv", (table.T if turned else table).to_csv()))
    assert cohort.genes.tolist() == SYMBOLS
    assert cohort.samples.index.tolist() == samples
    np.testing.assert_array_equal(cohort.values, table.T.to_numpy(np.float32))


def test_a_current_symbol_wins_and_an_alias_must_be_unique():
    assert current_symbols(["MET", "OCT1", "SEPT2"]).fillna("").tolist() == ["MET", "", "SEPTIN2"]
    assert current_symbols(["HER2", "ERBB2"]).fillna("").tolist() == ["", "ERBB2"]
    assert current_symbols(["ENSG00000198804"]).tolist() == ["MT-CO1"]


def test_housekeeping_genes_have_current_symbols():
    genes = (DATA / "housekeeping.txt").read_text().split()
    assert updated_symbols(genes) == genes


def test_samples_named_like_aliases_do_not_turn_the_table(logged):
    assert cohort_of(logged(["P53", "P16", "P21", "T1"])).n_samples == 4


def test_extra_annotation_columns_are_not_samples(logged):
    table = logged().assign(Entrez_Gene_Id=range(6), biotype="coding", Length=1500, start=12)
    assert cohort_of(table).expression_hash == cohort_of(logged()).expression_hash


def test_text_columns_of_samples_in_rows_become_annotations(logged):
    table = logged(["a", "a", "b"]).T.rename_axis("ModelID")
    cohort = cohort_of(table.assign(IsDefaultEntryForModel=["No", "Yes", "Yes"], age=[5, 6, 7]))
    assert cohort.samples["age"].to_dict() == {"a": 6, "b": 7}
    assert len(cohort.genes) == 6


@pytest.mark.parametrize("text", ["7-Sep", "07-sep", "Sep-07", "2020-09-07", "44081", "9/7/2020"])
def test_dates_that_were_one_gene(text):
    assert genes_behind_date(text) == ["SEPTIN7"]


def test_a_date_that_could_be_two_genes_is_asked_about(logged, tmp_path):
    march = datetime.date(2021, 3, 1)
    genes = ["TP53", "MYC", "EGFR", "KRAS", march, march, datetime.date(2021, 9, 2)]
    logged(genes=genes).to_excel(tmp_path / "t.xlsx")
    first, second = understand("x", "tumour", tmp_path / "t.xlsx").questions
    assert first.options == ("MARCHF1", "MTARC1", "leave-out")
    cohort = cohort_of(tmp_path / "t.xlsx", answers={first.key: "MTARC1", second.key: "MARCHF1"})
    assert cohort.genes[4:].tolist() == ["MTARC1", "MARCHF1", "SEPTIN2"]


def test_numbers_under_a_samples_name_are_not_taken_for_entrez_ids(write):
    path = write("t.csv", "a,b,c\n7157,5,6\n2064,7,8\n3105,9,100\n")
    assert [q.key for q in understand("x", "tumour", path).questions] == ["identifiers"]


def test_other_species_and_bare_probes_are_refused(logged):
    with pytest.raises(PreciseError, match="too few human genes"):
        cohort_of(logged(genes=["YAL068C", "YAL067C", "YAL063C"]))
    with pytest.raises(PreciseError, match="array probes"):
        cohort_of(logged(genes=["1000_at", "1001_at", "1002_f_at"]))


def scaled(name):
    rng = np.random.default_rng(1)
    linear = rng.lognormal(3, 1.5, (300, 1)) * rng.lognormal(0, 0.5, (300, 12))
    logs = np.log2(linear + 1)
    z_scores = (logs - logs.mean(1, keepdims=True)) / logs.std(1, keepdims=True)
    values = {
        "counts": linear.round(),
        "linear": linear,
        "logged": logs,
        "log ratios": logs - 9,
        "z-scores": z_scores,
        "rounded z-scores": z_scores.round(),
        "whole and negative": linear.round() - 20,
        "rounded logs": logs.round(),
    }[name]
    return pd.DataFrame(values, MANY, [f"sample {n}" for n in range(12)])


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("logged", "log2"),
        ("log ratios", "log2"),
        ("z-scores", "as-is"),
        ("rounded z-scores", "as-is"),
        ("whole and negative", "as-is"),
    ],
)
def test_logged_and_negative_values_are_stored_unchanged(name, scale):
    cohort = cohort_of(scaled(name))
    assert cohort.scale == scale
    np.testing.assert_array_equal(cohort.values, scaled(name).T.to_numpy(np.float32))


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_unlogged_values_are_logged_once(scale):
    cohort = cohort_of(scaled(scale))
    assert (cohort.scale, cohort.values.dtype) == (scale, np.float32)
    assert 8 < cohort.values.max() < 20
    np.testing.assert_array_equal(cohort_of(cohort.expression).values, cohort.values)
    raw = read_expression(scaled(scale))
    assert raw.scale == scale
    np.testing.assert_array_equal(raw.table, scaled(scale).T.astype(np.float32))


def test_one_stray_value_does_not_get_logged_data_logged_again():
    table = scaled("logged")
    table.iloc[0, 0] = 9999
    with pytest.raises(PreciseError, match="11 samples look logged"):
        cohort_of(table)


def test_a_wrong_scale_is_not_obeyed_in_silence():
    with pytest.raises(PreciseError, match="takes logs again"):
        cohort_of(scaled("logged"), scale="linear")
    with pytest.raises(PreciseError, match="cannot be counts"):
        cohort_of(scaled("z-scores"), scale="counts")
    with pytest.raises(PreciseError, match="could be logged or not"):
        cohort_of(scaled("rounded logs"))
    assert cohort_of(scaled("logged"), scale="linear", answers={"logged": "no"}).scale == "linear"
    floored = cohort_of(scaled("whole and negative"), scale="linear", answers={"negatives": "zero"})
    assert floored.values.min() == 0


@pytest.mark.parametrize(
    ("rule", "expected"), [(None, [3.0]), ("sum", [6.0]), ("first", [1.5]), ("drop-all", [])]
)
def test_repeated_genes(rule, expected):
    table = pd.DataFrame({"a": [1.5, 7, 4.5, 8, 9]}, ["MYC", "TP53", "myc", "EGFR", "KRAS"])
    row = cohort_of(table, answers={"duplicates": rule} if rule else {}).expression.loc["a"]
    assert row.filter(["MYC"]).tolist() == expected
    assert row.drop("MYC", errors="ignore").to_dict() == {"TP53": 7, "EGFR": 8, "KRAS": 9}


def test_repeated_counts_are_summed():
    table = pd.DataFrame({"a": [100, 7, 400, 8], "b": 50}, ["MYC", "TP53", "MYC", "EGFR"])
    assert read_expression(table).table.loc["a", "MYC"] == 500


def test_missing_values(logged):
    table = logged([f"sample {n}" for n in range(11)])
    table.iloc[0, 0] = -np.inf
    table.iloc[1, :5] = table.iloc[1:, 10] = np.nan
    cohort = cohort_of(table)
    assert cohort.expression.shape == (10, 5)
    assert cohort.values[0, 0] == np.float32(table.iloc[0, 1:10].median())
    assert "filled with the gene's median: 1." in " ".join(cohort.notes)
    assert len(cohort_of(table, answers={"missing": "drop-genes"}).genes) == 4
    assert cohort_of(table, answers={"missing": "zero"}).values[0, :2].tolist() == [0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_order_of_genes_and_samples_changes_nothing(seed):
    table = scaled("counts")
    shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    expected = cohort_of(table).expression
    found = cohort_of(shuffled).expression.loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("method", ["precise", "ridge", "combat-ridge"])
def test_a_gene_constant_in_one_cohort_yields_no_nan(logged, method):
    lines, tumours = (logged([f"{kind} {n}" for n in range(40)], MANY) for kind in ("l", "t"))
    lines.iloc[0], tumours.iloc[1] = 0, 5
    response = pd.DataFrame({"sample": lines.columns, "drug": "D", "auc": lines.iloc[2].to_numpy()})
    source = understand("lines", "cell-line", lines, response=response).require()
    predicted = predict(source, cohort_of(tumours), drug="D", method=method)
    assert np.isfinite(predicted["sensitivity"]).sum() == 40
