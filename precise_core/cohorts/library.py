"""The user's cohorts on disk, beside the simulated ones that always exist."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from filelock import FileLock

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.cohort_files import (
    MANIFEST,
    describe,
    read_cohort,
    read_description,
    write_cohort,
)
from precise_core.cohorts.showcase import refuse_in_showcase, showcase_cohorts
from precise_core.cohorts.simulated import SIMULATED_NAMES, simulated_study
from precise_core.cohorts.storage import check_name, library_home, writing_to
from precise_core.errors import PreciseError, did_you_mean

SUMMARY_COLUMNS = ["kind", "samples", "genes", "drugs", "scale", "simulated", "origin", "problem"]


class Library:
    """The cohorts under `PRECISE_HOME`. Names are matched whatever their case.

    Examples
    --------
    >>> Library().open("demo-lines").kind
    'cell-line'
    """

    def __init__(self) -> None:
        self.home = library_home()
        self._cohorts = self.home / "cohorts"

    def names(self) -> list[str]:
        """The user's cohorts, then the simulated ones."""
        stored = sorted(path.parent.name for path in self._cohorts.glob(f"[!.]*/{MANIFEST}"))
        names, shown = [*stored, *SIMULATED_NAMES], showcase_cohorts()
        return [name for name in names if name in shown] if shown else names

    def find(self, name: str) -> str:
        """The stored spelling of a name."""
        found = self._existing(name)
        if found is None:
            raise PreciseError(
                f"The library has no cohort called '{name}'. {did_you_mean(name, self.names())} "
                "If it was deleted or renamed, import it again or choose another."
            )
        return found

    def open(self, name: str) -> Cohort:
        name = self.find(name)
        if name in SIMULATED_NAMES:
            return simulated_study().cohorts[name]
        return read_cohort(self._cohorts / name)

    def summaries(self) -> pd.DataFrame:
        """One row per cohort, by name. One that cannot be read has only a `problem`."""
        rows = {name: self._summary(name) for name in self.names()}
        table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=SUMMARY_COLUMNS)
        counts = dict.fromkeys(["samples", "genes", "drugs"], "Int64")
        return table.astype(counts).rename_axis("name")

    def check_free(self, name: str, replace: bool = False) -> None:
        """Say at once, before any long work, if a cohort cannot be saved under this name."""
        check_name(name)
        taken = self._existing(name)
        if taken in SIMULATED_NAMES:
            raise PreciseError(f"{taken} belongs to the simulated study. Choose another name.")
        if taken and not replace:
            raise PreciseError(
                f"The library already has a cohort called {taken}. Choose another name, or "
                "replace it (--replace)."
            )

    def save(self, cohort: Cohort, replace: bool = False) -> Cohort:
        """Store a cohort under its name, and return the stored, memory-mapped one."""
        with self._changing():
            self.check_free(cohort.name, replace)
            folder = self._cohorts / (self._existing(cohort.name) or cohort.name)
            write_cohort(cohort, folder)
            return read_cohort(folder)

    def rename(self, old: str, new: str) -> None:
        with self._changing():
            folder = self._own_folder(old)
            self.check_free(new, replace=new.casefold() == folder.name.casefold())
            if self._existing(new) is None:
                # All that can be there is the remains of an interrupted import.
                shutil.rmtree(self._cohorts / new, ignore_errors=True)
            folder.rename(self._cohorts / new)

    def delete(self, name: str) -> None:
        with self._changing():
            # Renamed first, so that nobody ever sees half a cohort.
            self._own_folder(name).rename(self._cohorts / f".deleted-{uuid.uuid4().hex}")
            for deleted in self._cohorts.glob(".deleted-*"):
                shutil.rmtree(deleted, ignore_errors=True)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        refuse_in_showcase("Changing the library")
        with writing_to(self._cohorts):
            self._cohorts.mkdir(parents=True, exist_ok=True)
            with FileLock(self._cohorts / ".lock"):
                yield

    def _existing(self, name: str) -> str | None:
        return next((own for own in self.names() if own.casefold() == name.casefold()), None)

    def _own_folder(self, name: str) -> Path:
        name = self.find(name)
        if name in SIMULATED_NAMES:
            raise PreciseError(f"{name} is part of the built-in simulated study and always stays.")
        return self._cohorts / name

    def _summary(self, name: str) -> dict[str, object]:
        try:
            built_in = name in SIMULATED_NAMES
            about = (
                describe(self.open(name)) if built_in else read_description(self._cohorts / name)
            )
        except PreciseError as error:
            return {"simulated": False, "problem": str(error)}
        counts = {"samples": about.n_samples, "genes": about.n_genes, "drugs": about.n_drugs}
        return {**dict(about), **counts, "problem": ""}
