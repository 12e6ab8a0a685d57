from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom
from sklearn.metrics import roc_auc_score

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.pipelines.pipeline import Failure
from precise_core.scan import scoring
from precise_core.scan.checkpoints import About, Key
from precise_core.scan.grid import pipelines_of
from precise_core.scan.result import ScanResult
from precise_core.study import ScanGrid, Setting
from precise_core.workflows.scan import score_scan

SAMPLES = tuple(f"p{n:02}" for n in range(24))
RESPONDED = np.arange(24) < 10
GRID = ScanGrid(response=("none", "logarithm"), features=("pca", "none"), model=("linear",))
KEYS = [Key(**dict(pipeline), edition="") for pipeline in pipelines_of(GRID)]
ABOUT = About(
    setting=Setting(),
    screen="main",
    measure="ln IC50",
    n_models=50,
    n_genes=9,
    n_constant_genes=0,
    simulated=True,
    samples=SAMPLES,
)
TRIAL = Cohort.from_frame(
    pd.DataFrame({"gene": 1.0}, SAMPLES),
    samples=pd.DataFrame({"responder": 1 * RESPONDED}, SAMPLES),
)


def scored(predictions, trial=TRIAL):
    return score_scan(ScanResult.of(ABOUT, KEYS, list(predictions)), trial, "responder")


def related_noise(seed):
    """Pipelines that share a choice are alike, as in a real scan."""
    rng = np.random.default_rng(seed)
    effects = {pair: rng.normal(size=24) for key in KEYS for pair in enumerate(key)}
    return np.array([sum(effects[pair] for pair in enumerate(key)) for key in KEYS])


def test_empty_models_score_half_and_failed_ones_nothing():
    predictions = list(related_noise(0))
    predictions[:3] = np.ones(24), Failure("No list."), None
    table = scored(predictions).table
    assert table["status"][:4].tolist() == ["empty", "failed", "pending", "done"]
    assert table["auc"][0] == 0.5 and table["auc"][1:3].isna().all()
    assert table["auc"][3] == pytest.approx(roc_auc_score(RESPONDED, predictions[3]))
    with pytest.raises(PreciseError, match="No list"):
        scored([Failure("No list.")] * len(KEYS))


def test_a_patient_counts_once():
    twins = replace(TRIAL, samples=TRIAL.samples.assign(patient=np.arange(24) // 2))
    predictions = related_noise(1)
    means = predictions[0].reshape(12, 2).mean(axis=1)
    expected = roc_auc_score(RESPONDED[::2], means)
    assert scored(predictions, twins).table["auc"][0] == pytest.approx(expected)


def test_a_planted_setting_and_a_planted_guideline_are_found():
    noise = np.random.default_rng(2).normal(size=(len(KEYS), 24))
    scores = scored(noise + 2 * np.outer([key.homogenizer == "ruv" for key in KEYS], RESPONDED))
    settings = scores.settings.set_index("setting")
    assert settings.index[settings["p_adjusted"] < 0.025].tolist() == ["ruv"]
    ruv = settings.loc["ruv"]
    assert ruv["p_hypergeometric"] == pytest.approx(hypergeom.pmf(ruv.in_top, 112, 16, ruv.in_top))
    assert scores.best["p_adjusted"] < 0.01
    assert scored(noise - np.outer(scores.follows_guideline, RESPONDED)).guideline.p > 0.9
    assert scored(noise + np.outer(scores.follows_guideline, RESPONDED)).guideline.p < 0.01


def test_permutation_tests_hold_their_level_where_the_hypergeometric_does_not(monkeypatch):
    monkeypatch.setattr(scoring, "GROUP_PERMUTATIONS", 400)
    runs = [scored(related_noise(seed)) for seed in range(80)]
    p_values = pd.DataFrame(
        {
            "best": run.best["p_adjusted"],
            "guideline": run.guideline.p,
            "setting": run.settings["p_adjusted"].min(),
            "hypergeometric": run.settings["p_hypergeometric"].min() * len(run.settings),
        }
        for run in runs
    )
    false_alarms = (p_values <= 0.05).mean()
    assert false_alarms.drop("hypergeometric").max() <= 0.125
    assert false_alarms["hypergeometric"] > 0.4
