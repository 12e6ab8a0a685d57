"""Tables of mixed columns: clinical sheets, responses, mutations and probe maps."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from precise_core.errors import PreciseError
from precise_core.formats import files
from precise_core.formats.numbers import BLANKS, parse_numbers
from precise_core.formats.reading import Reading, examples
from precise_core.formats.tables import Table, TableInput, open_table

TOTALS = (
    r"(?i)(((grand|row|col|column)[ _.]?)?(totals?|sums?|means?|average|median)"
    r"([ _.](counts|reads))?|lib(rary)?[ _.]?size):?"
)


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    role: str
    cells: pd.DataFrame
    """All text, so that the id 007 stays 007; NaN where a cell is blank."""
    decimal: str = "point"
    repeats: Mapping[str, str] = field(default_factory=dict)
    """For each column that was numbered because its header occurs twice, that header."""

    def numbers(self, column: str) -> tuple[pd.Series, pd.Series]:
        """A column's numbers, and those of its cells that hold something else."""
        text = self.cells[column]
        values, others = parse_numbers(pa.array(text, pa.string(), from_pandas=True), self.decimal)
        return pd.Series(values, text.index, name=column), text.iloc[others]

    def is_numeric(self, column: str) -> bool:
        """Whether numbers outnumber words."""
        values, others = self.numbers(column)
        return values.count() > len(others)

    def typed(self, reading: Reading, keep_text: Iterable[str] = ()) -> pd.DataFrame:
        """The columns as numbers where they are numbers, and with one spelling for each word."""
        kept = set(keep_text)
        return pd.DataFrame(
            {
                name: text if name in kept else self._typed_column(name, reading)
                for name, text in self.cells.items()
            },
            self.cells.index,
        )

    def _typed_column(self, column: str, reading: Reading) -> pd.Series:
        text = self.cells[column]
        values, others = self.numbers(column)
        if text.dropna().str.fullmatch(r"(?i)true|false").all():
            return text.str.upper()
        if 3 * values.count() <= len(others) or text.str.fullmatch(r"0\d+").any():
            merged = one_spelling(text)
            changed = text[text.notna() & (merged != text)]
            if changed.empty:
                return text
            reason = f"some differ only in case or spaces, such as {examples(changed)}"
            key, label = f"spelling.{column}", f"Spellings in {column}"
            choice = reading.choose(key, label, "merge", ["merge", "keep"], reason, detail=True)
            return merged if choice == "merge" else text
        if len(others):
            reason = f"{len(others):,} of its cells are not numbers, such as {examples(others)}"
            key, label = f"type.{column}", f"Type of {column}"
            if reading.choose(key, label, "text", ["text", "number"], reason) == "text":
                return text
        values = values.where(np.isfinite(values))
        whole = (values % 1 == 0).all() and values.abs().max() < 2**53
        return values.astype("int64") if whole else values


def read_sheet(
    source: TableInput, sheet: str | None = None, columns: Collection[str] | None = None
) -> pd.DataFrame:
    """A table with its header found and its numbers read; `sheet` names one in a workbook."""
    with Reading({"table.sheet": sheet} if sheet else None) as reading:
        table = open_table(source, "table", reading)
        wanted = columns.__contains__ if columns else None
        return as_sheet(table, "table", reading, wanted).typed(reading)


def load_sheet(source: TableInput, role: str, reading: Reading) -> Sheet:
    return as_sheet(open_table(source, role, reading), role, reading)


def as_sheet(
    table: Table, role: str, reading: Reading, wanted: Callable[[str], bool] | None = None
) -> Sheet:
    """`wanted` picks columns by name, to save memory on a large table."""
    names = numbered_copies([name or f"column {n + 1}" for n, name in enumerate(table.header)], " ")
    kept = [n for n, name in enumerate(names) if wanted is None or wanted(name)]
    parts, n_rows = [], 0
    for block in table.blocks:
        n_rows += len(block[0])
        if n_rows > files.MAX_SHEET_ROWS:
            raise files.over_limit(table.name, f"{files.MAX_SHEET_ROWS:,} rows")
        parts.append(pa.table({names[n]: block[n].cast(pa.string()) for n in kept}).to_pandas())
    if table.short_rows:
        padded = pd.DataFrame(table.short_rows).reindex(columns=kept).astype(str)
        parts.append(padded.set_axis([names[n] for n in kept], axis=1))
        reading.count(
            f"Rows of {table.name} that stop early, read as blank from there on",
            [row[0] for row in table.short_rows],
        )
    cells = pd.concat(parts, ignore_index=True).apply(tidy_text)
    cells = cells.dropna(how="all").dropna(axis=1, how="all")
    if not cells.empty:
        first = cells.iloc[:, 0]
        cells = cells[~first.str.fullmatch(TOTALS) & (first != cells.columns[0])]
    if cells.empty:
        raise PreciseError(f"{table.name} has a header but no rows. Check that it is complete.")
    repeats = {
        name: own for name, own in zip(names, table.header, strict=True) if own and own != name
    }
    return Sheet(table.name, role, cells.reset_index(drop=True), table.decimal, repeats)


def tidy_text(cells: pd.Series) -> pd.Series:
    text = cells.astype(str).str.strip(" \t\n\r\xa0\u200b\ufeff")
    return text.mask(text.isin(BLANKS))


def one_spelling(text: pd.Series) -> pd.Series:
    """Words that differ only in case, spacing or a full stop take their commonest spelling."""
    spellings = text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    folded = spellings.str.casefold().str.replace(r"[\s\xa0]+", " ", regex=True).str.rstrip(".")
    if folded.is_unique:
        return text
    commonest = pd.Series(spellings, spellings).groupby(folded.to_numpy()).transform("first")
    return text.map(commonest)


def numbered_copies(names: Iterable[str], joint: str = ".") -> list[str]:
    """Distinct names: the second `a` becomes `a.2`."""
    names = list(names)
    taken, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}{joint}{seen[name]}" in taken:
            seen[name] += 1
        distinct.append(f"{name}{joint}{seen[name]}" if seen[name] > 1 else name)
    return distinct
