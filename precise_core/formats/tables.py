"""Any table (text, Excel, Parquet or a DataFrame) as a header and blocks of cells."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TextIO, TypeAlias
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from precise_core.errors import PreciseError
from precise_core.formats import files, layout
from precise_core.formats.numbers import BLANKS, decimal_mark
from precise_core.formats.reading import Reading

TableInput: TypeAlias = str | Path | pd.DataFrame

BLOCK_CHARACTERS = 2**23
MAX_PREAMBLE_LINES = 50_000


@dataclass
class Table:
    name: str
    header: list[str]
    blocks: Iterator[list[pa.Array]]
    """Some rows at a time, as one array for each column. It can be read once."""
    decimal: str = "point"
    preamble: list[layout.Row] = field(default_factory=list)
    """The rows above the header."""
    short_rows: list[layout.Row] = field(default_factory=list)
    """Rows with fewer cells than the header, which `blocks` sets aside here."""
    is_empty: bool = False

    def put_header_back(self, names: list[str]) -> None:
        """For a table with no header, whose first row was taken for one."""
        row = [pa.array([cell]) for cell in self.header]
        rest = next(self.blocks)
        first = [pa.concat_arrays([cell, column]) for cell, column in zip(row, rest, strict=True)]
        self.header, self.blocks = names, chain([first], self.blocks)


def open_table(source: TableInput, role: str, reading: Reading) -> Table:
    """`role` says what the table is for, and starts the keys of the guesses about it."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, f"The {role} table")
    path = files.pick_file(files.list_files(source, reading), role, reading)
    if path.suffix.lower() in (".parquet", ".pq"):
        return _from_parquet(path)
    if path.suffix.lower() in files.WORKBOOKS:
        text = io.StringIO(_sheet_as_text(path, role, reading), newline=None)
        return _from_text(path, text, lambda: 1.0, role, reading)
    stream, share_read = reading.enter_context(files.open_text(path))
    with files.explaining_damage(path, csv.Error):
        return _from_text(path, stream, share_read, role, reading)


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    if frame.index.name or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        pa.array(column if column.dtype.kind in "iuf" else column.astype(str), from_pandas=True)
        for _, column in frame.items()
    ]
    header = [" ".join(str(column).split()) for column in frame.columns]
    return Table(name, header, iter([[_whole(column) for column in columns]]), is_empty=frame.empty)


def _from_parquet(path: Path) -> Table:
    import pyarrow.parquet as parquet

    with files.explaining_damage(path, pa.ArrowException):
        about = parquet.read_metadata(path)
        files.check_size(path.name, 4 * about.num_rows * about.num_columns)
        return _from_frame(pd.read_parquet(path), path.name)


def _sheet_as_text(path: Path, role: str, reading: Reading) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    with files.explaining_damage(path, CalamineError):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as parts:
                files.check_size(path.name, sum(part.file_size for part in parts.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            sheet = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
            tables = (name for name in names if min(sheet(name).height, sheet(name).width) > 1)
            chosen = names[0]
            if len(names) > 1:
                key = f"{role}.sheet"
                guess = None if reading.answered(key) else next(tables, chosen)
                reason = "the first that holds a table"
                chosen = reading.decide(key, f"Sheet of {path.name}", guess, names, reason)
            text = io.StringIO()
            csv.writer(text, delimiter="\t").writerows(
                [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
                for row in sheet(chosen).iter_rows()
            )
    return text.getvalue()


def _from_text(
    path: Path, stream: TextIO, share_read: Callable[[], float], role: str, reading: Reading
) -> Table:
    def decide(what: str, label: str, guess: str | None, options: list[str], why: str = "") -> str:
        return reading.decide(
            f"{role}.{what}", f"{label} of {path.name}", guess, options, why, True
        )

    lines = _first_lines(path, stream)
    guess = layout.find_separator(lines)
    separator = layout.SEPARATORS[decide("separator", "Separator", guess, [*layout.SEPARATORS])]
    rows, ends = layout.split_rows(lines, separator)
    found = layout.find_header(rows)
    numbers = [str(n + 1) for n in range(max(0, found - 20), len(rows))]
    at = int(decide("header", "Header row", str(found + 1), numbers)) - 1
    header = layout.column_names(rows[at] or [""], rows[at + 1 :], separator)
    if len(header) > files.MAX_FEATURES + 100:
        raise files.over_limit(path.name, f"{files.MAX_FEATURES:,} columns")
    table = Table(path.name, header, iter(()), preamble=rows[:at])
    texts = _text_blocks(path, "".join(lines[ends[at] :]), stream, share_read, reading)
    blocks = (_parse(text, separator, table) for text in texts)
    first = next(blocks)
    table.is_empty = not len(first[0]) and not table.short_rows
    stride = max(1, len(first[0]) * len(first) // 50_000)
    cells = pa.concat_arrays(first)
    mark, shown = decimal_mark(cells[:: stride | 1], separator)
    why = shown and (f"as in {shown}" if mark else f"{shown} may be a fraction or thousands")
    table.decimal = decide("decimal", "Decimal mark", mark, ["point", "comma"], why)
    table.blocks = chain(iter([first]), blocks)
    return table


def _first_lines(path: Path, stream: TextIO) -> list[str]:
    lines: list[str] = []
    content = size = 0
    while content < layout.ROWS_TO_LOOK_AT and (line := _next_line(path, stream)):
        lines.append(normalize("NFC", line.removeprefix("\ufeff")))
        content += bool(line.strip(" \t\n,;")) and not layout.is_comment(lines[-1])
        size += len(line)
        enough = content >= 10 and len(line) > 20_000
        if enough or len(lines) > MAX_PREAMBLE_LINES or size > 8 * files.MAX_LINE:
            break
    if not content:
        raise PreciseError(f"{path.name} holds no table. Check that it is the right file.")
    if lines[0].lstrip().lower().startswith(("<!doctype", "<html", "<?xml")):
        raise PreciseError(f"{path.name} is a web page, not a table. Download the file again.")
    return lines


def _next_line(path: Path, stream: TextIO) -> str:
    line = stream.readline(files.MAX_LINE)
    if len(line) == files.MAX_LINE:
        raise files.over_limit(path.name, f"{files.MAX_LINE // 2**20} MB in one line")
    return line


def _text_blocks(
    path: Path, start: str, stream: TextIO, share_read: Callable[[], float], reading: Reading
) -> Iterator[str]:
    # Each block costs a little for every column, so wide tables get larger blocks.
    block = min(max(BLOCK_CHARACTERS, 200 * start.find("\n")), 4 * BLOCK_CHARACTERS)
    size = 0
    with files.explaining_damage(path):
        text = start + stream.read(block) + _next_line(path, stream) or "\n"
        while text:
            for _ in range(100):  # do not cut inside a quoted cell
                if '"' not in text or text.count('"') % 2 == 0:
                    break
                text += _next_line(path, stream)
            size += len(text)
            # The size of a compressed file is projected, so that a refusal comes at once.
            files.check_size(path.name, max(size, 0.8 * size / share_read()))
            reading.progress(0.6 * share_read(), f"Reading {path.name}")
            yield normalize("NFC", text)
            text = stream.read(block) + _next_line(path, stream)


def _parse(text: str, separator: str, table: Table) -> list[pa.Array]:
    names = [str(position) for position in range(len(table.header))]
    uneven: list[str] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row.text)
        return "skip"

    if separator != " " and '"' in text:
        text = text.replace(f'{separator} "', f'{separator}"')

    def read(content: bytes) -> pa.Table:
        return arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=len(content) + 1, column_names=names
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=BLANKS,
                strings_can_be_null=True,
            ),
        )

    columns = [_whole(column) for column in read(text.encode()).columns]
    whole_rows = [row for line in uneven if (row := _evened(line, separator, table))]
    if not whole_rows:
        return columns
    added = (pa.array(cells, pa.string()) for cells in zip(*whole_rows, strict=True))
    return [pa.concat_arrays(pair) for pair in zip(columns, added, strict=True)]


def _evened(line: str, separator: str, table: Table) -> layout.Row | None:
    """A row that has only spare separators; None for one that is no data, or is short."""
    row, width = layout.split_rows([line], separator)[0][0], len(table.header)
    if not any(row) or layout.is_comment(line):
        return None
    if "\n" in line.strip() or any(row[width:]):
        raise PreciseError(
            f"In {table.name}, the row that starts '{line[:40].strip()}' has {len(row):,} cells "
            f"where the header has {width:,}. Look there for a stray separator or quotation mark."
        )
    if len(row) >= width:
        return row[:width]
    table.short_rows.append(row)
    return None


def _whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
