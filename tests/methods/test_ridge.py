import numpy as np
import pytest
from sklearn import linear_model
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from precise_core.pipelines.ridge import PENALTIES, Ridge

SHAPES = pytest.mark.parametrize("n_features", [6, 150], ids=["narrow", "wide"])


def problem(n_features, n_lines=48):
    rng = np.random.default_rng(n_features)
    features = rng.normal(size=(n_lines, 3)) @ rng.normal(size=(3, n_features))
    features += rng.normal(5, 1, features.shape)
    responses = features[:, :4] + rng.normal(size=(n_lines, 4)) * [0.1, 1, 3, 10]
    responses[rng.random(responses.shape) < [0, 0.1, 0.3, 0.6]] = np.nan
    return features, responses


def scaled_penalties(features):
    return np.array(PENALTIES) * features.var(axis=0).sum()


@SHAPES
def test_each_drug_matches_scikit_learn_on_its_own_lines(n_features):
    features, responses = problem(n_features)
    fit = Ridge(features).fit(responses)
    assert len(set(fit.penalties)) > 1
    for drug, response in enumerate(responses.T):
        rows = ~np.isnan(response)
        peer = linear_model.RidgeCV(scaled_penalties(features)).fit(features[rows], response[rows])
        assert fit.penalties[drug] == pytest.approx(peer.alpha_)
        np.testing.assert_allclose(fit.weights[:, drug], peer.coef_, atol=1e-8)
        assert fit.intercepts[drug] == pytest.approx(peer.intercept_)


@SHAPES
def test_replicates_of_a_line_are_left_out_together(n_features):
    features, responses = problem(n_features, n_lines=14)
    lines = np.tile(np.arange(14), 3)
    features = features[lines] + np.random.default_rng(0).normal(0, 0.05, (42, n_features))
    response = np.nan_to_num(responses[lines, 2])
    response[[0, 5]] = np.nan
    rows, penalties = ~np.isnan(response), scaled_penalties(features)

    def error(penalty):
        model, folds = linear_model.Ridge(penalty), LeaveOneGroupOut()
        held_out = cross_val_predict(
            model, features[rows], response[rows], groups=lines[rows], cv=folds
        )
        return ((held_out - response[rows]) ** 2).mean()

    together = Ridge(features).fit(response[:, None], lines).penalties[0]
    assert together == pytest.approx(min(penalties, key=error))
    assert together > Ridge(features).fit(response[:, None]).penalties[0]


@SHAPES
def test_a_nuisance_is_regressed_out_of_response_and_features(n_features):
    features, responses = problem(n_features)
    nuisance = features[:, :1] + features[:, 1:2]
    fit = Ridge(features, nuisance).fit(responses[:, [1]], penalties=[1.0])
    rows = ~np.isnan(responses[:, 1])
    both = np.column_stack([responses[rows, 1], features[rows]])
    both -= linear_model.LinearRegression().fit(nuisance[rows], both).predict(nuisance[rows])
    peer = linear_model.Ridge(fit.penalties[0]).fit(both[:, 1:], both[:, 0])
    np.testing.assert_allclose(fit.weights[:, 0], peer.coef_, atol=1e-4)
