"""A scan as a Job, for the dashboard."""

from typing import Any

from precise_core.cohorts.showcase import showcase
from precise_core.errors import PreciseError
from precise_core.jobs import Job, running_jobs
from precise_core.progress import Progress
from precise_core.scan.executor import available_workers
from precise_core.scan.grid import choices_of, pipelines_of
from precise_core.scan.scan import Scan
from precise_core.study import ScanGrid, Setting
from precise_core.workflows.scan import run_scan

SHOWCASE_CPU_SECONDS = 150
START_UP_SECONDS = 3


def scan_job(scan: Scan, grid: ScanGrid) -> Job:
    """The Job for a grid, started or not."""
    return Job.find(work_on_scan, **_arguments(scan, grid))


def start_scan(scan: Scan, grid: ScanGrid) -> Job:
    if reason := why_not_allowed(scan, grid):
        raise PreciseError(reason)
    title = f"Scan of {len(pipelines_of(grid)):,} pipelines"
    return Job.start(work_on_scan, title, **_arguments(scan, grid))


def why_not_allowed(scan: Scan, grid: ScanGrid) -> str:
    if showcase() and scan.cpu_seconds_left(grid) > SHOWCASE_CPU_SECONDS:
        return (
            "This showcase runs only short scans. Choose fewer pipelines, or leave out the forests."
        )
    return ""


def running_scan_jobs(scan: Scan) -> list[Job]:
    """Those that are adding to this scan, for whatever grid."""
    return [job for job in running_jobs() if job.request.arguments.get("scan_id") == scan.id]


def seconds_to_finish(scan: Scan, grid: ScanGrid) -> float:
    """A rough time on all of this machine's cores."""
    return START_UP_SECONDS + scan.cpu_seconds_left(grid) / available_workers()


def work_on_scan(
    progress: Progress, setting: dict[str, Any], grid: dict[str, Any], scan_id: str
) -> None:
    """`scan_id` makes it another Job once a cohort has changed."""
    chosen = Setting.of(**setting)
    run_scan(chosen.source, chosen.target, chosen, ScanGrid.of(**grid), progress=progress)


def _arguments(scan: Scan, grid: ScanGrid) -> dict[str, Any]:
    setting = scan.about.setting.model_dump(mode="json", exclude_defaults=True)
    return {"setting": setting, "grid": choices_of(grid), "scan_id": scan.id}
