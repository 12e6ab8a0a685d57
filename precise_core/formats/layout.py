"""Where the table starts in a text file, and what separates its cells."""

import csv
import re
from collections import Counter
from itertools import pairwise
from statistics import median_low

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
COMMENT_MARKS = ("#", "!", "^")
ROWS_TO_LOOK_AT = 40

_NUMBER = re.compile(r"[-+−]?[\d.,]*\d([eE][-+]?\d+)?")
_ID_NAME = re.compile(
    r"(?i)(sample|patient|model|gene|cell.?line|organoid)(.?(id|name|symbol))?|id"
)

Row = list[str]

csv.field_size_limit(2**25)  # featureCounts lists every exon of a gene in one cell


def is_comment(line: str) -> bool:
    return line.lstrip('"').startswith(COMMENT_MARKS) or line.lower().startswith("sep=")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def split_rows(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and for each the number of lines up to its end: a cell may span lines."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    for row in reader:
        rows.append([cell.strip() for cell in row])
        ends.append(reader.line_num)
    return rows, ends


def find_separator(lines: list[str]) -> str:
    """The name of the separator that gives the most rows of one width."""
    content = [line for line in lines if line.strip() and not is_comment(line)]
    content = content[-max(8, 200_000 // len(content[-1])) :] if content else []

    def regularity(name: str) -> float:
        widths = Counter(len(row) for row in split_rows(content, SEPARATORS[name])[0])
        width, rows = widths.most_common(1)[0] if widths else (1, 0)
        return rows / widths.total() if width > 1 else 0

    scores = {name: regularity(name) for name in SEPARATORS}
    # Decimal commas and spaces inside cells can be regular too, so the order breaks near ties.
    return next(name for name, score in scores.items() if score >= 0.7 * max(scores.values()))


def find_header(rows: list[Row]) -> int:
    """The position of the header, below any comments, titles and rows of group names."""
    content = [at for at, row in enumerate(rows) if any(row) and not is_comment(row[0])]
    if not content:
        return 0
    width = median_low([_span(rows[at]) for at in content[len(content) // 2 :]])
    # A title can be as wide as the header; the ids' name tells them apart. In a wide matrix, only
    # the genes' name does: "patient" may start a further row of fields.
    for at in content[:8]:
        row = rows[at]
        telling = width <= 3 or (row[0].lower().startswith("gene") and _distinct(row) >= width)
        if telling and _span(row) >= width and _ID_NAME.fullmatch(row[0]):
            return at
    for at, below in pairwise(content):
        row, following = rows[at], rows[below]
        # R writes no name over the row names.
        wide_enough = _span(row) >= width or len(row) == len(following) - 1 >= width - 1
        if not wide_enough or 2 * sum(map(bool, row)) < _span(row):
            continue
        names_below = _distinct(following) > _distinct(row) + (
            _span(row) >= width > 1 and not row[0]
        )
        if names_below and not any(map(is_number, following)) and _distinct(following) >= width:
            continue
        return at - 1 if _is_commented_header(rows, at) else at
    return content[0]


def column_names(header: Row, body: list[Row], separator: str) -> Row:
    """One name for each cell of the rows, with line breaks and stray spaces gone."""
    names = [" ".join(name.split()) for name in header]
    names[0] = names[0].lstrip("# ")
    filled = [row for row in body if any(row) and not is_comment(row[0])]
    width = median_low([len(row) for row in filled]) if filled else len(names)
    if width == len(names) + 1 and any(row[-1] for row in filled):
        # R's row names; unless the header does name the ids, and a decimal comma split a cell.
        split = separator == "," and _ID_NAME.fullmatch(names[0]) and not filled[0][0].isdigit()
        return names if split else ["", *names]
    if width < len(names) and not any(names[width:]):
        return names[:width]
    has_spare_separators = not any(any(row[len(names) :]) for row in filled)
    return names + [""] * (width - len(names)) if has_spare_separators else names


def _is_commented_header(rows: list[Row], at: int) -> bool:
    """`#gene  a  b` directly above the numbers."""
    above = rows[at - 1] if at else []
    if not above or not above[0].startswith("#") or _span(above) != _span(rows[at]):
        return False
    return any(map(is_number, rows[at][1:])) and not any(map(is_number, above))


def _span(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _distinct(row: Row) -> int:
    return len(set(row) - {""})
