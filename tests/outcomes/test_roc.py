from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from precise_core.errors import PreciseError
from precise_core.evidence import roc
from precise_core.evidence.estimates import paired_difference
from precise_core.evidence.permutation import max_statistic, permuted_aucs, rank_z


@pytest.fixture
def sensitivities(oracle):
    return -oracle("in_roc_scores")


@pytest.fixture
def responders(oracle):
    return oracle("in_labels")["responder"] == 1


@pytest.mark.parametrize("name", ["good", "tied", "reversed", "noise", "constant"])
def test_auc_and_delong_match_proc(oracle, sensitivities, responders, name):
    found = roc.auc_interval(sensitivities[name], responders)
    expected = oracle("roc").loc[name, ["auc", "delong_variance", "ci_low", "ci_high"]]
    assert [found.value, found.variance, found.low, found.high] == pytest.approx(
        list(expected), abs=1e-9
    )


def auc_difference(first, second, responders):
    return paired_difference(*(roc.auc_interval(one, responders) for one in (first, second)))


def test_paired_delong_matches_proc(oracle, sensitivities, responders):
    found = auc_difference(sensitivities["good"], sensitivities["noise"], responders)
    expected = oracle("scalars")["value"]
    assert found.z == pytest.approx(float(expected["delong_paired.good_vs_noise.z"]), abs=1e-8)
    assert found.p == pytest.approx(float(expected["delong_paired.good_vs_noise.p"]), rel=1e-7)


def test_a_predictor_does_not_differ_from_itself(sensitivities, responders):
    found = auc_difference(sensitivities["good"], 2 * sensitivities["good"], responders)
    assert (found.value, found.low, found.high, found.p) == (0, 0, 0, 1)


def test_many_at_once_match_scikit_learn_despite_ties(sensitivities, responders):
    for ours, theirs in [
        (roc.many_aucs, roc_auc_score),
        (roc.many_average_precisions, average_precision_score),
    ]:
        expected = [theirs(responders, scores) for _, scores in sensitivities.items()]
        assert ours(sensitivities.T, responders) == pytest.approx(expected)


def test_the_area_under_the_curve_is_the_auc(sensitivities, responders):
    curve = roc.roc_curve(sensitivities["tied"], responders)
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert area == pytest.approx(roc.auc(sensitivities["tied"], responders))


def test_one_class_is_refused_and_a_lone_responder_gives_no_interval():
    with pytest.raises(PreciseError, match="3 of these 3"):
        roc.auc([1, 2, 3], [1, 1, 1])
    lone = roc.auc_interval([1, 2, 3], [0, 0, 1])
    assert (lone.value, lone.low, lone.high) == (1, 0, 1)


def test_the_maximum_statistic_matches_full_enumeration():
    predictions = np.random.default_rng(0).normal(size=(5, 10)).round(1)
    labels = np.arange(10) < 4
    every = [np.isin(np.arange(10), chosen) for chosen in combinations(range(10), 4)]
    best = np.array([roc.many_aucs(predictions, shuffled).max() for shuffled in every])
    exact = [(best >= area - 1e-12).mean() for area in roc.many_aucs(predictions, labels)]
    assert max_statistic(predictions, labels).p_adjusted == pytest.approx(exact, abs=0.015)


def test_copies_and_failed_pipelines_cost_nothing(sensitivities, responders):
    row = sensitivities["noise"].to_numpy()
    alone = max_statistic(row, responders).p_adjusted[0]
    found = max_statistic([row, row + 1, np.full(30, np.nan)], responders)
    assert list(found.p_adjusted[:2]) == [alone, alone]
    assert np.isnan([found.auc[2], found.p_adjusted[2]]).all()


def test_permuted_aucs_use_the_same_shuffles(sensitivities, responders):
    blocks = np.hstack(list(permuted_aucs(sensitivities.T, responders, 700, seed=3)))
    found = max_statistic(sensitivities.T, responders, 700, seed=3)
    assert np.array_equal(blocks.max(axis=0), found.best_by_chance)


def test_z_is_the_mann_whitney_z(sensitivities, responders):
    expected = (roc.auc(sensitivities["good"], responders) - 0.5) / np.sqrt(31 / (12 * 13 * 17))
    assert rank_z(sensitivities["good"], responders.to_numpy(float))[0] == pytest.approx(expected)
