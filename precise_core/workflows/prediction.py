"""Predicted drug sensitivity for the samples of a target cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.responses import DrugResponse
from precise_core.errors import PreciseError
from precise_core.pipelines.aligned import alignment_recipe
from precise_core.pipelines.cautions import cautions
from precise_core.pipelines.fit import Fit, gene_matrix, gene_moments, reciprocal
from precise_core.pipelines.methods import find_method, fit_method
from precise_core.pipelines.models.registry import register_model
from precise_core.pipelines.percentiles import percentiles
from precise_core.pipelines.ridge import Ridge
from precise_core.pipelines.training import (
    POOLED,
    chosen_drug,
    drug_response,
    is_pooled,
    pooled_measures,
    training_set,
)
from precise_core.progress import Progress, silent
from precise_core.study import AlignmentOptions, Recipe, Subset
from precise_core.workflows.inputs import CohortLike, as_cohort

SURROGATE_SAMPLES = 800


@dataclass(frozen=True, eq=False)
class Prediction:
    """One drug's predictor, applied to a target cohort."""

    drug: str
    description: str
    """The method, the screen, the measure and the counts, in a sentence."""
    table: pd.DataFrame
    """By sample: `sensitivity`, `percentile` and `predicted` (in the source's unit, or NaN)."""
    warnings: tuple[str, ...]
    response: DrugResponse
    """What the predictor learnt from."""
    fit: Fit

    @property
    def sensitivity(self) -> pd.Series:
        return self.table["sensitivity"]

    @property
    def notes(self) -> tuple[str, ...]:
        """What the method adapted, such as factor counts in a small cohort."""
        return self.fit.notes

    @property
    def unit_sign(self) -> float:
        """Turns `sensitivity` into `predicted`; NaN if that has no unit."""
        has_unit = self.response.measure != POOLED and self.fit.keeps_unit
        return self.response.measure.sign if has_unit else np.nan


def predict(
    source: CohortLike,
    target: CohortLike,
    drug: str | Sequence[str] | None = None,
    method: str = "recommended",
    *,
    source_subset: Subset | str | None = None,
    target_subset: Subset | str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Predict how sensitive each sample of the target is to some drugs.

    Parameters
    ----------
    source : Cohort or str
        Screened models, or their name in the library.
    target : Cohort, str or DataFrame
        A table holds samples x genes on a log scale.
    drug : str or list of str, optional
        Names or synonyms. By default, every drug that has enough responses.
    method : str
        `recommended`, `precise`, `transact`, `ridge`, `combat-ridge`, `raw-ridge` or `pipeline`.
    **options
        Any other field of `Recipe`, such as `screen`, `pool_responses` or `n_vectors`. For
        `precise` and `transact`, `regressor` is a name or any scikit-learn regressor.

    Returns
    -------
    DataFrame
        `sample`, `drug`, `sensitivity` (higher is more sensitive) and `percentile`. For named
        drugs also `predicted` (in the source's unit, or NaN), `measure` and `screen`. The
        lists `attrs["descriptions"]` and `attrs["warnings"]` say what was used and what to doubt.

    Examples
    --------
    >>> predict("demo-lines", "demo-tumours", "Transferin").shape
    (300, 7)
    """
    lines = as_cohort(source, source_subset, name="source", kind="cell-line")
    tumours = as_cohort(target, target_subset, name="target")
    recipe = recipe_of(method, options)
    if drug is None:
        return _all_drugs_table(lines, tumours, recipe, progress)
    drugs = named_drugs(lines, drug)
    found = [predict_drug(lines, tumours, recipe.change(drug=name)) for name in drugs]
    table = pd.concat([long_table(prediction) for prediction in found], ignore_index=True)
    table.attrs["descriptions"] = [prediction.description for prediction in found]
    table.attrs["warnings"] = warnings_of(found)
    return table


def predict_drug(source: Cohort, target: Cohort, recipe: Recipe) -> Prediction:
    """Train on the recipe's drug and score the target. `recipe` may be a whole Study."""
    return _predict_drug(source, target, essential(recipe, chosen_drug(source, recipe)))


def predict_all_drugs(
    source: Cohort, target: Cohort, recipe: Recipe, progress: Progress = silent
) -> pd.DataFrame:
    """Sensitivity, target samples x drugs. Drugs with too few or constant responses are absent."""
    return _predict_all_drugs(source, target, essential(recipe), progress).copy(deep=False)


def is_quick_for_all_drugs(recipe: Recipe) -> bool:
    """Whether a page can wait for `predict_all_drugs`; otherwise it needs a progress bar."""
    on_few_features = find_method(recipe.method).aligns and recipe.regressor == "ridge"
    return recipe.method == "recommended" or on_few_features


def gene_weights(source: Cohort, target: Cohort, recipe: Recipe) -> pd.Series:
    """By gene, the change in predicted sensitivity for one standard deviation in the target.

    A predictor that is not linear in the genes is described by the linear one that best
    reproduces its scores in the target, and `attrs["exact"]` is then False.
    """
    fit = predict_drug(source, target, recipe).fit
    centre, spread = gene_moments(target, fit.genes)
    scorer = fit.scorer() if fit.scorer else None
    if scorer is not None and not scorer.steps:
        weights, exact = scorer.weights[:, 0] * spread, True
    else:
        step = -(-target.n_samples // SURROGATE_SAMPLES)
        rows = target.samples.index.argsort()[::step]
        z_scores = (gene_matrix(target.take(rows), fit.genes) - centre) * reciprocal(spread)
        weights, exact = (
            Ridge(z_scores).fit(fit.scores[rows], penalties=[0.01]).weights[:, 0],
            False,
        )
    series = pd.Series(weights, fit.genes.rename("gene"), name="weight")
    series.attrs["exact"] = exact
    return series


def named_drugs(source: Cohort, drug: str | Sequence[str]) -> list[str]:
    """The source's own names for one drug or several, without repeats."""
    if not drug:
        raise PreciseError("Name at least one drug.")
    names = [drug] if isinstance(drug, str) else drug
    return list(dict.fromkeys(map(source.require_responses().find_drug, names)))


def warnings_of(predictions: Sequence[Prediction]) -> list[str]:
    return list(dict.fromkeys(text for p in predictions for text in (*p.notes, *p.warnings)))


def recipe_of(method: str, options: dict[str, Any]) -> Recipe:
    """From a Python caller's options. A scikit-learn regressor is named after its settings."""
    regressor = options.get("regressor", "ridge")
    if not isinstance(regressor, str):
        import joblib

        name = f"{type(regressor).__name__}-{joblib.hash(regressor)[:8]}"
        options = {**options, "regressor": register_model(name, regressor).name}
    recipe = Recipe.of(method=method, **options)
    if recipe.regressor != "ridge" and not find_method(method).aligns:
        raise PreciseError(
            f"The method '{method}' has its own regressor. Choose 'precise' or 'transact' to "
            "change it."
        )
    if "pipeline" in options and method != "pipeline":
        raise PreciseError("To use this pipeline, choose the method 'pipeline' (--method).")
    changed = recipe.part(AlignmentOptions).model_dump(exclude_defaults=True, exclude={"seed"})
    if (changed or recipe.interpolation != "consensus") and not find_method(method).aligns:
        raise PreciseError(
            f"The method '{method}' does not align, so {next(iter(changed), 'interpolation')} "
            "would have no effect. Choose 'precise' or 'transact' (--method), or leave it out."
        )
    if method == "transact" and options.get("kernel") == "linear":
        raise PreciseError("For the linear kernel, choose the method 'precise'.")
    if method == "precise" and recipe.kernel != "linear":
        raise PreciseError(f"For the {recipe.kernel} kernel, choose the method 'transact'.")
    return recipe


def essential(recipe: Recipe, drug: str | None = None) -> Recipe:
    """The recipe without the settings that its method ignores, so that caches recognise it."""
    method = find_method(recipe.method)
    kept = {"method", "screen", "measure"}
    if recipe.method != "recommended":
        kept |= {"pool_responses", "remove_general_sensitivity"}
    if method.aligns:
        recipe = alignment_recipe(recipe)
        kept |= {*AlignmentOptions.model_fields, "interpolation", "regressor"}
    if recipe.method == "pipeline":
        kept |= {"pipeline", "seed"}
    return Recipe.of(drug=drug, **{name: getattr(recipe, name) for name in kept})


@lru_cache(maxsize=24)
def _predict_drug(source: Cohort, target: Cohort, recipe: Recipe) -> Prediction:
    response = drug_response(source, recipe)
    training = training_set(source, recipe, [response.drug])
    fit = fit_method(source, target, training, recipe)
    scores = fit.scores[:, 0]
    table = pd.DataFrame(
        {"sensitivity": scores, "percentile": percentiles(scores)}, target.samples.index
    )
    warnings = cautions(source, target, response)
    if np.ptp(scores) == 0 and len(scores) > 1:
        warnings += (
            f"Every sample gets the same score: this method found no signal for {response.drug}.",
        )
    description = _describe(source, recipe, response, fit, training.general is not None)
    prediction = Prediction(response.drug, description, table, warnings, response, fit)
    table["predicted"] = prediction.unit_sign * scores
    return prediction


@cached(LRUCache(maxsize=6), key=lambda *arguments: arguments[:3], lock=Lock())
def _predict_all_drugs(
    source: Cohort, target: Cohort, recipe: Recipe, progress: Progress
) -> pd.DataFrame:
    training = training_set(source, recipe)
    fit = fit_method(source, target, training, recipe, progress)
    return pd.DataFrame(fit.scores, target.samples.index, training.sensitivity.columns)


def _all_drugs_table(
    source: Cohort, target: Cohort, recipe: Recipe, progress: Progress
) -> pd.DataFrame:
    scores = predict_all_drugs(source, target, recipe, progress)
    ranks = scores.apply(lambda column: percentiles(column.to_numpy()))
    columns = {"sensitivity": scores.unstack(), "percentile": ranks.unstack()}
    table = pd.DataFrame(columns).swaplevel().reset_index()
    n_drugs, n_screened = scores.shape[1], len(source.require_responses().drugs)
    which = "screens and measures pooled" if is_pooled(recipe) else "largest screen"
    table.attrs["descriptions"] = [
        f"{n_drugs} drugs of {source.name} (method: {find_method(recipe.method).label}), each with "
        f"its {which}{f' within {recipe.screen}' if recipe.screen else ''}."
    ]
    left_out = f"{n_screened - n_drugs} drugs with too few or constant responses are left out."
    table.attrs["warnings"] = [left_out] if n_drugs < n_screened else []
    return table


def _describe(
    source: Cohort, recipe: Recipe, response: DrugResponse, fit: Fit, adjusted: bool
) -> str:
    measure = response.measure.label
    if response.measure == POOLED:
        labels = [m.label for m in pooled_measures(source, recipe, response.drug)]
        measure = f"pooled {' and '.join(labels)}"
    n_lines = source.patients[response.values.index].nunique()
    return (
        f"{response.drug} (method: {find_method(recipe.method).label}): {measure} in "
        f"{response.screen}"
        f"{', adjusted for general drug sensitivity' if adjusted else ''}; "
        f"{n_lines:,} {source.noun} of {source.name}, {len(fit.genes):,} shared genes."
    )


def long_table(prediction: Prediction) -> pd.DataFrame:
    response = prediction.response
    table = prediction.table.reset_index().assign(
        measure=response.measure.name, screen=response.screen
    )
    table.insert(1, "drug", prediction.drug)
    return table
