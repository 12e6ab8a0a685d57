"""The few genes that become biomarkers, and their values from a matrix of all genes."""

from collections.abc import Iterable, Sequence

import pandas as pd

from precise_core.cohorts.genes import current_symbols
from precise_core.formats.expression import sample_column
from precise_core.formats.identifiers import genes_in_rows
from precise_core.formats.matrix import read_matrix
from precise_core.formats.reading import Reading, column_named
from precise_core.formats.sheets import TOTALS
from precise_core.formats.tables import Table

GENE_HEADERS = ("hugosymbol", "gene", "genesymbol", "symbol", "genename")
SMALL_PANEL = 30


def symbols_of(ids: pd.Series) -> pd.Series:
    """Current symbols where known; the rest as written."""
    distinct = pd.Series(ids.dropna().unique(), dtype=str)
    return ids.map(current_symbols(distinct).fillna(distinct.str.upper()).set_axis(distinct))


def wanted_genes(
    asked: Sequence[str], panel: Sequence[str], present: Iterable[str], key: str, reading: Reading
) -> list[str]:
    """Those asked for; by default every gene of a small table, or else the panel's."""
    known = set(present)
    default = [entry for entry in panel if entry.partition(":")[0] in known]
    if len(known) <= SMALL_PANEL:
        default += sorted(known - {entry.partition(":")[0] for entry in default})
    reason = "" if asked else "name others to add them"
    text = reading.decide(key, "Biomarker genes", ", ".join(asked or default), reason=reason)
    entries = [entry.partition(":") for entry in text.replace(",", " ").split()]
    genes = symbols_of(pd.Series([gene for gene, _, _ in entries], dtype=str))
    return [gene + colon + change for gene, (_, colon, change) in zip(genes, entries, strict=True)]


def genes_present(
    wanted: list[str], present: Iterable[str], name: str, reading: Reading
) -> list[str]:
    """Those of `wanted` that the file has."""
    known = set(present)
    found = [gene for gene in wanted if gene in known]
    reading.count(f"Genes that {name} does not have", [g for g in wanted if g not in known])
    return found


def read_gene_matrix(table: Table, role: str, reading: Reading) -> pd.DataFrame:
    """Samples x genes, by the file's own sample ids."""
    matrix = read_matrix(table, role, reading)
    if genes_in_rows(matrix, None, reading, f"{role}.orientation"):
        column = column_named(matrix.labels, GENE_HEADERS) or matrix.labels.columns[0]
        values, ids, genes = matrix.values.T, pd.Series(matrix.columns), matrix.labels[column]
    else:
        ids = sample_column(matrix, reading, f"{role}.id")[0]
        values, genes = matrix.values, pd.Series(matrix.columns)
    frame = pd.DataFrame(values, ids, symbols_of(genes), copy=False)
    rows = ids.notna() & ~ids.duplicated() & ~ids.str.fullmatch(TOTALS)
    return frame.loc[rows.to_numpy(), frame.columns.notna() & ~frame.columns.duplicated()]
