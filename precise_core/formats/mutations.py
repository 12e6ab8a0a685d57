"""Mutations of a few genes as annotations. A sample that was not sequenced stays blank."""

import re
from collections.abc import Sequence
from itertools import product

import pandas as pd

from precise_core.errors import PreciseError
from precise_core.formats.gene_features import (
    GENE_HEADERS,
    genes_present,
    read_gene_matrix,
    symbols_of,
    wanted_genes,
)
from precise_core.formats.reading import Reading, column_named, plain_header
from precise_core.formats.sample_ids import ID_HEADERS, match_samples
from precise_core.formats.sheets import as_sheet
from precise_core.formats.tables import Table, TableInput, open_table

PANEL = (
    "BRAF:V600E", "KRAS", "NRAS", "EGFR", "ERBB2", "PIK3CA", "PTEN", "TP53", "BRCA1", "BRCA2",
    "ESR1", "KIT", "FLT3", "IDH1", "NF1", "RB1",
)  # fmt: skip
ROLE = "mutations"
WILD_TYPE, MUTANT, OTHER = "WT", "mutant", "other"
CHANGE_HEADERS = (
    "hgvspshort", "aminoacidchange", "proteinchange", "aachange", "aamutation", "hgvsp", "mutation",
)  # fmt: skip
EFFECT_HEADERS = ("variantclassification", "effect", "consequence", "mutationtype", "category")

_STATUS_HEADERS = ("mutationstatus", "status", "mutated", "mutant", "call", "result", "value")
_NOT_MUTATED = (
    r"(?i)wt|wild[- _]?type|none|neg(ative)?|no|false|0|no mutation|not (mutated|detected)"
)
_MUTATED = r"(?i)mut(ant|ated)?|pos(itive)?|yes|true|1"
_UNTESTED = r"(?i)not[- _](tested|done|sequenced|available)|n\.?d\.?|unknown|failed|pending"
_SAMPLE_HEADERS = ("tumorsamplebarcode", *ID_HEADERS)
# Effects that leave the protein as it is, and the copy-number rows of mixed tables.
_HARMLESS = (
    r"(?i)(silent|synonymous|intron|igr|intergenic|rna|non_?coding|(up|down)stream|splice_region"
    r"|[35].{0,7}(utr|flank)|(amp|del)\d).*"
)
_THREE_LETTERS = (
    "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr Ter"
)
_ONE_LETTER = dict(zip(_THREE_LETTERS.split(), "ACDEFGHIKLMNPQRSTVWY*", strict=True))
_GENETIC_CODE = dict(
    zip(
        map("".join, product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)
_SUBSTITUTION = re.compile(r"([A-Z])(\d+)([A-Z*])")


def read_mutations(
    source: TableInput,
    genes: Sequence[str],
    samples: pd.DataFrame,
    reading: Reading,
    sequenced: Sequence[str] = (),
) -> pd.DataFrame:
    """By sample, `<GENE>_mutation` and `<GENE>_protein_change`; for `GENE:CHANGE`, `<GENE>_class`.

    A sample counts as sequenced if it has a row in the table, or is among `sequenced`.
    """
    table = open_table(source, ROLE, reading)
    if not lists_mutations(table):
        return _from_matrix(table, genes, samples, reading)
    variants = _variants(table, reading)
    found = match_samples(samples, [*variants["id"].unique(), *sequenced], table.name, reading)
    reading.count("Samples not known to be sequenced, left blank", samples.index[found.isna()])
    wanted = wanted_genes(genes, PANEL, variants["gene"].dropna(), f"{ROLE}.genes", reading)
    names = genes_present(
        [e.partition(":")[0] for e in wanted], variants["gene"].dropna(), table.name, reading
    )
    variants = variants[variants["gene"].isin(names)]
    columns = {}
    for gene, _, hotspot in (entry.partition(":") for entry in wanted):
        if gene not in names:
            continue
        rows = variants[variants["gene"] == gene]
        untested = rows["id"][~rows.groupby("id")["tested"].transform("any").astype(bool)]
        wild_type = pd.Series(WILD_TYPE, samples.index, dtype=str).mask(
            found.isna() | found.isin(untested)
        )
        by_id = {id_: _changes(own) for id_, own in rows.groupby("id") if own["alters"].any()}
        changes = found.map(by_id).astype(str)
        columns[f"{gene}_mutation"] = wild_type.mask(changes.notna(), MUTANT)
        if variants["change"].count():
            columns[f"{gene}_protein_change"] = changes.fillna(wild_type)
        if hotspot and variants["change"].count():
            hotspot = _short(hotspot)
            has_it = changes.str.contains(rf"(?i)(?:^|;){re.escape(hotspot)}(?:;|$)")
            classes = columns.get(f"{gene}_class", wild_type.mask(changes.notna(), OTHER))
            columns[f"{gene}_class"] = classes.mask(has_it, hotspot)
    return pd.DataFrame(columns, samples.index)


def lists_mutations(table: Table) -> bool:
    """One row for each mutation, as opposed to a matrix of 0 and 1."""
    return all(column_named(table.header, names) for names in (GENE_HEADERS, _SAMPLE_HEADERS))


def _variants(table: Table, reading: Reading) -> pd.DataFrame:
    useful = {*GENE_HEADERS, *_SAMPLE_HEADERS, *CHANGE_HEADERS, *EFFECT_HEADERS, *_STATUS_HEADERS}
    cells = as_sheet(table, ROLE, reading, lambda name: plain_header(name) in useful).cells

    def first_of(headers: tuple[str, ...], fill: bool = False) -> pd.Series:
        merged = pd.Series(index=cells.index, dtype=str)
        for header in headers:
            if (column := column_named(cells, [header])) and (fill or not merged.count()):
                merged = merged.fillna(cells[column].mask(cells[column] == "."))
        return merged

    change, effect = first_of(CHANGE_HEADERS, fill=True), first_of(EFFECT_HEADERS)
    # A typed sheet also lists what is not mutated; a blank there is no result.
    call = change.fillna(effect)
    call = call if call.count() else first_of(_STATUS_HEADERS)
    wild_type = call.str.fullmatch(_NOT_MUTATED)
    untested = (call.str.fullmatch(_UNTESTED) & effect.isna()) | (call.isna() & wild_type.any())
    change = change.mask(wild_type | untested | change.str.fullmatch(_MUTATED))
    change = change.map({text: _short(text) for text in change.dropna().unique()}).astype(str)
    parts = change.str.extract(r"^([A-Z*])\d+([A-Z*=])$")
    harmless = effect.str.fullmatch(_HARMLESS) | wild_type | untested
    harmless |= (parts[0] == parts[1]) | (parts[1] == "=") | (change.str.upper() == WILD_TYPE)
    gene = symbols_of(first_of(GENE_HEADERS))
    return pd.DataFrame(
        {
            "id": first_of(_SAMPLE_HEADERS),
            "gene": gene,
            "change": change,
            "alters": ~harmless,
            "tested": ~untested,
        }
    )


def _short(change: str) -> str:
    """`p.Val600Glu` as `V600E`."""
    bare = change.rpartition("p.")[2].strip("()")
    return re.sub("|".join(_ONE_LETTER), lambda found: _ONE_LETTER[found[0]], bare)


def _changes(rows: pd.DataFrame) -> str:
    """One sample's changes in one gene. Those in one codon are read together."""
    by_codon: dict[str, set[str]] = {}
    for change in rows["change"][rows["alters"]].fillna("unspecified"):
        parts = _SUBSTITUTION.fullmatch(change)
        by_codon.setdefault(parts[1] + parts[2] if parts else change, set()).add(change)
    return ";".join(sorted(_together(codon, sorted(own)) for codon, own in by_codon.items()))


def _together(codon: str, changes: list[str]) -> str:
    """Callers report V600K (GTG to AAG) as V600E (GAG) and V600M (ATG)."""
    if len(changes) != 2:
        return "+".join(changes)
    results = set()
    for before in (c for c, acid in _GENETIC_CODE.items() if acid == codon[0]):
        edits = [
            [
                (place, base)
                for place, base in product(range(3), "TCAG")
                if _GENETIC_CODE[before[:place] + base + before[place + 1 :]] == change[-1]
            ]
            for change in changes
        ]
        for pair in map(dict, product(*edits)):
            if len(pair) == 2:
                results.add(_GENETIC_CODE["".join(pair.get(n, b) for n, b in enumerate(before))])
    return codon + results.pop() if len(results) == 1 else "+".join(changes)


def _from_matrix(
    table: Table, genes: Sequence[str], samples: pd.DataFrame, reading: Reading
) -> pd.DataFrame:
    calls = read_gene_matrix(table, ROLE, reading)
    wanted = wanted_genes(genes, PANEL, calls.columns, f"{ROLE}.genes", reading)
    names = list(dict.fromkeys(entry.partition(":")[0] for entry in wanted))
    calls = calls[genes_present(names, calls.columns, table.name, reading)]
    if ((calls < 0) | (calls % 1 > 0)).any(axis=None):
        raise PreciseError(
            f"{table.name} is neither a list of mutations (with columns for sample and gene) nor "
            "a matrix of 0 and 1. Check that it is the right file."
        )
    calls = calls.reindex(match_samples(samples, calls.index, table.name, reading))
    status = {
        f"{gene}_mutation": (call > 0).map({True: MUTANT, False: WILD_TYPE}).mask(call.isna())
        for gene, call in calls.set_axis(samples.index).items()
    }
    return pd.DataFrame(status, samples.index)
