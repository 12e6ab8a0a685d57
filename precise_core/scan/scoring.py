"""Hold a scan against an outcome, with every test made by shuffling that outcome.

Pipelines are far from independent, so tests that treat them as a sample are only descriptive.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.permutation import (
    MaxStatistic,
    max_statistic,
    permuted_aucs,
    upper_tail,
)
from precise_core.evidence.roc import many_average_precisions
from precise_core.pipelines.steps import STAGES
from precise_core.scan.grid import GUIDELINE
from precise_core.scan.result import ScanResult

TOP_SHARE = 0.05
GROUP_PERMUTATIONS = 2_000
SAME_AUC = 1e-9


@dataclass(frozen=True)
class GuidelineTest:
    """The paper's recommended pipelines against all that were scanned."""

    n_pipelines: int
    mean_auc: float
    overall_mean_auc: float
    p: float
    """One-sided: how often shuffled outcomes favour them at least as much."""


@dataclass(frozen=True, eq=False, repr=False)
class ScanScores:
    """A scan's AUCs, each corrected for the choice among all of them."""

    scan: ScanResult
    endpoint: Endpoint
    by_patient: pd.DataFrame
    """The pipelines that have predictions x the patients of `endpoint`: sensitivity."""
    chance: MaxStatistic
    table: pd.DataFrame
    """The scan's rows: five steps, auc, p_adjusted, average_precision, status and reason."""

    @classmethod
    def of(cls, scan: ScanResult, endpoint: Endpoint) -> "ScanScores":
        if not scan.has_predictions.any():
            why = scan.failures.index[0] if len(scan.failures) else "Run the scan first."
            raise PreciseError(f"No pipeline of this scan has predictions. {why}")
        responders = endpoint.responders
        by_patient = endpoint.scores(scan.predictions[scan.has_predictions].T).T
        chance = max_statistic(by_patient, responders, seed=scan.about.setting.seed)
        metrics = {
            "auc": chance.auc,
            "p_adjusted": chance.p_adjusted,
            "average_precision": many_average_precisions(by_patient, responders),
        }
        table = scan.pipelines.join(pd.DataFrame(metrics, by_patient.index))
        columns = [*STAGES, *metrics, "status", "reason"]
        return cls(scan, endpoint, by_patient, chance, table[columns])

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The rows of `table` that have an AUC."""
        return self.table.loc[self.by_patient.index]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """`table`, the highest AUC first."""
        return self.table.sort_values("auc", ascending=False, kind="stable")

    @property
    def best(self) -> pd.Series:
        return self.leaderboard.iloc[0]

    @property
    def median_auc(self) -> float:
        return float(self.scored["auc"].median())

    @cached_property
    def follows_guideline(self) -> pd.Series:
        """For each row of `scored`."""
        fixed = {stage: getattr(GUIDELINE, stage) for stage in STAGES if getattr(GUIDELINE, stage)}
        return self.scored[list(fixed)].isin(fixed).all(axis=1)

    @cached_property
    def guideline(self) -> GuidelineTest | None:
        """None unless the scan holds both guideline pipelines and others."""
        follows = self.follows_guideline.to_numpy()
        if follows.all() or not follows.any():
            return None
        areas, contrast = self.chance.auc, follows / follows.sum() - 1 / len(follows)
        p = upper_tail(contrast @ self._shuffled, contrast @ areas)
        means = float(areas[follows].mean()), float(areas.mean())
        return GuidelineTest(int(follows.sum()), *means, float(p))

    @cached_property
    def settings(self) -> pd.DataFrame:
        """For each choice at each step: its mean AUC, and its enrichment among the top 5%.

        `p_permutation` tests the enrichment, and `p_adjusted` also corrects it for the number of
        settings. `p_hypergeometric` is the paper's, which takes pipelines as independent.
        """
        from scipy.stats import hypergeom

        labels = [(stage, name) for stage in STAGES for name in self.scored[stage].unique()]
        members = np.array([self.scored[stage] == name for stage, name in labels], dtype=float)
        sizes, n_pipelines = members.sum(axis=1), members.shape[1]
        # The first column is observed. Ties at the edge of the top count as in it.
        areas = np.column_stack([self.chance.auc, self._shuffled])
        top = areas >= np.quantile(areas, 1 - TOP_SHARE, axis=0, method="higher") - SAME_AUC
        in_top, n_top = members @ top, top.sum(axis=0)
        enrichment = in_top / n_top / (sizes / n_pipelines)[:, None]
        spread = enrichment.std(axis=1, keepdims=True)
        z = (enrichment - enrichment.mean(axis=1, keepdims=True)) / np.where(spread, spread, 1)
        return pd.DataFrame(labels, columns=["step", "setting"]).assign(
            pipelines=sizes.astype(int),
            mean_auc=members @ self.chance.auc / sizes,
            in_top=in_top[:, 0].astype(int),
            enrichment=enrichment[:, 0],
            p_hypergeometric=hypergeom.sf(in_top[:, 0] - 1, n_pipelines, sizes, n_top[0]),
            p_permutation=[float(upper_tail(row[1:], row[0])) for row in z],
            p_adjusted=upper_tail(z[:, 1:].max(axis=0), z[:, 0]),
        )

    @property
    def summary(self) -> str:
        """The best AUC, never without what chance would give."""
        best = self.best
        return (
            f"The best of {len(self.scored):,} pipelines reaches an AUC of {best['auc']:.3f} "
            f"(adjusted p = {best['p_adjusted']:.2g}) and the median is {self.median_auc:.3f}. "
            f"On shuffled outcomes the best typically reaches {self.chance.typical_best:.3f}."
        )

    @property
    def _shuffled(self) -> np.ndarray:
        """Pipelines x permutations of AUCs: quick to make, and too large to keep."""
        seed, responders = self.scan.about.setting.seed, self.endpoint.responders
        return np.hstack(list(permuted_aucs(self.by_patient, responders, GROUP_PERMUTATIONS, seed)))

    def __repr__(self) -> str:
        return f"<ScanScores: {self.summary}>"
