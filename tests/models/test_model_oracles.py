import numpy as np
import pytest
from numpy.testing import assert_allclose

from precise_core.pipelines.models.elastic_net import walk_path
from precise_core.pipelines.models.linear import ridge_candidates
from precise_core.pipelines.models.registry import L1_RATIOS, MODELS

WIDTHS = ["narrow", "wide"]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("model", "width", "tolerance"),
    [
        ("linear", "narrow", 1e-7),
        ("ridge", "narrow", 1e-7),
        ("ridge", "wide", 1e-7),
        ("svm", "narrow", 1e-6),
        ("svm", "wide", 1e-6),
    ],
)
def test_predictions_match_r(oracle, problem, response, model, width, tolerance, binary):
    if binary:
        response = oracle("response_transforms")["response.cutoff_current"].to_numpy(float)
    expected = oracle("model_predictions")[f"{model}.{width}{'.binary' * binary}"]
    (predicted,) = MODELS[model].predict(problem(width), response, 0)
    assert_allclose(predicted, expected, atol=tolerance, rtol=0)


def test_wide_least_squares_is_the_least_norm_solution(problem, response):
    design = problem("wide")
    centred = design.source - design.source.mean(axis=0)
    expected = np.linalg.lstsq(centred, response - response.mean(), rcond=1e-10)[0]
    assert_allclose(MODELS["linear"].fit(design, response, 0).coefficients, expected, atol=1e-9)


@pytest.mark.parametrize("width", WIDTHS)
def test_ridge_candidates_match_r(oracle, problem, response, width):
    expected = oracle("ridge_candidates").loc[width]
    penalties, freedom = ridge_candidates(problem(width), response)
    assert_allclose(penalties, expected["k"], rtol=1e-7)
    assert_allclose(freedom, expected["variance_df"], rtol=1e-7)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("model", L1_RATIOS)
def test_penalty_path_matches_glmnet(oracle, problem, response, model, width):
    design, folds = problem(width), oracle("in_response")["foldid"].to_numpy()
    rows = f"model == '{model}' and problem == '{width}' and tolerance == 'tight'"
    expected = oracle("glmnet_path", None).query(rows)
    path = walk_path(design, response, L1_RATIOS[model], folds, patience=100)
    assert_allclose(path.penalties, expected["lambda"], atol=1e-8, rtol=0)
    assert_allclose(path.errors, expected["cvm_shared_grid"], atol=1e-5, rtol=0)
    assert np.count_nonzero(path.coefficients, axis=1).tolist() == expected["nonzero"].tolist()
    along = [design.linear_fit(w, response).predict(design.targets[0]) for w in path.coefficients]
    expected_along = oracle("glmnet_path_predictions", None).query(rows).filter(regex=r"^t\d")
    assert_allclose(along, expected_along, atol=1e-4, rtol=0)

    stopped = walk_path(design, response, L1_RATIOS[model], folds)
    best, name = stopped.errors.argmin(), f"{model}.{width}.tight"
    assert len(stopped.errors) < len(path.errors)
    assert best + 1 == oracle("scalars").loc[f"{name}.step_min", "value"]
    fit = design.linear_fit(stopped.coefficients[best], response)
    coefficients = oracle("glmnet_coefficients")[name].dropna()
    assert_allclose([fit.intercept, *fit.coefficients], coefficients, atol=1e-4)
    assert_allclose(fit.predict(design.targets[0]), oracle("model_predictions")[name], atol=1e-4)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("model", ["rf", "rf_ranger"])
def test_forests_agree_with_r(oracle, problem, response, model, width):
    expected = oracle("forest_predictions").filter(like=f"{model}.{width}").mean(axis=1)
    (predicted,) = MODELS[model].predict(problem(width), response, 0)
    assert np.corrcoef(predicted, expected)[0, 1] > 0.99
    assert np.sqrt(np.mean((predicted - expected) ** 2)) < 0.12 * expected.std()
