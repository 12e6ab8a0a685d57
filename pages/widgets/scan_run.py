"""Starts, offers or follows the Study's scan."""

from contextlib import suppress

import streamlit as st

from pages.widgets.display import explained, plain
from pages.widgets.jobs import duration, show_job
from pages.widgets.progress import progress_bar
from pages.widgets.state import current_cohorts, current_study, update_study
from precise_core.errors import PreciseError
from precise_core.scan.grid import GUIDELINE, PRESETS, pipelines_of
from precise_core.scan.result import ScanResult
from precise_core.scan.scan import Scan
from precise_core.study import ScanGrid
from precise_core.workflows.scan import find_scan, scan_for
from precise_core.workflows.scan_job import (
    running_scan_jobs,
    scan_job,
    seconds_to_finish,
    start_scan,
    why_not_allowed,
)

AT_ONCE_CPU_SECONDS = 1.0
GUIDELINE_CPU_SECONDS = 8.0
UNASKED_SECONDS = 12.0


def study_scan() -> Scan:
    with st.spinner("Matching the genes"):
        return scan_for(*current_cohorts(), current_study())


def study_grid() -> ScanGrid:
    """The Study's grid: at first the largest finished preset, and at least the quick look."""
    if grid := current_study().scan:
        return grid
    grid = PRESETS["quick"]
    with suppress(PreciseError):
        finished = _largest_finished(study_scan())
        grid = finished if finished and finished != GUIDELINE else grid
    update_study(scan=grid)
    return grid


def current_scan() -> tuple[ScanGrid | None, ScanResult | None]:
    """For other pages: the grid that `follow_scan` shows, and its results so far, if any."""
    scan = study_scan()
    shown, _ = follow_scan(scan)
    result = shown and find_scan(*current_cohorts(), scan.about.setting, shown)
    return shown, result if result and result.has_predictions.any() else None


def follow_scan(scan: Scan) -> tuple[ScanGrid | None, bool]:
    """Run a short scan, offer a long one, and show the progress of any that runs.

    Returns the grid whose results are to be shown, and whether more are arriving. Until a long
    scan is started, that is a smaller, finished one.
    """
    grid = study_grid()
    job, running = scan_job(scan, grid), running_scan_jobs(scan)
    if not running and not _is_finished(scan, grid):
        if scan.cpu_seconds_left(grid) <= AT_ONCE_CPU_SECONDS:
            _run_here(scan, grid)
        elif 0 < scan.cpu_seconds_left(GUIDELINE) <= GUIDELINE_CPU_SECONDS:
            _run_here(scan, GUIDELINE)
    for other in running:
        if other != job:
            show_job(other)
    state = job.status().state
    if _is_finished(scan, grid) and state != "running":
        if scan.cpu_seconds_left(grid):  # Some failures may not happen a second time.
            _offer(scan, grid, None)
        return grid, False
    if state == "absent" and not running and seconds_to_finish(scan, grid) <= UNASKED_SECONDS:
        with explained():
            state = start_scan(scan, grid).status().state
    if state not in ("absent", "done"):
        return grid, show_job(job).state == "running"
    finished = _largest_finished(scan)
    _offer(scan, grid, finished)
    return finished, False


def _offer(scan: Scan, grid: ScanGrid, meanwhile: ScanGrid | None) -> None:
    refusal = why_not_allowed(scan, grid)
    note = refusal or (
        f"About {duration(seconds_to_finish(scan, grid))}. It carries on if you leave this page."
    )
    if meanwhile:
        note += f" Below are the {len(pipelines_of(meanwhile)):,} pipelines already finished."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        start = st.button(
            f"Scan {len(pipelines_of(grid)):,} pipelines",
            key="start_scan",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bool(refusal),
        )
        st.caption(plain(note), width="stretch")
    if start:
        with explained():
            start_scan(scan, grid)
            st.rerun()


def _run_here(scan: Scan, grid: ScanGrid) -> None:
    with progress_bar() as progress:
        scan.run(grid, progress, workers=1)


def _is_finished(scan: Scan, grid: ScanGrid) -> bool:
    return not find_scan(*current_cohorts(), scan.about.setting, grid).n_pending


def _largest_finished(scan: Scan) -> ScanGrid | None:
    return next((grid for grid in reversed(PRESETS.values()) if _is_finished(scan, grid)), None)
