"""Against the authors' PRECISE and TRANSACT packages, and against the definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ks_2samp
from sklearn.metrics.pairwise import euclidean_distances, pairwise_kernels

from precise_core import align
from precise_core.alignment.interpolation import flow_weights, geodesic_weights, ks_along
from precise_core.alignment.kernels import Kernel


@pytest.fixture(scope="module")
def linear(oracle):
    return align(oracle("in_source"), oracle("in_target"), 15, 10)


@pytest.fixture(scope="module")
def transact(oracle):
    settings = {"kernel": "rbf", "gamma": 1 / 1200, "scale_genes": False, "n_target_factors": 20}
    return align(oracle("in_source"), oracle("in_target"), 15, 10, **settings)


def test_factor_cosines(linear, oracle):
    assert_allclose(abs(linear.factors.cosines), oracle("precise_abs_cosines", None), atol=1e-8)


def test_ks_at_every_tau(linear, oracle):
    assert_allclose(linear.vectors.ks_traces, oracle("precise_ks"), atol=1e-9)


@pytest.mark.parametrize(("name", "fixture"), [("precise", "linear"), ("transact", "transact")])
def test_vectors_and_projections(name, fixture, request, oracle):
    alignment, expected = request.getfixturevalue(fixture), oracle("precise_vectors")
    assert_allclose(alignment.similarities, expected[f"{name}_similarity"], atol=1e-8)
    assert alignment.tau.tolist() == expected[f"{name}_tau"].tolist()
    ours, theirs = np.vstack(alignment.features()), oracle(f"{name}_projections").to_numpy()
    assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-7)


def test_geodesic_flow_kernel(linear, oracle):
    source, target = linear.features("geodesic-flow")
    assert_allclose(target @ source.T, oracle("precise_gfk"), atol=1e-6)


@pytest.mark.parametrize("angle", [0, 1e-6, 0.3, np.pi / 2])
def test_flow_features_integrate_the_path(angle):
    path = geodesic_weights(angle, (np.arange(2000) + 0.5) / 2000)
    weights = flow_weights(np.array([angle]))[..., 0]
    assert_allclose(weights @ weights.T, path @ path.T / 2000, atol=1e-6)


@pytest.mark.parametrize(("n_source", "n_target"), [(3, 3), (7, 50), (300, 11)])
def test_ks_equals_scipys(n_source, n_target):
    random = np.random.default_rng(0)
    scores = random.normal(size=(2, n_source + n_target))
    scores[:, 1] = scores[:, 0]
    weights = random.normal(size=(12, 2))
    pooled = weights @ scores
    expected = ks_2samp(pooled[:, :n_source], pooled[:, n_source:], axis=1, method="asymp")
    assert_allclose(ks_along(weights, scores, n_source), expected.statistic)


@pytest.mark.parametrize("name", ["linear", "rbf", "polynomial", "cosine", "laplacian"])
def test_kernels_equal_their_definitions(name):
    a, b = np.random.default_rng(0).normal(size=(2, 6, 30))
    if name == "laplacian":
        expected = np.exp(-0.02 * euclidean_distances(a, b))
    else:
        expected = pairwise_kernels(a, b, name, filter_params=True, gamma=0.02)
    assert_allclose(Kernel(name, 0.02)(a @ b.T, (a**2).sum(1), (b**2).sum(1)), expected)
