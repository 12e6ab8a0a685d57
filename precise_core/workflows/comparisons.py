"""One outcome under every method, and under every drug."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence import specificity
from precise_core.evidence.effects import METRICS, Metric, effect_of
from precise_core.evidence.endpoints import endpoint_for, per_patient
from precise_core.evidence.estimates import paired_difference
from precise_core.evidence.specificity import DrugRanking, column_name
from precise_core.pipelines.methods import METHODS, find_method
from precise_core.pipelines.training import chosen_drug
from precise_core.progress import Progress, silent
from precise_core.study import Pipeline, Recipe
from precise_core.workflows.evaluation import describe_study, required_outcome
from precise_core.workflows.inputs import CohortLike
from precise_core.workflows.prediction import (
    essential,
    is_quick_for_all_drugs,
    predict_all_drugs,
    predict_drug,
)
from precise_core.workflows.tried import remembered_sensitivity

NAMED_METHODS = tuple(name for name in METHODS if name != "pipeline")
FEW_DRUGS = 20


@dataclass(frozen=True, eq=False)
class MethodScores:
    """One drug's predictions under several methods. The first method is the reference."""

    drug: str
    sensitivity: pd.DataFrame
    """Samples x methods."""
    failures: dict[str, str]
    """By method that could not run, the reason."""

    def agreement(self, target: Cohort) -> pd.DataFrame:
        """Rank correlations between the methods, over patients."""
        return per_patient(self.sensitivity, target.patients).corr("spearman")


@dataclass(frozen=True, eq=False)
class MethodComparison:
    metric: Metric
    n_patients: int
    table: pd.DataFrame
    """By method, the reference first: `effect`, `low`, `high`, and the paired `difference` from
    the reference with `difference_low`, `difference_high` and `p`."""


def compare_methods(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    outcome: str | Outcome | None = None,
    methods: Sequence[str] = NAMED_METHODS,
    *,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """The same drug and outcome under several methods, with intervals on the differences.

    Takes the arguments of `verdict`. Differences are paired, and from the first of `methods`.

    Returns
    -------
    DataFrame
        `method`, `metric`, `patients`, `effect`, `low`, `high`, `difference`, `difference_low`,
        `difference_high` and `p`. `attrs["failures"]` says why any method is missing.

    Examples
    --------
    >>> table = compare_methods("demo-lines", "demo-trial-a", "Transferin")
    >>> table["method"][0], len(table)
    ('recommended', 6)
    """
    # Each option is for some of the methods, and TRANSACT accepts all but a pipeline.
    pipeline = options.pop("pipeline", Pipeline())
    lines, tumours, study = describe_study(source, target, drug, outcome, "transact", options)
    study = study.change(pipeline=pipeline)
    chosen = required_outcome(study, tumours)
    scores = method_scores(lines, tumours, study, methods, progress)
    comparison = method_comparison(scores, tumours, chosen)
    table = comparison.table.reset_index()
    table.insert(1, "metric", column_name(comparison.metric))
    table.insert(2, "patients", comparison.n_patients)
    table.attrs["failures"] = scores.failures
    return table


def rank_drugs(
    source: CohortLike,
    target: CohortLike,
    outcome: str | Outcome | None = None,
    method: str = "recommended",
    *,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Every drug, ranked by how well its predictor agrees with an outcome or separates two groups.

    Takes the arguments of `verdict`, without the drug.

    Returns
    -------
    DataFrame
        `drug`, `rank`, the effect (`auc`, `concordance` or `rank_correlation`) and `targets`.

    Examples
    --------
    >>> rank_drugs("demo-lines", "demo-tumours", "receptor_status")["drug"][0]
    'Transferin'
    """
    lines, tumours, study = describe_study(source, target, None, outcome, method, options)
    chosen = required_outcome(study, tumours)
    ranking = _every_drug(lines, tumours, essential(study), chosen, progress)
    return with_targets(ranking.table, lines)


def with_targets(table: pd.DataFrame, source: Cohort) -> pd.DataFrame:
    """A table of drugs, with what each acts on."""
    return table.assign(targets=table["drug"].map(source.require_responses().drugs["targets"]))


def method_scores(
    source: Cohort,
    target: Cohort,
    recipe: Recipe,
    methods: Sequence[str],
    progress: Progress = silent,
) -> MethodScores:
    drug, scores, failures = chosen_drug(source, recipe), {}, {}
    if not methods:
        raise PreciseError("Choose at least one method to compare.")
    for done, name in enumerate(dict.fromkeys(methods)):
        progress(done / len(methods), f"Fitting {find_method(name).label}")
        try:
            variant = essential(recipe.change(method=name), drug)
            scores[name] = remembered_sensitivity(source, target, variant)
        except PreciseError as error:
            failures[name] = str(error)
    if not scores:
        raise PreciseError(failures[methods[0]])
    return MethodScores(drug, pd.DataFrame(scores).rename_axis(columns="method"), failures)


def method_comparison(scores: MethodScores, target: Cohort, outcome: Outcome) -> MethodComparison:
    endpoint = endpoint_for(target, outcome)
    by_patient = endpoint.scores(scores.sensitivity)
    effects = [effect_of(by_patient[method], endpoint) for method in by_patient]
    gaps = [paired_difference(effect, effects[0]) for effect in effects]
    rows = [
        (effect.value, effect.low, effect.high, gap.value, gap.low, gap.high, gap.p)
        for effect, gap in zip(effects, gaps, strict=True)
    ]
    columns = ["effect", "low", "high", "difference", "difference_low", "difference_high", "p"]
    table = pd.DataFrame(rows, by_patient.columns, columns)
    table.iloc[0, 3:] = np.nan
    return MethodComparison(METRICS[endpoint.shape], endpoint.n, table)


def drug_ranking(
    source: Cohort, target: Cohort, recipe: Recipe, outcome: Outcome, progress: Progress = silent
) -> DrugRanking:
    """The recipe's drug among all of the source's, each trained by the same method."""
    ranking = _every_drug(source, target, essential(recipe), outcome, progress)
    return replace(ranking, drug=predict_drug(source, target, recipe).drug)


@cached(LRUCache(maxsize=8), key=lambda *arguments: arguments[:4], lock=Lock())
def _every_drug(
    source: Cohort, target: Cohort, recipe: Recipe, outcome: Outcome, progress: Progress
) -> DrugRanking:
    endpoint = endpoint_for(target, outcome)
    predictions = predict_all_drugs(source, target, recipe, progress)
    return specificity.rank_drugs(predictions, endpoint, predictions.columns[0])


def ranks_at_once(source: Cohort, recipe: Recipe) -> bool:
    """Whether every drug can be trained in about the time of one."""
    few = len(source.require_responses().drugs) <= FEW_DRUGS
    return is_quick_for_all_drugs(recipe) or (few and is_ridge(recipe))


def is_ridge(recipe: Recipe) -> bool:
    """Whether all drugs take minutes at most, where forests and pipelines could take hours."""
    recipe = essential(recipe)
    return recipe.method != "pipeline" and recipe.regressor == "ridge"
