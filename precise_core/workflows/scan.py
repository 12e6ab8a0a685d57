"""Run, find and score scans, from Python, the command line and the dashboard."""

from typing import Any

from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gene_sets import housekeeping_genes, landmark_genes
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.outcomes import outcome_for
from precise_core.pipelines.problem import pipeline_recipe
from precise_core.pipelines.training import chosen_drug
from precise_core.progress import Progress, silent
from precise_core.scan.grid import find_preset
from precise_core.scan.result import ScanResult
from precise_core.scan.scan import Scan
from precise_core.scan.scoring import ScanScores
from precise_core.study import Recipe, ScanGrid, Setting
from precise_core.workflows.attempts import was_given
from precise_core.workflows.inputs import CohortLike, as_cohort


def run_scan(
    source: CohortLike,
    target: CohortLike,
    drug: str | Recipe,
    grid: ScanGrid | str = "everything",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> ScanResult:
    """Train every pipeline of a grid on the source, and predict the target with each.

    Results are stored in the library as they arrive, and stored ones are never computed again.

    Parameters
    ----------
    source, target
        Cohorts or their names. The target may also be a samples x genes table on a log scale.
    drug
        A name, or a Recipe or Study that also gives the screen, the measure and the seed.
        A Study's subsets apply to cohorts given by name.
    grid
        A `ScanGrid`, or a preset: `guideline`, `quick`, `no-forests` or `everything`.
    workers
        Local processes; by default one for each core.
    scheduler
        The address of a Dask scheduler, to use instead.

    Examples
    --------
    >>> scan = run_scan("demo-lines", "demo-trial-a", "Transferin", "guideline")
    >>> scan.predictions.shape
    (35, 60)
    """
    grid = find_preset(grid) if isinstance(grid, str) else grid
    return scan_for(source, target, drug).run(grid, progress, workers=workers, scheduler=scheduler)


def score_scan(
    scan: ScanResult, target: CohortLike, outcome: str | Outcome, **choices: Any
) -> ScanScores:
    """AUCs of a scan's stored predictions, corrected for the choice among them. Nothing is refit.

    Parameters
    ----------
    scan
        From `run_scan`.
    target
        The cohort that it predicted.
    outcome
        An annotation of the target.
    **choices
        Who counts as a responder, where that is not recorded: `responders=["CR", "PR"]`, or
        `cut=6, higher_is_better=True`.
    """
    cohort = as_cohort(target)
    predicted = cohort.samples.index.isin(scan.about.samples)
    if not predicted.any():
        raise PreciseError(
            f"This scan predicted {scan.about.setting.target}, which shares no sample with "
            f"{cohort.name}. Give the cohort that was scanned."
        )
    cohort = cohort if predicted.all() else cohort.take(predicted)
    meaning = outcome_for(cohort, outcome, predicted_drug=scan.about.setting.drug, **choices)
    return _scores(scan, cohort, meaning)


def other_drug_warning(source: Cohort, scan: Scan, outcome: Outcome) -> str:
    """Empty unless the patients are known to have had a drug other than the one scanned."""
    drug = str(scan.about.setting.drug)
    if was_given(source, drug, outcome):
        return ""
    return f"These patients had {outcome.drug}, so their response is no evidence about {drug}."


def find_scan(source: Cohort, target: Cohort, recipe: Recipe, grid: ScanGrid) -> ScanResult:
    """What the library holds of a grid, without running anything; see `ScanResult.n_pending`."""
    scan = scan_for(source, target, recipe)
    return _stored_result(scan, grid, scan.checkpoints.stamps())


def scan_for(source: CohortLike, target: CohortLike, drug: str | Recipe) -> Scan:
    """The one Scan that any recipe or Study with this drug, response and seed leads to."""
    recipe = Recipe.of(drug=drug) if isinstance(drug, str) else drug
    subsets = {side: getattr(recipe, f"{side}_subset", None) for side in ("source", "target")}
    models, tumours = (
        as_cohort(data, subsets[side] if isinstance(data, str) else None, name=side)
        for side, data in (("source", source), ("target", target))
    )
    setting = Setting(
        **dict(pipeline_recipe(recipe).change(drug=chosen_drug(models, recipe))),
        source=models.name,
        target=tumours.name,
        source_subset=subsets["source"],
        target_subset=subsets["target"],
    )
    return _scan(models, tumours, setting, (landmark_genes(models), housekeeping_genes()))


@lru_cache(maxsize=3)
def _scan(source: Cohort, target: Cohort, setting: Setting, gene_lists: tuple) -> Scan:
    return Scan.of(source, target, setting)


@lru_cache(maxsize=8)
def _stored_result(scan: Scan, grid: ScanGrid, files: tuple) -> ScanResult:
    return scan.result(grid)


@lru_cache(maxsize=4)
def _scores(scan: ScanResult, target: Cohort, outcome: Outcome) -> ScanScores:
    return ScanScores.of(scan, endpoint_for(target, outcome))
