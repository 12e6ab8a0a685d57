"""What is particular to the three drug screens: GDSC, DepMap with PRISM, and PDXE."""

from pathlib import Path

import pandas as pd

from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.formats.downloads.order import Order, require_columns
from precise_core.formats.measures import LOWER
from precise_core.formats.mutations import PANEL
from precise_core.formats.sheets import read_sheet

GDSC_RESPONSE = ["DATASET", "COSMIC_ID", "DRUG_ID", "DRUG_NAME", "MAX_CONC", "LN_IC50", "AUC"]
GDSC_LINES = {
    "COSMIC identifier": "sample",
    "Sample Name": "name",
    "GDSC Tissue descriptor 1": TISSUE,
    "GDSC Tissue descriptor 2": "subtissue",
    "Cancer Type (matching TCGA label)": "tcga_type",
    "Microsatellite instability Status (MSI)": "msi",
    "Screen Medium": "medium",
    "Growth Properties": "growth",
}

PRISM_CURVES = ["depmap_id", "broad_id", "name", "screen_id", "auc", "ic50"]
PRISM_REPEAT_SCREEN = "MTS010"
PRISM_TOP_DOSE = 10.0
PRISM_CREDIBLE_IC50 = (1e-5, 1e3)
"""In µM: about a hundredfold beyond either end of the tested doses."""

PDX_CURVES = ["Model", "Treatment", "BestAvgResponse", "BestResponse", "ResponseCategory"]
PDX_CATEGORIES = {"CR": 1, "PR": 2, "SD": 3, "PD": 4}
PDX_TISSUES = {
    "BRCA": "breast", "CM": "skin", "CRC": "large intestine", "GC": "stomach", "NSCLC": "lung",
    "PDAC": "pancreas",
}  # fmt: skip
PDX_DRUGS = {
    "5FU": "fluorouracil", "BGJ398": "infigratinib", "BKM120": "buparlisib", "BYL719": "alpelisib",
    "INC280": "capmatinib", "INC424": "ruxolitinib", "LDE225": "sonidegib", "LDK378": "ceritinib",
    "LEE011": "ribociclib",
}  # fmt: skip


def read_gdsc(order: Order) -> Cohort:
    screens = [_columns(order.paths[screen], GDSC_RESPONSE) for screen in ("GDSC1", "GDSC2")]
    path = order.paths["samples"]
    lines = read_sheet(path, "Cell line details", GDSC_LINES)
    lines = require_columns(lines, list(GDSC_LINES)[:3], path).rename(columns=GDSC_LINES)
    return order.read(
        "cell-line",
        order.paths["expression"],
        samples=lines,
        response=pd.concat(screens, ignore_index=True),
        drugs=order.paths["drugs"],
    )


def read_depmap(order: Order) -> Cohort:
    order.note("The mutation columns record hotspots only: WT there means no known hotspot.")
    return order.read(
        "cell-line",
        order.paths["expression"],
        samples=order.paths["samples"],
        response=_prism_curves(order),
        mutations=order.paths["mutations"],
        genes=(*PANEL, *order.genes) if order.genes else (),
    )


def read_pdxe(order: Order) -> Cohort:
    workbook = order.paths["workbook"]
    types = _columns(workbook, ["Model", "Tumor Type"], sheet="PCT raw data").dropna()
    types = types.drop_duplicates("Model").set_axis(["sample", "tumour_type"], axis=1)
    curves = _columns(workbook, PDX_CURVES, ["Treatment target"], "PCT curve metrics")
    codes = curves["Treatment"].str.strip("\"' ").str.replace("5FFU", "5FU")
    names = codes.str.replace(r"\w+", lambda word: PDX_DRUGS.get(word[0], word[0]), regex=True)
    # `SD-->PD` is a tumour that was stable first and grew later.
    first_category = curves["ResponseCategory"].str.partition("-->")[0].map(PDX_CATEGORIES)
    response = curves.drop(columns="ResponseCategory").assign(
        Treatment=names, synonyms=codes.mask(codes == names), response_category=first_category
    )
    order.note("The untreated arm is left out, and only treated models have a known tissue.")
    return order.read(
        "pdx",
        workbook,
        {
            "expression.sheet": "RNAseq_fpkm",
            "measure.response_category": LOWER,
            "unit.response_category": "1 = CR to 4 = PD",
        },
        samples=types.assign(**{TISSUE: types["tumour_type"].map(PDX_TISSUES)}),
        response=response[codes != "untreated"].reset_index(drop=True),
    )


def _prism_curves(order: Order) -> pd.DataFrame:
    """One screen for each compound: its repeat where there was one, and else its largest."""
    identity = "passed_str_profiling"
    curves = _columns(order.paths["response"], PRISM_CURVES, [identity, "target", "moa"])
    curves = curves.dropna(subset=["depmap_id", "name"])
    if identity in curves:
        failed = curves.pop(identity).astype(str).str.upper() == "FALSE"
        order.note(f"Curves of lines that failed STR profiling, left out: {failed.sum():,}.")
        curves = curves[~failed]
    screens = curves.groupby(["broad_id", "screen_id"]).size().reset_index(name="lines")
    screens["repeat"] = screens["screen_id"] == PRISM_REPEAT_SCREEN
    chosen = screens.sort_values(["repeat", "lines"]).drop_duplicates("broad_id", keep="last")
    curves = curves.merge(chosen[["broad_id", "screen_id"]])
    ic50 = pd.to_numeric(curves["ic50"], errors="coerce")
    credible = ic50.between(*PRISM_CREDIBLE_IC50)
    order.note(
        "Curves whose IC50 is missing, infinite or far beyond the tested doses, and which give "
        f"only an AUC: {(~credible).sum():,} of {len(curves):,}."
    )
    return curves.assign(ic50=ic50.where(credible), max_dose=PRISM_TOP_DOSE)


def _columns(
    path: Path, needed: list[str], wanted: list[str] | None = None, sheet: str | None = None
) -> pd.DataFrame:
    """The `needed` columns in this order, then those of `wanted` that the table has."""
    names = [*needed, *(wanted or [])]
    return require_columns(read_sheet(path, sheet, names), needed, path).filter(names)
