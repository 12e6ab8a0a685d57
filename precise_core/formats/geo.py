"""GEO series matrices and DataSet SOFT files, with their clinical fields."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from precise_core.errors import PreciseError
from precise_core.formats.dataset import Dataset
from precise_core.formats.layout import Row
from precise_core.formats.matrix import read_matrix
from precise_core.formats.reading import Reading
from precise_core.formats.sheets import tidy_text
from precise_core.formats.tables import Table, open_table

_PLAIN_FIELDS = {"!Sample_title": "title", "!Sample_source_name_ch1": "source_name"}


@dataclass(frozen=True, eq=False)
class GeoRecord:
    """What a GEO file says above its table."""

    accession: str
    title: str
    platform: str
    fields: pd.DataFrame
    """By sample accession, as text."""


def is_geo(table: Table) -> bool:
    marks = ("!series_matrix_table_begin", "!dataset_table_begin")
    return any(row and row[0].lower() in marks for row in table.preamble)


def read_geo_record(path: str | Path) -> GeoRecord:
    """The description and clinical fields alone, which need no platform annotation."""
    with Reading() as reading:
        table = open_table(path, "expression", reading)
        if not is_geo(table):
            raise PreciseError(f"{table.name} is not a GEO series matrix or DataSet file.")
        return _record(table)


def read_geo(table: Table, reading: Reading) -> Dataset:
    record = _record(table)
    if table.is_empty:
        raise PreciseError(
            f"{table.name} describes {len(record.fields)} samples, but its expression table is "
            "empty, as is usual for RNA-seq in GEO. Import the counts from the supplementary "
            f"files of {record.accession} as the expression, with this file as the samples."
        )
    matrix = read_matrix(table, "expression", reading)
    matrix.column_labels = record.fields.reindex(matrix.columns).reset_index(drop=True)
    origin = f"GEO {record.accession}: {record.title}"
    return Dataset(matrix, "GEO", origin, record.platform)


def clinical_fields(table: Table) -> pd.DataFrame:
    return _record(table).fields.rename_axis("sample").reset_index()


def _record(table: Table) -> GeoRecord:
    rows = [row for row in table.preamble if row]
    if any(row[0].startswith("^DATASET") for row in rows):
        return _dataset_record([tuple(row[0].partition(" = ")[::2]) for row in rows])
    first = {row[0]: row[1] for row in reversed(rows) if len(row) > 1}
    return GeoRecord(
        first.get("!Series_geo_accession", "the series"),
        first.get("!Series_title", ""),
        first.get("!Sample_platform_id") or first.get("!Series_platform_id", ""),
        _series_fields(rows, table.header[1:]),
    )


def _series_fields(rows: list[Row], samples: list[str]) -> pd.DataFrame:
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        for sample, cell in zip(samples, row[1:], strict=False):
            if row[0] in _PLAIN_FIELDS:
                fields[_PLAIN_FIELDS[row[0]]][sample] = cell
            elif row[0] == "!Sample_characteristics_ch1" and cell:
                # A row may hold another field for each sample, so every cell names its own.
                *key, value = re.split(r": | = |:$", cell, maxsplit=1)
                known = fields[key[0].strip() if key else "characteristics"]
                repeated = known.get(sample, value) != value
                known[sample] = f"{known[sample]}; {value}" if repeated else value
    return pd.DataFrame(fields, index=samples).apply(tidy_text)


def _dataset_record(entries: list[tuple[str, ...]]) -> GeoRecord:
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    latest: dict[str, str] = {}
    for key, value in entries:
        latest[key] = value
        if key == "!subset_type":
            members = latest.get("!subset_sample_id", "").split(",")
            fields[value] |= dict.fromkeys(members, latest.get("!subset_description", ""))
    about = (latest.get(key, "") for key in ("^DATASET", "!dataset_title", "!dataset_platform"))
    accession, title, platform = about
    return GeoRecord(accession, title, platform, pd.DataFrame(fields))
