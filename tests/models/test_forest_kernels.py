import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestRegressor

from precise_core import PreciseError
from precise_core.pipelines.models import lanes, splits
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.forest import MAX_SAMPLES, predict_forest


@njit
def best_split(search, codes, size, n_genes, count, bits):
    return splits.best_split(search, codes, size, n_genes, count, bits)


def gain(totals, counts, left):
    n_left = counts[left].sum()
    return totals[left].sum() ** 2 / max(n_left * (counts.sum() - n_left), 1)


@pytest.mark.parametrize("n_genes", [1, 3, 16, 17, 70])
@pytest.mark.parametrize("size", [2, 5, 19, 32, 33, 150])
def test_the_split_found_is_the_best_of_an_exhaustive_search(size, n_genes):
    draw = np.random.default_rng([size, n_genes])
    stride = n_genes + lanes.WIDTH
    for _ in range(3):
        codes = (4 * draw.integers(64, size=(size, stride))).astype(np.uint8)
        counts, response = draw.integers(1, 4, size), np.sort(draw.normal(size=size))
        centred = counts * (response - np.average(response, weights=counts))
        totals = np.diff(np.rint(2000 * centred.cumsum()), prepend=0).astype(int)
        count = int(counts.sum())
        search = splits.new_search(size)
        search.offsets[:] = np.arange(size) * stride
        search.tallies[:] = (totals << count.bit_length()) + counts
        gene, code = best_split(search, codes.ravel(), size, n_genes, count, count.bit_length())
        best = max(
            gain(totals, counts, column <= value)
            for column in codes.T[:n_genes]
            for value in np.unique(column)
        )
        found = gain(totals, counts, codes[:, gene] <= code) if gene >= 0 else 0
        assert gene < n_genes
        assert found == pytest.approx(best, rel=1e-4)
        assert not search.histogram.any()


@pytest.mark.parametrize(("n_genes", "n_candidates"), [(10, 3), (200, 14), (200, 66), (600, 24)])
def test_one_decisive_gene_weighs_as_it_does_in_scikit_learn(n_genes, n_candidates):
    """How far a forest follows one gene depends on how often that gene is a candidate."""
    draw = np.random.default_rng(0)
    source, target = draw.normal(size=(150, n_genes)), draw.normal(size=(100, n_genes))
    response = (source[:, 5] > 0).astype(float)
    (ours,) = predict_forest(Design(source, [target]), response, 4000, n_candidates, 0)
    peer = RandomForestRegressor(
        250, max_features=n_candidates, min_samples_split=4, random_state=0
    )
    theirs = peer.fit(source, response).predict(target)
    high = target[:, 5] > 0
    ours_gap, their_gap = (one[high].mean() - one[~high].mean() for one in (ours, theirs))
    assert ours_gap == pytest.approx(their_gap, abs=0.06)


def test_targets_are_routed_by_the_midpoint_of_the_raw_values():
    source = np.repeat([0.0, 1.0, 101.0], 30)[:, None]
    response = np.repeat([0.0, 5.0, 9.0], 30)
    target = np.array([[-50, 0.49, 0.51, 50.9, 51.1, 1e6]]).T
    (predicted,) = predict_forest(Design(source, [target]), response, 50, 1, 0)
    assert_allclose(predicted, [0, 0, 5, 5, 9, 9], atol=1e-9)


def test_five_rows_are_not_split_and_six_are():
    def spread(n):
        values = np.arange(n, dtype=float)[:, None]
        return np.ptp(predict_forest(Design(values, [values]), values[:, 0], 50, 1, 0)[0])

    assert spread(5) == 0
    assert spread(6) > 1


def test_a_rising_and_a_falling_gene_win_ties_equally_often():
    rising = np.arange(12.0)
    source = np.column_stack([rising, -rising] * 20)
    response, probe = (rising > 5).astype(float), np.full((1, 40), 99.0)
    (predicted,) = predict_forest(Design(source, [probe]), response, 4000, 20, 0)
    assert predicted[0] == pytest.approx(0.5, abs=0.04)


def test_the_seed_decides_the_forest(problem, response):
    first, again, other = (
        predict_forest(problem("wide"), response, 30, 100, seed)[0] for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert (first != other).all()


def test_the_largest_source_overflows_no_tally_and_a_larger_is_refused():
    source = np.random.default_rng(0).uniform(-1, 1, (MAX_SAMPLES + 1, 2))
    response, target = np.sign(source[:, 0]) * 1e9, np.array([[-0.1, 0], [0.1, 0]])
    (predicted,) = predict_forest(Design(source[1:], [target]), response[1:], 5, 2, 0)
    assert_allclose(predicted, [-1e9, 1e9])
    with pytest.raises(PreciseError, match="at most 16,000"):
        predict_forest(Design(source, [target]), response, 5, 2, 0)
