"""Runs, offers or follows the long work of a robustness check."""

from dataclasses import replace

import streamlit as st

from pages.widgets.display import explained
from pages.widgets.jobs import duration, show_job
from pages.widgets.progress import progress_bar
from pages.widgets.scan_run import AT_ONCE_CPU_SECONDS, UNASKED_SECONDS
from precise_core.scan.controls.control import Workers
from precise_core.scan.executor import available_workers
from precise_core.workflows.robustness_checks import Robustness, Work
from precise_core.workflows.robustness_job import (
    is_too_long_to_show,
    robustness_job,
    start_robustness_job,
)
from precise_core.workflows.scan_job import START_UP_SECONDS


def is_finished(checks: Robustness, work: Work, label: str, unasked: bool = True) -> bool:
    """Run quick work here, start short work as a Job, and offer the rest on a button."""
    if not (cpu_seconds := checks.seconds_left(work)):
        return True
    job = robustness_job(checks, work)
    if job.status().state not in ("absent", "done"):
        show_job(job)
        if work in ("drugs", "random-pipelines"):
            st.caption("Unfinished: any ranking below is among a random part of the drugs.")
        return False
    if unasked and cpu_seconds <= AT_ONCE_CPU_SECONDS:
        with progress_bar() as progress:
            replace(checks, workers=Workers(1)).run(work, progress)
        return True
    seconds = START_UP_SECONDS + cpu_seconds / available_workers()
    refused = is_too_long_to_show(cpu_seconds)
    start = unasked and seconds <= UNASKED_SECONDS and job.status().state == "absent"
    if not start:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            start = st.button(
                label, key=f"start-{work}", icon=":material/play_arrow:", disabled=refused
            )
            st.caption(
                "This showcase runs only short work. Choose fewer pipelines."
                if refused
                else f"About {duration(seconds)}. It carries on if you leave this page.",
                width="stretch",
            )
    if start:
        with explained():
            start_robustness_job(checks, work)
            st.rerun()
    return False
