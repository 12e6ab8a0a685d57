"""The drug and biomarker pairs of the PRECISE paper's figure 4, on the GDSC1 screen.

    python benchmarks/biomarker_pairs.py

Needs the real cohorts in the library. Prints the AUC with which predicted sensitivity puts the
carriers of a marker above the others, counting a patient once.
"""

from typing import NamedTuple

import pandas as pd

import precise_core
from precise_core import PreciseError, Subset
from precise_core.evidence.roc import auc_interval
from precise_core.workflows.inputs import as_cohort

SCREEN = "GDSC1"
METHODS = ("precise", "raw-ridge", "combat-ridge", "recommended")


class Pair(NamedTuple):
    drug: str
    target: str
    tissues: str
    """Of the source, for the paper's tissue-matched setting."""
    column: str
    carriers: str
    others: tuple[str, ...] = ()
    """Empty for all other samples, those without a value included."""
    among: str | None = None


PAIRS = [
    Pair("Lapatinib", "tcga-brca", "breast", "HER2_status_2012", "positive", ("negative",)),
    *(
        Pair(drug, "tcga-skcm", "skin", "BRAF_class", "V600E", ("WT",))
        for drug in ("Trametinib", "Dabrafenib", "PLX-4720")
    ),
    Pair("Imatinib", "tcga-laml", "leukemia", "BCR_ABL1", "positive"),
    Pair("Imatinib", "all-chiaretti", "leukemia", "BCR_ABL1", "positive", (), "lineage=B"),
    *(
        Pair(drug, "tcga-brca", "breast", "BRCA1_cn_class", "loss", ("neutral",))
        for drug in ("Olaparib", "Talazoparib")
    ),
]


def sensitivity(pair: Pair, method: str, tissues: str | None = None) -> pd.Series:
    subset = Subset.parse(f"tissue={tissues}") if tissues else None
    table = precise_core.predict(
        "gdsc", pair.target, pair.drug, method, screen=SCREEN, source_subset=subset
    )
    return table.set_index("sample")["sensitivity"]


def by_patient(pair: Pair, **columns: pd.Series) -> pd.DataFrame:
    cohort = as_cohort(pair.target, pair.among)
    table = pd.DataFrame(columns).reindex(cohort.samples.index).dropna().astype(float)
    return table.groupby(cohort.patients).mean()


def separation(pair: Pair, method: str, tissues: str | None = None) -> dict[str, str]:
    labels = as_cohort(pair.target).labels(pair.column)
    if pair.others:
        labels = labels[labels.isin([pair.carriers, *pair.others])]
    try:
        scores = sensitivity(pair, method, tissues)
    except PreciseError:
        return {f"{method}, own tissue": "too few lines"}
    table = by_patient(pair, score=scores, carrier=labels == pair.carriers)
    carriers = table["carrier"].to_numpy() > 0
    found = auc_interval(table["score"].to_numpy(), carriers)
    interval = f" ({found.low:.2f}-{found.high:.2f})" if method == "precise" else ""
    return {
        "patients": f"{carriers.sum()} / {(~carriers).sum()}",
        f"{method}, own tissue" if tissues else method: f"{found.value:.2f}{interval}",
    }


def main() -> None:
    rows = {}
    for pair in PAIRS:
        row = rows[f"{pair.drug}, {pair.column}, {pair.target}"] = {}
        for method in METHODS:
            row |= separation(pair, method)
        row |= separation(pair, "precise", pair.tissues)
    print(pd.DataFrame(rows).T.to_string())
    lapatinib = PAIRS[0]
    copies = as_cohort(lapatinib.target).samples["ERBB2_cn"]
    print("\nSpearman correlation of lapatinib's predicted IC50 with ERBB2 copy number")
    for method in METHODS:
        table = by_patient(lapatinib, ic50=-sensitivity(lapatinib, method), copies=copies)
        print(f"  {method}: {table.corr('spearman').iloc[0, 1]:.2f}")


if __name__ == "__main__":
    main()
