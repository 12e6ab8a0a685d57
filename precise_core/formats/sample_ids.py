"""The same sample under the spellings that R, spreadsheets and TCGA give it."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import PATIENT
from precise_core.errors import PreciseError
from precise_core.formats.reading import Reading, column_named, examples, plain_header
from precise_core.formats.sheets import Sheet, one_spelling

ID_HEADERS = (
    "sample", "sampleid", "tumorsamplebarcode", "samplebarcode", "modelid", "depmapid", "cosmicid",
    "cosmicidentifier", "geoaccession", "model", "id", "barcode", "cellline", "celllinename",
    "samplename", "line", "organoid", "patient", "patientid", "bcrpatientbarcode", "caseid",
)  # fmt: skip

_BARCODE = r"^(?P<patient>TCGA-\w\w-\w{4})(?:-(?P<code>\d\d)(?:[A-Z](?:-.*)?)?)?$"
# Plus and minus often tell two samples apart (CD44+), so a plus is no punctuation.
_PUNCTUATION = "[-_.,:;/()#\\s\u2013\xa0]+"


def barcode_parts(ids: pd.Series) -> pd.DataFrame:
    """A TCGA barcode's `patient` and sample type `code`; NaN for any other id."""
    return ids.str.upper().str.replace(r"[._]", "-", regex=True).str.extract(_BARCODE)


def original_ids(ids: pd.Index) -> pd.Series:
    """By id, the id that it repeats (`683665.1` repeats `683665`), or else itself."""
    own = ids.to_series()
    stems = own.str.replace(r"\.\d$", "", regex=True)
    return stems.where(stems.isin(ids), own)


def match_ids(own: pd.Series, others: Iterable[str]) -> pd.Series:
    """For each of `own`, the same id among `others`, or NaN.

    Exact matches come first. A looser spelling counts only if it fits one id on either side.
    """
    theirs = pd.Series(list(others), dtype=str).dropna().drop_duplicates().sort_values()
    own = own.astype(str)
    found = own.where(own.isin(theirs))
    for spelling in (_as_typed, _letters_and_digits):
        if found.count() == own.count():
            return found
        found = found.fillna(_by_spelling(own[found.isna()], theirs[~theirs.isin(found)], spelling))
    return found.fillna(_by_barcode(own, theirs))


def match_samples(
    samples: pd.DataFrame, others: Iterable[str], name: str, reading: Reading
) -> pd.Series:
    """By sample, its id among `others`, through its own id or one of its annotations."""
    theirs = pd.Series(list(others), dtype=str).dropna().drop_duplicates()
    # A metastasis must not reach its primary tumour's data through their patient.
    patients = theirs[barcode_parts(theirs)["code"].isna()]
    own, *annotations = _known_ids(samples)
    found = match_ids(own, theirs)
    for ids in annotations if found.hasnans else []:
        has_types = barcode_parts(ids)["code"].count()
        found = max(found, match_ids(ids, theirs if has_types else patients), key=pd.Series.count)
    found = found.fillna(found.reindex(original_ids(samples.index)).set_axis(samples.index))
    if not found.count():
        raise PreciseError(
            f"No sample of the expression ({examples(samples.index)}) is in {name} "
            f"({examples(theirs)}). Use the same ids in both, or add a sample sheet with both."
        )
    reading.matches[name] = found
    unmatched = found.index[found.isna()]
    missing = f"; not found: {examples(unmatched)}" if len(unmatched) else ""
    reading.note(f"{found.count():,} of {len(found):,} samples are in {name}{missing}.")
    return found


def match_sheet(
    sheet: Sheet, samples: pd.DataFrame, reading: Reading
) -> tuple[pd.Series, pd.Series]:
    """The sheet's column of ids, and by sample its id there."""
    scores = overlaps(sheet.cells, samples)
    named = column_named(sheet.cells, ID_HEADERS)
    guess = scores.idxmax() if scores.max() else named or sheet.cells.columns[0]
    if named and scores[named] >= 0.9 * scores.max():
        guess = named
    label, reason = f"Sample column of {sheet.name}", "it matches the most samples"
    column = reading.decide(f"{sheet.role}.id", label, guess, sheet.cells.columns, reason)
    if column in samples.index:
        raise PreciseError(
            f"{sheet.name} starts with the sample {column}, so it has no header. "
            "Add a first row that names the columns, or point to it with "
            f"--set {sheet.role}.header=ROW."
        )
    ids = sheet.cells[column]
    if samples.index.str.casefold().is_unique:
        ids = one_spelling(ids)
    return ids, match_samples(samples, ids.unique(), sheet.name, reading)


def overlaps(cells: pd.DataFrame, samples: pd.DataFrame) -> pd.Series:
    """By column, roughly how many samples it names."""
    distinct = {column: text.dropna().unique()[:100_000] for column, text in cells.items()}
    owners = pd.Series(np.repeat(cells.columns, [len(ids) for ids in distinct.values()]))
    ids = pd.Series(
        np.concatenate([np.asarray(ids, object) for ids in distinct.values()]), dtype=str
    )
    # Ages and doses overlap with samples that are simply numbered.
    named = [cells.columns[0], *filter(_names_ids, cells.columns)]
    has_words = (~ids.str.fullmatch(r"[-\d.,e]+")).groupby(owners).transform("any")
    usable = has_words | owners.isin(named)
    keys = pd.DataFrame({"column": owners[usable], "key": _rough(ids[usable])}).drop_duplicates()
    counts = (
        keys.merge(_rough(own).dropna().to_frame("key"))["column"].value_counts()
        for own in _known_ids(samples)
    )
    return pd.concat(counts, axis=1).max(axis=1).reindex(cells.columns, fill_value=0)


def _names_ids(column: str) -> bool:
    plain = plain_header(column)
    return plain in ID_HEADERS or plain.endswith(("id", "identifier", "barcode"))


def _known_ids(samples: pd.DataFrame) -> list[pd.Series]:
    """The sample ids, then the annotations that name a sample, a line or a patient."""
    known = [samples.index.to_series()]
    for column, values in samples.items():
        is_name = plain_header(column).endswith(("name", "title"))
        if column == PATIENT or (
            (is_name or _names_ids(column)) and values.nunique() > values.count() / 2
        ):
            known.append(values.astype(str).str.removesuffix(".0"))
    return known


def _rough(ids: pd.Series) -> pd.Series:
    return _letters_and_digits(ids).str.replace(r"^(tcga\w{6}).*", r"\1", regex=True)


def _as_typed(ids: pd.Series) -> pd.Series:
    """Without case, R's X and dots, or the zeros that a spreadsheet drops and adds."""
    plain = ids.str.lower().str.replace(r"^x(\d)", r"\1", regex=True)
    plain = plain.str.replace(r"^0*(\d+)(\.0+)?$", r"\1", regex=True)
    return plain.str.replace(_PUNCTUATION, "-", regex=True).str.strip("-")


def _letters_and_digits(ids: pd.Series) -> pd.Series:
    """MCF-7 is MCF7, but 1-11 is not 11-1."""
    spaced = _as_typed(ids).str.replace(r"(\d)-(\d)", r"\1 \2", regex=True)
    joined = spaced.str.replace("-", "").str.replace(r"^x(\d)", r"\1", regex=True)
    return joined.mask(joined.str.startswith("tcga"), joined.str.replace(" ", ""))


def _by_spelling(
    own: pd.Series, theirs: pd.Series, spelling: Callable[[pd.Series], pd.Series]
) -> pd.Series:
    ours = own.dropna().drop_duplicates()
    our_keys, their_keys = (
        spelling(ids).set_axis(ids).drop_duplicates(keep=False) for ids in (ours, theirs)
    )
    by_key = pd.Series(their_keys.index, their_keys.to_numpy(), dtype=str)
    return own.map(our_keys.map(by_key)).astype(str)


def _by_barcode(own: pd.Series, theirs: pd.Series) -> pd.Series:
    """The same sample type of the same patient; or, where one side names patients, the patient."""
    ours, other = (
        barcode_parts(own),
        barcode_parts(theirs).assign(id=theirs).dropna(subset="patient"),
    )

    def first_id(rows: pd.DataFrame, keys: pd.Series) -> pd.Series:
        return rows["id"].groupby(keys).first()

    by_sample = first_id(other, other["patient"] + other["code"])
    by_patient = first_id(other, other["patient"].where(other["code"].isna()))
    by_tumour = first_id(other, other["patient"].where(other["code"] < "10"))
    found = (ours["patient"] + ours["code"]).map(by_sample).astype(str)
    found = found.fillna(ours["patient"].map(by_patient).astype(str))
    return found.fillna(ours["patient"].where(ours["code"].isna()).map(by_tumour).astype(str))
