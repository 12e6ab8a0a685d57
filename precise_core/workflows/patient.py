"""One tumour: where it stands for each drug, how sure that is, and what lies behind it."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.func import lru_cache

from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.fit import gene_matrix, gene_moments, reciprocal
from precise_core.pipelines.percentiles import percentiles
from precise_core.pipelines.reliability import Z_95, Reliability, assess_reliability
from precise_core.pipelines.training import chosen_drug, training_set
from precise_core.progress import Progress, silent
from precise_core.study import Recipe
from precise_core.workflows.evaluation import describe_study
from precise_core.workflows.inputs import CohortLike
from precise_core.workflows.prediction import (
    essential,
    gene_weights,
    is_quick_for_all_drugs,
    predict_all_drugs,
)

LIKENESS_GENES = 1000
SUBSTITUTION = (
    "This sample's figures come from the recommended method, because the chosen one is too slow "
    "to test on every drug."
)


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
    substitution: str
    """Empty unless another method stands in for the one asked for."""

    @property
    def standing(self) -> str:
        row = self.drugs.loc[self.drug]
        return (
            f"For {self.drug}, {self.sample} is predicted to be more sensitive than "
            f"{row['percentile']:.0f}% of the cohort ({row['low']:.0f}% to {row['high']:.0f}%)."
        )

    @property
    def trust(self) -> str:
        row = self.drugs.loc[self.drug]
        test = (
            f"on {row['n_lines']:,} held-out models (correlation {row['held_out_r']:.2f}, 95% "
            f"interval {row['r_low']:.2f} to {row['r_high']:.2f})"
        )
        if row["passes"]:
            return f"The predictor works {test}. That does not show that it works in patients."
        return f"Do not rely on this: the predictor fails {test}."


def patient_profile(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    sample: str,
    method: str = "recommended",
    *,
    progress: Progress = silent,
    **options: Any,
) -> PatientProfile:
    """One sample of the target: its percentile for every drug, similar models and driving genes.

    `options` are subsets and fields of `Recipe`, as for `predict`.

    Examples
    --------
    >>> profile = patient_profile("demo-lines", "demo-trial-a", "Transferin", "SIM-PATIENT-A-001")
    >>> profile.drugs["passes"][["Transferin", "Noisomab"]].tolist()
    [True, False]
    """
    lines, tumours, study = describe_study(source, target, drug, None, method, options)
    return profile_of(lines, tumours, study, sample, progress)


def profile_of(
    source: Cohort, target: Cohort, recipe: Recipe, sample: str, progress: Progress = silent
) -> PatientProfile:
    """Only the first call for a recipe takes seconds."""
    drug, row = chosen_drug(source, recipe), _row_of(target, sample)
    training_set(source, recipe, [drug])  # Says why, if this drug cannot be trained.
    substitution = "" if is_quick_for_all_drugs(recipe) else SUBSTITUTION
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
        .sort_values(["passes", "percentile", "low", "held_out_r"], ascending=False)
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
        substitution,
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
