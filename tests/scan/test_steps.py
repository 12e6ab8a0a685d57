import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from precise_core.errors import PreciseError
from precise_core.pipelines import gene_filters, homogenizers, preprocessors
from precise_core.pipelines import response_transforms as transforms
from precise_core.pipelines.row_maps import CumulativeShare

RESPONSES = ["response", "response_positive", "response_skewed", "response_tied"]


@pytest.fixture(scope="module")
def cohorts(oracle):
    return oracle("in_source").to_numpy(), oracle("in_target").to_numpy()


def pooled(adjusted):
    return np.vstack([adjusted.source, adjusted.target])


@pytest.mark.parametrize("name", RESPONSES)
def test_response_transforms_match_r(oracle, name):
    response, expected = oracle("in_response")[name].to_numpy(), oracle("response_transforms")
    assert_allclose(transforms.logarithm(response), expected[f"{name}.logarithm"], atol=1e-8)
    assert_array_equal(transforms.median_split(response), expected[f"{name}.cutoff_current"])
    assert_array_equal(transforms.kmeans_split(response), expected[f"{name}.kmeans_best"])
    ours, plain_power = transforms.power_transform(response), expected[f"{name}.powertransform"]
    assert_allclose(np.polyval(np.polyfit(ours, plain_power, 1), ours), plain_power, atol=1e-4)
    assert (np.diff(ours[response.argsort()]) >= 0).all()


def test_a_minimum_of_zero_is_shifted():
    assert_allclose(transforms.logarithm(np.array([0.0, 1.0])), [0, np.log(2)])


def test_a_median_at_the_minimum_still_splits():
    assert_array_equal(transforms.median_split(np.array([1.0, 1, 1, 2])), [0, 0, 0, 1])


@pytest.mark.parametrize("name", ["combat", "limma", "quantile", "yugene"])
def test_homogenizers_match_r(oracle, cohorts, name):
    tolerance = 1e-9 if name == "yugene" else 1e-7
    ours = pooled(getattr(homogenizers, name)(*cohorts))
    assert_allclose(ours, oracle(f"hom_{name}"), atol=tolerance, rtol=0)


def test_ties_match_r(oracle):
    ties = oracle("in_ties").to_numpy(dtype=float)
    for name, tolerance in [("quantile", 1e-7), ("yugene", 1e-9)]:
        ours = pooled(getattr(homogenizers, name)(ties[:5], ties[5:]))
        assert_allclose(ours, oracle(f"ties_{name}"), atol=tolerance, rtol=0)


@pytest.mark.parametrize(
    ("controls", "expected"),
    [("housekeeping_wide", "hom_ruv_hk160"), ("housekeeping", "hom_ruv_hk40_svd")],
)
def test_ruv_matches_r(oracle, cohorts, controls, expected):
    mask = oracle("in_genes")[controls].to_numpy(bool)
    assert_allclose(pooled(homogenizers.ruv(*cohorts, mask)), oracle(expected), atol=1e-7, rtol=0)


def test_ruv4_subtracts_the_factors_that_r_finds(oracle, cohorts):
    flags = oracle("in_genes").astype(bool)
    unwanted = oracle("ruv4_w").to_numpy() @ oracle("ruv4_coefficients").to_numpy()[:, 1:].T
    ours = pooled(homogenizers.ruv4(*cohorts, flags["housekeeping"].to_numpy()))
    assert_allclose(ours, np.vstack(cohorts) - unwanted, atol=1e-7, rtol=0)
    other = pooled(homogenizers.ruv4(*cohorts, flags["housekeeping_wide"].to_numpy()))
    assert np.abs(other - ours).max() > 0.01


def test_ruv_explains_too_few_controls(cohorts):
    with pytest.raises(PreciseError, match="housekeeping genes, and the cohorts share 5"):
        homogenizers.ruv(*cohorts, np.arange(300) < 5)


def test_combat_leaves_a_constant_gene_alone(cohorts):
    source, target = cohorts
    wider = homogenizers.combat(np.c_[source, source[:, 0]], np.c_[target, np.full(30, 0.1)])
    assert_array_equal(wider.source[:, -1], source[:, 0])
    assert_allclose(pooled(wider)[:, :-1], pooled(homogenizers.combat(source, target)))


def test_combat_only_shifts_for_one_patient(cohorts):
    source, target = cohorts
    adjusted = homogenizers.combat(source, target[:1] + 5)
    assert (adjusted.target_map.scale == 1).all()
    assert abs(adjusted.target.mean() - adjusted.source.mean()) < 0.5


def test_yugene_of_an_empty_sample_is_finite():
    assert_array_equal(CumulativeShare()(np.zeros((1, 4))), np.zeros((1, 4)))


def test_gene_filters_match_r(oracle, cohorts):
    response, genes = oracle("in_response")["response"].to_numpy(), oracle("in_source").columns
    expected = oracle("selected_genes")
    assert_array_equal(genes[gene_filters.most_variable(cohorts[0], response)], expected.variance)
    assert_array_equal(genes[gene_filters.most_significant(cohorts[0], response)], expected.pvalue)
    p_values = gene_filters.extreme_group_p_values(cohorts[0], response)
    assert_allclose(p_values, oracle("gene_statistics")["welch_p"], atol=1e-8, rtol=0)


def test_genes_constant_in_both_extreme_groups_get_a_p_value():
    source = np.array([[1.0, 0], [1, 0], [1, 2], [1, 2]])
    assert_array_equal(gene_filters.extreme_group_p_values(source, np.arange(4.0)), [1, 0])


def test_pca_matches_r(oracle, cohorts):
    ours, expected = pooled(preprocessors.pca(*cohorts)), oracle("pca_scores").to_numpy()
    assert_allclose(ours * np.sign(ours[0] * expected[0]), expected, atol=1e-7, rtol=0)


def test_gene_scores_of_a_constant_gene_are_zero(cohorts):
    source, target = cohorts
    scores = preprocessors.gene_scores(source, np.c_[target[:, 1:], np.full(30, 0.1)]).target
    assert_allclose(scores[:, -1], 0, atol=1e-12)
    assert_allclose(scores[:, :-1].std(axis=0, ddof=1), 1)
