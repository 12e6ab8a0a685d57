"""A progress bar for work that the page waits for."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pages.widgets.display import plain
from precise_core.progress import Progress

QUIET_SECONDS = 0.3


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Appears only if the work lasts, so that cached results do not make it flicker."""
    place, last_drawn = st.empty(), time.monotonic()

    def report(share: float, message: str) -> None:
        nonlocal last_drawn
        if time.monotonic() - last_drawn > QUIET_SECONDS:
            place.progress(min(max(share, 0.0), 1.0), plain(message))
            last_drawn = time.monotonic()

    try:
        yield report
    finally:
        place.empty()
