from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from precise_core import Pipeline, PreciseError, ScanGrid, robustness
from precise_core.pipelines.pipeline import predict_pipeline
from precise_core.scan.controls import gene_labels
from precise_core.scan.controls.chance import guessed_aucs
from precise_core.scan.controls.gene_labels import GeneLabelNull, label_permutations
from precise_core.scan.controls.weighted_aucs import weighted_aucs
from precise_core.scan.controls.winner import replay_choice
from precise_core.scan.grid import pipelines_of


def test_guesses_are_distributed_like_scored_coin_tosses():
    responders = pd.Series([True] * 10 + [False] * 14)
    tosses = np.random.default_rng(1).integers(2, size=(300, 24))
    scored = [roc_auc_score(responders, toss) for toss in tosses]
    guessed = guessed_aucs(responders, seed=0)
    assert len(guessed) == 10_000
    assert stats.ks_2samp(np.round(scored, 9), guessed.round(9)).pvalue > 0.05
    assert guessed.std() == pytest.approx(np.sqrt(1 / 10 + 1 / 14) / 4, rel=0.03)


def test_the_gene_label_null_equals_rerunning_each_pipeline_on_relabelled_patients(
    small, monkeypatch
):
    monkeypatch.setattr(gene_labels, "VALUES_AT_ONCE", 20_000)
    trial = robustness(*small[:2], "Transferin").trial
    # Neither homogenizer looks beyond each gene's mean and spread, which relabelling keeps.
    grid = ScanGrid(
        response=("none",),
        homogenizer=("none", "combat"),
        genes=("all", "pvalue"),
        model=("ridge", "svm"),
    )
    pipelines = [
        *pipelines_of(grid),
        Pipeline(genes="landmarkgenes", model="rf"),
        Pipeline(model="lasso"),
    ]
    null = GeneLabelNull(trial.scan, pipelines, trial.endpoint, permutations=3)
    null.run()

    problem = trial.scan.problem
    patients = problem.target.astype(float)
    expected = np.empty((len(pipelines), 3))
    for column, order in enumerate(label_permutations(patients.shape[1], 3, problem.seed)):
        relabelled = patients.mean(0) + patients.std(0) * stats.zscore(patients)[:, order]
        for row, pipeline in enumerate(pipelines):
            scores = predict_pipeline(replace(problem, target=relabelled), pipeline)
            expected[row, column] = roc_auc_score(trial.responders, scores)
    np.testing.assert_allclose(null.read()[0], expected, atol=0.003)


def test_unpermuted_labels_give_back_the_scan_under_every_homogenizer(small, monkeypatch):
    monkeypatch.setattr(
        gene_labels, "label_permutations", lambda n, count, _: np.tile(np.arange(n), (count, 1))
    )
    grid = ScanGrid(response=("binarization_kmeans",), genes=("variance",), model=("linear", "svm"))
    checks = robustness(*small[:2], "Transferin", grid=grid, permutations=10)
    [nulls] = checks.chance()
    observed = checks.trial.scores(grid).table["auc"].set_axis(pipelines_of(grid)).to_dict()
    expected = [observed[pipeline] for pipeline in checks.sample]
    np.testing.assert_allclose(nulls.relabelled[:, 0], expected, atol=0.003)


def test_a_real_signal_beats_relabelled_genes():
    nulls = robustness("demo-lines", "demo-trial-a", "Transferin", method="precise").predictor()
    assert nulls.observed[0] > np.quantile(nulls.relabelled, 0.99)
    assert np.quantile(nulls.relabelled, 0.1) < 0.5 < np.quantile(nulls.relabelled, 0.9)
    assert (
        robustness("demo-lines", "demo-trial-a", "Transferin", method="transact")
        .predictor()
        .relabelled
        is None
    )


def test_weighted_aucs_equal_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    predictions = np.vstack([rng.integers(4, size=(4, 30)), rng.normal(size=(2, 30)), np.ones(30)])
    positive, counts = np.arange(30) % 3 == 0, rng.integers(3, size=(30, 5))
    expected = [
        [roc_auc_score(positive, row, sample_weight=c) for c in counts.T] for row in predictions
    ]
    np.testing.assert_allclose(weighted_aucs(predictions, positive, counts), expected)


def test_the_winner_of_pure_noise_is_worth_a_half_and_a_true_one_keeps_its_auc():
    rng, responders = np.random.default_rng(0), pd.Series(np.arange(24) < 10)
    replays = [replay_choice(rng.normal(size=(500, 24)), responders, n, 100) for n in range(40)]
    means = pd.concat(replays).mean()
    assert means["chosen"] > 0.9
    assert means["held_out"] == pytest.approx(0.5, abs=0.04)

    responders = pd.Series(np.arange(400) < 200)
    predictions = rng.normal(size=(200, 400))
    predictions[7] += responders
    held_out = replay_choice(predictions, responders, 0)["held_out"].mean()
    assert held_out == pytest.approx(roc_auc_score(responders, predictions[7]), abs=0.01)


def test_a_single_responder_cannot_be_held_out():
    with pytest.raises(PreciseError, match="at least two responders"):
        replay_choice(np.eye(3), pd.Series([True, False, False]), 0)
