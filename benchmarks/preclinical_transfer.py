"""The study on which `recommended` was developed. It sees cell lines only, never a tumour.

    python benchmarks/preclinical_transfer.py [--only NAME ...]

Needs `gdsc` and `ccle` in the library, and gdsc's genomic features under PRECISE_TEST_DATA.
Every test has five folds and compares lines within their tissue:

  lines    held-out gdsc lines, against each drug's ln IC50 less general sensitivity
  tissues  the same for whole held-out tissues
  assay    held-out gdsc lines, against the activity area that CCLE measured in another laboratory
  ccle     as `assay`, from CCLE's own RNA-seq, which shares few genes
  markers  the AUC for a drug's known genomic marker in held-out lines, averaged by marker
"""

import argparse
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from precise_core import Cohort, Library
from precise_core.evidence.roc import auc
from precise_core.pipelines.fit import Fit, gene_matrix, reciprocal
from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.methods import fit_method
from precise_core.pipelines.recommended import Settings, fit_recommended
from precise_core.pipelines.reliability import within_tissue_performance
from precise_core.pipelines.training import TrainingSet, standardised, training_set
from precise_core.progress import silent
from precise_core.study import Recipe

Variant = Callable[[Cohort, Cohort], pd.DataFrame]

N_FOLDS = 5
RENAMED_IN_GDSC = {
    "17-AAG": "Tanespimycin", "AZD0530": "Saracatinib", "AZD6244": "Selumetinib",
    "Nutlin-3": "Nutlin-3a (-)", "PD-0325901": "PD0325901", "PD-0332991": "Palbociclib",
    "PF2341066": "Crizotinib", "PLX4720": "PLX-4720", "TAE684": "NVP-TAE684",
}  # fmt: skip
# Features, whether having one makes a line sensitive, and the drugs for which that is established.
MARKERS = [
    (["BRAF_mut"], True, ["Dabrafenib", "PLX-4720", "SB590885", "AZ628"]),
    (["KRAS_mut", "NRAS_mut"], True, ["Trametinib", "PD0325901", "Selumetinib", "Refametinib"]),
    (["gain_cnaPANCAN301_(CDK12,ERBB2,MED24)"], True,
     ["Lapatinib", "Afatinib", "CP724714", "Sapitinib"]),
    (["EGFR_mut"], True, ["Gefitinib", "Erlotinib", "Osimertinib", "Cetuximab"]),
    (["TP53_mut"], False, ["Nutlin-3a (-)"]),
    (["BCR-ABL_mut"], True, ["Imatinib", "Nilotinib", "Dasatinib", "Bosutinib", "Ponatinib"]),
    (["PIK3CA_mut"], True, ["Alpelisib", "Taselisib", "Pictilisib"]),
    (["PTEN_mut"], True, ["AZD6482", "MK-2206", "Ipatasertib", "AZD8186"]),
    (["RB1_mut"], False, ["Palbociclib", "Ribociclib"]),
    (["EWSR1-FLI1_mut"], True, ["Olaparib", "Talazoparib", "Niraparib"]),
]  # fmt: skip


def labelled(scores: np.ndarray, target: Cohort, training: TrainingSet) -> pd.DataFrame:
    return pd.DataFrame(scores, target.samples.index, training.sensitivity.columns)


def published(method: str, **options: bool) -> Variant:
    def predict(source: Cohort, target: Cohort) -> pd.DataFrame:
        recipe = Recipe.of(method=method, **options)
        training = training_set(source, recipe)
        return labelled(fit_method(source, target, training, recipe).scores, target, training)

    return predict


def recommended(
    relabel: Callable[[Cohort, TrainingSet], TrainingSet] = lambda _, training: training,
    rescore: Callable[[Cohort, Cohort, Fit], np.ndarray] = lambda _, __, fit: fit.scores,
    **settings: float,
) -> Variant:
    def predict(source: Cohort, target: Cohort) -> pd.DataFrame:
        training = relabel(source, training_set(source, Recipe()))
        fit = fit_recommended(source, target, training, Recipe(), silent, Settings(**settings))
        return labelled(rescore(source, target, fit), target, training)

    return predict


def largest_screen(source: Cohort, _: TrainingSet) -> TrainingSet:
    return training_set(source, Recipe(method="ridge", remove_general_sensitivity=True))


def without_lineage(source: Cohort, training: TrainingSet) -> TrainingSet:
    by_tissue = training.sensitivity.groupby(source.labels("tissue")).transform("mean")
    return replace(training, sensitivity=training.sensitivity - by_tissue)


def by_conserved_coexpression(source: Cohort, target: Cohort, fit: Fit) -> np.ndarray:
    """Weigh each gene by how alike its correlations with all genes are in the two cohorts."""
    raw = [gene_matrix(cohort, fit.genes) for cohort in (source, target)]
    lines, tumours = ((m - m.mean(axis=0)) * reciprocal(m.std(axis=0)) for m in raw)

    def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (first @ second.T @ second * first).sum(axis=0)

    lengths = np.sqrt(overlap(lines, lines) * overlap(tumours, tumours))
    conserved = (overlap(tumours, lines) * reciprocal(lengths)).clip(min=0)
    return (raw[1] - raw[1].mean(axis=0)) * conserved @ fit.scorer().weights


def with_consensus(source: Cohort, target: Cohort) -> pd.DataFrame:
    consensus = published("precise", pool_responses=True, remove_general_sensitivity=True)
    return standardised(recommended()(source, target)) + standardised(consensus(source, target))


VARIANTS: dict[str, Variant] = {
    "recommended": recommended(),
    "largest screen only": recommended(largest_screen),
    "general sensitivity kept": recommended(general_share=0),
    "general sensitivity half removed": recommended(general_share=0.5),
    "general sensitivity all removed": recommended(general_share=1),
    "no borrowing": recommended(borrowing=0),
    "z-scored genes": recommended(spread_power=0),
    "broad ridge only": recommended(focus_share=0),
    "focused ridge only": recommended(focus_share=1),
    "no head start for targets": recommended(target_boost=1),
    "lineage removed": recommended(without_lineage),
    "conserved co-expression": recommended(rescore=by_conserved_coexpression),
    "averaged with consensus": with_consensus,
    "ridge": published("ridge"),
    "precise": published("precise"),
    "transact": published("transact"),
}


def splits(gdsc: Cohort, ccle: Cohort) -> list[tuple[str, Cohort, Cohort]]:
    """Each test's sources and targets. A line that CCLE shares is never in its own source."""
    names = gdsc.samples["depmap_id"].fillna(gdsc.patients)
    folds = assign_folds([*names, *ccle.samples.index], N_FOLDS, seed=0)
    by_line, of_ccle = folds[: gdsc.n_samples], folds[gdsc.n_samples :]
    by_tissue = assign_folds(gdsc.labels("tissue"), N_FOLDS, seed=0)
    pairs = []
    for fold in range(N_FOLDS):
        rest = gdsc.take(by_line != fold)
        pairs += [
            ("lines", rest, gdsc.take(by_line == fold)),
            ("ccle", rest, ccle.take(of_ccle == fold)),
            ("tissues", gdsc.take(by_tissue != fold), gdsc.take(by_tissue == fold)),
        ]
    return pairs


def correlation(lines: Cohort, predicted: pd.DataFrame, measured: pd.DataFrame) -> float:
    predicted = predicted.reindex_like(measured)
    both = predicted.notna() & measured.notna()
    table = within_tissue_performance(lines, predicted.where(both), measured.where(both))
    return table["held_out_r"].mean()


def marker_auc(gdsc: Cohort, features: pd.DataFrame, predicted: pd.DataFrame) -> float:
    by_marker = []
    for columns, sensitises, drugs in MARKERS:
        favoured = features[columns].dropna().any(axis=1) == sensitises
        groups = [g for _, g in favoured.groupby(gdsc.labels("tissue")) if g.nunique() == 2]
        aucs = [
            np.mean([auc(predicted.loc[g.index, drug].to_numpy(), g.to_numpy()) for drug in drugs])
            for g in groups
        ]
        by_marker.append(np.average(aucs, weights=[g.sum() * (~g).mean() for g in groups]))
    return np.mean(by_marker)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    names = parser.parse_args().only
    gdsc, ccle = Library().open("gdsc"), Library().open("ccle")
    path = Path(os.environ["PRECISE_TEST_DATA"], "cohorts", "gdsc", "genomic_features.csv.gz")
    features = pd.read_csv(path, dtype={"sample": str}).set_index("sample")
    features = features.reindex(gdsc.samples.index)
    specific = training_set(gdsc, Recipe(method="ridge", remove_general_sensitivity=True)).adjusted
    area = ccle.responses.wide("act_area").droplevel("screen", axis=1)
    area = area.rename(columns=RENAMED_IN_GDSC).filter(specific.columns)
    area_of_gdsc = area.reindex(gdsc.samples["depmap_id"]).set_axis(gdsc.samples.index)

    parts: dict[tuple[str, str], list[pd.DataFrame]] = {}
    for test, source, target in splits(gdsc, ccle):
        for name in names:
            parts.setdefault((name, test), []).append(VARIANTS[name](source, target))
    rows = {}
    for name in names:
        lines, tissues, in_ccle = (pd.concat(parts[name, t]) for t in ("lines", "tissues", "ccle"))
        rows[name] = {
            "lines": correlation(gdsc, lines, specific),
            "tissues": correlation(gdsc, tissues, specific),
            "assay": correlation(gdsc, lines, area_of_gdsc),
            "ccle": correlation(ccle, in_ccle, area.reindex(ccle.samples.index)),
            "markers": marker_auc(gdsc, features, lines),
        }
    print(f"{specific.shape[1]} drugs, {area.shape[1]} of them in CCLE")
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
