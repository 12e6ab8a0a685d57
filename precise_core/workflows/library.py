"""Cohorts on their way out of the library."""

from pathlib import Path

from precise_core.cohorts.storage import atomic_file
from precise_core.errors import PreciseError
from precise_core.formats.cohort_archive import write_archive
from precise_core.progress import Progress, silent
from precise_core.workflows.inputs import CohortLike, as_cohort


def export_cohort(
    cohort: CohortLike, out: str | Path, subset: str | None = None, progress: Progress = silent
) -> None:
    """Write a cohort as a zip of CSV tables.

    Parameters
    ----------
    cohort
        A Cohort, or the name of one in the library.
    out
        The `.zip` file to write. It appears whole or not at all.
    subset
        Only these samples, written `tissue=breast`.
    """
    path = Path(out)
    if path.suffix.lower() != ".zip":
        raise PreciseError(
            f"An export is a zip of tables, so give a name ending in .zip, not {out}."
        )
    chosen = as_cohort(cohort, subset)
    with atomic_file(path) as temporary:
        write_archive(chosen, temporary, progress)
