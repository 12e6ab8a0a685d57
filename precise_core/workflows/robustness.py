"""The robustness checks from Python."""

from collections.abc import Sequence
from typing import Any

from precise_core.cohorts.outcome import Outcome
from precise_core.progress import Progress, silent
from precise_core.scan.controls.control import Workers
from precise_core.scan.grid import find_preset
from precise_core.study import ScanGrid, Setting
from precise_core.workflows.evaluation import describe_study, required_outcome
from precise_core.workflows.inputs import CohortLike
from precise_core.workflows.robustness_checks import Robustness, RobustnessOptions
from precise_core.workflows.robustness_trials import (
    Trial,
    trials_beside,
)


def robustness(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    outcome: str | Outcome | None = None,
    *,
    method: str = "recommended",
    grid: ScanGrid | str = "quick",
    others: Sequence[CohortLike] = (),
    pipelines: int = 100,
    permutations: int = 1000,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Robustness:
    """Set up the robustness checks of a drug in a cohort. Nothing runs until one is called.

    Parameters
    ----------
    source, target : Cohort or str
    drug : str
    outcome : str or Outcome, optional
        By default the target's recorded response.
    method : str
        For `drugs` and `predictor`. The other checks are about the scan's pipelines.
    grid : ScanGrid or str
        `guideline`, `quick`, `no-forests` or `everything`.
    others : list of Cohort or str
        Further trials for `chance` and `cohorts`, each with its own recorded drug and response.
    pipelines : int
        The size of the seeded sample for `random_pipelines` and for the gene-label null.
    permutations : int
        Of the gene labels.
    workers, scheduler, progress
        As for `run_scan`.
    **options
        As for `verdict`: subsets, the recipe's fields, and who counts as a responder.

    Examples
    --------
    >>> checks = robustness("demo-lines", "demo-trial-a", "Transferin", grid="guideline")
    >>> checks.drugs().rank
    1
    """
    lines, tumours, study = describe_study(source, target, drug, outcome, method, options)
    trial = Trial(lines, tumours, study.part(Setting), required_outcome(study, tumours))
    sizes = RobustnessOptions.of(
        grid=find_preset(grid) if isinstance(grid, str) else grid,
        pipelines=pipelines,
        permutations=permutations,
    )
    return Robustness(
        trial, trials_beside(trial, others), sizes, Workers(workers, scheduler), progress
    )
