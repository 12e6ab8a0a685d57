"""What the best pipeline is worth in patients who took no part in choosing it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.evidence.roc import both_groups
from precise_core.scan.scoring import ScanScores

RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class WinnersWorth:
    """The choice of a winner, replayed on bootstrap samples of the patients."""

    scores: ScanScores
    resamples: pd.DataFrame
    """`chosen`: the winner's AUC in the sample that chose it. `held_out`: in the other patients."""

    @property
    def apparent(self) -> float:
        return float(self.scores.best["auc"])

    @property
    def held_out(self) -> float:
        return float(self.resamples["held_out"].mean())

    @property
    def table(self) -> pd.DataFrame:
        """Each AUC, with the central 95% of its resamples, permutations or pipelines."""
        spreads = {
            "winner, in the patients who chose it": np.array([self.apparent]),
            "winner, in other patients": self.resamples["held_out"].to_numpy(),
            "winner on shuffled outcomes": self.scores.chance.best_by_chance,
            "any pipeline": self.scores.chance.auc,
        }
        rows = [(name, a.mean(), *np.quantile(a, [0.025, 0.975])) for name, a in spreads.items()]
        return pd.DataFrame(rows, columns=["measure", "auc", "low", "high"])


def replay_choice(
    predictions: np.ndarray, responders: pd.Series, seed: int, resamples: int = RESAMPLES
) -> pd.DataFrame:
    """Choose among the rows on each bootstrap sample, and score the choice on the rest.

    Responders and non-responders are drawn apart. Joint winners count equally, and a sample that
    leaves nobody out of a group is dropped.
    """
    from precise_core.scan.controls.weighted_aucs import weighted_aucs  # Numba is slow to load.

    positive, rng = both_groups(responders), np.random.default_rng(seed)
    counts = np.empty((len(positive), resamples))
    for group in (positive, ~positive):
        size = group.sum()
        counts[group] = rng.multinomial(size, np.full(size, 1 / size), resamples).T
    left_out = counts == 0
    usable = left_out[positive].any(axis=0) & left_out[~positive].any(axis=0)
    if not usable.any():
        raise PreciseError(
            "Holding patients out needs at least two responders and two non-responders. Choose a "
            "larger target or another outcome."
        )
    chosen = weighted_aucs(predictions, positive, counts[:, usable])
    winners = chosen == chosen.max(axis=0)
    ever = winners.any(axis=1)
    held_out = weighted_aucs(predictions[ever], positive, left_out[:, usable])
    mean_held_out = np.average(held_out, axis=0, weights=winners[ever])
    return pd.DataFrame({"chosen": chosen.max(axis=0), "held_out": mean_held_out})
