"""A Job's progress, with cancel and resume."""

import streamlit as st

from pages.widgets.display import explained, plain
from precise_core.jobs import Job, Status

POLL_SECONDS = 1.0


def show_job(job: Job, key: str = "") -> Status:
    """Follow a running Job and rerun the page when it ends; offer to resume one that stopped.

    Shows nothing for a Job that is absent or done. `key` tells two views of one Job apart.
    """
    status = job.status()
    if status.state == "running":
        _follow(job, key)
    elif status.state in ("failed", "cancelled", "interrupted"):
        (st.error if status.state == "failed" else st.info)(plain(status.message))
        label = "Try again" if status.state == "failed" else "Resume"
        if st.button(label, key=f"resume-{key}{job.id}", icon=":material/play_arrow:"):
            with explained():
                job.resume()
                st.rerun()
    return status


def duration(seconds: float) -> str:
    """A rough length of time, such as `40 s` or `12 min`."""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@st.fragment(run_every=POLL_SECONDS)
def _follow(job: Job, key: str) -> None:
    status = job.status()
    if status.state != "running":
        st.rerun()
    left = f", about {duration(status.seconds_left)} left" if status.seconds_left else ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False), explained():
        st.progress(status.share, plain(f"{job.request.title}: {status.message}{left}"))
        if st.button("Cancel", key=f"cancel-{key}{job.id}"):
            job.cancel()
