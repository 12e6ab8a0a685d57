"""Arguments that several commands share, and how commands talk to the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precise_core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

Source = Annotated[str, typer.Argument(help="The screened models: a cohort in the library.")]
Target = Annotated[str, typer.Argument(help="The tumours: a cohort in the library.")]
Out = Annotated[Path, typer.Option(help="Where to write the result.")]
Drug = Annotated[str, typer.Option(help="A drug of the source, by name or synonym.")]
SourceSubset = Annotated[
    str | None, typer.Option(metavar="COLUMN=VALUES", help="Use only these models: tissue=breast.")
]
TargetSubset = Annotated[
    str | None, typer.Option(metavar="COLUMN=VALUES", help="Use only these tumours: subtype=A,B.")
]
Seed = Annotated[int, typer.Option(help="Fixes everything that is random.")]


def say(text: object) -> None:
    """Print a line as it is: no markup in a user's text is acted on."""
    typer.echo(str(text))


def say_table(table: "pd.DataFrame") -> None:
    say(table.to_string(index=False, na_rep="", float_format="{:.3g}".format))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, with the time left."""
    from rich import progress as bars
    from rich.console import Console

    words = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn(), words)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, message: bar.update(task, completed=share, description=message)
