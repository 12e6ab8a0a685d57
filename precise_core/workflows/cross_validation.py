"""How well PRECISE predicts held-out models of the source, beside plain ridge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from precise_core.alignment.align import cohort_pair
from precise_core.alignment.centred import Centred
from precise_core.alignment.components import MAX_GRAM_SAMPLES
from precise_core.alignment.counts import requested_counts, scales_genes
from precise_core.alignment.gram import gram
from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.evidence.estimates import Z_95
from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.reliability import correlation_interval
from precise_core.pipelines.training import training_set
from precise_core.pipelines.validation.nested import N_FOLDS, fold_models
from precise_core.pipelines.validation.plain_ridge import held_out_ridge
from precise_core.pipelines.validation.realignment import Realigner
from precise_core.progress import Progress, silent
from precise_core.study import Recipe, Subset
from precise_core.workflows.inputs import CohortLike, as_cohort
from precise_core.workflows.prediction import essential, recipe_of

METHOD_LABELS = {"precise": "PRECISE", "transact": "TRANSACT"}


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Sensitivities by line and drug, NaN where not measured. A line's samples are averaged."""

    method: str
    observed: pd.DataFrame
    aligned: pd.DataFrame
    """Held-out predictions of `method`."""
    ridge: pd.DataFrame
    """Held-out predictions of ridge on the same genes, with the same folds."""
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return METHOD_LABELS[self.method]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a drug: `n` lines, Pearson's `r` with its 95% interval, and `r_ridge`."""
        n, r = self.observed.count(), _correlations(self.observed, self.aligned)
        low, high = correlation_interval(r, n - 3)
        ridge = _correlations(self.observed, self.ridge)
        columns = {"n": n, "r": r, "r_low": low, "r_high": high, "r_ridge": ridge}
        return pd.DataFrame(columns).rename_axis("drug").reset_index()

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each measured line and drug: `observed`, `predicted`, `predicted_ridge`."""
        sides = {
            "observed": self.observed,
            "predicted": self.aligned,
            "predicted_ridge": self.ridge,
        }
        table = pd.DataFrame({name: side.unstack() for name, side in sides.items()})
        return table.dropna(subset="observed").rename_axis(["drug", "line"]).reset_index()

    @property
    def median_relative_loss(self) -> float:
        """The share of plain ridge's correlation given up, over the drugs that it can predict."""
        table = self.table[self.table["r_ridge"] > Z_95 / np.sqrt(self.table["n"])]
        return float((1 - table["r"] / table["r_ridge"]).median())

    @property
    def comparison(self) -> str:
        """The aligned method against plain ridge, in a phrase."""
        loss = self.median_relative_loss
        if np.isnan(loss):
            return "Plain ridge predicts no drug here better than chance"
        if loss < 0.005:
            verb = "matches" if loss > -0.05 else "beats"
            return f"{self.label} {verb} plain ridge for the median drug"
        return f"{self.label} keeps {max(1 - loss, 0):.0%} of plain ridge's accuracy (median drug)"


def cross_validate(
    source: CohortLike,
    target: CohortLike,
    drug: str | Sequence[str] | None = None,
    method: str = "precise",
    *,
    source_subset: Subset | str | None = None,
    target_subset: Subset | str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> CrossValidation:
    """Nested 10 x 10 cross-validation on the source, aligned to the target afresh in each fold.

    Parameters
    ----------
    source : Cohort or str
        Screened models, or their name in the library.
    target : Cohort, str or DataFrame
        Only its expression is used.
    drug : str or list of str, optional
        By default, every drug that has enough responses. A drug's result is the same alone.
    method : str
        `precise` or `transact`.
    **options
        Fields of `Recipe`, such as `screen`, `n_vectors` or `seed`.

    Returns
    -------
    CrossValidation
        With `.table` by drug, and the held-out `.predictions`.

    Examples
    --------
    >>> result = cross_validate("demo-lines", "demo-tumours", ["Transferin", "Noisomab"])
    >>> (result.table["r_low"] > 0.2).tolist()
    [True, False]
    """
    if method not in METHOD_LABELS:
        raise PreciseError(
            f"Nested cross-validation is for the methods precise and transact, not '{method}'. "
            "Plain ridge is always run beside them."
        )
    recipe = recipe_of(method, options)
    if recipe.regressor != "ridge":
        raise PreciseError("Nested cross-validation tunes ridge. Leave the regressor unset.")
    drugs = [drug] if isinstance(drug, str) else drug
    if drugs is not None and not len(drugs):
        raise PreciseError("The list of drugs is empty. Name one, or pass None for all of them.")
    lines = as_cohort(source, source_subset, name="source", kind="cell-line")
    tumours = as_cohort(target, target_subset, name="target")
    return validate_drugs(lines, tumours, recipe, drugs, progress)


def validation_recipe(recipe: Recipe) -> Recipe:
    """Just what the result depends on. Methods that do not align stand for PRECISE."""
    method = recipe.method if recipe.method in METHOD_LABELS else "precise"
    return essential(recipe.change(method=method, regressor="ridge"))


def validate_drugs(
    source: Cohort,
    target: Cohort,
    recipe: Recipe,
    drugs: Sequence[str] | None = None,
    progress: Progress = silent,
) -> CrossValidation:
    recipe = validation_recipe(recipe)
    observed = training_set(source, recipe, drugs).adjusted
    observed = observed.loc[:, ~observed.columns.duplicated()]
    responses, patients = observed.to_numpy(), source.patients.factorize(sort=True)[0]
    folds = assign_folds(patients, N_FOLDS, recipe.seed)
    nested_seconds, ridge_seconds = expected_seconds(source, target, recipe, observed.shape[1])
    share = nested_seconds / (nested_seconds + ridge_seconds)

    progress(0, "Comparing the samples")
    tumours, notes = _within_gram_limit(target, recipe.seed)
    genes, pair = cohort_pair(source, tumours, scales_genes(recipe))
    realigner = Realigner(pair, recipe)
    aligned = np.empty(responses.shape)
    models = fold_models(
        realigner, responses, patients, folds, lambda done, text: progress(share * done, text)
    )
    for fold, model in enumerate(models):
        aligned[folds == fold] = model.predictions[folds == fold]
    ridge, _ = held_out_ridge(
        gram(Centred.of(source, genes)) if pair.source.scaled else pair.grams.source,
        responses,
        patients,
        folds,
        lambda done, text: progress(share + (1 - share) * done, text),
    )
    # Ridge has no prediction where a line is unmeasured, or its fold leaves nothing to train on.
    measured, predicted, baseline = (
        pd.DataFrame(np.where(np.isnan(ridge), np.nan, values), columns=observed.columns)
        .groupby(source.patients.to_numpy())
        .mean()
        for values in (responses, aligned, ridge)
    )
    return CrossValidation(recipe.method, measured, predicted, baseline, notes)


def expected_seconds(
    source: Cohort, target: Cohort, recipe: Recipe, n_drugs: int
) -> tuple[float, float]:
    """Roughly, on one core: for the nested folds, and for plain ridge."""
    n, pooled = source.n_samples, source.n_samples + min(target.n_samples, MAX_GRAM_SAMPLES)
    n_vectors = min(requested_counts(recipe).vectors, n)
    grams = 2e-11 * pooled**2 * min(len(source.genes), len(target.genes))
    alignment = 3e-3 + 6e-11 * n**3 + 3e-7 * pooled * n_vectors + 1e-7 * n_drugs * n_vectors**2
    nested = grams * (1 + N_FOLDS * scales_genes(recipe)) + N_FOLDS * (N_FOLDS + 1) * alignment
    return nested, 4e-10 * n**3 + n_drugs * (6e-3 + 3e-11 * n**3)


def _within_gram_limit(target: Cohort, seed: int) -> tuple[Cohort, tuple[str, ...]]:
    if target.n_samples <= MAX_GRAM_SAMPLES:
        return target, ()
    by_id = target.samples.index.argsort()
    chosen = np.random.default_rng(seed).choice(by_id, MAX_GRAM_SAMPLES, replace=False)
    note = (
        f"The folds are aligned to a random {MAX_GRAM_SAMPLES:,} of the {target.n_samples:,} "
        f"{target.noun} of {target.name}."
    )
    return target.take(chosen), (note,)


def _correlations(observed: pd.DataFrame, predicted: pd.DataFrame) -> pd.Series:
    x, y = observed - observed.mean(), predicted - predicted.mean()
    return (x * y).sum() / np.sqrt((x**2).sum() * (y**2).sum())
