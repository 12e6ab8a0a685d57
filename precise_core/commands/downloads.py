"""`precise download` and `precise check-addresses`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from precise_core.commands.importing import Answers, parsed_answers
from precise_core.commands.options import progress_bar, say
from precise_core.errors import PreciseError

Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME...", help="Sources, bundles or GEO accessions."),
]


def download(
    names: Names = None,
    files: Annotated[
        list[Path] | None,
        typer.Option(help="A file downloaded by hand, or a folder of them. May be repeated."),
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(help="A sheet of outcomes that the source itself lacks.")
    ] = None,
    gene: Annotated[
        list[str] | None,
        typer.Option(help="Also keep this gene's alterations (TCGA, DepMap). May be repeated."),
    ] = None,
    kind: Annotated[
        Literal["cell-line", "pdx", "organoid", "tumour"],
        typer.Option(help="What the samples of a GEO accession are."),
    ] = "tumour",
    answers: Answers = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Fetch again what the library already has.")
    ] = False,
    any_version: Annotated[
        bool, typer.Option("--any-version", help="Accept files whose size or hash has changed.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show sizes, terms, citations and addresses.")
    ] = False,
) -> None:
    """Fetch public cohorts and gene sets into the library. Without a name, list them."""
    from precise_core.formats.downloads import catalogue

    if not names:
        _list_catalogue()
        return
    for source in catalogue.find_sources(names):
        say(f"{source.name}: {source.title} ({catalogue.size_text(source.files)})")
        say(f"  Terms: {source.terms}\n  Cite: {source.citation}")
        if source.caveat:
            say(f"  Note: {source.caveat}")
        for file in source.files if dry_run else ():
            say(f"  {file.file_name} from {file.url}")
    if dry_run:
        return
    from precise_core.formats.downloads.download import download as download_sources

    with progress_bar() as progress:
        report = download_sources(
            *names,
            files=files or (),
            labels=labels,
            genes=gene or (),
            kind=kind,
            answers=parsed_answers(answers),
            replace=replace,
            any_version=any_version,
            progress=progress,
        )
    for line in report.values():
        say(line)


def check_addresses(names: Names = None) -> None:
    """Ask the public hosts for the first bytes of each file, to see which addresses work.

    Without a name, tries the whole catalogue. Nothing is stored.
    """
    from precise_core.formats.downloads.addresses import check_addresses as check

    with progress_bar() as progress:
        table = check(*names or (), progress=progress)
    for row in table.itertuples():
        say(f"{row.status:<7} {row.url}" + (f" ({row.problem})" if row.problem else ""))
    if failed := int((table["status"] == "failed").sum()):
        raise PreciseError(
            f"{failed} of {len(table)} addresses failed. Files that you get another way can be "
            "handed to 'precise download NAME --files FOLDER'."
        )


def _list_catalogue() -> None:
    from precise_core.formats.downloads.catalogue import bundles, catalogue, size_text

    for source in catalogue().values():
        say(f"{source.name:<20}{size_text(source.files):>13}  {source.title}")
    say("\nAny GEO accession works too: GSE42872, GDS360, or GSE9782-GPL96 for one platform.")
    for name, members in bundles().items():
        say(f"{name} stands for {', '.join(members)}.")
    say("Add --dry-run to read the terms without fetching anything.")
