"""Gene lists and GMT collections, added to the library under current symbols."""

import re
from pathlib import Path

import pandas as pd

from precise_core.cohorts.gene_sets import GENE_LISTS, save_gene_list, save_gene_sets
from precise_core.cohorts.genes import current_symbols, identifier_kind, is_nuclear_coding
from precise_core.cohorts.gmt import parse_gmt
from precise_core.errors import PreciseError
from precise_core.formats import files
from precise_core.formats.reading import Reading, column_named, examples
from precise_core.formats.sheets import as_sheet
from precise_core.formats.tables import open_table

_LANDMARK_FLAGS = ("prislm", "featurespace")
_HEADER_WORD = r"(?i)(hugo|hgnc|entrez|ensembl)?[ _.]?(genes?)?[ _.]?(symbols?|names?|ids?)?|x"


def import_genes(name: str, path: str | Path) -> str:
    """Add a gene list or a collection of gene sets to the library.

    Parameters
    ----------
    name
        ``landmark`` or ``housekeeping`` for a list; any other name for a collection.
    path
        A GMT file; or a list, with a gene on each line or in a column of a table. Of the LINCS
        gene table, the landmarks are taken. Under a collection's name, a list becomes one set.

    Returns
    -------
    str
        A sentence that says what was saved.
    """
    with Reading() as reading:
        file = files.pick_file(files.list_files(path, reading), "genes", reading)
        is_list = name.casefold() in GENE_LISTS
        if ".gmt" in file.name.lower() or (not is_list and _looks_like_gmt(file)):
            sets = parse_gmt(files.read_text(file))
        else:
            sets = {name: _listed_genes(file, reading)}
    if is_list and len(sets) > 1:
        raise PreciseError(
            f"{file.name} holds {len(sets):,} sets, and '{name}' is one list. Give it another name."
        )
    ids = pd.Series(
        list(dict.fromkeys(gene for genes in sets.values() for gene in genes)), dtype=str
    )
    symbols = current_symbols(ids)
    if not len(ids) or is_nuclear_coding(symbols).mean() < 0.2:
        raise PreciseError(
            f"{file.name} names too few human genes ({examples(ids) or 'none'}). Give a gene on "
            "each line, or a GMT file: a name, a description and the genes, separated by tabs."
        )
    kept = symbols.fillna(ids) if identifier_kind(ids) == "symbol" else symbols
    spelling = kept.set_axis(ids).dropna().to_dict()
    current = {
        title: list(dict.fromkeys(spelling[gene] for gene in genes if gene in spelling))
        for title, genes in sets.items()
    }
    unknown = ids[symbols.isna()]
    remark = f" Not in the gene table: {len(unknown):,} ({examples(unknown)})." * bool(len(unknown))
    if is_list:
        save_gene_list(name.casefold(), spelling.values())
        return f"Saved {kept.nunique():,} genes as the {name.casefold()} list.{remark}"
    save_gene_sets(name, current)
    return f"Saved {len(current):,} sets of {kept.nunique():,} genes as {name}.{remark}"


def _looks_like_gmt(file: Path) -> bool:
    if not _is_text(file):
        return False
    sets = list(parse_gmt(files.read_text(file)).values())[:20]
    genes = [gene for members in sets for gene in members]
    return bool(genes) and is_nuclear_coding(current_symbols(genes)).mean() > 0.6


def _is_text(file: Path) -> bool:
    return file.suffix.lower() not in (*files.WORKBOOKS, ".parquet")


def _listed_genes(file: Path, reading: Reading) -> tuple[str, ...]:
    if _is_text(file):
        lines = [
            line for line in files.read_text(file).splitlines() if line.strip() and line[0] != "#"
        ]
        words = pd.Series(
            [w for line in lines for w in re.split(r"[\s,;\"]+", line) if w], dtype=str
        )
        if len(lines) == 1 or not any(re.search(r"\S[\t,;]+\S", line) for line in lines):
            return tuple(words[~words.str.fullmatch(_HEADER_WORD)])
    table = open_table(file, "genes", reading)
    cells = as_sheet(table, "genes", reading).cells
    if flag := column_named(cells, _LANDMARK_FLAGS):
        cells = cells[cells[flag].isin(["1", "landmark"])]
    column = max(cells, key=lambda c: is_nuclear_coding(current_symbols(cells[c])).sum())
    has_no_header = is_nuclear_coding(current_symbols([column]))[0] and not re.fullmatch(
        _HEADER_WORD, column
    )
    return (*[column] * bool(has_no_header), *cells[column].dropna())
