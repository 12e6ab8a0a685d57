"""Patients' responses to drugs, from a long table of patient, drug and response."""

import pandas as pd

from precise_core.cohorts import outcome_words
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.formats.measures import is_known_measure
from precise_core.formats.reading import Reading, column_named, examples, plain_header
from precise_core.formats.response_tables import drug_column
from precise_core.formats.sample_ids import match_sheet
from precise_core.formats.sheets import Sheet, one_spelling

RESPONDER, NON_RESPONDER, LEAVE_OUT = "responder", "non-responder", "leave-out"
MAX_CATEGORIES = 20

_HEADERS = (
    "measureofresponse", "response", "bestresponse", "bestoverallresponse", "bor", "recist",
    "responsecategory", "clinicalresponse", "responder", "outcome", "treatmentoutcome",
)  # fmt: skip


def holds_outcomes(sheet: Sheet) -> bool:
    """Categories of response, and no measure of a screen."""
    column = column_named(sheet.cells, _HEADERS)
    if column is None or drug_column(sheet) is None:
        return False
    measures = [c for c in sheet.cells if is_known_measure(c) and sheet.is_numeric(c)]
    return not measures and (not sheet.is_numeric(column) or sheet.cells[column].nunique() <= 2)


def read_outcomes(
    sheet: Sheet, samples: pd.DataFrame, reading: Reading
) -> tuple[pd.DataFrame, list[Outcome]]:
    """A column `<drug>_response` for each drug, and its meaning; the most treated first."""
    ids, found = match_sheet(sheet, samples, reading)
    cells, role = sheet.cells, sheet.role
    why = "no header names it"
    guess = drug_column(sheet)
    drug = reading.decide(f"{role}.drug", "Drug column", guess, cells, "" if guess else why)
    guess = column_named(cells, _HEADERS)
    column = reading.decide(
        f"{role}.response", "Response column", guess, cells, "" if guess else why
    )
    records = pd.DataFrame({"id": ids, "drug": cells[drug], "response": cells[column]})
    records = records[ids.isin(found.dropna())].dropna().apply(one_spelling)
    if records.empty or records["response"].nunique() > MAX_CATEGORIES:
        raise PreciseError(
            f"{column} in {sheet.name} should hold a few categories of response for these "
            f"patients, such as CR, PR, SD and PD, not: {examples(records['response']) or 'none'}. "
            "Put a continuous outcome in a clinical sheet."
        )
    sides = _sides(sorted(records["response"].unique()), column, reading)
    records = records.assign(side=records["response"].map(sides))
    records = records[records["side"].isin([RESPONDER, NON_RESPONDER])]
    conflicting = records.groupby(["id", "drug"])["side"].transform("nunique") > 1
    reading.count(
        "Patients who both did and did not respond to a drug, left out for that drug",
        (records["id"] + " on " + records["drug"])[conflicting].unique(),
    )
    agreed = records[~conflicting].sort_values("response").drop_duplicates(["id", "drug"])
    wide = agreed.pivot(index="id", columns="drug", values="response").reindex(found)
    wide = wide[wide.count().sort_values(ascending=False, kind="stable").index]
    outcomes = [
        _outcome(name, sorted(given.dropna().unique()), sides) for name, given in wide.items()
    ]
    reading.count("Drugs with patient outcomes", wide.columns)
    return wide.set_axis(samples.index).set_axis([o.column for o in outcomes], axis=1), outcomes


def _sides(categories: list[str], column: str, reading: Reading) -> dict[str, str | None]:
    plain = {name: name.partition("-->")[0].removesuffix(".0") for name in categories}
    levels = list(plain.values())
    responded, did_not = outcome_words.response_groups(levels)
    if plain_header(column) == "responder":
        responded += outcome_words.among(levels, outcome_words.YES)
        did_not += outcome_words.among(levels, outcome_words.NO)
    unassessed = outcome_words.among(levels, outcome_words.NOT_ASSESSED)
    groups = {RESPONDER: responded, NON_RESPONDER: did_not, LEAVE_OUT: unassessed}
    sides = {}
    for name, level in plain.items():
        guess = next((side for side, members in groups.items() if level in members), None)
        reason = "by the usual reading" if guess else "it is no known category of response"
        sides[name] = reading.choose(
            f"category.{name}", f"Response '{name}'", guess, groups, reason
        )
    return sides


def _outcome(drug: str, words: list[str], sides: dict[str, str | None]) -> Outcome:
    def on(side: str) -> tuple[str, ...]:
        """With nobody on a side, its categories still say what the side would be."""
        known = [word for word in sides if sides[word] == side]
        return tuple([word for word in known if word in words] or known)

    return Outcome(
        column=f"{drug}_response",
        kind="response",
        drug=drug,
        responders=on(RESPONDER),
        non_responders=on(NON_RESPONDER),
    )
