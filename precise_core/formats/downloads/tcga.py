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
LEAST_FILLED = 0.1
FAMILIAR_NAMES = {
    "breast_carcinoma_estrogen_receptor_status": "ER_status",
    "breast_carcinoma_progesterone_receptor_status": "PR_status",
    "lab_proc_her2_neu_immunohistochemistry_receptor_status": "HER2_ihc",
    "PAM50Call_RNAseq": "subtype",
    "age_at_initial_pathologic_diagnosis": "age",
    "gender": "sex",
    "pathologic_stage": "stage",
}


def read_tcga(order: Order) -> Cohort:
    clinical = read_sheet(order.paths["samples"]).rename(columns=FAMILIAR_NAMES)
    sparse = clinical.notna().mean() < LEAST_FILLED
    if sparse.any():
        order.note(
            f"Fields known for under {LEAST_FILLED:.0%} of samples, left out: {sparse.sum()}."
        )
    sheets = [clinical.loc[:, ~sparse & ~clinical.columns.str.startswith(BOOKKEEPING)]]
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
    # Menus follow this order, and Xena has up to 200 fields of little use.
    from_xena = set(clinical.columns) - {"sample_type", *FAMILIAR_NAMES.values()}
    columns = sorted(cohort.samples.columns, key=from_xena.__contains__)
    return replace(cohort, samples=cohort.samples[columns], outcomes=tuple(outcomes))


def _survival(order: Order) -> pd.DataFrame:
    path = order.paths["survival"]
    table = require_columns(read_sheet(path), ["sample", "OS", "OS.time"], path)
    names = {"sample": "sample"}
    for name in END_POINTS:
        names |= {f"{name}.time": f"{name.lower()}_days", name: f"{name.lower()}_event"}
    return table.filter(names).rename(columns=names)
