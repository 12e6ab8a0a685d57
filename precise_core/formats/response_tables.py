"""A screen's responses, from a long or a wide table, with its list of drugs."""

import re
from dataclasses import replace

import pandas as pd

from precise_core.cohorts.responses import MAX_DOSE, Responses
from precise_core.errors import PreciseError
from precise_core.formats.measures import Measured, holds_responses, is_known_measure, read_measure
from precise_core.formats.reading import Reading, column_named, examples, plain_header
from precise_core.formats.sample_ids import ID_HEADERS, match_sheet, overlaps
from precise_core.formats.sheets import TOTALS, Sheet, load_sheet, one_spelling
from precise_core.formats.tables import TableInput

DRUG_HEADERS = (
    "drug", "drugname", "compound", "compoundname", "treatment", "agent", "inhibitor", "therapy",
)  # fmt: skip
DRUG_ID_HEADERS = ("drugid", "compoundid", "broadid")
NONE = "none"

_SCREEN_HEADERS = ("screen", "dataset", "screenid", "datasetversion")
_MEASURE_HEADERS = ("measure", "metric", "parameter", "readout")
_UNIT_HEADERS = ("unit", "units")
_TOP_DOSE = r"(max|top|highest)(conc|concentration|dose)(?P<unit>um|micromolar|nm)?"
_DETAILS = {
    "synonyms": ("synonyms", "synonym"),
    "targets": ("targets", "target", "putativetarget", "treatmenttarget"),
    "pathway": ("pathway", "targetpathway", "pathwayname", "moa"),
}
_NOT_A_MEASURE = re.compile(
    r".*id|(min)?(dose|conc|concentration).*|rep(licate)?|plate|row|column\d+"
)


def read_responses(
    sheet: Sheet, drug_list: TableInput | None, samples: pd.DataFrame, reading: Reading
) -> Responses | None:
    """None while the meaning of a measure is an open question."""
    listed = _drug_list(load_sheet(drug_list, "drugs", reading)) if drug_list is not None else None
    sheet = _samples_in_rows(sheet, samples)
    ids, found = match_sheet(sheet, samples, reading)
    sheet = replace(sheet, cells=sheet.cells.drop(columns=ids.name))
    guess = drug_column(sheet) or NONE
    reason = "a wide table has none: each drug has its own column"
    drug = reading.decide("response.drug", "Drug column", guess, [*sheet.cells, NONE], reason)
    if drug == NONE:
        sheet, ids = _lengthened(sheet, ids, reading)
        drug = sheet.cells.columns[0]
    sheet, ids = _measures_in_columns(sheet, ids)
    keys = _keys(sheet, ids, drug, listed, reading)
    measured = _measures(sheet, drug, reading)
    if not measured:
        if reading.questions:
            return None
        raise PreciseError(
            f"{sheet.name} has no column of responses among {examples(sheet.cells, 8)}. "
            "It needs numbers, such as ln_ic50 or auc."
        )
    table = keys.assign(**{part.measure.name: part.values for part in measured})
    table = table.assign(**_top_doses(sheet, measured)).dropna(subset=["sample", "drug"])
    if unnamed := len(keys) - len(table):
        reading.note(f"Rows of {sheet.name} with no sample or no drug, left out: {unnamed:,}.")
    given = (table.dropna(subset=part.measure.name) for part in measured)
    if repeats := max(rows.duplicated(list(keys.columns)).sum() for rows in given):
        what = (
            "doses or replicates"
            if column_named(sheet.cells, ("dose", "conc", "concentration"))
            else "replicates"
        )
        reading.note(f"Rows of {sheet.name} that were averaged with others as {what}: {repeats:,}.")
    strangers = table["sample"][~table["sample"].isin(found.dropna())].unique()
    reading.count("Models with responses but no expression", strangers)
    details = _details(sheet, keys, listed)
    measures = [part.measure for part in measured]
    responses = Responses.from_table(_under_sample_ids(table, found), measures, details)
    screens = responses.table["screen"].cat.categories
    twins = responses.table["drug"][
        responses.table["screen"].isin(screens[screens.str.contains(" #")])
    ]
    reading.count("Drugs with two ids in one screen, kept apart", twins.unique())
    reading.count("Drugs", responses.drugs.index)
    return responses


def drug_column(sheet: Sheet) -> str | None:
    named = column_named(sheet.cells, DRUG_HEADERS)
    if named is None and column_named(sheet.cells, DRUG_ID_HEADERS):
        return column_named(sheet.cells, ("name", *DRUG_ID_HEADERS))
    return named


def _samples_in_rows(sheet: Sheet, samples: pd.DataFrame) -> Sheet:
    """Turn a table that has a row for each drug and a column for each sample."""
    cells = sheet.cells
    in_header = overlaps(pd.DataFrame({"sample": cells.columns}), samples).max()
    if in_header < 2 or in_header <= overlaps(cells.head(5000), samples).max():
        return sheet
    drug = drug_column(sheet) or cells.columns[0]
    about = (DRUG_ID_HEADERS, _SCREEN_HEADERS, _MEASURE_HEADERS, _UNIT_HEADERS)
    kept = [c for headers in about if (c := column_named(cells, headers)) not in (None, drug)]
    columns = [
        c
        for c in _response_columns(sheet)
        if c not in (drug, *kept) and not plain_header(c).endswith("id")
    ]
    value = "value" if column_named(kept, _MEASURE_HEADERS) else "response"
    long = cells[[drug, *kept, *columns]].rename(columns={drug: "drug"})
    long = long.melt(["drug", *kept], columns, "sample", value).dropna(subset=["drug", value])
    long["sample"] = long["sample"].replace(sheet.repeats)
    return replace(sheet, cells=long.reset_index(drop=True))


def _response_columns(sheet: Sheet) -> list[str]:
    """Of a wide table, without its totals."""
    return [c for c in sheet.cells if holds_responses(sheet, c) and not re.fullmatch(TOTALS, c)]


def _lengthened(sheet: Sheet, ids: pd.Series, reading: Reading) -> tuple[Sheet, pd.Series]:
    """A wide table as drug, then one column for each measure that its headers name."""
    numeric = [c for c in _response_columns(sheet) if plain_header(c) not in ID_HEADERS]
    if not numeric or any(map(is_known_measure, numeric)):
        raise PreciseError(
            f"{sheet.name} names no drug. Give it a column 'drug', or a column of numbers under "
            "each drug's name; or name the column with --set response.drug=COLUMN."
        )
    reading.count(
        f"Columns of {sheet.name} that are no drug, left out",
        sheet.cells.columns.difference(numeric),
    )
    parts = {column: drug_and_measure(sheet.repeats.get(column, column)) for column in numeric}
    long = (
        sheet.cells[numeric]
        .melt(ignore_index=False, var_name="header", value_name="value")
        .dropna()
    )
    drugs, measures = ({column: part[n] for column, part in parts.items()} for n in (0, 1))
    drug = "drug_id" if all(name.isdigit() for name in drugs.values()) else "drug"
    cells = pd.DataFrame(
        {
            drug: long["header"].map(drugs),
            "measure": long["header"].map(measures),
            "value": long["value"],
        }
    )
    return replace(sheet, cells=cells.reset_index(drop=True)), ids[long.index].reset_index(
        drop=True
    )


def drug_and_measure(header: str) -> tuple[str, str]:
    """The two parts of a wide table's header, such as `Lapatinib_AUC`."""
    if numbered := re.fullmatch(r"Drug_(\d+)_IC50", header):
        return numbered[1], "LN_IC50"  # GDSC's wide tables hold ln µM under this name
    cuts = [found.span() for found in re.finditer(r"[\s_.:(]+", header)]
    for start, end in cuts:
        if is_known_measure(header[end:]):
            return header[:start], header[end:].strip(")") + ")" * ("(" in header[end:])
    for start, end in reversed(cuts):
        if is_known_measure(header[:start]):
            return header[end:], header[:start]
    if in_unit := re.fullmatch(r"(.+?)[\s_]*[(\[]([nuµμm]?M)[)\]]", header):
        return in_unit[1], f"response ({in_unit[2]})"
    return header, "response"


def _measures_in_columns(sheet: Sheet, ids: pd.Series) -> tuple[Sheet, pd.Series]:
    """Spread a pair of columns `measure` and `value`. Each row keeps its one value."""
    names, values = (
        column_named(sheet.cells, _MEASURE_HEADERS),
        column_named(sheet.cells, ["value"]),
    )
    if names is None or values is None or sheet.cells[names].nunique() > 50:
        return sheet, ids
    kinds = one_spelling(sheet.cells[names])
    spread = {kind: sheet.cells[values].where(kinds == kind) for kind in kinds.dropna().unique()}
    return replace(sheet, cells=sheet.cells.drop(columns=[names, values]).assign(**spread)), ids


def _keys(
    sheet: Sheet, ids: pd.Series, drug: str, listed: pd.DataFrame | None, reading: Reading
) -> pd.DataFrame:
    cells = sheet.cells
    keys = pd.DataFrame({"sample": ids, "drug": one_spelling(cells[drug].str.strip("\"' "))})
    if drug_id := column_named(cells, DRUG_ID_HEADERS):
        keys["drug_id"] = cells[drug_id].str.replace(r"[.,]0+$", "", regex=True)
    if drug == drug_id:
        names = pd.Series(dtype=str)
        if listed is not None and "drug_id" in listed:
            names = listed.dropna(subset="drug_id").groupby("drug_id")["drug"].first()
        named = keys["drug_id"].map(names).astype(str)
        reading.count("Drug ids that no drug list names", keys["drug_id"][named.isna()].unique())
        keys["drug"] = named.fillna("Drug " + keys["drug_id"])
    guess = column_named(cells, _SCREEN_HEADERS) or NONE
    screen = reading.decide(
        "response.screen", "Screen column", guess, [*cells, NONE], detail=guess == NONE
    )
    return keys if screen == NONE else keys.assign(screen=one_spelling(cells[screen]))


def _measures(sheet: Sheet, drug: str, reading: Reading) -> list[Measured]:
    def may_be_measure(column: str) -> bool:
        plain = plain_header(column)
        if column == drug or _NOT_A_MEASURE.fullmatch(plain) or re.fullmatch(_TOP_DOSE, plain):
            return False
        return is_known_measure(column) or holds_responses(sheet, column)

    columns = list(filter(may_be_measure, sheet.cells))
    others_known = any(map(is_known_measure, columns))
    unit = _stated_unit(sheet)
    read = [read_measure(sheet, column, others_known, reading, unit) for column in columns]
    unread = [column for column, part in zip(columns, read, strict=True) if part is None]
    if not reading.questions:
        reading.count(f"Columns of numbers in {sheet.name} not read as a measure", unread)
    by_name: dict[str, Measured] = {}
    for column, part in zip(columns, read, strict=True):
        if part is None:
            continue
        earlier = by_name.setdefault(part.measure.name, part)
        if earlier is part:
            continue
        if earlier.measure != part.measure or (earlier.values.notna() & part.values.notna()).any():
            reading.note(f"{column} was left out: an earlier column gives {part.measure.label}.")
        else:  # other drugs, in another unit or spelling
            values = earlier.values.fillna(part.values)
            by_name[part.measure.name] = replace(earlier, values=values)
    return list(by_name.values())


def _stated_unit(sheet: Sheet) -> str:
    if column_named(sheet.cells, ["broadid"]):
        return "uM"  # PRISM's unit, which its headers omit
    column = column_named(sheet.cells, _UNIT_HEADERS)
    units = one_spelling(sheet.cells[column]).dropna().unique() if column else []
    if len(units) > 1 and any(plain_header(unit) in ("nm", "um") for unit in units):
        raise PreciseError(f"{sheet.name} mixes units ({examples(units)}). Convert them to one.")
    return units[0] if len(units) == 1 else ""


def _top_doses(sheet: Sheet, measured: list[Measured]) -> dict[str, pd.Series]:
    """In µM. A top dose with no unit of its own is in that of the IC50."""
    factor = next((part.to_micromolar for part in measured if part.to_micromolar), None)
    for column in sheet.cells:
        if factor and (named := re.fullmatch(_TOP_DOSE, plain_header(column))):
            own = {"nm": 1e-3, "um": 1.0, "micromolar": 1.0}.get(named["unit"], factor)
            return {MAX_DOSE: sheet.numbers(column)[0] * own}
    return {}


def _under_sample_ids(table: pd.DataFrame, found: pd.Series) -> pd.DataFrame:
    """Models without expression keep their own id. Repeats of a line each get its responses."""
    pairs = found.dropna()
    if pairs.eq(pairs.index).all():
        return table
    links = pd.DataFrame({"sample": pairs.to_numpy(), "own": pairs.index}, dtype=str)
    table = table.merge(links, how="left", on="sample")
    clashes = table["own"].isna() & table["sample"].isin(found.index)
    return table.assign(sample=table["own"].fillna(table["sample"]))[~clashes]


def _drug_list(sheet: Sheet) -> pd.DataFrame:
    drug = column_named(sheet.cells, (*DRUG_HEADERS, "name"))
    if drug is None:
        raise PreciseError(f"{sheet.name} has no column 'drug'. Add one with the drugs' names.")
    listed = _named_details(sheet.cells, _DETAILS | {"drug_id": DRUG_ID_HEADERS})
    return listed.assign(drug=one_spelling(sheet.cells[drug]))


def _details(sheet: Sheet, keys: pd.DataFrame, listed: pd.DataFrame | None) -> pd.DataFrame:
    if listed is None:
        return _named_details(sheet.cells, _DETAILS).assign(drug=keys["drug"]).drop_duplicates()
    spellings = {name.casefold(): name for name in keys["drug"].dropna().unique()}
    return listed.assign(drug=listed["drug"].str.casefold().map(spellings))


def _named_details(cells: pd.DataFrame, headers: dict[str, tuple[str, ...]]) -> pd.DataFrame:
    found = {name: column_named(cells, options) for name, options in headers.items()}
    return pd.DataFrame({name: cells[c] for name, c in found.items() if c}, cells.index)
