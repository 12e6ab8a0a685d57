"""A table of numbers, streamed into one float32 array with its labels beside it."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from precise_core.errors import PreciseError
from precise_core.formats import files
from precise_core.formats.numbers import parse_numbers
from precise_core.formats.reading import Reading, plain_header
from precise_core.formats.sheets import numbered_copies, tidy_text
from precise_core.formats.tables import Table

# Columns that describe a row even when they hold numbers, or nothing.
_DESCRIBES = re.compile(
    r"(gene|entrez|ncbi|hgnc|locus|probe|probeset|sample|patient|cosmic|model)?(gene)?id"
    r"|entrez(gene)?|idref|index|row|unnamed\d+|chr|chrom|chromosome(scaffold)?(name)?|strand|cytoband"
    r"|(gene|tx|transcript|effective|exon)?(start|end|stop|length|width)(position|bp|kb)?"
    r"|(gene)?gc(content|percent)|(gene)?(name|symbol|description|title|type)|notes?|comments?|remarks?"
    r"|total|sum|(mean|ave|avg|average|median)(expr|expression|tpm|fpkm|cpm|counts?)?|basemean"
    r"|sd|stdev|variance|log2?(fc|foldchange)|lfcse|logcpm|(adj)?[pq]val(ue)?|padj|fdr"
    r"|batch|purity|responder|response|(os|pfs|dfs)(days|months|time|event|status)"
)
# A value below detection, or with the other decimal mark: a mistake in a sample, not a label.
_ALMOST_NUMBER = r"(?i)^\s*(<\s*(l?lo[dq]|0[.,]\d+)|[-+]?\d+[.,]\d+)\s*$"
_MAX_LABEL_COLUMNS = 200
_ROWS_TO_JUDGE = 200
_CELLS_AT_ONCE = 2**20

Numbers = tuple[np.ndarray, list[tuple[int, int]]]


@dataclass
class Matrix:
    """Numbers as the file lays them out: either axis may be the genes."""

    name: str
    values: np.ndarray
    columns: list[str]
    labels: pd.DataFrame
    """For each row, the text columns that describe it."""
    decimal: str = "point"
    column_labels: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The same for each column, where the format has room for it."""


def read_matrix(table: Table, role: str, reading: Reading) -> Matrix:
    first = next(table.blocks)
    names = numbered_copies([name or f"column {n + 1}" for n, name in enumerate(table.header)], " ")
    labelled = _label_columns(table, first, names, role, reading)
    numeric = sorted(set(range(len(names))) - set(labelled))
    if not numeric:
        raise PreciseError(
            f"{table.name} has no column of numbers. It needs one row for each gene and one "
            "column for each sample, or the reverse."
        )
    columns = [table.header[n] for n in numeric]
    blocks = chain(iter([first]), table.blocks)
    del first
    # A bytearray grows in place, so the numbers are never in memory twice.
    numbers, labels, words, n_rows = bytearray(), [], [], 0
    for block, (values, unread) in _converted(blocks, numeric, table.decimal):
        height = len(block[0])
        words += [(n_rows + row, at, block[numeric[at]][row].as_py()) for row, at in unread]
        numbers += values.tobytes()
        labels.append(
            pa.table({names[n]: block[n].cast(pa.string()) for n in labelled}).to_pandas()
        )
        n_rows += height
        _check_shape(table.name, n_rows, len(numeric))
    matrix = Matrix(
        table.name,
        np.frombuffer(numbers, np.float32).reshape(n_rows, len(numeric)),
        columns,
        pd.concat(labels, ignore_index=True).apply(tidy_text),
        table.decimal,
    )
    del block
    pa.default_memory_pool().release_unused()
    _check_short_rows(table, reading)
    _check_words(matrix, words, reading)
    return matrix


def check_dimensions(name: str, n_samples: int, n_features: int) -> None:
    if n_samples > files.MAX_SAMPLES:
        raise files.over_limit(name, f"{files.MAX_SAMPLES:,} samples")
    if n_features > files.MAX_FEATURES:
        raise files.over_limit(name, f"{files.MAX_FEATURES:,} rows of genes or probes")
    if 4 * n_samples * n_features > files.MAX_BYTES:
        raise files.over_limit(name, f"{files.MAX_BYTES // 4:,} values")


def _check_shape(name: str, n_rows: int, n_columns: int) -> None:
    check_dimensions(name, min(n_rows, n_columns), max(n_rows, n_columns))


def _label_columns(
    table: Table, block: list[pa.Array], names: list[str], role: str, reading: Reading
) -> list[int]:
    height = len(block[0])
    if table.is_empty:
        raise PreciseError(f"{table.name} has a header but no rows. Check that it is complete.")
    rows = pa.array(
        np.linspace(0, height - 1, min(height, _ROWS_TO_JUDGE if len(block) < 2000 else 12)).astype(
            int
        )
    )
    cells = pa.concat_arrays([column.take(rows).cast(pa.string()) for column in block])
    values, others = parse_numbers(cells, table.decimal)
    values = values.reshape(len(block), len(rows))
    almost = pc.match_substring_regex(cells.take(others), _ALMOST_NUMBER)
    others = others[~almost.to_numpy(zero_copy_only=False) | (others < len(rows))]
    n_words = np.bincount(others // max(len(rows), 1), minlength=len(block))
    is_label = n_words > (~np.isnan(values)).sum(axis=1)
    for n, name in enumerate(table.header):
        is_label[n] |= (
            not name or name in ("age", "Age") or bool(_DESCRIBES.fullmatch(plain_header(name)))
        )
    # Entrez genes, probes and COSMIC lines are named by whole numbers.
    whole = np.array_equal(values[0], np.round(values[0]), equal_nan=True)
    distinct = len(set(values[0])) == len(rows)
    is_label[0] |= whole and (not is_label.any() or (distinct and not is_label[-1]))
    if not is_label.any():
        raise PreciseError(
            f"{table.name} has only numbers. Add a first column that names its rows."
        )
    found = [names[n] for n in np.flatnonzero(is_label)]
    if len(found) > _MAX_LABEL_COLUMNS:
        raise PreciseError(
            f"{table.name} has {len(found):,} columns of text, so it is no table of {role}. "
            "Check that it is the right file, and that its cells hold numbers only."
        )
    answer = reading.decide(
        f"{role}.labels",
        f"Columns of {table.name} that describe its rows",
        ", ".join(found),
        reason="every other column is read as measurements",
        detail=len(found) == 1,
    )
    if answer == ", ".join(found):
        return np.flatnonzero(is_label).tolist()
    chosen = [name.strip() for name in answer.split(",")]
    if unknown := [name for name in chosen if name not in names]:
        raise PreciseError(f"{table.name} has no column '{unknown[0]}'. Separate names by commas.")
    return sorted({names.index(name) for name in chosen})


def _converted(
    blocks: Iterator[list[pa.Array]], numeric: list[int], decimal: str
) -> Iterator[tuple[list[pa.Array], Numbers]]:
    """Each block with its numbers, which a second thread makes while the next block is read."""
    with ThreadPoolExecutor(1) as pool:
        block = next(blocks, None)
        while block is not None:
            numbers = pool.submit(_numbers, [block[n] for n in numeric], decimal)
            following = next(blocks, None)
            yield block, numbers.result()
            block = following


def _numbers(columns: list[pa.Array], decimal: str) -> Numbers:
    """Rows x columns, and for each row that holds words the place of the first."""
    height = len(columns[0])
    values = np.empty((len(columns), height), np.float32)
    words: dict[int, int] = {}
    step = max(1, _CELLS_AT_ONCE // max(height, 1))
    for start in range(0, len(columns), step):
        part = columns[start : start + step]
        if len({column.type for column in part}) > 1:
            part = [column.cast(pa.string()) for column in part]
        parsed, others = parse_numbers(pa.concat_arrays(part), decimal)
        with np.errstate(over="ignore"):
            values[start : start + step] = parsed.reshape(len(part), height)
        for place in others:
            words.setdefault(int(place % height), start + int(place // height))
    return np.ascontiguousarray(values.T), sorted(words.items())


def _check_short_rows(table: Table, reading: Reading) -> None:
    for row in table.short_rows:
        if len(row) > 1:
            raise PreciseError(
                f"In {table.name}, the row of '{row[0][:40]}' has {len(row):,} cells where the "
                f"header has {len(table.header):,}. The file may be cut short: get it again, or "
                "complete the row."
            )
    reading.count(f"Lines of text in {table.name}, left out", [r[0] for r in table.short_rows])


def _check_words(matrix: Matrix, words: list[tuple[int, int, str]], reading: Reading) -> None:
    """Rows of words alone are further headers, and are emptied; any other word is a mistake."""
    for row, column, word in words:
        if not np.isnan(matrix.values[row]).all():
            raise PreciseError(
                f"{matrix.name} has '{word[:40]}' where a number belongs, in the row of "
                f"{matrix.labels.iloc[row, 0]} and the column {matrix.columns[column]}. Correct "
                "it, or leave the cell blank if nothing was measured."
            )
    rows = [row for row, _, _ in words]
    reading.count(f"Rows of text in {matrix.name}, left out", [word for _, _, word in words])
    matrix.labels.iloc[rows] = np.nan
