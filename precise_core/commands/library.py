"""`precise rename`, `precise delete` and `precise export`."""

import sys
from typing import Annotated

import typer

from precise_core.commands.options import Out, progress_bar, say
from precise_core.errors import PreciseError

Name = Annotated[str, typer.Argument(help="A cohort in the library.")]


def rename(old: Name, new: Annotated[str, typer.Argument(help="Its new name.")]) -> None:
    """Give a cohort another name."""
    from precise_core.cohorts.library import Library

    Library().rename(old, new)
    say(f"Renamed {old} to {new}.")


def delete(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Remove a cohort from the library. The files it was imported from stay."""
    from precise_core.cohorts.library import Library

    library = Library()
    name = library.find(name)
    if not yes:
        if not sys.stdin.isatty():
            raise PreciseError(f"Deleting {name} cannot be undone. Add --yes to confirm.")
        typer.confirm(f"Delete {name}? This cannot be undone.", abort=True)
    library.delete(name)
    say(f"Deleted {name}.")


def export(
    name: Name,
    out: Out,
    subset: Annotated[
        str | None, typer.Option(metavar="COLUMN=VALUES", help="Only these samples: tissue=breast.")
    ] = None,
) -> None:
    """Write a cohort's expression, annotations and responses as a zip of CSV tables."""
    from precise_core.workflows.library import export_cohort

    with progress_bar() as progress:
        export_cohort(name, out, subset, progress)
    say(f"Wrote {out}.")
