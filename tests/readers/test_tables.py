"""However a table was saved, it gives the same cohort or a message that names the cause."""

import csv
import gzip
import io
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from precise_core.errors import PreciseError
from precise_core.formats import files, tables
from precise_core.formats.importer import understand
from precise_core.formats.numbers import parse_numbers
from precise_core.formats.sheets import read_sheet

TABLES = {
    "expression": [
        ["gene", "Zoë-1", "B-2", "C-3"],
        ["TP53", 1234.5, 0.25, 7.0],
        ["ERBB2", 3.0, 450.75, 0.0],
        ["MYC", 15.0, 31.0, 63.0],
        ["EGFR", 1.0, 2.5, 9.125],
    ],
    "samples": [
        ["sample", "tissue", "purity"],
        ["Zoë-1", "breast, ductal", 0.5],
        ["B-2", "lung", 0.25],
        ["C-3", "lung", -1.5],
    ],
    "response": [
        ["sample", "drug", "ln_ic50"],
        ["Zoë-1", "Lapatinib", -1.5],
        ["B-2", "Lapatinib", 2.25],
        ["C-3", "Lapatinib", 0.5],
    ],
}


def as_text(rows, separator=",", number=str, **dialect):
    text = io.StringIO()
    cells = [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n", **dialect}).writerows(cells)
    return text.getvalue()


def comma(number):
    return f"{number:_}".replace(".", ",").replace("_", ".")


def zipped(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("folder/table.csv", text)
        archive.writestr("README.txt", "About the table")
        archive.writestr("__MACOSX/._table.csv", "")
    return data.getvalue()


def workbook(rows):
    data, blank = io.BytesIO(), [None] * len(rows[0])
    with pd.ExcelWriter(data, engine="openpyxl") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="Notes", header=False, index=False)
        table = pd.DataFrame([["Table S1", *blank[1:]], blank, *rows])
        table.to_excel(book, sheet_name="Data", header=False, index=False, startcol=1)
    return data.getvalue()


SAVED_AS = {
    "tabs.tsv": lambda rows: as_text(rows, "\t"),
    "bars.txt": lambda rows: as_text(rows, "|"),
    "spaces.txt": lambda rows: as_text(rows, " "),
    "decimal-commas.csv": lambda rows: as_text(rows, ";", comma),
    "quoted-decimal-commas.csv": lambda rows: as_text(rows, ",", comma),
    "thousands.csv": lambda rows: as_text(rows, ",", "{:,}".format),
    "typographic-minus.csv": lambda rows: as_text(rows, ",", lambda n: str(n).replace("-", "−")),
    "all-quoted.csv": lambda rows: as_text(rows, quoting=csv.QUOTE_ALL),
    "windows.csv": lambda rows: as_text(rows, lineterminator="\r\n").encode("cp1252"),
    "old-mac.csv": lambda rows: as_text(rows, lineterminator="\r"),
    "marked.csv": lambda rows: as_text(rows).encode("utf-8-sig"),
    "unicode.txt": lambda rows: as_text(rows, "\t").encode("utf-16"),
    "decomposed.csv": lambda rows: unicodedata.normalize("NFD", as_text(rows)),
    "stray-spaces.csv": lambda rows: as_text([[f" {cell} " for cell in row] for row in rows]),
    "capital-header.csv": lambda rows: as_text([[rows[0][0].upper(), *rows[0][1:]], *rows[1:]]),
    "empty-rows.csv": lambda rows: as_text([[], rows[0], [""] * len(rows[0]), *rows[1:], []]),
    "title.csv": lambda rows: as_text([["Trial, final"], ["Exported", "2024"], [], *rows]),
    "comments.csv": lambda rows: "sep=,\n# made by a script, v2\n" + as_text(rows),
    "spare-separators.csv": lambda rows: as_text([rows[0], *([*row, ""] for row in rows[1:])]),
    "row-numbers.csv": lambda rows: as_text([[n or "", *row] for n, row in enumerate(rows)]),
    "total.csv": lambda rows: as_text([*rows, ["Total", *[9.5] * (len(rows[0]) - 1)]]),
    "reversed.csv": lambda rows: as_text([row[::-1] for row in rows]),
    "packed.csv.gz": lambda rows: gzip.compress(as_text(rows).encode()),
    "packed.zip": lambda rows: zipped(as_text(rows)),
    "book.xlsx": workbook,
    "table.parquet": lambda rows: pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_the_same_cohort_however_it_was_saved(name, write):
    paths = {role: write(f"{role}-{name}", SAVED_AS[name](rows)) for role, rows in TABLES.items()}
    cohort = understand("x", "organoid", **paths).require()
    header, *rows = TABLES["expression"]
    expected = pd.DataFrame(rows, columns=header).set_index("gene").T
    assert cohort.expression.shape == expected.shape
    found = cohort.expression.loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, np.log2(expected + 1), rtol=1e-6)
    assert cohort.samples.loc["Zoë-1", "tissue"] == "breast, ductal"
    assert cohort.samples["purity"].to_dict() == {"Zoë-1": 0.5, "B-2": 0.25, "C-3": -1.5}
    values = cohort.responses.select("Lapatinib").values
    assert values.to_dict() == {"Zoë-1": -1.5, "B-2": 2.25, "C-3": 0.5}


def test_block_size_changes_nothing(write, monkeypatch):
    rows = [["id", "note", "value"], *([f"s{n}", f"two\nlines {n}", n + 0.5] for n in range(3000))]
    path = write("sheet.csv", as_text(rows))
    monkeypatch.setattr(tables, "BLOCK_CHARACTERS", 100)
    assert read_sheet(path).to_numpy().tolist() == rows[1:]


def test_a_column_whose_first_thousand_values_are_blank_stays_numeric(write):
    rows = [["id", "dose"], *([f"s{n}", ""] for n in range(1500)), ["last", 2.5]]
    dose = read_sheet(write("sheet.csv", as_text(rows)))["dose"]
    assert dose.dtype == float
    assert dose.dropna().to_dict() == {1500: 2.5}


def test_words_and_padded_ids_stay_text(write):
    sheet = read_sheet(
        write("s.csv", "id,her2,drug,age\n007,-,None,-\n010,+,none,61\n011,+,None,5")
    )
    assert sheet.iloc[0, :3].tolist() == ["007", "-", "None"]
    assert sheet["drug"].nunique() == 1
    assert sheet["age"].dropna().tolist() == [61, 5]


def test_r_writes_no_name_over_its_row_names(write):
    path = write("r.txt", '"a" "b"\n"TP53" 1.5 2.5\n"MYC" 3.5 4.5\n"EGFR" 5.5 6.5\n')
    assert understand("x", "tumour", path).require().expression.loc["b", "MYC"] == 4.5


@pytest.mark.parametrize(("mark", "meaning"), [(",", "point"), (".", "comma")])
def test_thousands_that_could_be_a_fraction_are_asked_about(write, mark, meaning):
    path = write("c.tsv", f"gene\ta\tb\nTP53\t1{mark}234\t56\nMYC\t789\t12\nEGFR\t40\t0\n")
    assert [q.key for q in understand("x", "tumour", path).questions] == ["expression.decimal"]
    answers = {"expression.decimal": meaning, "scale": "as-is"}
    assert understand("x", "tumour", path, answers=answers).require().values[0, 0] == 1234


def test_a_misplaced_mark_is_no_number():
    cells = pa.array(["1,5", "1.5", "1.234,5", "12 345", "1.2.3"])
    values, words = parse_numbers(cells, "comma")
    np.testing.assert_array_equal(values, [1.5, np.nan, 1234.5, 12345, np.nan])
    assert words.tolist() == [1, 4]


GOOD = "gene,a,b\nTP53,1.5,2.5\nMYC,3.5,4.5\nEGFR,5.5,6.5\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "gene,a,b\n", "no rows"),
        ("t.csv", GOOD + "KRAS,high,1.5\n", "'high'.*KRAS.*column a"),
        ("t.csv", GOOD + "KRAS,1.5", "KRAS.*cut short"),
        ("t.csv", GOOD + "KRAS,1,5,2,5\n", "stray separator"),
        ("t.csv", GOOD + '"KRAS,1.5,2.5\nBRAF,1.5,2.5\n', "quotation mark"),
        ("t.csv", "gene,a\nTP53,1,5\nMYC,3,5\nEGFR,5,5\n", "stray separator"),
        ("t.csv", GOOD.partition("\n")[2], "no header"),
        ("t.csv", "a,b\n1.5,2.5\n3.5,4.5\n", "only numbers"),
        ("t.csv", "<!DOCTYPE html>\n<p>Sign in, please</p>", "web page"),
        ("t.csv", bytes(range(256)), "not a table"),
        ("t.csv.gz", gzip.compress(GOOD.encode())[:-12], "cannot be read"),
        ("t.zip", b"PK\x03\x04 cut", "cannot be read"),
        ("t.xlsx", b"PK\x03\x04 cut", "cannot be read"),
        ("t.parquet", b"PAR1 cut", "cannot be read"),
        ("t.h5ad", b"cut", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_a_broken_file_is_refused_with_its_cause(write, name, content, cause):
    with pytest.raises(PreciseError, match=cause):
        understand("x", "tumour", write(name, content))


@pytest.mark.parametrize(
    ("limit", "value", "name", "content", "cause"),
    [
        ("MAX_SAMPLES", 1, "t.csv", GOOD, "1 samples"),
        ("MAX_FEATURES", 2, "t.csv", GOOD, "2 rows"),
        ("MAX_BYTES", 30, "t.csv", GOOD, "GB unpacked"),
        ("MAX_BYTES", 2000, "t.csv.gz", gzip.compress(GOOD.encode() * 99), "GB unpacked"),
        ("MAX_MEMBERS", 2, "t.zip", zipped(GOOD), "2 files"),
    ],
    ids=["samples", "rows", "size", "unpacked", "members"],
)
def test_limits_are_named(write, monkeypatch, limit, value, name, content, cause):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(PreciseError, match=f"more than .*{cause}"):
        understand("x", "tumour", write(name, content))
