"""Whether what works in one cohort works in another."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from precise_core.pipelines.steps import STAGES
from precise_core.scan.scoring import ScanScores


@dataclass(frozen=True, eq=False)
class AcrossCohorts:
    """Scans of one grid in several cohorts, each with its own drug."""

    scores: dict[str, ScanScores]
    """By cohort, the smallest first."""
    cell_lines: dict[str, pd.Series]
    """By name, the AUCs of the cell-to-cell scans that have been run."""

    @cached_property
    def aucs(self) -> pd.DataFrame:
        """Pipelines x cohorts."""
        return pd.DataFrame({name: scores.table["auc"] for name, scores in self.scores.items()})

    @cached_property
    def winners(self) -> pd.DataFrame:
        """Each cohort's best pipeline (the first of joint winners) in every cohort.

        `rank` is among the `pipelines` that have an AUC there; ties share the best rank.
        """
        ranks = self.aucs.round(9).rank(method="min", ascending=False)
        tables = [
            pd.DataFrame(
                {
                    "chosen_in": name,
                    **scores.best[list(STAGES)],
                    "cohort": self.aucs.columns,
                    "auc": self.aucs.loc[scores.best.name],
                    "rank": ranks.loc[scores.best.name].astype("Int64"),
                    "pipelines": self.aucs.count(),
                }
            )
            for name, scores in self.scores.items()
        ]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Pearson correlations of the pipelines' AUCs, between cohorts and cell-to-cell scans."""
        return self.aucs.join(pd.DataFrame(self.cell_lines)).corr().rename_axis("cohort")

    @cached_property
    def settings(self) -> pd.DataFrame:
        """By cohort, each setting's mean AUC and its enrichment among the best 5%."""
        tables = {name: scores.settings for name, scores in self.scores.items()}
        return pd.concat(tables, names=["cohort"]).reset_index("cohort").reset_index(drop=True)
