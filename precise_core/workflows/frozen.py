"""Train a model once, and score samples with it later."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.genes import current_symbols
from precise_core.cohorts.scales import Scale
from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.frozen_model import DrugCard, FrozenModel, ModelCard
from precise_core.pipelines.frozen_pipeline import why_not_frozen
from precise_core.pipelines.methods import fit_method
from precise_core.pipelines.model_file import load_model, save_model
from precise_core.pipelines.reference import Reference
from precise_core.pipelines.training import training_set
from precise_core.study import Subset
from precise_core.workflows.inputs import CohortLike, as_cohort
from precise_core.workflows.prediction import (
    Prediction,
    essential,
    named_drugs,
    predict_drug,
    recipe_of,
    warnings_of,
)


def train(
    source: CohortLike,
    target: CohortLike,
    drug: str | Sequence[str],
    method: str = "recommended",
    *,
    out: str | Path | None = None,
    source_subset: Subset | str | None = None,
    target_subset: Subset | str | None = None,
    **options: Any,
) -> FrozenModel:
    """Freeze a predictor together with the target cohort's reference statistics.

    Parameters
    ----------
    source, target, drug, method, source_subset, target_subset, **options
        As for `predict`.
    out : path, optional
        Where to save the model.

    Examples
    --------
    >>> train("demo-lines", "demo-tumours", "Transferin")
    <FrozenModel recommended: Transferin, demo-lines to demo-tumours>
    """
    lines = as_cohort(source, source_subset, name="source", kind="cell-line")
    tumours = as_cohort(target, target_subset, name="target")
    recipe, drugs = essential(recipe_of(method, options)), named_drugs(lines, drug)
    if method == "pipeline" and (reason := why_not_frozen(recipe.pipeline)):
        raise PreciseError(f"This pipeline cannot be frozen. {reason}")
    predictions = [predict_drug(lines, tumours, recipe.change(drug=name)) for name in drugs]
    fit = predictions[0].fit
    if len(drugs) > 1:
        fit = fit_method(lines, tumours, training_set(lines, recipe, drugs), recipe)
    if fit.scorer is None:
        raise PreciseError(f"This predictor cannot be frozen. {fit.why_not_frozen}")
    card = ModelCard(
        written_by=f"precise-explorer {version('precise-explorer')}",
        recipe=recipe,
        source=lines.name,
        source_hash=lines.content_hash,
        target=tumours.name,
        target_hash=tumours.content_hash,
        simulated=lines.simulated or tumours.simulated,
        drugs=tuple(map(_drug_card, predictions)),
        warnings=tuple(warnings_of(predictions)),
    )
    reference = Reference.of(tumours, fit.genes)
    model = FrozenModel(card, fit.scorer(), reference, np.sort(fit.scores, axis=0))
    if out is not None:
        save_model(model, out)
    return model


def score(
    model: FrozenModel | str | Path,
    expression: pd.DataFrame | pd.Series | Cohort | str | Path,
    *,
    scale: Scale | None = None,
    probes: str | Path | None = None,
    answers: dict[str, str] | None = None,
    skip_refused: bool = False,
) -> pd.DataFrame:
    """Score new samples with a frozen model. No sample's score depends on any other.

    Parameters
    ----------
    model : FrozenModel or path
    expression : DataFrame, Series, Cohort or path
        Samples x gene symbols, one sample, or any file that `precise import` reads.
    scale : {"counts", "linear", "log2", "as-is"}, optional
        By default the scale that the model's target cohort came in.
    probes, answers : optional
        For a file, as in `import_cohort`.
    skip_refused : bool
        Leave out samples that are far from the reference, with a warning, instead of raising.

    Returns
    -------
    DataFrame
        As from `predict`, with percentiles in the model's target cohort.
    """
    frozen = model if isinstance(model, FrozenModel) else load_model(model)
    if scale and scale not in get_args(Scale):
        raise PreciseError(f"There is no scale '{scale}'. {did_you_mean(scale, get_args(Scale))}")
    scale = scale or frozen.reference.scale
    if isinstance(expression, Cohort):
        _refuse_other_normalisation(frozen.reference, expression)
        # Its values have been brought to the log scale already.
        table, scale = expression.expression, "log2"
    elif isinstance(expression, pd.Series):
        table = _checked(expression.to_frame(expression.name or "sample").T)
    elif isinstance(expression, pd.DataFrame):
        table = _checked(expression)
    else:
        from precise_core.formats.importer import read_expression

        table = read_expression(expression, scale, probes, answers).table
    return frozen.score(_named_as_in(frozen.reference, table), scale, skip_refused)


def _refuse_other_normalisation(reference: Reference, cohort: Cohort) -> None:
    own, stored = cohort.count_reference, reference.counts
    if own and not (stored and own.typical_factor == stored.typical_factor):
        raise PreciseError(
            f"The counts of {cohort.name} have been normalised among themselves, so each score "
            "would depend on the others. Give the raw counts, as a table or a file."
        )


def _named_as_in(reference: Reference, table: pd.DataFrame) -> pd.DataFrame:
    """A gene that has been renamed since the model was trained is still that gene."""
    known = reference.genes.union(reference.count_genes)
    missing, unknown = known.difference(table.columns), table.columns.difference(known)
    if missing.empty or unknown.empty:
        return table
    wanted, offered = (
        pd.Series(current_symbols(names.astype(str)).to_numpy(), names)
        .dropna()
        .drop_duplicates(keep=False)
        for names in (missing, unknown)
    )
    renamed = offered.map(pd.Series(wanted.index, wanted.to_numpy())).dropna()
    return table.rename(columns=renamed.to_dict())


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty or table.columns.has_duplicates:
        raise PreciseError("The table needs samples in rows, and each gene once in columns.")
    try:
        return table.astype(float)
    except (TypeError, ValueError) as error:
        raise PreciseError(
            f"The table holds values that are not numbers ({error}). Keep only expression in it, "
            "with the sample ids as its index."
        ) from None


def _drug_card(prediction: Prediction) -> DrugCard:
    return DrugCard(
        drug=prediction.drug,
        screen=prediction.response.screen,
        measure=prediction.response.measure.name,
        unit_sign=None if np.isnan(prediction.unit_sign) else prediction.unit_sign,
        description=prediction.description,
    )
