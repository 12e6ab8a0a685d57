"""What is particular to GEO: finding a platform's annotation, and a trial's arm and labels."""

from dataclasses import replace

import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.formats.downloads.catalogue import Trial, platform_file
from precise_core.formats.downloads.order import Order
from precise_core.formats.geo import read_geo_record
from precise_core.formats.reading import column_named, plain_header

RESPONDER = "responder"
# Intensities are logged, with any below zero floored, unless their range shows that they are.
ARRAY_OF_TUMOURS = {"scale": "linear", "logged": "yes", "negatives": "zero", "normals": "keep"}


def read_geo(order: Order) -> Cohort:
    matrix, trial = order.paths["expression"], order.source.trial
    record = read_geo_record(matrix)
    listed = [file for file in order.source.files if file.role == "platform"]
    if record.platform:
        annotation = platform_file(record.platform, optional=trial is None)
        if [annotation.url] != [file.url for file in listed]:
            order.staging.gather([annotation])
    probes = order.paths.get("platform")
    if trial is None:
        return order.read(order.kind, matrix, probes=probes)
    fields = record.fields.assign(sample=record.fields.index)
    for field, values in trial.keep.items():
        fields = fields[_is_one_of(fields, field, values)]
    if fields.empty:
        raise _changed_layout(f"no sample of the {trial.drug} arm")
    labels = _labels(fields, trial)
    cohort = order.read("tumour", matrix, ARRAY_OF_TUMOURS, probes=probes)
    if left_out := cohort.n_samples - len(fields):
        order.note(f"Samples of the series that are not in this cohort: {left_out:,}.")
    cohort = cohort.take(cohort.samples.index.isin(fields.index))
    others = cohort.samples.dropna(axis=1, how="all").drop(columns=labels.columns, errors="ignore")
    outcomes = list(order.source.outcomes)
    if RESPONDER in labels:
        order.note(trial.labels)
        outcomes.insert(
            0, Outcome(column=RESPONDER, kind="response", drug=trial.drug, responders=("1",))
        )
    samples = labels.reindex(others.index).join(others)
    return replace(cohort, samples=samples, outcomes=tuple(outcomes))


def _labels(fields: pd.DataFrame, trial: Trial) -> pd.DataFrame:
    """A patient for whom GEO has no value gets no label."""
    labels = pd.DataFrame({"drug": trial.drug}, fields.index)
    for name, spellings in trial.numbers.items():
        merged = _field(fields, *spellings)
        labels[name] = pd.to_numeric(merged, errors="coerce").astype(float)
    for field, values in trial.responders.items():
        labels[RESPONDER] = _is_one_of(fields, field, values).astype(int)
    if trial.responders_from_median:
        times = labels[trial.responders_from_median]
        labels[RESPONDER] = (times >= times.median()).astype(float).mask(times.isna())
    return labels


def _is_one_of(fields: pd.DataFrame, name: str, values: list[str]) -> pd.Series:
    return _field(fields, name).str.casefold().isin([value.casefold() for value in values])


def _field(fields: pd.DataFrame, *spellings: str) -> pd.Series:
    """One field, which the batches of a series may spell in different ways."""
    found = (column_named(fields, [plain_header(spelling)]) for spelling in spellings)
    columns = list(dict.fromkeys(filter(None, found)))
    if not columns:
        raise _changed_layout(f"no field '{spellings[0]}'")
    return fields[columns].bfill(axis=1).iloc[:, 0].astype(str)


def _changed_layout(what: str) -> PreciseError:
    return PreciseError(
        f"The series matrix has {what}, so its labels cannot be set. Import it as your own file, "
        "with a sheet of labels."
    )
