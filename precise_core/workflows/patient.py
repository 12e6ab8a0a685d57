"""One tumour: where it stands for each drug, how sure that is, and what lies behind it."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.func import lru_cache

from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.fit import gene_matrix, gene_moments, reciprocal
from precise_core.pipelines.percentiles import percentiles
from precise_core.pipelines.reliability import Reliability, assess_reliability
from precise_core.pipelines.training import chosen_drug
from precise_core.progress import Progress, silent
from precise_core.study import Recipe
from precise_core.workflows.prediction import (
    essential,
    gene_weights,
    is_quick_for_all_drugs,
    predict_all_drugs,
)

LIKENESS_GENES = 1000
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class PatientProfile:
    sample: str
    drug: str
    recipe: Recipe
    """The one in use: see `patient_recipe`."""
    drugs: pd.DataFrame
    """By drug, those that pass first and the most sensitive on top: `percentile` in the cohort
    with its 95% interval (`low`, `high`), `sensitivity`, the columns of
    `Reliability.performance`, `targets` and `pathway`."""
    neighbours: pd.DataFrame
    """See `nearest_models`."""
    response_title: str
    """The measure, unit, screen and direction of the neighbours' `response`."""
    genes: pd.DataFrame
    """See `driving_genes`."""


def patient_profile(
    source: Cohort, target: Cohort, recipe: Recipe, sample: str, progress: Progress = silent
) -> PatientProfile:
    """Everything about one sample of the target. Only the first call for a recipe takes seconds."""
    drug, row = chosen_drug(source, recipe), _row_of(target, sample)
    recipe = patient_recipe(recipe).change(drug=drug)
    reliability = drug_reliability(source, target, recipe, progress)
    scores = predict_all_drugs(source, target, recipe)
    reach = Z_95 * reliability.standard_errors[row]
    places = [
        percentiles(cohort[row] + np.array([0, -margin, margin]), cohort)
        for cohort, margin in zip(scores.to_numpy().T, reach, strict=True)
    ]
    drugs = (
        pd.DataFrame(places, scores.columns, ["percentile", "low", "high"])
        .assign(sensitivity=scores.iloc[row])
        .join(reliability.performance)
        .join(source.require_responses().drugs[["targets", "pathway"]])
        .sort_values(["passes", "percentile", "held_out_r"], ascending=False)
    )
    measured = source.require_responses().select(drug, recipe.screen, recipe.measure)
    direction = "higher" if measured.measure.higher_is_sensitive else "lower"
    return PatientProfile(
        sample,
        drug,
        recipe,
        drugs,
        nearest_models(source, target, recipe, sample),
        f"{measured.measure.title} in {measured.screen}; {direction} is more sensitive",
        driving_genes(source, target, recipe, sample),
    )


def patient_recipe(recipe: Recipe) -> Recipe:
    """Every drug is fitted six times, so a slow method gives way to `recommended`."""
    quick = recipe if is_quick_for_all_drugs(recipe) else recipe.change(method="recommended")
    return essential(quick)


def drug_reliability(
    source: Cohort, target: Cohort, recipe: Recipe, progress: Progress = silent
) -> Reliability:
    """For every drug, its performance on held-out lines and the uncertainty of its scores."""
    return _reliability(source, target, patient_recipe(recipe), progress)


def nearest_models(
    source: Cohort, target: Cohort, recipe: Recipe, sample: str, count: int = 10
) -> pd.DataFrame:
    """The models tested with the drug whose expression is most like the sample's.

    By model: `name`, `tissue`, `similarity` (the rank correlation over the genes that vary most
    in the source), the measured `response`, and its `percentile` of sensitivity among the models.
    """
    genes, line_ranks = _ranked_lines(source, target)
    ranks = _unit_ranks(gene_matrix(target.take(np.array([_row_of(target, sample)])), genes))[0]
    drug = chosen_drug(source, recipe)
    measured = source.require_responses().select(drug, recipe.screen, recipe.measure)
    ids = source.samples.index.to_series()
    table = pd.DataFrame(
        {
            "name": source.labels("name").fillna(ids) if "name" in source.samples else ids,
            "tissue": source.labels(TISSUE).fillna("") if TISSUE in source.samples else "",
            "similarity": line_ranks @ ranks,
            "response": measured.values.reindex(ids.index),
        }
    ).dropna(subset="response")
    table["percentile"] = percentiles(measured.measure.sign * table["response"].to_numpy())
    table = table.sort_index().sort_values("similarity", ascending=False, kind="stable")
    return table[~source.patients[table.index].duplicated()].head(count)


def driving_genes(
    source: Cohort, target: Cohort, recipe: Recipe, sample: str, count: int = 15
) -> pd.DataFrame:
    """The genes that move the sample's score furthest from the cohort's mean.

    By gene: its `z_score` in the cohort, its `weight`, and their product, the `contribution`
    (positive towards sensitive). `attrs["exact"]` is as in `gene_weights`, and `attrs["others"]`
    is the sum of all other genes' contributions.
    """
    weights = gene_weights(source, target, recipe)
    centre, spread = gene_moments(target, weights.index)
    values = gene_matrix(target.take(np.array([_row_of(target, sample)])), weights.index)[0]
    table = pd.DataFrame({"z_score": (values - centre) * reciprocal(spread), "weight": weights})
    table["contribution"] = table["z_score"] * table["weight"]
    top = table.loc[table["contribution"].abs().nlargest(count).index]
    others = float(table["contribution"].sum() - top["contribution"].sum())
    top.attrs = {"exact": weights.attrs["exact"], "others": others}
    return top


@cached(LRUCache(maxsize=3), key=lambda *arguments: arguments[:3], lock=Lock())
def _reliability(source: Cohort, target: Cohort, recipe: Recipe, progress: Progress) -> Reliability:
    progress(0, "Predicting every drug")
    scores = predict_all_drugs(source, target, recipe).to_numpy()
    return assess_reliability(source, target, recipe, scores, progress)


@lru_cache(maxsize=3)
def _ranked_lines(source: Cohort, target: Cohort) -> tuple[pd.Index, np.ndarray]:
    shared = shared_genes(source, target)
    genes = shared[np.argsort(-gene_moments(source, shared)[1], kind="stable")[:LIKENESS_GENES]]
    return genes, _unit_ranks(gene_matrix(source, genes))


def _unit_ranks(rows: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(rows).rank(axis=1).to_numpy() - (rows.shape[1] + 1) / 2
    return ranks * reciprocal(np.linalg.norm(ranks, axis=1, keepdims=True))


def _row_of(target: Cohort, sample: str) -> int:
    ids = target.samples.index
    if sample not in ids:
        raise PreciseError(f"{target.name} has no sample '{sample}'. {did_you_mean(sample, ids)}")
    return ids.get_loc(sample)
