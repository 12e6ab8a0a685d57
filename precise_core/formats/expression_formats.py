"""Tells the formats of expression apart, by their content wherever they have a mark."""

import re
from pathlib import Path

import pandas as pd

from precise_core.errors import PreciseError
from precise_core.formats import cbioportal, files, geo, per_sample
from precise_core.formats.dataset import Dataset
from precise_core.formats.gene_features import GENE_HEADERS
from precise_core.formats.h5ad import read_h5ad
from precise_core.formats.matrix import Matrix, check_dimensions, read_matrix
from precise_core.formats.reading import Reading, column_named
from precise_core.formats.tables import Table, TableInput, open_table

# GDSC's prefix, and the folder and ending of the alignments that featureCounts names columns after.
_AROUND_SAMPLE = re.compile(
    r"^DATA\.(?=\d)|^.*[/\\](?=.*\.[bs]am$)"
    r"|([._-]?(Aligned|sortedByCoord|sorted|markdup|dedup|out))*\.[bs]am$"
)
_SAMPLE_HEADERS = ("sample", "sampleid", "samplename", "model", "modelid", "cellline", "patient")


def load_dataset(source: TableInput, reading: Reading) -> Dataset:
    if isinstance(source, pd.DataFrame):
        return _from_table(open_table(source, "expression", reading), reading)
    place = Path(source).expanduser()
    if place.is_file() and cbioportal.is_meta_file(place):
        place = place.parent
    paths = files.list_files(place, reading)
    dataset = _from_files(paths, place.name, reading)
    dataset.origin = dataset.origin or f"Imported from {place.name}"
    return dataset


def _from_files(paths: list[Path], name: str, reading: Reading) -> Dataset:
    if any(map(cbioportal.is_meta_file, paths)):
        return cbioportal.read_study(paths, reading)
    data = per_sample.data_files(paths) or paths
    if (
        len(data) > 1
        and not reading.answered("expression.file")
        and per_sample.are_per_sample(data)
    ):
        dataset = per_sample.read_per_sample(data, name, reading)
    else:
        dataset = _from_file(files.pick_file(data, "expression", reading), reading)
    dataset.sheets += [path for path in paths if path not in data and "sample_sheet" in path.name]
    return dataset


def _from_file(path: Path, reading: Reading) -> Dataset:
    if path.suffix.lower() == ".h5ad":
        return read_h5ad(path, reading)
    table = open_table(path, "expression", reading)
    if per_sample.is_one_sample(table):
        return per_sample.read_per_sample([path], path.name, reading)
    return _from_table(table, reading)


def _from_table(table: Table, reading: Reading) -> Dataset:
    if geo.is_geo(table):
        return geo.read_geo(table, reading)
    if per_sample.lacks_header(table):
        raise PreciseError(
            f"{table.name} starts with the gene {table.header[0]}, so it has no header. "
            "Add a first row that names the samples."
        )
    matrix = read_matrix(table, "expression", reading)
    sample = column_named(matrix.labels, _SAMPLE_HEADERS)
    gene = column_named(matrix.labels, (*GENE_HEADERS, "geneid"))
    if sample and gene and matrix.labels[sample].duplicated().mean() > 0.5:
        return Dataset(_widened(matrix, sample, gene, reading), "long table")
    shortened = [_AROUND_SAMPLE.sub("", column) for column in matrix.columns]
    if len(set(shortened)) == len(set(matrix.columns)) and all(shortened):
        matrix.columns = shortened
    mark = table.preamble[0][0] if table.preamble and table.preamble[0] else ""
    if mark in ("#1.2", "#1.3"):
        _finish_gct(matrix, table)
        return Dataset(matrix, "GCT")
    return Dataset(matrix, "featureCounts" if "featureCounts" in mark else "table")


def _widened(matrix: Matrix, sample: str, gene: str, reading: Reading) -> Matrix:
    """From a row for each sample and gene. A gene's repeats within a sample stay apart."""
    guess = matrix.columns[0] if len(matrix.columns) == 1 else None
    reason = "each row is one gene in one sample"
    column = reading.decide("column", "Column of values", guess, matrix.columns, reason)
    long = matrix.labels[[sample, gene]].assign(
        value=matrix.values[:, matrix.columns.index(column)]
    )
    long = long.dropna(subset=[sample, gene])
    long["copy"] = long.groupby([sample, gene]).cumcount()
    check_dimensions(
        matrix.name, long[sample].nunique(), len(long[[gene, "copy"]].drop_duplicates())
    )
    wide = long.pivot(index=[gene, "copy"], columns=sample, values="value")
    return Matrix(
        matrix.name, wide.to_numpy(), list(wide.columns), wide.index.to_frame(False)[[gene]]
    )


def _finish_gct(matrix: Matrix, table: Table) -> None:
    """Hold the table to the size that the file declares; in 1.3, sample fields come first."""
    declared = [int(cell) for row in table.preamble[1:2] for cell in row if cell.isdigit()]
    n_rows, _, _, n_fields = [*declared, 0, 0, 0, 0][:4]
    if len(matrix.values) < n_rows + n_fields:
        raise PreciseError(
            f"{table.name} declares {n_rows:,} rows and holds {len(matrix.values) - n_fields:,}. "
            "It may be cut short: get it again, or correct its second line."
        )
    matrix.values, matrix.labels = matrix.values[n_fields:], matrix.labels.iloc[n_fields:]
