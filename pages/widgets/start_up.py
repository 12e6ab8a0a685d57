"""What a fresh server and a fresh browser load, set going side by side."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Condition, Thread

import streamlit as st
from cachetools import cached

FIRST_NEEDED = ("pages.widgets.sidebar", "pages.widgets.prediction_result", "scipy.stats")


@asynccontextmanager
async def loading_the_core(app: st.App) -> AsyncIterator[None]:
    """The server answers at once, and loads while the browser fetches its own scripts."""
    Thread(target=load_core, daemon=True).start()
    yield


@cached({}, condition=Condition())
def load_core() -> None:
    """Later callers wait for the first, since imports from two threads can cross."""
    for name in FIRST_NEEDED:
        import_module(name)
    # Streamlit collects garbage after each run, which frees that run's results. Sparing it the
    # libraries' own objects keeps that quick.
    gc.freeze()


@cache
def shell_html() -> str:
    """The shell's style and script, which also fetches Plotly without waiting for a chart."""
    scripts = (Path(st.__file__).parent / "static" / "static" / "js").glob("PlotlyChart.*.js")
    imports = "".join(f'import("./static/js/{script.name}");' for script in scripts)
    return f"{Path(__file__).with_name('shell.html').read_text('utf-8')}<script>{imports}</script>"
