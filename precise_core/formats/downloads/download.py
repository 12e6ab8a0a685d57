"""From the name of a public source to the library, each source whole or not at all."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from precise_core.cohorts.cohort import Kind
from precise_core.cohorts.gene_sets import gene_set_names, stored_gene_list
from precise_core.cohorts.library import Library
from precise_core.cohorts.showcase import refuse_in_showcase
from precise_core.cohorts.storage import writing_to
from precise_core.errors import PreciseError
from precise_core.formats.downloads.catalogue import ANY_GEO, PublicSource, find_sources
from precise_core.formats.downloads.staging import (
    BY_HAND,
    UNKNOWN_BYTES,
    Staging,
    Unobtainable,
    brought_files,
    downloads_folder,
)
from precise_core.formats.downloads.transfer import AbsentFile
from precise_core.formats.reading import OpenQuestions
from precise_core.jobs import Job
from precise_core.progress import Progress, silent

TRANSFER_SHARE = 0.75


def download(
    *names: str,
    files: str | Path | Iterable[str | Path] = (),
    labels: str | Path | None = None,
    genes: Iterable[str] = (),
    kind: Kind = "tumour",
    answers: Mapping[str, str] | None = None,
    replace: bool = False,
    any_version: bool = False,
    progress: Progress = silent,
) -> dict[str, str]:
    """Fetch public sources and add them to the library. This uses the network.

    Parameters
    ----------
    names
        Sources of the catalogue, bundles such as `real-cohorts`, or GEO accessions.
    files
        Files downloaded by hand, or folders of them. Only the missing ones are fetched.
    labels
        A sheet of outcomes that the sources themselves lack.
    genes
        Further genes whose copy number and mutations become annotations (TCGA, DepMap).
    kind
        What the samples of a GEO accession are.
    answers
        Overrides of the readers' guesses, as in `import_cohort`.
    replace
        Fetch again what the library already has.
    any_version
        Accept files whose size or hash is not the recorded one.

    Returns
    -------
    dict
        By name in the library, a sentence on what was added.

    Raises
    ------
    PreciseError
        Once every source has been tried, if any failed. A failed source changes nothing.
    """
    # The Overview imports this module for its offer, and has no use for the readers.
    from precise_core.formats.downloads.building import add_to_library
    from precise_core.formats.downloads.order import Order

    refuse_in_showcase("Downloading")
    sources = find_sources(names)
    brought = brought_files([files] if isinstance(files, str | Path) else files)
    sheet = _label_sheet(labels, sources, replace)
    genes = (genes,) if isinstance(genes, str) else tuple(genes)
    report: dict[str, str] = {}
    faults: list[str] = []
    spent: set[Path] = set()
    still_needed = set(brought.values())
    with _one_at_a_time(progress):
        for source, own in zip(sources, _shares(sources, _never_back(progress)), strict=True):
            if in_library(source) and not replace:
                report[source.name] = f"{source.name} was in the library already."
                continue
            staging = Staging(brought, any_version, _scaled(own, 0, TRANSFER_SHARE))
            reading = _scaled(own, TRANSFER_SHARE, 1 - TRANSFER_SHARE)
            order = Order(source, staging, kind, genes, answers or {}, reading)
            try:
                staging.gather(source.files)
                reading(0, f"Reading {source.name}")
                report[source.name] = add_to_library(order, sheet, replace)
                spent.update(staging.paths.values())
            except PreciseError as error:
                if not isinstance(error, Unobtainable | OpenQuestions):
                    staging.discard_unverified()
                faults.append(_failure(source, staging, error))
                still_needed.update(staging.paths.values())
        for path in spent - still_needed:
            path.unlink(missing_ok=True)
    if faults:
        raise PreciseError("\n".join([*faults, *report.values()]))
    return report


def download_job(progress: Progress, names: list[str], **options: Any) -> dict[str, str]:
    """`download`, in the form that a Job calls."""
    return download(*names, progress=progress, **options)


def download_jobs() -> dict[tuple[str, ...], Job]:
    """The latest Job for each request, by the names that were asked for."""
    latest: dict[tuple[str, ...], Job] = {}
    for job in Job.all():
        with suppress(PreciseError):
            request = job.request
            if request.function == f"{__name__}:{download_job.__name__}":
                latest.setdefault(tuple(request.arguments["names"]), job)
    return latest


def in_library(source: PublicSource) -> bool:
    if source.layout == "landmark":
        return stored_gene_list(source.name) is not None
    taken = Library().names() if source.is_cohort else gene_set_names()
    return source.name in (name.casefold() for name in taken)


def _label_sheet(
    labels: str | Path | None, sources: Sequence[PublicSource], replace: bool
) -> Path | None:
    """Checked before any long transfer."""
    if labels is None:
        return None
    if not Path(labels).is_file():
        raise PreciseError(f"There is no file {labels}. Check the path.")
    for source in sources:
        if source.is_cohort and in_library(source) and not replace:
            raise PreciseError(
                f"{source.name} is in the library already. Add the labels with 'precise annotate'."
            )
    return Path(labels)


def _failure(source: PublicSource, staging: Staging, error: PreciseError) -> str:
    lines = [f"{source.name} was not added. {error}"]
    if source.group == ANY_GEO and not staging.paths and isinstance(error.__cause__, AbsentFile):
        lines.append(
            "Check the accession. A series with several platforms has a file for each: name one, "
            "as in GSE9782-GPL96."
        )
    if any(path.parent == downloads_folder() for path in staging.paths.values()):
        lines.append(f"{BY_HAND}What did arrive is kept in {downloads_folder()}.")
    return "\n".join(lines)


def _one_at_a_time(progress: Progress) -> AbstractContextManager:
    """Downloads share files and memory, so a second one waits, and can be cancelled meanwhile."""
    folder = downloads_folder()
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock")
        while True:
            try:
                return lock.acquire(timeout=0.5)
            except Timeout:
                progress(0, "waiting for another download")


def _shares(sources: Sequence[PublicSource], progress: Progress) -> list[Progress]:
    """Each source's own stretch of the bar, by its size."""
    sizes = [sum(file.expected_bytes or UNKNOWN_BYTES for file in s.files) for s in sources]
    return [
        _scaled(progress, sum(sizes[:place]) / sum(sizes), size / sum(sizes))
        for place, size in enumerate(sizes)
    ]


def _never_back(progress: Progress) -> Progress:
    """A retry, or a reader's next file, starts its own count again."""
    highest = 0.0

    def report(share: float, message: str) -> None:
        nonlocal highest
        highest = max(highest, share)
        progress(highest, message)

    return report


def _scaled(progress: Progress, start: float, span: float) -> Progress:
    return lambda share, message: progress(start + span * share, message)
