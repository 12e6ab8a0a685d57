"""One source on its way to becoming a Cohort: its entry, its files and the user's choices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from precise_core.cohorts.cohort import TISSUE, Cohort, Kind
from precise_core.errors import PreciseError
from precise_core.formats.downloads.catalogue import PublicSource
from precise_core.formats.downloads.staging import Staging
from precise_core.formats.identifiers import LEAVE_OUT
from precise_core.formats.importer import understand
from precise_core.formats.reading import Preview
from precise_core.progress import Progress


@dataclass(frozen=True)
class Order:
    source: PublicSource
    staging: Staging
    kind: Kind
    """Of a GEO accession, whose record does not say."""
    genes: tuple[str, ...]
    answers: Mapping[str, str]
    progress: Progress

    @property
    def paths(self) -> dict[str, Path]:
        return self.staging.paths

    def read(
        self, kind: Kind, expression: Path, known: Mapping[str, str] | None = None, **tables: Any
    ) -> Cohort:
        """Through the importer. `known` holds the answers that the source's layout settles."""
        answers = {**(known or {}), **self.answers}

        def attempt() -> Preview:
            return understand(
                self.source.name,
                kind,
                expression,
                **tables,
                answers=answers,
                progress=self.progress,
            )

        preview = attempt()
        # Nobody is there to say which gene `1-Mar` was, and it is never guessed.
        if dates := [q.key for q in preview.questions if q.key.startswith("gene.")]:
            answers |= dict.fromkeys(dates, LEAVE_OUT)
            self.note(f"Dates that could stand for either of two genes, left out: {len(dates)}.")
            preview = attempt()
        cohort = preview.require()
        if self.source.tissue:
            samples = cohort.samples.rename(columns={TISSUE: "tissue (source)"})
            cohort = replace(cohort, samples=samples.assign(**{TISSUE: self.source.tissue}))
        return cohort

    def note(self, text: str) -> None:
        self.staging.notes.append(text)


def require_columns(table: pd.DataFrame, columns: list[str], path: Path) -> pd.DataFrame:
    if missing := [column for column in columns if column not in table]:
        raise PreciseError(
            f"{path.name} has no column '{missing[0]}', so its layout is not the documented one. "
            "Import it as your own file, where you can say what each column is."
        )
    return table
