"""Showcase mode: a dashboard that serves only named cohorts and changes nothing."""

import os

from precise_core.errors import PreciseError

SHOWCASE_VARIABLE = "PRECISE_SHOWCASE"


def showcase_cohorts() -> list[str]:
    """The cohorts named at start; empty outside showcase mode."""
    return [name for name in os.environ.get(SHOWCASE_VARIABLE, "").split(",") if name]


def showcase() -> bool:
    return bool(showcase_cohorts())


def refuse_in_showcase(action: str) -> None:
    if showcase():
        raise PreciseError(f"{action} is switched off in this showcase. Use your own installation.")
