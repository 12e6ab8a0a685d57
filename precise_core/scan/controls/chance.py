"""A scan's AUCs beside what chance gives in a cohort of the same size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from precise_core.evidence.roc import both_groups

GUESSES = 10_000


@dataclass(frozen=True, eq=False)
class Nulls:
    """AUCs in one cohort: real ones, and those of the paper's two nulls."""

    name: str
    n_patients: int
    observed: np.ndarray
    guesses: np.ndarray
    relabelled: np.ndarray | None
    """Predictors x permutations of the gene labels; None until that has been run."""

    @property
    def distributions(self) -> dict[str, np.ndarray]:
        named = {"observed": self.observed, "gene labels": self.relabelled, "guesses": self.guesses}
        return {name: aucs.ravel() for name, aucs in named.items() if aucs is not None}

    @property
    def table(self) -> pd.DataFrame:
        """A row for each distribution: its size, extremes, median and central 95%."""
        shares = {"lowest": 0, "low": 0.025, "median": 0.5, "high": 0.975, "highest": 1}
        rows = [
            (self.name, self.n_patients, name, len(aucs), *np.quantile(aucs, list(shares.values())))
            for name, aucs in self.distributions.items()
        ]
        return pd.DataFrame(rows, columns=["cohort", "patients", "distribution", "aucs", *shares])


def guessed_aucs(responders: pd.Series, seed: int, count: int = GUESSES) -> np.ndarray:
    """The AUCs of tossing a coin for each patient: the mean of the two groups' shares of hits."""
    positive, rng = both_groups(responders), np.random.default_rng(seed)
    sizes = np.array([positive.sum(), (~positive).sum()])
    return (rng.binomial(sizes, 0.5, (count, 2)) / sizes).mean(axis=1)
