"""Every drug refitted without a fifth of the lines: how well it does, and how much it moves."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.pipelines.fit import reciprocal
from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.methods import fit_method
from precise_core.pipelines.training import training_set
from precise_core.progress import Progress, silent
from precise_core.study import Recipe

Z_95 = NormalDist().inv_cdf(0.975)
N_FOLDS = 5
MIN_CORRELATION = 0.2
MIN_TISSUE_SIZE = 5
PASS_RULE = (
    f"A drug passes if its predictions for held-out models correlate at {MIN_CORRELATION} or more "
    "with their measured responses, within tissue, and the 95% interval stays above zero. "
    "Passing is needed for a prediction to mean anything in a tumour, but does not prove it."
)


@dataclass(frozen=True, eq=False)
class Reliability:
    performance: pd.DataFrame
    """By drug: `held_out_r`, its 95% interval (`r_low`, `r_high`), `n_lines` and `passes`."""
    standard_errors: np.ndarray
    """Target samples x drugs: how far a score would move had other lines been screened."""


def assess_reliability(
    source: Cohort, target: Cohort, recipe: Recipe, scores: np.ndarray, progress: Progress = silent
) -> Reliability:
    """`scores` are the target's under the whole source.

    A held-out line's responses are hidden. Its expression still helps to scale and align.
    """
    training = training_set(source, recipe)
    folds = assign_folds(source.patients, N_FOLDS, recipe.seed)
    held_out = np.zeros(training.sensitivity.shape)
    sums, squares = np.zeros_like(scores), np.zeros_like(scores)
    for fold in range(N_FOLDS):
        progress((fold + 1) / (N_FOLDS + 1), f"Testing on held-out {source.noun}")
        fit = fit_method(source, target, training.without(folds == fold), recipe)
        assert fit.score_lines is not None
        held_out[folds == fold] = fit.score_lines(folds == fold)
        # Only places within the cohort are reported, so a refit's level and spread do not count.
        places = (fit.scores - fit.scores.mean(axis=0)) * reciprocal(fit.scores.std(axis=0))
        sums += places
        squares += places**2
    jackknife = (N_FOLDS - 1) / N_FOLDS * (squares - sums**2 / N_FOLDS).clip(min=0)
    # Five refits say little about one sample, so its variance is averaged with the drug's.
    errors = np.sqrt((jackknife + jackknife.mean(axis=0)) / 2) * scores.std(axis=0)
    measured = training.adjusted
    predicted = pd.DataFrame(held_out, measured.index, measured.columns).where(measured.notna())
    return Reliability(within_tissue_performance(source, predicted, measured), errors)


def within_tissue_performance(
    lines: Cohort, predicted: pd.DataFrame, measured: pd.DataFrame
) -> pd.DataFrame:
    """Telling tissues apart earns nothing, because a target's tumours are mostly of one."""
    patients = lines.patients.to_numpy()
    tissue = lines.labels(TISSUE) if TISSUE in lines.samples else pd.Series("", lines.samples.index)
    tissue = tissue.fillna("").groupby(patients).min()
    tissue = tissue.where(tissue.map(tissue.value_counts()) >= MIN_TISSUE_SIZE, "")
    by_line = (table.groupby(patients).mean() for table in (predicted, measured))
    x, y = (table - table.groupby(tissue).transform("mean") for table in by_line)
    r = ((x * y).sum() / np.sqrt((x**2).sum() * (y**2).sum())).fillna(0)
    freedom = y.count() - y.notna().groupby(tissue).any().sum() - 2
    low, high = correlation_interval(r, freedom)
    passes = (r >= MIN_CORRELATION) & (low > 0)
    return pd.DataFrame(
        {"held_out_r": r, "r_low": low, "r_high": high, "n_lines": y.count(), "passes": passes}
    )


def correlation_interval(r: pd.Series, freedom: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Fisher's 95% interval. `freedom` is the number of pairs less three."""
    centre, margin = np.arctanh(r.clip(-0.9999, 0.9999)), Z_95 / np.sqrt(freedom.clip(lower=1e-6))
    return np.tanh(centre - margin), np.tanh(centre + margin)
