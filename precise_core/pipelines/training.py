"""What a method learns from: the chosen screen and measure, pooled or adjusted on request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.responses import DrugResponse, Measure
from precise_core.errors import PreciseError
from precise_core.study import Recipe

MIN_LINES = 10
MIN_DRUGS_FOR_GENERAL = 10
POOLED = Measure(name="pooled", label="pooled sensitivity", unit="SD", higher_is_sensitive=True)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Responses in the order of the source's samples."""

    sensitivity: pd.DataFrame
    """Samples x drugs; higher is more sensitive, and NaN is not measured."""
    general: pd.Series | None = None
    """Each line's general drug sensitivity, when it is to be regressed out."""

    @property
    def nuisance(self) -> np.ndarray | None:
        return None if self.general is None else self.general.to_numpy()[:, None]

    @property
    def adjusted(self) -> pd.DataFrame:
        """`sensitivity` without the part that `general` explains."""
        if self.nuisance is None:
            return self.sensitivity
        return self.sensitivity - general_part(self.sensitivity.to_numpy(), self.nuisance)

    def without(self, lines: np.ndarray) -> "TrainingSet":
        """With the responses of some lines (a mask) hidden."""
        hidden = np.broadcast_to(lines[:, None], self.sensitivity.shape)
        return replace(self, sensitivity=self.sensitivity.mask(hidden))


def general_part(responses: np.ndarray, general: np.ndarray) -> np.ndarray:
    """Of each column (NaN where not measured), what a line fitted to `general` explains."""
    measured = ~np.isnan(responses)
    centred = measured * (general - general.T @ measured / measured.sum(axis=0).clip(min=1))
    slopes = np.nansum(centred * responses, axis=0) / (centred**2).sum(axis=0).clip(min=1e-12)
    return centred * slopes


def is_pooled(recipe: Recipe) -> bool:
    return recipe.pool_responses or recipe.method == "recommended"


def training_set(source: Cohort, recipe: Recipe, drugs: Sequence[str] | None = None) -> TrainingSet:
    """The responses that a recipe asks for, of some drugs or else of every drug with enough."""
    table = _sensitivities(source, recipe.screen, recipe.measure, is_pooled(recipe))
    usable = _usable(source, recipe.screen, recipe.measure, is_pooled(recipe))
    if drugs is None:
        if usable.empty:
            raise PreciseError(
                f"No drug has varying responses in {MIN_LINES} or more of the {source.n_samples} "
                f"{source.noun} of {source.name}. Widen the subset, or choose another screen."
            )
        names = list(usable)
    else:
        names = [source.require_responses().find_drug(drug) for drug in drugs]
        for name in names:
            if name not in usable:
                raise _unusable(source, recipe, name, table)
    wants_general = recipe.remove_general_sensitivity or recipe.method == "recommended"
    general = general_sensitivity(source) if wants_general else None
    if recipe.remove_general_sensitivity and general is None and recipe.method != "recommended":
        raise PreciseError(
            f"General sensitivity is a line's mean over {MIN_DRUGS_FOR_GENERAL} or more drugs, and "
            f"{source.name} has fewer. Turn its removal off, or use a wider screen."
        )
    return TrainingSet(table[names], general)


def chosen_drug(source: Cohort, recipe: Recipe) -> str:
    responses = source.require_responses()
    if recipe.drug is None:
        raise PreciseError(f"Name a drug of {source.name}, such as {responses.drugs.index[0]}.")
    return responses.find_drug(recipe.drug)


def drug_response(source: Cohort, recipe: Recipe) -> DrugResponse:
    """The recipe's drug as one response, for the source's measured samples."""
    drug = chosen_drug(source, recipe)
    values = training_set(source, recipe, [drug]).adjusted[drug].dropna()
    responses = source.require_responses()
    single = responses.select(drug, recipe.screen, recipe.measure)
    if not is_pooled(recipe):
        return replace(single, values=single.measure.sign * values)
    assays = _assays(source, recipe.screen, recipe.measure)[drug].columns
    screens = " + ".join(sorted(assays.unique("screen")))
    return DrugResponse(drug, screens, POOLED, values, single.share_beyond_dose)


def pooled_measures(source: Cohort, recipe: Recipe, drug: str) -> list[Measure]:
    names = _assays(source, recipe.screen, recipe.measure)[drug].columns.unique("measure")
    return [source.require_responses().measure(name) for name in names]


@lru_cache(maxsize=4)
def general_sensitivity(source: Cohort) -> pd.Series | None:
    """Each line's mean standardised sensitivity over all drugs; None for a narrow screen."""
    table = standardised(_sensitivities(source, None, None, pooled=False))
    table = table.loc[:, table.count() >= MIN_LINES]
    return table.mean(axis=1).fillna(0) if table.shape[1] >= MIN_DRUGS_FOR_GENERAL else None


def standardised(table: pd.DataFrame) -> pd.DataFrame:
    """Columns with mean 0 and variance 1; a constant one becomes NaN."""
    return (table - table.mean()) / table.std().where(table.max() > table.min())


@lru_cache(maxsize=8)
def _sensitivities(
    source: Cohort, screen: str | None, measure: str | None, pooled: bool
) -> pd.DataFrame:
    assays = _assays(source, screen, measure)
    if pooled:
        # An assay that does not vary says nothing, unless it is all there is to report.
        varying = standardised(assays).T.groupby("drug").mean().T
        measured = assays.notna().T.groupby("drug").any().T
        return varying.mask(measured & (varying.count() == 0), 0.0)
    responses = source.require_responses()
    default = responses.measure().name
    ranks = {m.name: -1 if m.name == default else n for n, m in enumerate(responses.measures)}
    sizes = pd.concat({name: responses.wide(name).count() for name in ranks}, names=["measure"])
    keys = assays.columns.to_frame(index=False)
    keys["rank"] = keys["measure"].map(ranks)
    keys["size"] = -sizes.reorder_levels(assays.columns.names).reindex(assays.columns).to_numpy()
    first = keys.sort_values(["drug", "rank", "size", "screen"]).drop_duplicates("drug")
    return assays.iloc[:, first.index].droplevel(["screen", "measure"], axis=1)


@lru_cache(maxsize=4)
def _assays(source: Cohort, screen: str | None, measure: str | None) -> pd.DataFrame:
    """The source's samples x (drug, screen, measure), signed so that higher is more sensitive."""
    responses = source.require_responses()
    measures = [responses.measure(measure)] if measure else responses.measures
    signed = {m.name: m.sign * responses.wide(m.name) for m in measures}
    assays = pd.concat(signed, axis=1, names=["measure"]).reindex(source.samples.index)
    assays = assays.reorder_levels(["drug", "screen", "measure"], axis=1).sort_index(axis=1)
    if screen is not None:
        labels = assays.columns.get_level_values("screen").str.casefold()
        wanted = screen.casefold()
        assays = assays.loc[:, (labels == wanted) | labels.str.startswith(f"{wanted} #")]
    if assays.columns.empty:
        known = ", ".join(responses.table["screen"].cat.categories[:8])
        raise PreciseError(f"{source.name} has no screen called '{screen}'. Choose from {known}.")
    return pd.DataFrame(assays.to_numpy(), assays.index, assays.columns)


@lru_cache(maxsize=8)
def _usable(source: Cohort, screen: str | None, measure: str | None, pooled: bool) -> pd.Index:
    table = _sensitivities(source, screen, measure, pooled)
    return table.columns[(_count_lines(source, table) >= MIN_LINES) & (table.max() > table.min())]


def _count_lines(source: Cohort, table: pd.DataFrame) -> pd.Series:
    return table.notna().groupby(source.patients.to_numpy()).any().sum()


def _unusable(source: Cohort, recipe: Recipe, drug: str, table: pd.DataFrame) -> PreciseError:
    # This raises if the drug lacks the screen or the measure.
    source.require_responses().select(drug, recipe.screen, recipe.measure)
    n_lines = _count_lines(source, table[[drug]]).item()
    if n_lines < MIN_LINES:
        return PreciseError(
            f"{drug} was measured in only {n_lines} of the {source.noun} of {source.name} that "
            f"have expression, and a predictor needs {MIN_LINES}. Widen the source's subset, or "
            "choose another screen or drug."
        )
    return PreciseError(
        f"All {n_lines} {source.noun} have the same response to {drug}, so there is nothing to "
        "learn. Choose another measure, screen or drug."
    )
