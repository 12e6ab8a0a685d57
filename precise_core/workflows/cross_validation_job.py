"""The cross-validation of every drug as the dashboard runs it: at once, or in a Job."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.storage import atomic_file
from precise_core.errors import PreciseError
from precise_core.jobs import Job
from precise_core.pipelines.training import training_set
from precise_core.progress import Progress
from precise_core.study import Recipe, Setting
from precise_core.workflows.cross_validation import (
    CrossValidation,
    expected_seconds,
    validate_drugs,
    validation_recipe,
)
from precise_core.workflows.inputs import open_cohorts

FORMAT_VERSION = 1
FILE_NAME = "held-out.npz"
QUICK_SECONDS = 3


def validation_seconds(setting: Setting) -> float:
    source, target = open_cohorts(setting)
    recipe = validation_recipe(setting)
    n_drugs = training_set(source, recipe).sensitivity.shape[1]
    return sum(expected_seconds(source, target, recipe, n_drugs))


def find_validation(setting: Setting) -> CrossValidation | None:
    """The result if it is quick to make, or if its Job has stored it. The drug is ignored."""
    if validation_seconds(setting) <= QUICK_SECONDS:
        return _made_here(*open_cohorts(setting), validation_recipe(setting))
    try:
        return _stored(validation_job(setting).folder / FILE_NAME)
    except (OSError, EOFError, BadZipFile, KeyError, ValueError):
        # Missing or damaged: either way the Job makes it again.
        return None


def validation_job(setting: Setting) -> Job:
    return Job.find(run_validation, **_arguments(setting))


def start_validation(setting: Setting) -> Job:
    return Job.start(run_validation, "Cross-validation", **_arguments(setting))


def run_validation(progress: Progress, setting: dict[str, Any], hashes: list[str]) -> None:
    """What the Job's worker calls."""
    chosen = Setting.of(**setting)
    if _arguments(chosen)["hashes"] != hashes:
        raise PreciseError("A cohort has changed since this was asked for. Start it afresh.")
    result = validate_drugs(*open_cohorts(chosen), chosen, progress=progress)
    with atomic_file(validation_job(chosen).folder / FILE_NAME) as temporary:
        np.savez(
            temporary,
            format_version=FORMAT_VERSION,
            method=result.method,
            lines=result.observed.index.to_numpy(str),
            drugs=result.observed.columns.to_numpy(str),
            values=np.array([result.observed, result.aligned, result.ridge]),
            notes=np.array(result.notes, str),
        )


def _arguments(setting: Setting) -> dict[str, Any]:
    cohorts = setting.model_dump(include={"source", "target", "source_subset", "target_subset"})
    source, target = open_cohorts(setting)
    return {
        "setting": validation_recipe(setting).model_dump() | cohorts,
        "hashes": [source.content_hash, target.expression_hash],
    }


@lru_cache(maxsize=4)
def _made_here(source: Cohort, target: Cohort, recipe: Recipe) -> CrossValidation:
    return validate_drugs(source, target, recipe)


@lru_cache(maxsize=4)
def _stored(path: Path) -> CrossValidation:
    with path.open("rb") as file, np.load(file) as stored:
        if stored["format_version"] != FORMAT_VERSION:
            raise PreciseError("This cross-validation was stored by another release.")
        observed, aligned, ridge = (
            pd.DataFrame(values, stored["lines"], stored["drugs"]) for values in stored["values"]
        )
        notes = tuple(stored["notes"].tolist())
        return CrossValidation(str(stored["method"]), observed, aligned, ridge, notes)
