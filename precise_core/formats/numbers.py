"""Cells read as numbers, whichever way a person or a spreadsheet wrote them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANKS = (
    "", "NA", "na", "N/A", "N/a", "n/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NULL", "null",
    "<NA>", "#N/A", "#NA", "--", "'--", "---", "[Not Available]", "[Not Applicable]",
    "[Not Evaluated]", "[Unknown]", "[Discrepancy]", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!",
    "#NAME?",
)  # fmt: skip
"""Missing in any column."""

# Among words these mean something: HER2 "-", treatment "none".
_NO_NUMBER = pa.array(
    [blank.lower() for blank in BLANKS]
    + ["-", "–", "—", ".", "?", "nd", "n.d.", "none", "missing", "unknown", "not available"]
)
_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_SPACES = r" \x{a0}\x{202f}\x{2009}'’"


def parse_numbers(cells: pa.Array, decimal: str = "point") -> tuple[np.ndarray, np.ndarray]:
    """The numbers, NaN where there is none; and the positions of cells that hold other text."""
    if decimal == "point" or not _is_text(cells):
        try:
            return _floats(cells), np.empty(0, int)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass  # some cells need the tidying below
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.cast(pa.string())))
    text = pc.if_else(pc.is_in(text, _NO_NUMBER), None, pc.replace_substring(text, "−", "-"))
    mark, group = (r"\.", ",") if decimal == "point" else (",", r"\.")
    grouped = _matching(text, rf"^[+-]?[1-9]\d{{0,2}}([{group}{_SPACES}]\d{{3}})+({mark}\d*)?$")
    if pc.any(grouped).as_py():
        text = pc.if_else(
            grouped, pc.replace_substring_regex(text, f"[{group}{_SPACES}]", ""), text
        )
    if decimal == "comma":
        text = pc.replace_substring(pc.replace_substring(text, ".", "!"), ",", ".")
    valid = _matching(text, _NUMBER)
    others = pc.indices_nonzero(pc.invert(valid)).to_numpy().astype(int)
    return _floats(pc.if_else(valid, text, None)), others


def decimal_mark(cells: pa.Array, separator: str) -> tuple[str | None, str]:
    """`point`, `comma`, or None where the cells allow both; and the cell that shows it."""
    text = pc.utf8_trim_whitespace(cells.drop_null())

    def like(pattern: str) -> pa.Array:
        return text.filter(_matching(text, rf"^[-+−]?({pattern})$"))

    def proof(mark: str, group: str) -> pa.Array:
        return like(
            rf"(0?|\d{{4,}}){mark}\d+|\d+{mark}(\d\d?|\d{{4,}})|\d+{mark}\d+[eE][-+]?\d+"
            rf"|\d{{1,3}}([{group}{_SPACES}]\d{{3}})+{mark}\d+|\d{{1,3}}({group}\d{{3}}){{2,}}"
        )

    points, commas = proof(r"\.", ","), proof(",", r"\.")
    if len(points) or len(commas):
        mark, shown = ("point", points) if len(points) >= len(commas) else ("comma", commas)
        return mark, shown[0].as_py()
    points, commas = like(r"\d+\.\d{3}"), like(r"\d+,\d{3}")
    # 1.234 among 56 and 789 may be a count; among 5.600 and 7.890 it is not.
    among_whole = len(like(r"\d{2,3}")) > len(points) + len(commas)
    if len(commas):
        return "comma" if separator == ";" and not among_whole else None, commas[0].as_py()
    if len(points):
        return None if among_whole else "point", points[0].as_py()
    return "point", ""


def _is_text(cells: pa.Array) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def _matching(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern)


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
