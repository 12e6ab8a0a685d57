"""Do the PRECISE paper's biological findings hold on breast models and tcga-brca?

    python benchmarks/biology_findings.py

Needs gdsc, pdxe and tcga-brca in the library. Uses the paper's setting for its Figure 3: 20
factors, 20 vectors, 1,000 permutations. About two minutes.
"""

from functools import partial

import pandas as pd

from precise_core import enrich
from precise_core.workflows.enrichment import USUAL_FDR, Enrichment
from precise_core.workflows.inputs import as_cohort

SOURCES = {"gdsc": "tissue=breast", "pdxe": "tissue=breast"}
THEMES = {
    "cell cycle": "^REACTOME_(?:CELL_CYCLE|DNA_REPLICATION|MITOTIC)|^HALLMARK_(?:E2F|G2M)",
    "CHARAFE": "^CHARAFE_BREAST_CANCER",
    "VANTVEER": "^VANTVEER_BREAST_CANCER",
    "immune": "^REACTOME_.*(?:IMMUN|INTERFERON|INTERLEUKIN)|^HALLMARK_(?:ALLOGRAFT|INFLAMM)",
    "matrix": "^REACTOME_.*(?:EXTRACELLULAR_MATRIX|COLLAGEN|ECM_)|^HALLMARK_EPITHELIAL",
}
COLLECTIONS = ["hallmark", "reactome", "cgp"]
BANDS = {"1-5": 5, "6-10": 10, "11-20": 20}


def band(vectors: pd.Series) -> pd.Series:
    return pd.cut(vectors, [0, *BANDS.values()], labels=list(BANDS))


def describe(result: Enrichment) -> None:
    table, agreement = result.table, result.agreement
    print(f"\nSource vectors in {result.samples_of('source')}")
    print("Mean source-target Spearman correlation, by pairs:")
    print(agreement.groupby(["collection", band(agreement["vector"])])["spearman"].mean().unstack())
    print(f"Share of each theme's tests with an FDR of {USUAL_FDR} or less, and its strongest:")
    for theme, pattern in THEMES.items():
        rows = table[table["gene_set"].str.contains(pattern)]
        passing = (rows["fdr"] <= USUAL_FDR).groupby([rows["side"], band(rows["vector"])]).mean()
        for side, own in rows.groupby("side"):
            best = own.loc[own["nes"].abs().idxmax()]
            shares = "  ".join(f"{name}: {share:4.0%}" for name, share in passing[side].items())
            print(
                f"{theme:10} ({own['gene_set'].nunique():2}) {side}  {shares}  vector "
                f"{best['vector']:2}, |NES| {abs(best['nes']):.2f}, FDR {best['fdr']:.3f}"
            )


def report(source: str, subset: str) -> None:
    models = as_cohort(source, subset)
    settings = {"sides": ["source", "target"], "n_factors": 20, "n_vectors": 20}
    run = partial(enrich, models, "tcga-brca", COLLECTIONS, **settings)
    result = run()
    table, similarities = result.table, result.alignment.similarities
    print(f"\n== {source}: {models.n_samples} {models.noun}, {len(result.alignment.genes)} genes")
    print(f"Similarity {similarities[0]:.2f} to {similarities[-1]:.2f}")
    describe(result)
    describe(run(source_in_models=True))
    ranked = run(by_rank=True).table
    same = ((ranked["fdr"] <= USUAL_FDR) == (table["fdr"] <= USUAL_FDR)).mean()
    print(f"By rank: NES correlation {ranked['nes'].corr(table['nes']):.3f}, same call {same:.1%}")


if __name__ == "__main__":
    pd.set_option("display.precision", 2)
    for name, subset in SOURCES.items():
        report(name, subset)
