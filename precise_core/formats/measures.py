"""What a column of drug responses measures: its unit, and which way it points."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from precise_core.cohorts.responses import Measure
from precise_core.errors import PreciseError
from precise_core.formats.reading import Reading, examples, plain_header
from precise_core.formats.sheets import Sheet

LOWER, HIGHER, IGNORE = "lower-is-sensitive", "higher-is-sensitive", "ignore"

_TO_MICROMOLAR = {"uM": 1.0, "nM": 1e-3, "mM": 1e3, "M": 1e6}
_LOG_BASES = {"ln": 1.0, "log10": np.log(10), "log2": np.log(2), "minus-log10": -np.log(10)}
_CONCENTRATIONS = (
    *_TO_MICROMOLAR,
    "ln-uM",
    "ln-nM",
    "log10-uM",
    "log10-nM",
    "log10-M",
    "log2-uM",
    "minus-log10-M",
    "minus-log10-uM",
)
_POTENCY = re.compile(r"(?P<log>ln|loge|log10|log2|log|p)?(?P<what>(ic|ec|gi|gr|lc)50)(?P<rest>.*)")
_UNIT = re.compile(r"(?:in)?(?P<log>ln|log10|log2|log)?(?P<unit>um|nm|mm|m|micromolar|nanomolar)?")
# A plain header loses the sign of `-log10 IC50`. In `Lapatinib - AUC` the dash is none.
_NEGATED = re.compile(r"(?i)[-−–](\w|\s+l)")
_BOUND = r"^[<>≤≥]=?\s*"
_UNITS = {"um": "uM", "micromolar": "uM", "nm": "nM", "nanomolar": "nM", "mm": "mM", "m": "M"}

# Pattern of the plain header: name, label, unit, direction.
_KNOWN = {
    r"auc|areaunder(the)?curve": ("auc", "AUC", "", LOWER),
    r"aac|aoc|areaabove(the)?curve": ("aac", "area above the curve", "", HIGHER),
    r"act(ivity)?area": ("act_area", "activity area", "", HIGHER),
    r"s?dss\d?": ("dss", "drug sensitivity score", "", HIGHER),
    r"(percent|relative|cell)?viability(percent)?": ("viability", "viability", "", LOWER),
    r"(percent)?(growth)?inhibition(percent)?": ("inhibition", "inhibition", "", HIGHER),
    r"bestav(g|erage)response": ("best_avg_response", "best average response", "%", LOWER),
    r"bestresponse": ("best_response", "best response", "%", LOWER),
    r"timetodouble": ("time_to_double", "time to double", "days", HIGHER),
}


@dataclass(frozen=True, eq=False)
class Measured:
    measure: Measure
    values: pd.Series
    to_micromolar: float | None = None
    """For a concentration, the factor that also converts the top dose."""


def is_known_measure(header: str) -> bool:
    return _potency(header) is not None or _known(header) is not None


def holds_responses(sheet: Sheet, column: str) -> bool:
    """Whether numbers and bounds outnumber words."""
    text = sheet.cells[column].dropna().head(2000).str.replace(_BOUND, "", regex=True)
    return replace(sheet, cells=text.to_frame()).is_numeric(column)


def read_measure(
    sheet: Sheet, column: str, others_known: bool, reading: Reading, stated_unit: str = ""
) -> Measured | None:
    """None for a column to ignore, or one that the user has yet to explain."""
    values, words = sheet.numbers(column)
    potency, known = _potency(column), _known(column)
    guess: str | None = known[3] if known else IGNORE if others_known else None
    reason = "known by its name" if known else "its name says nothing of its direction"
    if potency:
        guess, reason = _guess_concentration(potency, stated_unit, values)
    options = [*(_CONCENTRATIONS if not known else ()), LOWER, HIGHER, IGNORE]
    meaning = reading.choose(
        f"measure.{column}", f"Measure {column}", guess, options, reason, guess == IGNORE
    )
    if meaning in (None, IGNORE):
        return None
    values = _with_bounds(sheet, column, values, words, reading)
    if meaning in (LOWER, HIGHER):
        own_name = re.sub(r"\W+", "_", column.casefold()).strip("_") or "response"
        name, label, unit, _ = known or (own_name, column, "", "")
        unit = reading.decide(f"unit.{column}", f"Unit of {column}", unit, detail=True)
        name += "_as_given" * bool(potency and name == "ln_ic50" and meaning == HIGHER)
        measure = Measure(name=name, label=label, unit=unit, higher_is_sensitive=meaning == HIGHER)
        return Measured(measure, _finite(values, column, reading))
    log, _, unit = str(meaning).rpartition("-")
    if not log and (values < 0).any():
        raise PreciseError(
            f"{column} has negative values, so it is not a concentration in {unit}. If it is "
            f"logged, say so with --set 'measure.{column}=ln-{unit}' or log10-{unit}."
        )
    with np.errstate(divide="ignore"):
        logged = values * _LOG_BASES[log] if log else np.log(values)
    what = potency["what"] if potency else "ic50"
    measure = Measure(
        name=f"ln_{what}", label=f"ln {what.upper()}", unit="µM", higher_is_sensitive=False
    )
    factor = _TO_MICROMOLAR[unit]
    return Measured(measure, _finite(logged + np.log(factor), column, reading), factor)


def _potency(header: str) -> dict[str, str] | None:
    """The parts of a header such as `LN_IC50`, `IC50 (nM)` or `IC50 (log10 M)`."""
    named = _POTENCY.fullmatch(plain_header(header))
    unit = named and _UNIT.fullmatch(named["rest"])
    if not named or not unit:
        return None
    log = named["log"] or unit["log"] or ""
    sign = "minus" if _NEGATED.match(header) else ""
    return {"what": named["what"], "sign": sign, "log": log, "unit": _UNITS.get(unit["unit"], "")}


def _known(header: str) -> tuple[str, str, str, str] | None:
    plain = "" if _NEGATED.match(header) else plain_header(header)
    return next((about for name, about in _KNOWN.items() if re.fullmatch(name, plain)), None)


def _guess_concentration(
    header: dict[str, str], stated_unit: str, values: pd.Series
) -> tuple[str | None, str]:
    log, unit = header["log"], header["unit"] or _UNITS.get(plain_header(stated_unit), "")
    if header["sign"]:
        if (log, unit) == ("log10", "M") and not (values < 0).any():
            return "minus-log10-M", "from the table; stored as ln µM"
        return None, "the minus in its name may turn its direction"
    if log == "p":
        return "minus-log10-M", "by the definition of pIC50"
    if log in ("ln", "loge") and not unit:
        return "ln-uM", "the name gives no unit, and GDSC's is µM"
    if log == "log":
        return None, "its name does not give the base of the logarithm"
    if not log and (values < 0).any():
        return None, "it has negative values, so it is logged, but its name does not say how"
    guess = f"{log.replace('loge', 'ln')}-{unit}" if log else unit
    if guess not in _CONCENTRATIONS:
        return None, "its name gives no unit"
    return guess, "from the table; stored as ln µM"


def _with_bounds(
    sheet: Sheet, column: str, values: pd.Series, words: pd.Series, reading: Reading
) -> pd.Series:
    """`>10` is a response beyond the tested doses. Any other word is a mistake."""
    if words.empty:
        return values
    stripped = words.str.replace(_BOUND, "", regex=True).to_frame(column)
    bounds, unread = replace(sheet, cells=stripped).numbers(column)
    if len(unread):
        raise PreciseError(
            f"{sheet.name} has '{unread.iloc[0][:40]}' in {column}, where a number belongs "
            f"(such cells: {len(unread):,}). Leave a cell blank where nothing was measured, and "
            "put the unit in the header."
        )
    reason = f"{len(words):,} values are bounds, such as {examples(words)}"
    options = ["use-bound", "leave-out"]
    if (
        reading.decide(f"bounds.{column}", f"Bounds in {column}", options[0], options, reason)
        == options[1]
    ):
        reading.count(f"Bounds in {column}, left out", words)
        return values
    reading.count(f"Bounds in {column}, taken as values", words)
    return values.fillna(bounds)


def _finite(values: pd.Series, column: str, reading: Reading) -> pd.Series:
    infinite = np.isinf(values)
    if infinite.any():
        reading.note(
            f"Values of {column} that are infinite or have no logarithm, left out: "
            f"{infinite.sum():,}."
        )
    return values.mask(infinite)
