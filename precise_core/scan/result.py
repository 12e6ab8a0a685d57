"""A scan's predictions, finished or not. Outcomes play no part here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from precise_core.pipelines.pipeline import Failure
from precise_core.pipelines.steps import STAGES
from precise_core.scan.checkpoints import About, Checkpoints, Key
from precise_core.scan.engine import as_matrix
from precise_core.study import Pipeline


@dataclass(frozen=True, eq=False, repr=False)
class ScanResult:
    """Each pipeline's predictions for the target, or the reason that it has none."""

    about: About
    pipelines: pd.DataFrame
    """The five steps, `status` and `reason`. A status is `done`, `empty` (the same prediction
    for every sample, as from a lasso that kept no gene), `failed` or `pending`."""
    predictions: pd.DataFrame
    """The same rows x the target's samples: sensitivity, or NaN if failed or pending."""

    @classmethod
    def of(
        cls, about: About, keys: Sequence[Key], results: Sequence[np.ndarray | Failure | None]
    ) -> "ScanResult":
        matrix = as_matrix(results, len(about.samples))
        reasons = np.array([r.reason if isinstance(r, Failure) else "" for r in results])
        constant = (np.ptp(matrix, axis=1) == 0) & (matrix.shape[1] > 1)
        cases = {"failed": reasons != "", "pending": np.isnan(matrix[:, 0]), "empty": constant}
        pipelines = pd.DataFrame(list(keys), columns=Key._fields)[list(STAGES)].assign(
            status=np.select(list(cases.values()), list(cases), "done"), reason=reasons
        )
        samples = pd.Index(about.samples, name="sample")
        return cls(about, pipelines, pd.DataFrame(matrix, columns=samples))

    @classmethod
    def open(cls, folder: str | Path) -> "ScanResult":
        """Everything stored in a scan's folder, without the cohorts that made it."""
        checkpoints = Checkpoints(Path(folder))
        about, stored = checkpoints.about(), checkpoints.read()
        latest = sorted({key[: len(STAGES)]: key for key in stored}.values())
        return cls.of(about, latest, [stored[key] for key in latest])

    @property
    def has_predictions(self) -> pd.Series:
        return self.pipelines["status"].isin(["done", "empty"])

    @property
    def n_pending(self) -> int:
        return int((self.pipelines["status"] == "pending").sum())

    @property
    def failures(self) -> pd.Series:
        """By reason, how many pipelines could not run."""
        return self.pipelines.loc[self.pipelines["status"] == "failed", "reason"].value_counts()

    def pipeline(self, row: int) -> Pipeline:
        return Pipeline(**self.pipelines.loc[row, list(STAGES)])

    def __repr__(self) -> str:
        counts = self.pipelines["status"].value_counts().items()
        return f"<ScanResult: {', '.join(f'{n:,} {status}' for status, n in counts)}>"
