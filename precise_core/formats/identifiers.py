"""Which axis of a matrix holds the genes, and which gene each row is."""

import re

import numpy as np
import pandas as pd

from precise_core.cohorts.genes import (
    SYMBOL_WITH_ID,
    IdKind,
    current_symbols,
    genes_behind_date,
    identifier_kind,
    is_nuclear_coding,
)
from precise_core.errors import PreciseError
from precise_core.formats.matrix import Matrix
from precise_core.formats.reading import Reading, column_named, examples, plain_header
from precise_core.formats.sheets import TOTALS, load_sheet
from precise_core.formats.tables import TableInput

ROWS, COLUMNS = "genes-in-rows", "genes-in-columns"
LEAVE_OUT = "leave-out"
MIN_CODING_GENES = 3
MIN_CODING_SHARE = 0.02

_KINDS: tuple[IdKind, ...] = ("symbol", "ensembl", "entrez", "symbol-with-id")
_SUMMARY_ROW = rf"{TOTALS}|__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
_PROBE = r".+_at|.+_st|ILMN_\d+|A_\d+_P\d+"
_NOT_GENE_COLUMN = re.compile(
    r".*(start|end|stop|length|width|chr|strand|index|row|mean|total|sum).*"
)
_NAMES_IDS = re.compile(r"(?i)gene|id|entrez|name|symbol|feature|index|column|^sample$|^x$")
_SYMBOL_LIKE = r"[A-Za-z][\w.@-]*"


def genes_in_rows(matrix: Matrix, probe_map: pd.Series | None, reading: Reading, key: str) -> bool:
    """Decided by where the known genes are, never by the table's shape."""
    header = gene_share(pd.Series(matrix.columns, dtype=str), probe_map)
    rows = max(gene_share(ids, probe_map) for _, ids in _id_columns(matrix.labels).items())
    guess: str | None = ROWS if rows >= header else COLUMNS
    if min(rows, header) > 0.7 * max(rows, header):
        guess = None
    reason = f"{rows:.0%} of the rows and {header:.0%} of the columns are named like genes"
    return reading.decide(key, "Orientation", guess, [ROWS, COLUMNS], reason) == ROWS


def identify_genes(
    labels: pd.DataFrame, probe_map: pd.Series | None, reading: Reading, name: str, platform: str
) -> pd.Series:
    """By row, the gene's current symbol; NaN for a row to leave out."""
    labels = _id_columns(labels).reset_index(drop=True)
    summary = labels.apply(lambda ids: ids.str.fullmatch(_SUMMARY_ROW)).any(axis=1)
    reading.count(
        "Summary rows that are not genes, left out", labels[summary].bfill(axis=1).iloc[:, 0]
    )
    labels = labels[~summary & labels.notna().any(axis=1)]
    if labels.empty:
        raise PreciseError(f"{name} names no genes. Add a column of gene symbols or ids.")
    if probe_map is not None:
        symbols = _through_probes(labels, probe_map, reading)
    else:
        symbols = _from_ids(labels, reading, name, platform)
    return symbols.reindex(summary.index)


def load_probe_map(source: TableInput, reading: Reading) -> pd.Series:
    """Symbols by probe, from a platform annotation or any table of the two."""
    sheet = load_sheet(source, "probes", reading)
    cells = sheet.cells
    probe = (
        column_named(cells, ("id", "idref", "probeid", "probesetid", "probe")) or cells.columns[0]
    )
    genes = cells.drop(columns=probe).apply(_one_gene)
    if genes.empty:
        raise PreciseError(f"{sheet.name} needs a column of probes and a column of genes.")
    ranked = _ranked(genes)
    symbols = _translated(genes[ranked], identifier_kind(genes[ranked[0]]))
    named = symbols.fillna(_unknown_symbols(genes[ranked[0]]))
    by_probe = named.set_axis(cells[probe].str.upper()).dropna()
    single = by_probe.groupby(level=0).transform("nunique") == 1
    return by_probe[single.to_numpy() & ~by_probe.index.duplicated()]


def _one_gene(cells: pd.Series) -> pd.Series:
    """Blank for a probe of several genes. Affymetrix writes `accession // symbol // title`."""
    if not cells.str.contains(" // ", regex=False).any():
        return cells.mask(cells.str.contains("///", regex=False))
    named = cells.str.findall(r"(?:^|/// )\S+ // (\S+)").dropna().map(set)
    return named[named.map(len) == 1].map(min).reindex(cells.index).astype(str)


def _through_probes(labels: pd.DataFrame, probe_map: pd.Series, reading: Reading) -> pd.Series:
    found = labels.apply(lambda ids: ids.str.upper().map(probe_map))
    column = found.count().idxmax()
    probes, symbols = labels[column], found[column].astype(str)
    if symbols.count() < max(1, 0.05 * min(len(probes), len(probe_map))):
        raise PreciseError(
            f"The probe map knows {symbols.count():,} of the {len(probes):,} probes "
            f"({examples(probes)}); its own are {examples(probe_map.index)}. "
            "Use the annotation of this array's platform."
        )
    reading.choose("identifiers", "Gene identifiers", "probe", ["probe"], "a probe map was given")
    reading.count("Probes of no gene or of several, left out", probes[symbols.isna()])
    return symbols


def _from_ids(labels: pd.DataFrame, reading: Reading, name: str, platform: str) -> pd.Series:
    # A platform's numbered probes would pass for Entrez ids.
    numbered = [
        c
        for c in labels
        if platform and plain_header(c) == "idref" and identifier_kind(labels[c]) == "entrez"
    ]
    trusted = labels if reading.answered("identifiers") else labels.drop(columns=numbered)
    ranked = _ranked(trusted) if len(trusted.columns) else numbered
    if len(labels.columns) > 1:
        reason = "it names the most known genes"
        best = reading.decide("gene-column", "Gene column", ranked[0], labels.columns, reason)
        ranked = ranked if best == ranked[0] else [best]
    ids = labels[ranked[0]]
    reason = f"such as {examples(ids.dropna())}"
    guess: str | None = identifier_kind(ids)
    if guess == "entrez" and gene_share(ids, None) and not _NAMES_IDS.search(ranked[0]):
        guess, reason = None, f"{ranked[0]} holds numbers, which may be ids or a sample's values"
    kind = reading.decide("identifiers", "Gene identifiers", guess, [*_KINDS, "as-is"], reason)
    if kind == "as-is":
        return ids
    symbols = _translated(labels[ranked], next(known for known in _KINDS if known == kind))
    is_probes = ranked[0] in numbered or (kind == "entrez" and gene_share(ids, None) == 0)
    if (is_probes and not reading.answered("identifiers")) or not _enough_genes(symbols):
        raise _too_few_genes(name, ids, symbols, platform, is_probes)
    if kind == "symbol":
        symbols = symbols.fillna(_from_dates(ids[symbols.isna()], reading))
        renamed = symbols.notna() & ids.notna() & (symbols.str.upper() != ids.str.upper())
        reading.count("Symbols brought up to date", (ids + " → " + symbols)[renamed])
        if ids.str.fullmatch(r"[A-Z][a-z]{2}[a-z\d]*").mean() > 0.5:
            reading.note("The symbols are spelled like mouse genes, and were matched by name only.")
    named = next(
        (c for c in ranked if identifier_kind(labels[c]) in ("symbol", "symbol-with-id")), None
    )
    if named is not None:
        unknown = _unknown_symbols(labels[named][symbols.isna()]).dropna()
        reading.count("Unknown or ambiguous symbols, kept under their own name", unknown)
        symbols = symbols.fillna(unknown)
    reading.count("Rows of no known gene, left out", ids[symbols.isna()].fillna("blank"))
    return symbols


def _id_columns(labels: pd.DataFrame) -> pd.DataFrame:
    kept = [
        c for c in labels if not _NOT_GENE_COLUMN.fullmatch(plain_header(c)) and labels[c].count()
    ]
    return labels[kept] if kept else labels


def _ranked(labels: pd.DataFrame) -> list[str]:
    """The columns that name genes, the best first."""
    if len(labels.columns) == 1:
        return list(labels.columns)
    shares = pd.Series({column: gene_share(labels[column], None, False) for column in labels})
    shares = shares.sort_values(ascending=False, kind="stable")
    return [shares.index[0], *(c for c in shares.index[1:] if shares[c] > 0.5 * shares.iloc[0])]


def _translated(labels: pd.DataFrame, kind: IdKind) -> pd.Series:
    """From the first column; where that fails, from the others."""
    symbols = current_symbols(labels.iloc[:, 0], kind)
    for _, ids in labels.iloc[:, 1:].items():
        symbols = symbols.fillna(current_symbols(ids))
    return symbols.set_axis(labels.index)


def gene_share(ids: pd.Series, probe_map: pd.Series | None, probes_count: bool = True) -> float:
    """Roughly, the share of these labels that name a gene or a probe."""
    ids = ids.iloc[:: max(1, len(ids) // 3000)].reset_index(drop=True).astype(str)
    if probe_map is not None and (mapped := ids.str.upper().map(probe_map).notna().mean()) > 0.2:
        return float(mapped)
    if ids.str.fullmatch(_PROBE).mean() > 0.5 and identifier_kind(ids) != "ensembl":
        return float(probes_count)
    symbols = current_symbols(ids)
    if identifier_kind(ids) == "entrez":
        # Row numbers and numbered samples hit Entrez ids too, but far less often than real ids.
        steps = np.diff(np.sort(pd.to_numeric(ids, errors="coerce").dropna()))
        counting = len(set(steps)) == 1 and len(steps) > 1
        known = symbols.count() / max(ids.count(), 1)
        return 0.0 if counting or known < 0.75 else float(symbols.notna().mean())
    # Sample names such as P1 and T3 are aliases of genes, so aliases weigh less.
    is_alias = (symbols.str.upper() != ids.str.upper()) & (identifier_kind(ids) == "symbol")
    return float((symbols.notna() * np.where(is_alias, 0.3, 1)).mean())


def _enough_genes(symbols: pd.Series) -> bool:
    coding = is_nuclear_coding(symbols).sum()
    return coding >= max(min(MIN_CODING_GENES, len(symbols)), MIN_CODING_SHARE * len(symbols))


def _too_few_genes(
    name: str, ids: pd.Series, symbols: pd.Series, platform: str, numbered: bool
) -> PreciseError:
    if platform or numbered or ids.str.fullmatch(_PROBE).mean() > 0.5:
        annotation = f"{platform}.annot.gz from GEO" if platform else "the platform's annotation"
        return PreciseError(
            f"The rows of {name} look like array probes ({examples(ids.dropna())}), not genes. "
            f"Add {annotation}, or a table of probe and gene symbol (--probes)."
            + (" If they are Entrez ids, say so with --identifiers entrez." if numbered else "")
        )
    return PreciseError(
        f"{name} has too few human genes to be compared with a screen: "
        f"{is_nuclear_coding(symbols).sum():,} of its {len(ids):,} identifiers "
        f"({examples(ids.dropna())}) are protein-coding genes outside the mitochondria. Use a "
        "table of human genes named by symbol, Ensembl or Entrez id; map other species first."
    )


def _unknown_symbols(ids: pd.Series) -> pd.Series:
    """They may be newer than the gene table, and then still match between cohorts."""
    ids = ids.str.replace(SYMBOL_WITH_ID, r"\1", regex=True)
    usable = ids.str.fullmatch(_SYMBOL_LIKE) & ~ids.str.fullmatch(r"(?i)[a-z]{3}-\d\d?|ENSG.*")
    return ids.where(usable).str.upper().str.replace(r"^(C[\dXY]+)ORF", r"\1orf", regex=True)


def _from_dates(unknown: pd.Series, reading: Reading) -> pd.Series:
    dates = unknown[unknown.str.match(r"\d|[A-Za-z]{3}[- ]\d")]
    copy = dates.groupby(dates).cumcount() + 1
    restored = pd.Series(np.nan, unknown.index, dtype=str)
    for row, text in dates.items():
        genes = genes_behind_date(text) or []
        gene = genes[0] if len(genes) == 1 else None
        if len(genes) > 1:
            which = f"#{copy[row]}" if copy[row] > 1 else ""
            reason = f"a spreadsheet turned a symbol into this date, in data row {row + 1:,}"
            label = f"Gene behind '{text}'"
            gene = reading.choose(f"gene.{text}{which}", label, None, [*genes, LEAVE_OUT], reason)
        if gene and gene != LEAVE_OUT:
            restored[row] = gene
    return restored
