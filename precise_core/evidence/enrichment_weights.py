"""Enrichment of a predictor's gene weights, through gseapy and offline.

Weights have no samples to permute, so both tests here treat genes as independent. Their p-values
are too small for sets of co-expressed genes, and serve to order the sets.
"""

from typing import Literal

import numpy as np
import pandas as pd

from precise_core.evidence.enrichment_sets import MeasuredSets

WeightTest = Literal["prerank", "overlap"]

TOP_GENES = 200
COLUMNS = {"Term": "gene_set", "ES": "es", "NES": "nes", "NOM p-val": "p", "FDR q-val": "fdr"}
OVERLAP_COLUMNS = {
    "Term": "gene_set",
    "Odds Ratio": "odds_ratio",
    "P-value": "p",
    "Adjusted P-value": "fdr",
    "Genes": "genes",
}


def preranked(weights: pd.Series, sets: MeasuredSets, permutations: int, seed: int) -> pd.DataFrame:
    """Pre-ranked GSEA: `es`, `nes`, `p`, `fdr` and the leading-edge `genes` of each set."""
    import gseapy

    ranking = weights.sort_values(ascending=False, kind="stable")
    tables = []
    for collection, members in _by_collection(weights.index, sets).items():
        found = gseapy.prerank(
            ranking,
            members,
            min_size=1,
            max_size=len(ranking),
            permutation_num=permutations,
            ascending=None,
            threads=1,
            seed=seed,
        ).res2d
        table = found[list(COLUMNS)].rename(columns=COLUMNS)
        table = table.astype(dict.fromkeys(["es", "nes", "p", "fdr"], float))
        tables.append(table.assign(collection=collection, genes=found["Lead_genes"]))
    table = sets.table.merge(pd.concat(tables))
    return _with_direction(table.assign(p=table["p"].clip(1 / (permutations + 1))), table["es"])


def over_represented(weights: pd.Series, sets: MeasuredSets) -> pd.DataFrame:
    """The hypergeometric test of the heaviest genes in each direction, among all weighed genes."""
    import gseapy
    from scipy.stats import false_discovery_control

    count = min(TOP_GENES, max(len(weights) // 10, 1))
    tables = [pd.DataFrame(columns=[*OVERLAP_COLUMNS.values(), "collection", "sign"])]
    for collection, members in _by_collection(weights.index, sets).items():
        in_a_set = {gene for genes in members.values() for gene in genes}
        for sign in (1, -1):
            top = (sign * weights).nlargest(count).loc[lambda heaviest: heaviest > 0].index
            if not in_a_set.isdisjoint(top):
                found = gseapy.enrich(list(top), members, background=list(weights.index)).res2d
                table = found[list(OVERLAP_COLUMNS)].rename(columns=OVERLAP_COLUMNS)
                # gseapy corrects only for the sets that overlap, but all of them were tested.
                tested = np.pad(table["p"], (0, len(members) - len(table)), constant_values=1)
                fdr = false_discovery_control(tested)[: len(table)]
                tables.append(table.assign(fdr=fdr, collection=collection, sign=sign))
    table = sets.table.merge(pd.concat(tables))
    table = table.astype(dict.fromkeys(["odds_ratio", "p", "fdr"], float))
    table["genes"] = [";".join(sorted(genes.split(";"))) for genes in table["genes"]]
    return _with_direction(table.drop(columns="sign"), table["sign"])


def _by_collection(genes: pd.Index, sets: MeasuredSets) -> dict[str, dict[str, list[str]]]:
    symbols = genes.to_numpy()
    return {
        str(collection): {name: list(symbols[sets.members[row]]) for row, name in names.items()}
        for collection, names in sets.table.groupby("collection", sort=False)["gene_set"]
    }


def _with_direction(table: pd.DataFrame, sign: pd.Series) -> pd.DataFrame:
    directed = table.assign(direction=np.where(sign > 0, "sensitive", "resistant"))
    return directed.sort_values(["fdr", "p", "gene_set"], ignore_index=True)
