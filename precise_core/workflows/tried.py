"""The predictions of everything that a Study held against an outcome."""

from dataclasses import dataclass, field
from threading import Lock

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint, endpoint_for
from precise_core.evidence.verdict import Tried
from precise_core.pipelines.steps import STAGES
from precise_core.progress import Progress
from precise_core.scan.grid import pipelines_of
from precise_core.study import Attempt, Recipe, Setting, Study
from precise_core.workflows.attempts import attempt_of, was_given
from precise_core.workflows.inputs import open_cohorts
from precise_core.workflows.prediction import predict_drug
from precise_core.workflows.scan import find_scan, run_scan


@dataclass
class Family:
    """The other settings that could have been reported in place of the Study's own."""

    others: list[Tried] = field(default_factory=list)
    n_unscored: int = 0

    @property
    def size(self) -> int:
        """With the Study's own setting."""
        return 1 + self.n_unscored + sum(len(tried.predictions) for tried in self.others)


def family_of(
    source: Cohort,
    target: Cohort,
    study: Study,
    outcome: Outcome,
    progress: Progress,
    finish_scans: bool,
) -> Family:
    """Every attempt at this outcome of this cohort, whatever its subset, cut or groups.

    A drug that the patients were not given cannot be supported, so trying it costs nothing.
    """
    own = attempt_of(study, source, outcome)
    seen = {(*_identity(own.setting), endpoint_for(target, outcome).content_hash)}
    attempts = [
        attempt
        for attempt in dict.fromkeys(study.tried)
        if attempt.setting.target == study.target and _are_akin(attempt.outcome, outcome)
    ]
    family = Family()
    found: dict[tuple[str, str], tuple[Endpoint, list[pd.DataFrame], list[bool]]] = {}
    for done, attempt in enumerate(attempts):
        progress(done / len(attempts), "Recalling the settings tried")
        setting = attempt.setting
        try:
            is_own_pair = _cohorts_named(setting) == _cohorts_named(study)
            lines, tumours = (source, target) if is_own_pair else open_cohorts(setting)
            given = attempt.outcome if attempt.outcome.drug else outcome
            if not was_given(lines, str(setting.drug), given):
                continue
            endpoint = endpoint_for(tumours, attempt.outcome)
            steps, by_sample = _predictions(lines, tumours, attempt, progress, finish_scans)
        except PreciseError:
            family.n_unscored += len(pipelines_of(attempt.scan)) if attempt.scan else 1
            continue
        base = _identity(setting)[0]
        keys = [(base, pipeline, endpoint.content_hash) for pipeline in steps]
        _, tables, is_new = found.setdefault(
            (tumours.content_hash, endpoint.content_hash), (endpoint, [], [])
        )
        tables.append(by_sample)
        is_new.extend(key not in seen for key in keys)
        seen.update(keys)
    for endpoint, tables, is_new in found.values():
        rows = endpoint.scores(pd.concat(tables, axis=1, ignore_index=True)).to_numpy().T[is_new]
        is_pending = np.isnan(rows).any(axis=1)
        family.n_unscored += int(is_pending.sum())
        if not is_pending.all():
            family.others.append(Tried(rows[~is_pending], endpoint))
    return family


@cached(
    LRUCache(maxsize=2048),
    key=lambda source, target, recipe: (source.content_hash, target.content_hash, recipe),
    lock=Lock(),
)
def remembered_sensitivity(source: Cohort, target: Cohort, recipe: Recipe) -> pd.Series:
    """Only the scores are kept, so that a long list of attempts need not be fitted again."""
    return predict_drug(source, target, recipe).sensitivity.copy()


def _predictions(
    source: Cohort, target: Cohort, attempt: Attempt, progress: Progress, finish_scans: bool
) -> tuple[list[tuple[str, ...]], pd.DataFrame]:
    """Each predictor's steps, and their scores (samples x predictors; NaN if yet to run)."""
    setting = attempt.setting
    if attempt.scan is None:
        scores = remembered_sensitivity(source, target, setting.part(Recipe))
        return [_identity(setting)[1]], scores.to_frame()
    scan = find_scan(source, target, setting, attempt.scan)
    if scan.n_pending and finish_scans:
        scan = run_scan(source, target, setting, attempt.scan, progress=progress)
    viable = scan.pipelines["status"] != "failed"
    steps = scan.pipelines.loc[viable, list(STAGES)].to_numpy().tolist()
    return list(map(tuple, steps)), scan.predictions[viable].T


def _are_akin(first: Outcome, second: Outcome) -> bool:
    """A cohort's responses and survival times tell one story, so a choice on one flatters all."""
    return first.column == second.column or "biomarker" not in (first.kind, second.kind)


def _identity(setting: Setting) -> tuple[str, tuple[str, ...]]:
    """Split so that a scan's pipeline, opened on its own, is known for the same setting."""
    steps = tuple(getattr(setting.pipeline, stage) for stage in STAGES)
    return setting.model_dump_json(exclude={"pipeline"}), steps


def _cohorts_named(setting: Setting) -> tuple[object, ...]:
    return setting.source, setting.source_subset, setting.target, setting.target_subset
