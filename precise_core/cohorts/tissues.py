"""One vocabulary for the many ways in which studies name a tissue."""

import re

import pandas as pd

from precise_core.cohorts.cohort import TISSUE, Cohort

COLUMNS = (TISSUE, "subtissue", "cancer", "cancer_type", "tumour_type", "tumor_type", "tcga_type",
           "lineage", "primary_site", "disease", "primary_disease", "histology")  # fmt: skip

# Word stems, and TCGA's study codes as whole words. The first tissue that matches wins.
_TERMS = {
    "myeloma": r"myeloma|plasma cell|mm\b",
    "leukaemia": r"leuka?emi|myeloid|(laml|aml|cml|lcml|cll)\b"
    r"|all\b(?! (patients|samples|tumou?rs))",
    "lymphoma": r"lymphoma|(dlbc|dlbcl)\b",
    "blood": r"ha?ematopoietic|lymphoid|blood",
    "breast": r"breast|mammary|brca\b",
    "pleura": r"pleura|mesothelioma|meso\b",
    "lung": r"lung|(nsclc|sclc|luad|lusc)\b",
    "skin": r"skin|melanoma|(skcm|cm)\b",
    "bowel": r"large intestine|colo[nr]|rect[ua]|bowel|(coad|read|crc)\b",
    "pancreas": r"pancrea|(paad|pdac)\b",
    "ovary": r"ovar|ov\b",
    "prostate": r"prostat|prad\b",
    "bladder": r"bladder|urinary|urothel|blca\b",
    "kidney": r"kidney|renal|(kirc|kirp|kich)\b",
    "liver": r"liver|hepato|(lihc|hcc)\b",
    "bile duct": r"bil(e|iary)|cholangio|chol\b",
    "stomach": r"stomach|gastric|stad\b",
    "oesophagus": r"o?esophag|esca\b",
    "head and neck": r"head and neck|upper aerodigestive|(hnsc|hnscc)\b",
    "neuroblastoma": r"neuroblastoma|autonomic ganglia|nb\b",
    "brain": r"brain|glio|medulloblastoma|central nervous|(cns|gbm|lgg)\b",
    "uterus": r"uter|endometri|(ucec|ucs)\b",
    "cervix": r"cervi|cesc\b",
    "thyroid": r"thyroid|thca\b",
    "bone": r"bone(?! marrow)|osteosarcoma|ewing|chondrosarcoma",
    "soft tissue": r"soft tissue|sarcoma|sarc\b",
    "testis": r"testi[sc]|tgct\b",
    "adrenal gland": r"adren|(acc|pcpg)\b",
    "eye": r"eye\b|uvea|uvm\b",
    "thymus": r"thym",
}
_BLOOD_CANCERS = ("myeloma", "leukaemia", "lymphoma")


def standard_tissue(label: str) -> str | None:
    """The tissue that a label such as `lung_NSCLC`, `SKCM` or `tcga-brca` names, if any."""
    words = re.sub(r"[\W_]+", " ", label.casefold())
    return next((name for name, terms in _TERMS.items() if re.search(rf"\b({terms})", words)), None)


def tissues_of(cohort: Cohort) -> pd.Series:
    """By sample, its tissue from the first annotation that names one; NaN where none does.

    Tumour cohorts often have no such column. Then their name speaks, as in `tcga-brca`.
    """
    present = {column.casefold(): column for column in cohort.samples.columns}
    tissues = pd.Series(index=cohort.samples.index, dtype=object)
    for column in (present[name] for name in COLUMNS if name in present):
        labels = cohort.labels(column)
        meanings = {label: standard_tissue(label) for label in labels.dropna().unique()}
        tissues = tissues.where(tissues.notna(), labels.map(meanings))
    if cohort.kind == "tumour" and tissues.isna().all():
        tissues[:] = standard_tissue(cohort.name)
    return tissues


def count_of_tissue(tissues: pd.Series, wanted: str) -> int:
    """A study that says only `blood` may hold any blood cancer."""
    alike = [wanted]
    if wanted in _BLOOD_CANCERS:
        alike.append("blood")
    elif wanted == "blood":
        alike.extend(_BLOOD_CANCERS)
    return int(tissues.isin(alike).sum())
