import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from precise_core import PreciseError, register_model
from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.models import elastic_net
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.registry import FORESTS, MODELS, PAPER_MODELS, find_model

every_model = pytest.mark.parametrize("model", PAPER_MODELS)


def planted(n=60, p=90, seed=0):
    """Values are rounded, so that there are ties and targets that lie on a midpoint."""
    draw = np.random.default_rng(seed)
    factor = draw.normal(size=n + 40)
    values = (np.outer(factor, draw.normal(size=p)) + draw.normal(size=(n + 40, p))).round(1)
    return values[:n], values[n:], factor[:n] + 0.3 * draw.normal(size=n), factor[n:]


def predict(model, source, target, response, seed=0):
    return MODELS[model].predict(Design(source, [target]), response, seed)[0]


@every_model
def test_a_planted_signal_is_found(model):
    source, target, response, truth = planted()
    assert np.corrcoef(predict(model, source, target, response), truth)[0, 1] > 0.8


@every_model
def test_a_prediction_ignores_the_other_targets(model):
    source, target, response, _ = planted()
    together = MODELS[model].predict(Design(source, [target + 1, target]), response, 0)[1]
    assert_allclose(predict(model, source, target[7:8], response), together[7:8], atol=1e-12)


@every_model
def test_the_declared_invariance_holds(model):
    source, target, response, _ = planted()
    draw = np.random.default_rng(1)
    shift = draw.normal(size=90) * 5
    scale = draw.uniform(0.2, 5, 90) if MODELS[model].invariance == "affine" else 1
    moved = predict(model, source * scale + shift, target * scale + shift, response)
    assert_allclose(moved, predict(model, source, target, response), atol=1e-7)


@pytest.mark.parametrize("model", [name for name in PAPER_MODELS if name not in FORESTS])
def test_gene_order_and_constant_genes_change_nothing(model):
    source, target, response, _ = planted()
    order = np.random.default_rng(1).permutation(91)
    padded = [np.insert(m, 0, v, axis=1)[:, order] for m, v in ((source, 0.1), (target, 9))]
    expected = predict(model, source, target, response)
    assert_allclose(predict(model, *padded, response), expected, atol=1e-6)


@every_model
@pytest.mark.parametrize(("n", "p"), [(3, 1), (3, 50), (12, 1), (12, 2)])
def test_tiny_problems_give_finite_predictions(model, n, p):
    source, target, response, _ = planted(n, p)
    assert np.isfinite(predict(model, source, target, response)).all()


@every_model
def test_nothing_to_learn_gives_a_constant(model):
    source, target, response, _ = planted(20, 30)
    assert_allclose(predict(model, source, target, np.full(20, 0.3)), 0.3)
    flat = predict(model, np.ones_like(source), target, response)
    assert np.ptp(flat) < 1e-12
    assert abs(flat[0] - response.mean()) < response.std()


@every_model
def test_models_travel_to_workers(model):
    source, target, response, _ = planted(20, 30)
    (sent,) = pickle.loads(pickle.dumps(MODELS[model])).predict(
        Design(source, [target]), response, 0
    )
    assert_array_equal(sent, predict(model, source, target, response))


def test_ridge_on_orthogonal_features_is_not_left_to_rounding():
    source, target, response, _ = planted()
    axes = np.linalg.svd(source - source.mean(axis=0))[2][:10].T
    expected = predict("ridge", source @ axes, target @ axes, response)
    assert_allclose(predict("ridge", (source + 3) @ axes, (target + 3) @ axes, response), expected)


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_single_precision_follows_the_same_path(l1_ratio, monkeypatch):
    (source, target, response, _), folds = planted(150, 1001), np.arange(150) % 10
    single = elastic_net.walk_path(Design(source), response, l1_ratio, folds)
    monkeypatch.setattr(elastic_net, "MAX_FLOAT64_VALUES", np.inf)
    double = elastic_net.walk_path(Design(source), response, l1_ratio, folds)
    best = single.errors.argmin()
    assert double.errors[best] < 1.002 * double.errors.min()
    difference = target @ (single.coefficients[best] - double.coefficients[best])
    assert 0 < np.abs(difference).max() < 0.005


def test_the_lasso_is_often_empty_on_noise():
    design, draw = Design(planted()[0]), np.random.default_rng(2)
    fits = [MODELS["lasso"].fit(design, draw.normal(size=60), 0) for _ in range(30)]
    assert sum(not fit.coefficients.any() for fit in fits) >= 10


def test_replicates_cannot_vouch_for_each_other_in_the_lasso():
    source, noise = planted(40)[0].repeat(3, axis=0), np.random.default_rng(3).normal(size=40)
    apart, together = (
        np.count_nonzero(MODELS["lasso"].fit(design, noise.repeat(3), 0).coefficients)
        for design in (Design(source), Design(source, patients=np.arange(40).repeat(3)))
    )
    assert together < 10 < 25 < apart


def test_folds_are_even_and_follow_the_patient_not_the_row():
    patients = np.array([f"p{number % 35}" for number in range(50)])
    folds = assign_folds(patients, 10, 4)
    assert_array_equal(folds[35:], folds[:15])
    assert set(np.bincount(folds[:35])) == {3, 4}
    assert_array_equal(assign_folds(patients[::-1], 10, 4), folds[::-1])
    assert (assign_folds(patients, 10, 5) != folds).any()


@pytest.fixture
def own_models():
    yield
    for name in set(MODELS) - set(PAPER_MODELS):
        del MODELS[name]


def test_a_registered_regressor_is_seeded_and_leaves_the_design_alone(own_models):
    source, target, response, _ = planted()
    register_model("extra", make_pipeline(StandardScaler(copy=False), ExtraTreesRegressor(5)))
    first, again, other = (predict("extra", source, target, response, seed) for seed in (0, 0, 1))
    assert_array_equal(first, again)
    assert (first != other).any()
    assert_array_equal(source, planted()[0])


def test_mistakes_in_naming_and_registering_are_explained(own_models):
    with pytest.raises(PreciseError, match="Choose another name"):
        register_model("ridge", LinearRegression())
    with pytest.raises(PreciseError, match="must be an instance"):
        register_model("mine", LinearRegression)
    with pytest.raises(PreciseError, match="Did you mean lasso"):
        find_model("laso")


def test_the_registry_loads_neither_numba_nor_scikit_learn():
    code = (
        "import sys, precise_core.pipelines.models.registry;"
        "sys.exit(bool({'numba', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
