"""What is particular to a TCGA cohort on UCSC Xena."""

from dataclasses import replace

import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.formats import copy_number, mutations
from precise_core.formats.downloads.order import Order, require_columns
from precise_core.formats.sheets import read_sheet

END_POINTS = ("OS", "PFI", "DSS", "DFI")
BOOKKEEPING = ("_GENOMIC_ID", "_INTEGRATION")
FAMILIAR_NAMES = {
    "PAM50Call_RNAseq": "subtype",
    "age_at_initial_pathologic_diagnosis": "age",
    "gender": "sex",
    "pathologic_stage": "stage",
}


def read_tcga(order: Order) -> Cohort:
    clinical = read_sheet(order.paths["samples"]).rename(columns=FAMILIAR_NAMES)
    sheets = [clinical.loc[:, ~clinical.columns.str.startswith(BOOKKEEPING)]]
    if "survival" in order.paths:
        sheets.insert(0, _survival(order))
    cohort = order.read(
        "tumour",
        order.paths["expression"],
        samples=sheets,
        copy_number=order.paths.get("copy number"),
        mutations=order.paths.get("mutations"),
        genes=(*copy_number.PANEL, *mutations.PANEL, *order.genes) if order.genes else (),
    )
    survival = (
        Outcome(column=f"{name}_days", kind="survival", event=f"{name}_event")
        for name in map(str.lower, END_POINTS[:2])
    )
    outcomes = [
        outcome
        for outcome in (*order.source.outcomes, *survival)
        if outcome.column in cohort.samples
    ]
    return replace(cohort, outcomes=tuple(outcomes))


def _survival(order: Order) -> pd.DataFrame:
    path = order.paths["survival"]
    table = require_columns(read_sheet(path), ["sample", "OS", "OS.time"], path)
    names = {"sample": "sample"}
    for name in END_POINTS:
        names |= {f"{name}.time": f"{name.lower()}_days", name: f"{name.lower()}_event"}
    return table.filter(names).rename(columns=names)
