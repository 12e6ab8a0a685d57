"""Scans within the source: can a pipeline predict models that it never saw?

Each held-out part takes the target's place in a problem of its own, so every step is fitted
without those models' responses, and on the genes that the patients have.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint
from precise_core.evidence.permutation import permuted_aucs, upper_tail
from precise_core.evidence.roc import many_aucs
from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.response_transforms import median_split
from precise_core.scan.controls.variations import Variations
from precise_core.scan.grid import pipelines_of
from precise_core.scan.scan import Scan
from precise_core.study import ScanGrid

FOLDS = 5
MIN_LINES = 30
BEST_SHARE = 300 / 3920
"""The paper's best 300, in proportion for a smaller grid."""
PERMUTATIONS = 2000
PARTS = ("validation", "test", "patients")


@dataclass(frozen=True, eq=False)
class CarryOver:
    """Whether the pipelines that do best on validation models also do better elsewhere."""

    aucs: pd.DataFrame
    """Pipelines x `validation`, `test` and `patients`."""
    best: pd.Series
    """By pipeline, whether it is among the best on the validation models."""
    table: pd.DataFrame
    """By `part`: its size `n`, the mean AUC of `all` and of the `best`, and a one-sided `p` from
    shuffling that part's outcomes (none for the part that chose them)."""


class CellLineScans:
    """Five-fold cross-validation, and a 60/20/20 split made of the same folds."""

    def __init__(self, scan: Scan, grid: ScanGrid) -> None:
        self.scan, problem = scan, scan.problem
        assert problem.patients is not None
        self.lines = problem.patients
        response = pd.Series(problem.response).groupby(self.lines).mean().dropna()
        if len(response) < MIN_LINES:
            raise PreciseError(
                f"Cross-validating a scan needs {MIN_LINES} models with a response, and "
                f"{scan.about.setting.drug} has {len(response)}. Widen the source's subset."
            )
        self.sensitive = pd.Series(median_split(response.to_numpy()) == 0, response.index)
        self.folds = np.full(len(self.lines), -1)
        self.folds[problem.training] = assign_folds(
            self.lines[problem.training], FOLDS, problem.seed
        )
        self.cross_validation = self._variations(
            grid, {f"fold {k}": (k, [k]) for k in range(FOLDS)}
        )
        held_out = {"validation": 0, "test": 1, "patients": None}
        self.split = self._variations(grid, {name: (k, [0, 1]) for name, k in held_out.items()})

    def cross_validated_aucs(self) -> pd.Series:
        """By pipeline, the mean of the folds' AUCs for lines more sensitive than the median."""
        predictions = self.cross_validation.predictions()
        judged = (self._by_line(predictions[f"fold {k}"], k) for k in range(FOLDS))
        aucs = [many_aucs(scores, labels) for scores, labels in judged if labels.nunique() == 2]
        if not aucs:
            raise PreciseError(
                "No fold holds both sensitive and resistant models. Use more models."
            )
        return pd.Series(np.mean(aucs, axis=0))

    def carry_over(self, endpoint: Endpoint) -> CarryOver:
        predictions = self.split.predictions()
        by_sample = pd.DataFrame(predictions["patients"].T, list(self.scan.about.samples))
        judged = {
            "validation": self._by_line(predictions["validation"], 0),
            "test": self._by_line(predictions["test"], 1),
            "patients": (endpoint.scores(by_sample).T, endpoint.responders),
        }
        aucs = pd.DataFrame({part: many_aucs(*judged[part]) for part in PARTS}).dropna()
        if len(aucs) < 2:
            raise PreciseError("Choosing the best pipelines needs several. Scan a larger grid.")
        chosen = aucs["validation"].nlargest(max(round(BEST_SHARE * len(aucs)), 1)).index
        best = pd.Series(aucs.index.isin(chosen), aucs.index)
        contrast = (best / best.sum() - 1 / len(best)).to_numpy()
        p = [np.nan]
        for part in PARTS[1:]:
            scores, labels = judged[part]
            null = permuted_aucs(
                scores.loc[aucs.index], labels, PERMUTATIONS, self.scan.problem.seed
            )
            gains = np.concatenate([contrast @ block for block in null])
            p.append(float(upper_tail(gains, contrast @ aucs[part])))
        sizes = [len(judged[part][1]) for part in PARTS]
        table = pd.DataFrame({"n": sizes, "all": aucs.mean(), "best": aucs[best].mean(), "p": p})
        return CarryOver(aucs, best, table.rename_axis("part"))

    def _variations(
        self, grid: ScanGrid, parts: dict[str, tuple[int | None, list[int]]]
    ) -> Variations:
        """`parts` gives the fold to predict (None for the patients) and the folds to hide."""
        whole = self.scan.problem

        def problem_of(name: str) -> Problem:
            predicted, hidden = parts[name]
            return replace(
                whole,
                response=np.where(np.isin(self.folds, hidden), np.nan, whole.response),
                target=whole.target if predicted is None else whole.source[self.folds == predicted],
            )

        sizes = {
            name: len(whole.target) if fold is None else int((self.folds == fold).sum())
            for name, (fold, _) in parts.items()
        }
        return Variations(self.scan, pipelines_of(grid), sizes, problem_of, self.scan.id, parts)

    def _by_line(self, predictions: np.ndarray, fold: int) -> tuple[pd.DataFrame, pd.Series]:
        lines = self.lines[self.folds == fold]
        scores = pd.DataFrame(predictions.T).groupby(lines).mean(skipna=False)
        return scores.T, self.sensitive[scores.index]
