"""Sample annotations: sheets joined, patients and tissues named, normal tissue found."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import PATIENT, TISSUE, Kind
from precise_core.errors import PreciseError
from precise_core.formats import geo
from precise_core.formats.per_sample import FILE_NAME
from precise_core.formats.reading import Reading, column_named, examples, plain_header
from precise_core.formats.sample_ids import barcode_parts, match_sheet, original_ids
from precise_core.formats.sheets import Sheet, as_sheet, numbered_copies, one_spelling
from precise_core.formats.tables import TableInput, open_table

NONE, BARCODE = "none", "TCGA barcode"
SAMPLE_TYPE = "sample_type"

_PATIENT_HEADERS = (
    "patient", "patientid", "bcrpatientbarcode", "caseid", "subject", "subjectid", "donor",
    "donorid", "individual", "participantid",
)  # fmt: skip
_LINE_HEADERS = ("cellline", "celllinename", "modelname", "line", "name", "samplename")
_TISSUE_HEADERS = (
    "tissue", "oncotreelineage", "gdsctissuedescriptor1", "primarysite", "tissueoforigin", "organ",
)  # fmt: skip
_TYPE_HEADERS = ("sampletype", "tissuetype", "tissue", "specimentype", "sourcename", "diseasestate")
_GROUP_HEADERS = ("type", "group", "condition", "status", "class", "tumornormal", "diagnosis")
_NORMAL = r"(?i)\bnormal\b|non[- ]?(?:tumou?r|cancer|malignant)|healthy|^adjacent(?: tissue)?$"
_NOT_NORMAL = r"(?i)normal[- ](?:like|karyotype|cytogenetic)"
_TUMOUR = r"(?i)tumou?r|cancer|carcinoma|metasta|primary|malignant"
_TCGA_TYPES = {
    "01": "Primary Tumor", "02": "Recurrent Tumor", "03": "Primary Blood Derived Cancer",
    "05": "Additional - New Primary", "06": "Metastatic", "07": "Additional Metastatic",
    "10": "Blood Derived Normal", "11": "Solid Tissue Normal",
}  # fmt: skip


def add_sheets(samples: pd.DataFrame, sheets: list[TableInput], reading: Reading) -> pd.DataFrame:
    """`samples` with the columns of clinical sheets. A later one may use an earlier one's ids."""
    for number, sheet in enumerate(sheets, 1):
        samples = _add_sheet(samples, sheet, f"samples{number if number > 1 else ''}", reading)
    return samples


def _add_sheet(
    samples: pd.DataFrame, source: TableInput, role: str, reading: Reading
) -> pd.DataFrame:
    table = open_table(source, role, reading)
    if geo.is_geo(table):
        sheet = Sheet(table.name, role, geo.clinical_fields(table).dropna(axis=1, how="all"))
    else:
        sheet = as_sheet(table, role, reading)
    ids, found = match_sheet(sheet, samples, reading)
    names_patients = plain_header(str(ids.name)) in _PATIENT_HEADERS
    repeats_ids = found.dropna().eq(found.dropna().index).all() and not names_patients
    # A row of units or a footnote must not turn a column of numbers into text.
    ids = ids[ids.isin(found.dropna())]
    sheet = replace(sheet, cells=sheet.cells.loc[ids.index])
    fields = sheet.typed(reading, keep_text=[str(ids.name), *_named(sheet.cells, _PATIENT_HEADERS)])
    fields = _with_events(fields.drop(columns=[ids.name] if repeats_ids else []))
    joined = _one_row_each(fields, ids, sheet.name, reading).reindex(found)
    return with_columns(samples, joined.set_axis(samples.index), reading)


def with_columns(samples: pd.DataFrame, new: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """New values replace those in a column of the same name; blanks replace nothing."""
    new = new.dropna(axis=1, how="all")
    # The stored table has the ids under this name.
    new = new.rename(columns={"sample": "sample (sheet)"})
    own = {column.casefold(): column for column in samples}
    columns, replaced = dict(samples.items()), []
    for name, values in new.items():
        column = own.get(name.casefold(), name)
        if column in samples:
            old = samples[column]
            if pd.api.types.is_numeric_dtype(old) != pd.api.types.is_numeric_dtype(values):
                old, values = old.astype(str), values.astype(str)
            replaced += [column] * bool((old.notna() & values.notna() & (old != values)).any())
            values = values.fillna(old)
        columns[column] = values
    reading.count("Annotations whose values were replaced", replaced)
    return pd.DataFrame(columns, samples.index)


def named_by_sample_sheet(samples: pd.DataFrame) -> pd.DataFrame:
    """GDC names its files by random ids, and its sample sheet gives the barcodes."""
    barcodes = column_named(samples, ["sampleid"])
    if FILE_NAME not in samples or barcodes is None:
        return samples
    ids = samples[barcodes].astype(str).fillna(samples.index.to_series())
    return samples.drop(columns=barcodes).set_axis(pd.Index(numbered_copies(ids), name="sample"))


def with_conventions(samples: pd.DataFrame, kind: Kind, reading: Reading) -> pd.DataFrame:
    """Fill the `patient`, `tissue` and `sample_type` columns that the analyses look for."""
    barcodes = barcode_parts(original_ids(samples.index))
    samples = _with_tissue(_with_patients(samples, barcodes["patient"], kind, reading), reading)
    if barcodes["code"].count() and not column_named(samples, ["sampletype"]):
        types = barcodes["code"].map(_TCGA_TYPES).astype(str)
        samples = samples.assign(**{SAMPLE_TYPE: types.fillna("TCGA type " + barcodes["code"])})
    return samples


def is_normal(samples: pd.DataFrame) -> pd.Series:
    """By sample, whether its barcode or a column of sample types calls it normal tissue."""
    normal = barcode_parts(original_ids(samples.index))["code"].between("10", "29")
    for column in _named(samples, _TYPE_HEADERS + _GROUP_HEADERS):
        words = samples[column].astype(str).str.replace("_", " ")
        if set(words.dropna().str.upper()) == {"T", "N"}:
            words = words.str.upper().replace({"T": "tumour", "N": "normal"})
        says_normal = words.str.contains(_NORMAL) & ~words.str.contains(_NOT_NORMAL)
        # "Normal" in a column of groups may be a subtype, unless the others are called tumours.
        if plain_header(column) in _TYPE_HEADERS or words[~says_normal].str.contains(_TUMOUR).any():
            normal |= says_normal
    return normal


def rows_to_keep(normal: pd.Series, reading: Reading) -> np.ndarray:
    """By default all but normal tissue. Metastases and recurrences stay."""
    if not normal.any():
        return np.ones(len(normal), bool)
    ids = normal.index[normal]
    reason = f"{len(ids):,} of {len(normal):,} samples are normal tissue, such as {examples(ids)}"
    if reading.decide("normals", "Normal tissue", "drop", ["drop", "keep"], reason) == "keep":
        reading.count("Samples of normal tissue, kept", ids)
        return np.ones(len(normal), bool)
    if normal.all():
        raise PreciseError("Every sample is normal tissue. To import them, use --normals keep.")
    reading.count("Samples of normal tissue, left out", ids)
    return ~normal.to_numpy()


def _named(table: pd.DataFrame, headers: tuple[str, ...]) -> list[str]:
    return [column for column in table if plain_header(column) in headers]


def _one_row_each(
    fields: pd.DataFrame, ids: pd.Series, name: str, reading: Reading
) -> pd.DataFrame:
    if ids.is_unique:
        return fields.set_axis(ids)
    rows = fields.groupby(ids.to_numpy())
    disagree = rows.nunique() > 1
    conflicts = disagree.stack()
    reading.count(
        f"Values on which the rows of one sample in {name} disagree, left blank",
        [f"{column} of {sample}" for sample, column in conflicts.index[conflicts]],
    )
    return rows.first().mask(disagree)


def _with_events(fields: pd.DataFrame) -> pd.DataFrame:
    """cBioPortal's `OS_STATUS`, such as `1:DECEASED`, as the 0 or 1 of a survival analysis."""
    events = {}
    for column, values in fields.items():
        if re.fullmatch(r"(?i)[a-z]+_status", column) and not pd.api.types.is_numeric_dtype(values):
            coded = values.str.extract(r"^([01]):")[0]
            if coded.count() == values.count():
                events[f"{column[:-7]}_EVENT"] = coded.astype(float)
    return fields.assign(**events)


def _with_patients(
    samples: pd.DataFrame, from_barcodes: pd.Series, kind: Kind, reading: Reading
) -> pd.DataFrame:
    named = PATIENT if PATIENT in samples else column_named(samples, _PATIENT_HEADERS)
    line = column_named(samples, _LINE_HEADERS) if kind != "tumour" else None
    if line and one_spelling(samples[line].dropna().astype(str)).is_unique:
        line = None
    guess = named or line or (BARCODE if from_barcodes.count() else NONE)
    options = [*samples.columns, *[BARCODE] * bool(from_barcodes.count()), NONE]
    reason = "samples of one patient or line count once, and stay in one fold"
    choice = reading.decide("patient", "Patient or line", guess, options, reason, guess == NONE)
    originals = original_ids(samples.index)
    if choice == NONE:
        samples = samples.rename(columns={PATIENT: "patient (sheet)"})
        if originals.is_unique or reading.answered("patient"):
            return samples
        return samples.assign(**{PATIENT: originals})
    patients = from_barcodes
    if choice != BARCODE:
        patients = one_spelling(samples[choice].astype(str).str.removesuffix(".0"))
    patients = patients.fillna(from_barcodes).fillna(originals)
    reading.count(
        "Patients or lines with several samples", patients[patients.duplicated()].unique()
    )
    return _with_role(samples, PATIENT, patients)


def _with_tissue(samples: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    guess = TISSUE if TISSUE in samples else column_named(samples, _TISSUE_HEADERS) or NONE
    options = [*samples.columns, NONE]
    choice = reading.decide("tissue", "Tissue", guess, options, detail=guess == NONE)
    if choice == NONE:
        return samples.rename(columns={TISSUE: "tissue (sheet)"})
    if choice.casefold() != TISSUE:
        samples = samples.rename(columns={TISSUE: "tissue (sheet)"})
    return _with_role(samples, TISSUE, samples[choice].astype(str))


def _with_role(samples: pd.DataFrame, role: str, values: pd.Series) -> pd.DataFrame:
    other_case = [column for column in samples if column != role and column.casefold() == role]
    if role not in samples:
        samples = samples.rename(columns=dict.fromkeys(other_case[:1], role))
    return samples.assign(**{role: values})
