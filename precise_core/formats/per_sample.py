"""One file for each sample: GDC's STAR counts, HTSeq, STAR, RSEM and featureCounts."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from precise_core.cohorts.genes import ENSEMBL, is_nuclear_coding
from precise_core.errors import PreciseError
from precise_core.formats import files
from precise_core.formats.dataset import Dataset
from precise_core.formats.layout import is_number
from precise_core.formats.matrix import Matrix, check_dimensions, read_matrix
from precise_core.formats.reading import Reading
from precise_core.formats.tables import Table, open_table

FILE_NAME = "file_name"

_COUNT_COLUMNS = ("unstranded", "expected_count", "NumReads")
_HEADERS = {
    2: ["gene", "count"],
    4: ["gene", "unstranded", "stranded_first", "stranded_second"],
}
_ENDINGS = re.compile(
    r"([._-]?(rna_seq|augmented_star_gene_counts|htseq|counts?|featurecounts|ReadsPerGene|out"
    r"|genes|results|quant|rsem)|\.(txt|tsv|csv|tab|sf|gz|bz2|xz))+$",
    re.I,
)


def lacks_header(table: Table) -> bool:
    gene, *values = table.header
    named = re.match(ENSEMBL, gene) or gene == "N_unmapped"
    return all(map(is_number, values)) and bool(named or is_nuclear_coding(pd.Series([gene]))[0])


def is_one_sample(table: Table) -> bool:
    if lacks_header(table):
        return len(table.header) == 2 or table.header[0] == "N_unmapped"
    return any(name in table.header for name in _COUNT_COLUMNS)


def are_per_sample(paths: list[Path]) -> bool:
    """Whether the first and last file each hold one column of measurements."""

    def holds_one(path: Path) -> bool:
        try:
            with Reading() as trial:
                table = open_table(path, "expression", trial)
                return is_one_sample(table) or len(read_matrix(table, "", trial).columns) == 1
        except PreciseError:
            return False

    return holds_one(paths[0]) and holds_one(paths[-1])


def read_per_sample(paths: list[Path], name: str, reading: Reading) -> Dataset:
    """`name` is that of the folder or archive."""
    check_dimensions(name, len(paths), 0)
    first = _read_one(paths[0], reading.silenced())
    column = first.columns[0]
    if len(first.columns) > 1:
        guess = next((known for known in _COUNT_COLUMNS if known in first.columns), None)
        reason = "counts are normalised best" if guess else "each file has several"
        column = reading.decide("column", "Column of each file", guess, first.columns, reason)
    genes = first.labels.iloc[:, 0]
    check_dimensions(name, len(paths), len(genes))
    values = np.empty((len(paths), len(genes)), np.float32)
    for position, path in enumerate(paths):
        reading.progress(0.6 * position / len(paths), f"Reading {path.name}")
        matrix = _read_one(path, reading.silenced()) if position else first
        values[position] = _measurements(matrix, column, genes, first.name)
    names = [_ENDINGS.sub("", path.name) or path.parent.name for path in paths]
    if len(set(names)) < len(names):
        names = [path.parent.name for path in paths]
    file_names = pd.DataFrame({FILE_NAME: [path.name for path in paths]})
    merged = Matrix(name, values.T, names, first.labels, column_labels=file_names)
    return Dataset(merged, "one file for each sample")


def _read_one(path: Path, reading: Reading) -> Matrix:
    with reading:
        table = open_table(path, "expression", reading)
        if lacks_header(table) and len(table.header) in _HEADERS:
            table.put_header_back(_HEADERS[len(table.header)])
        return read_matrix(table, "expression", reading)


def _measurements(matrix: Matrix, column: str, genes: pd.Series, first_name: str) -> np.ndarray:
    own = matrix.labels.iloc[:, 0]
    if column in matrix.columns or len(matrix.columns) == 1:
        values = matrix.values[:, matrix.columns.index(column) if column in matrix.columns else 0]
        if own.equals(genes):
            return values
        if own.is_unique and len(own) == len(genes) and set(own) == set(genes):
            return values[pd.Index(own).get_indexer(genes)]
    raise PreciseError(
        f"{matrix.name} does not list the same genes and columns as {first_name}. It may be cut "
        "short, or made with another annotation. Import files of one kind together."
    )


def data_files(paths: list[Path]) -> list[Path]:
    """Without the manifests, logs and sheets that a download comes with."""
    extras = re.compile(
        r"annotations\.txt|.*(sample_sheet.*|\.json|\.parcel|\.log|\.summary)", re.I
    )
    return [p for p in paths if not files.is_documentation(p) and not extras.fullmatch(p.name)]
