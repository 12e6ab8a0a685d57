"""Human gene identifiers of every common kind, translated to current symbols."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import Literal

import pandas as pd

from precise_core.resources import DATA

GENE_TABLE = DATA / "genes.parquet"

IdKind = Literal["symbol", "ensembl", "entrez", "symbol-with-id"]

ENSEMBL = r"(?i)(ENSG\d{11})(?!.*PAR_Y)"
# TP53 (7157), TP53|7157, and the first as R rewrites it: TP53..7157.
SYMBOL_WITH_ID = r"^(.+?)(?: ?\(|\||\.\.)(\d+)[).]?$"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_LIKE_STEMS = {
    2: ("FEB",), 3: ("MARCH", "MARC"), 4: ("APR",), 9: ("SEPT",), 10: ("OCT",),
    11: ("NOV",), 12: ("DEC",),
}  # fmt: skip
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def current_symbols(ids: Iterable[str], kind: IdKind | None = None) -> pd.Series:
    """The current symbol of each identifier, in order, and NaN where it is unknown or ambiguous.

    Case is ignored. A current symbol always wins. An alias counts only if it belongs to one gene,
    and that gene is not among `ids` under its current symbol.

    Examples
    --------
    >>> current_symbols(["her2", "tp53"]).tolist()
    ['ERBB2', 'TP53']
    >>> current_symbols(["ENSG00000141510.18"]).tolist()
    ['TP53']
    """
    text = pd.Series(list(ids), dtype=str).str.strip()
    kind = kind or identifier_kind(text)
    if kind == "ensembl":
        return _look_up(text.str.extract(ENSEMBL)[0].str.upper(), _by_ensembl())
    if kind == "entrez":
        return _look_up(text.str.replace(r"^X|\.0$|_at$", "", regex=True), _by_entrez())
    if kind == "symbol-with-id":
        parts = text.str.extract(SYMBOL_WITH_ID)
        return _look_up(parts[1], _by_entrez()).fillna(_from_symbols(parts[0].fillna(text)))
    return _from_symbols(text)


def updated_symbols(symbols: Iterable[str]) -> list[str]:
    """Current symbols where they are known, and the given ones elsewhere."""
    given = pd.Series(list(symbols), dtype=str)
    return current_symbols(given, "symbol").fillna(given).tolist()


def identifier_kind(ids: pd.Series) -> IdKind:
    """What most of these identifiers look like."""
    filled = ids.dropna()
    patterns: dict[IdKind, str] = {
        "ensembl": r"(?i).*ENSG\d{11}.*",
        "entrez": r"X?\d+(\.0)?",
        "symbol-with-id": SYMBOL_WITH_ID,
    }
    shares = {kind: filled.str.fullmatch(pattern).mean() for kind, pattern in patterns.items()}
    return next((kind for kind, share in shares.items() if share > 0.5), "symbol")


def is_nuclear_coding(symbols: pd.Series) -> pd.Series:
    """Which current symbols are of protein-coding genes outside the mitochondria."""
    return _look_up(symbols, _nuclear_coding()).notna()


def genes_behind_date(text: str) -> list[str] | None:
    """The genes that a spreadsheet may have turned into this date; None if it is not a date."""
    days = _months_and_days(text.strip().casefold())
    if not days:
        return None
    spellings = [f"{stem}{day}" for month, day in days for stem in _DATE_LIKE_STEMS.get(month, ())]
    spellings = [spelling.replace("SEPT15", "SEP15") for spelling in spellings]
    return sorted(set(_aliases()[_aliases().index.isin(spellings)]))


def _months_and_days(text: str) -> list[tuple[int, int]]:
    month = rf"(?P<month>{'|'.join(_MONTHS)})"
    for pattern in (rf"(?P<day>\d\d?)[-. ]+{month}t?(-\d+)?", rf"{month}[- ](?P<day>\d\d?)"):
        if found := re.fullmatch(pattern, text):
            return [(_MONTHS.index(found["month"]) + 1, int(found["day"]))]
    if found := re.fullmatch(r"\d{4}[-/](\d\d)[-/](\d\d)([ t]00:00.*)?", text):
        return [(int(found[1]), int(found[2]))]
    if found := re.fullmatch(r"(\d\d?)[/.](\d\d?)[/.]\d{2,4}", text):
        return [(int(found[1]), int(found[2])), (int(found[2]), int(found[1]))]
    if re.fullmatch(r"[34]\d{4}", text):
        day = _SPREADSHEET_EPOCH + timedelta(int(text))
        return [(day.month, day.day)]
    return []


def _from_symbols(text: pd.Series) -> pd.Series:
    upper = text.str.upper()
    dashed = upper.str.replace(".", "-")  # R turns HLA-A into HLA.A
    current = _look_up(upper, _by_symbol()).fillna(_look_up(dashed, _by_symbol()))
    renamed = _look_up(upper, _by_alias())
    taken = pd.Index(current.dropna().unique()).get_indexer(renamed) >= 0
    return current.fillna(renamed.mask(taken))


def _look_up(keys: pd.Series, table: pd.Series) -> pd.Series:
    return table.reindex(keys).set_axis(keys.index).rename(None)


@cache
def _genes() -> pd.DataFrame:
    """Protein-coding genes come first, and so win an identifier that two genes share."""
    return pd.read_parquet(GENE_TABLE)


def _keyed(keys: pd.Series) -> pd.Series:
    keys = keys[keys != ""].drop_duplicates()
    return _genes()["symbol"][keys.index].set_axis(keys)


@cache
def _by_symbol() -> pd.Series:
    return _keyed(_genes()["symbol"].str.upper())


@cache
def _nuclear_coding() -> pd.Series:
    return _keyed(_genes()["symbol"][_genes()["coding"] & ~_genes()["mitochondrial"]])


@cache
def _by_entrez() -> pd.Series:
    return _keyed(_genes()["entrez"].astype(str))


@cache
def _by_ensembl() -> pd.Series:
    return _keyed(_genes()["ensembl"].str.split("|").explode())


@cache
def _aliases() -> pd.Series:
    genes = _genes()[_genes()["aliases"] != ""]
    pairs = genes[["symbol"]].assign(alias=genes["aliases"].str.upper().str.split("|"))
    aliases = pairs.explode("alias").drop_duplicates().set_index("alias")["symbol"]
    # Until 2019 SEPTn was the approved symbol of SEPTINn, and DEC1 that of DELEC1.
    approved = aliases.index.str.replace("SEPT", "SEPTIN").str.replace("DEC", "DELEC") == aliases
    return aliases[approved.to_numpy() | ~aliases.index.isin(aliases.index[approved])]


@cache
def _by_alias() -> pd.Series:
    return _aliases()[~_aliases().index.duplicated(keep=False)]
