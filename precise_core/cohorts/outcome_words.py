"""The words in which clinical tables record response, survival and treatment."""

import re
from collections.abc import Iterable

import pandas as pd

YES = {"1", "yes", "y", "true"}
NO = {"0", "no", "n", "false"}
RESPONDED = {
    *("cr", "pr", "ccr", "cpr", "pcr", "vgpr", "scr", "responder", "response", "responded"),
    *("complete response", "partial response", "complete remission", "partial remission"),
    *("complete remission response", "partial remission response", "cr pr", "sensitive"),
    *("pathologic complete response", "pathological complete response"),
}
DID_NOT_RESPOND = {
    *("sd", "pd", "nc", "csd", "cpd", "rd", "nr", "ref", "non responder", "nonresponder"),
    *("stable disease", "progressive disease", "clinical progressive disease", "no change"),
    *("no response", "non response", "residual disease", "resistant", "refractory", "sd pd"),
}
MARKER_PRESENT = {"positive", "pos", "amplified", "gain", "mutant", "mutated", "mut", "high"}
NOT_ASSESSED = {
    *("ne", "na", "n a", "nd", "ie", "unknown", "not evaluable", "not evaluated", "unevaluable"),
    *("not reported", "not available", "not applicable", "equivocal", "indeterminate", ""),
    "uncertain",
}
CONTROL_ARMS = {"placebo", "control", "none", "untreated", "observation", "standard care"}
DRUG_COLUMNS = ("drug", "treatment", "therapy", "regimen", "arm", "treatment arm")

_EVENT = YES | {"dead", "deceased", "died", "event", "progressed", "progression", "relapsed"}
_CENSORED = NO | {"alive", "living", "censored"}
_RESPONSE_NAME = re.compile(r"respon[ds]|recist|remission|benefit|\b(pcr|bor|orr)\b")
_NEGATED_NAME = re.compile(r"\b(non|no|not)\b|nonresp|unresp|resist|refract|relapse|progress")
_TIME_NAME = re.compile(r"(.*?) ?\b(days|weeks|months|years|time)\b")


def plain_words(text: str) -> str:
    """A spelling under which `Non-Responder` and `non_responder` are the same."""
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()


def among(levels: Iterable[str], words: set[str]) -> tuple[str, ...]:
    """The levels that are one of `words`, whatever their spaces. One with a sign never is."""
    joined = {word.replace(" ", "") for word in words}
    unsigned = (level for level in levels if not level.startswith(("-", "+")))
    return tuple(level for level in unsigned if plain_words(level).replace(" ", "") in joined)


def response_groups(levels: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Responders and non-responders. R may mean resistant, so it counts only beside the likes of
    NR, and never beside S."""
    did_not = among(levels, DID_NOT_RESPOND)
    r_is_clear = did_not and not among(levels, {"s", "sensitive"})
    return among(levels, RESPONDED | {"r"} if r_is_clear else RESPONDED), did_not


def names_a_response(column: str) -> bool:
    return bool(_RESPONSE_NAME.search(plain_words(column)))


def is_negated(column: str) -> bool:
    """Whether `yes` in this column may be the bad news."""
    return bool(_NEGATED_NAME.search(plain_words(column)))


def event_column_for(column: str, columns: Iterable[str]) -> str | None:
    """`os_event` or `OS_STATUS` for `os_months`, and `OS` for `OS.time`."""
    match = _TIME_NAME.match(plain_words(column))
    if not match:
        return None
    by_words = {plain_words(name): name for name in columns}
    wanted = (f"{match[1]} {ending}".strip() for ending in ("event", "status", ""))
    return next((by_words[name] for name in wanted if name in by_words), None)


def time_unit(column: str) -> str:
    """`months` for `os_months`; empty where the name does not say."""
    match = _TIME_NAME.match(plain_words(column))
    return match[2] if match and match[2] != "time" else ""


def read_events(labels: pd.Series) -> pd.Series:
    """1 for an event, 0 for censoring, NaN for anything else. Reads cBioPortal's `1:DECEASED`."""
    meaning = dict.fromkeys(_EVENT, 1.0) | dict.fromkeys(_CENSORED, 0.0)
    return labels.str.split(":").str[0].str.strip().str.casefold().map(meaning).astype(float)
