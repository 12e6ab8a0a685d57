"""What each of a heap of files is for, from its first rows."""

from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa

from precise_core.errors import PreciseError
from precise_core.formats import copy_number, files, geo, mutations, per_sample
from precise_core.formats.identifiers import gene_share
from precise_core.formats.measures import is_known_measure
from precise_core.formats.outcome_tables import holds_outcomes
from precise_core.formats.reading import Reading, column_named
from precise_core.formats.response_tables import DRUG_HEADERS, drug_and_measure, drug_column
from precise_core.formats.sample_ids import ID_HEADERS
from precise_core.formats.sheets import Sheet, as_sheet
from precise_core.formats.tables import Table, open_table

Role = Literal[
    "expression", "samples", "response", "drugs", "probes", "copy_number", "mutations", "outcomes"
]
"""Each is the name of a parameter of `understand`."""

_ROWS = 300
_NAME_HINTS: dict[Role, tuple[str, ...]] = {
    "copy_number": ("gistic", "copy", "cna", "cnv"),
    "mutations": ("mutation", "mc3"),
}


def role_of(path: str | Path) -> Role:
    """A first guess, for the user to confirm. A file that cannot be read counts as expression."""
    path = Path(path)
    try:
        with Reading() as reading:
            if path.suffix.lower() == ".h5ad" or len(paths := files.list_files(path, reading)) > 2:
                return "expression"
            return _role_of_table(
                open_table(max(paths, key=lambda p: p.stat().st_size), "file", reading), reading
            )
    except PreciseError:
        return "expression"


def _role_of_table(table: Table, reading: Reading) -> Role:
    if geo.is_geo(table):
        return "samples" if table.is_empty else "expression"
    if per_sample.is_one_sample(table):
        return "expression"
    if copy_number.is_long(table):
        return "copy_number"
    describes = column_named(table.header, mutations.CHANGE_HEADERS + mutations.EFFECT_HEADERS)
    if mutations.lists_mutations(table) and describes:
        return "mutations"
    if len(table.header) > 50 and gene_share(pd.Series(table.header), None) > 0.3:
        return _role_of_matrix(table.name)
    table.header = table.header[:_ROWS]
    first: list[pa.Array] = [column[:_ROWS] for column in next(table.blocks)[:_ROWS]]
    table.blocks, table.short_rows = iter([first]), []
    return _role_of_sheet(as_sheet(table, "file", reading))


def _role_of_sheet(sheet: Sheet) -> Role:
    cells = sheet.cells
    numeric = [column for column in cells.columns[1:] if sheet.is_numeric(column)]
    names_samples = column_named(cells, ID_HEADERS) is not None
    of_genes = any(
        gene_share(cells[column], None) > 0.25
        for column in cells.columns[:3]
        if column not in numeric
    )
    if column_named(cells, DRUG_HEADERS) and not names_samples and len(numeric) < 2:
        return "drugs"
    if any(is_known_measure(drug_and_measure(c)[1]) or is_known_measure(c) for c in numeric):
        return "response"
    if drug := drug_column(sheet):
        if holds_outcomes(sheet) and (cells[drug].nunique() > 1 and len(cells.columns) <= 15):
            return "outcomes"
        if cells[column_named(cells, ID_HEADERS) or cells.columns[0]].duplicated().any():
            return "response"
    mostly_numbers = len(numeric) > (len(cells.columns) - 1) / 2
    if of_genes:
        return _role_of_matrix(sheet.name) if mostly_numbers else "probes"
    if gene_share(pd.Series(cells.columns), None) > 0.5 or column_named(cells, ["geneid"]):
        return _role_of_matrix(sheet.name)
    return "response" if len(numeric) == len(cells.columns) - 1 > 3 else "samples"


def _role_of_matrix(name: str) -> Role:
    hinted = (role for role, hints in _NAME_HINTS.items() if any(h in name.lower() for h in hints))
    return next(hinted, "expression")
