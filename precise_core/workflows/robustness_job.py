"""The robustness checks' long work as Jobs, for the dashboard."""

from typing import Any

from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.showcase import showcase
from precise_core.errors import PreciseError
from precise_core.jobs import Job
from precise_core.progress import Progress
from precise_core.study import Setting
from precise_core.workflows.inputs import open_cohorts
from precise_core.workflows.robustness_checks import Robustness, RobustnessOptions, Work
from precise_core.workflows.robustness_trials import Trial, trials_beside
from precise_core.workflows.scan_job import SHOWCASE_CPU_SECONDS

TITLES: dict[Work, str] = {
    "scans": "Scans of the other cohorts",
    "drugs": "Every drug by this method",
    "random-pipelines": "Every drug by random pipelines",
    "gene-labels": "Relabelled genes",
    "cell-lines": "Cross-validated scan",
    "carry-over": "Validation and test scans",
}


def robustness_job(checks: Robustness, work: Work) -> Job:
    """The Job for some work, started or not."""
    return Job.find(work_on_robustness, **_arguments(checks, work))


def start_robustness_job(checks: Robustness, work: Work) -> Job:
    if is_too_long_to_show(checks.seconds_left(work)):
        raise PreciseError("This showcase runs only short work. Choose fewer pipelines.")
    return Job.start(work_on_robustness, TITLES[work], **_arguments(checks, work))


def is_too_long_to_show(cpu_seconds: float) -> bool:
    return showcase() and cpu_seconds > SHOWCASE_CPU_SECONDS


def work_on_robustness(
    progress: Progress,
    work: Work,
    setting: dict[str, Any],
    outcome: dict[str, Any],
    others: list[str],
    options: dict[str, Any],
    control_ids: list[str],
) -> None:
    """`control_ids` make it another Job once a cohort has changed."""
    chosen = Setting.of(**setting)
    trial = Trial(*open_cohorts(chosen), chosen, Outcome(**outcome))
    Robustness(trial, trials_beside(trial, others), RobustnessOptions.of(**options)).run(
        work, progress
    )


def _arguments(checks: Robustness, work: Work) -> dict[str, Any]:
    """Without what this work ignores, so that a running Job is still found when that changes."""
    trial, ignored = checks.trial, set()
    if work != "gene-labels":
        ignored = {"permutations"} if work == "random-pipelines" else {"permutations", "pipelines"}
    setting = trial.setting if work == "drugs" else trial.scan.about.setting
    return {
        "work": work,
        "setting": setting.model_dump(mode="json", exclude_defaults=True),
        "outcome": trial.outcome.model_dump(mode="json", exclude_defaults=True),
        "others": sorted(t.name for t in checks.others if work in ("scans", "gene-labels")),
        "options": {}
        if work == "drugs"
        else checks.options.model_dump(mode="json", exclude=ignored),
        "control_ids": [control.id for control in checks.controls(work)],
    }
