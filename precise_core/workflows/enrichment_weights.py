"""The genes that a predictor leans on, and the gene sets that they fall in."""

from dataclasses import dataclass
from typing import Any, get_args

import pandas as pd
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.evidence.enrichment_weights import WeightTest, over_represented, preranked
from precise_core.study import Recipe
from precise_core.workflows.enrichment import EnrichmentOptions, GeneSetChoice, GeneSetsLike
from precise_core.workflows.inputs import CohortLike, as_cohort
from precise_core.workflows.prediction import gene_weights, predict_drug


@dataclass(frozen=True, eq=False)
class WeightEnrichment:
    """Gene sets among a predictor's weights. A positive weight raises predicted sensitivity."""

    drug: str
    test: WeightTest
    weights: pd.Series
    table: pd.DataFrame
    """A row per set, the most significant first, with `direction`, `p`, `fdr` and `genes`, and
    `nes` (pre-ranked) or `odds_ratio` (overlap)."""


def enrich_predictor(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    gene_sets: GeneSetsLike = "hallmark",
    *,
    test: WeightTest = "prerank",
    permutations: int = 1000,
    **recipe: Any,
) -> WeightEnrichment:
    """Find the gene sets behind a drug's predictor, through gseapy and offline.

    Parameters
    ----------
    source, target : Cohort, str or DataFrame
    drug : str
    gene_sets : str, list of str, or mapping
    test : {"prerank", "overlap"}
        Pre-ranked GSEA of all weights, or the hypergeometric test of the heaviest genes. Both
        treat genes as independent, so their p-values order the sets and prove little.
    permutations : int
        Of the genes, for `prerank`.
    **recipe
        As for `predict`: `method`, `screen`, `n_vectors` and so on.
    """
    cohorts = as_cohort(source, name="source", kind="cell-line"), as_cohort(target, name="target")
    options = EnrichmentOptions.of(permutations=permutations)
    return enrich_weights(*cohorts, Recipe.of(drug=drug, **recipe), options, gene_sets, test)


def enrich_weights(
    source: Cohort,
    target: Cohort,
    recipe: Recipe,
    options: EnrichmentOptions,
    gene_sets: GeneSetsLike,
    test: WeightTest,
) -> WeightEnrichment:
    if test not in get_args(WeightTest):
        raise PreciseError(f"The test of gene weights is prerank or overlap, not '{test}'.")
    return _enriched(source, target, recipe, options, GeneSetChoice.of(gene_sets), test)


@lru_cache(maxsize=16)
def _enriched(
    source: Cohort,
    target: Cohort,
    recipe: Recipe,
    options: EnrichmentOptions,
    choice: GeneSetChoice,
    test: WeightTest,
) -> WeightEnrichment:
    weights = gene_weights(source, target, recipe).sort_index()
    drug = predict_drug(source, target, recipe).drug
    if not weights.any():
        raise PreciseError(f"The predictor of {drug} is empty: it gives no gene any weight.")
    if test == "overlap":
        table = over_represented(weights, choice.measured(weights.index, options))
    else:
        weighed = weights[weights != 0]
        sets = choice.measured(weighed.index, options)
        table = preranked(weighed, sets, options.permutations, recipe.seed)
    return WeightEnrichment(drug, test, weights, table)
