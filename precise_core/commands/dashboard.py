"""`precise app`."""

import os
import runpy
import sys
from typing import Annotated

import typer

from precise_core.errors import PreciseError
from precise_core.resources import ROOT

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501.")] = None,
    address: Annotated[str, typer.Option(help="Loopback only, but for a showcase.")] = LOOPBACK[0],
    showcase: Annotated[
        list[str] | None,
        typer.Option(metavar="COHORT", help="Serve only these cohorts, read-only. Repeat it."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Open the dashboard. This is what `precise` alone does."""
    flags = [f"--server.address={address}"]
    if showcase:
        _enter_showcase(showcase)
        flags.append("--server.maxUploadSize=1")
    if address not in LOOPBACK:
        if not showcase:
            raise PreciseError(
                f"The dashboard has no login, so it does not serve your library on {address}. From "
                f"the other computer, open an SSH tunnel: ssh -L {port or 8501}:127.0.0.1:"
                f"{port or 8501} THIS-HOST. To demonstrate chosen cohorts to a network, name each "
                "with --showcase."
            )
        flags.append("--server.allowedHosts=*")
    if port:
        flags.append(f"--server.port={port}")
    if not browser:
        flags.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _enter_showcase(names: list[str]) -> None:
    from precise_core.cohorts.library import Library
    from precise_core.cohorts.showcase import SHOWCASE_VARIABLE

    os.environ[SHOWCASE_VARIABLE] = ",".join(Library().find(name) for name in names)
