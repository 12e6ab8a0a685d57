"""The nulls, the suggested counts, variance explained and the comparison of sources."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ks_2samp

from precise_core import (
    PreciseError,
    align,
    compare_sources,
    diagnose_alignment,
    simulated_study,
)
from precise_core.alignment.centred import Centred
from precise_core.alignment.nulls import SHUFFLED, random_cosines
from precise_core.cohorts.simulated_truth import programmes_in


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("source", "setting"), [("demo-lines", "culture"), ("demo-pdx", "pdx")])
def test_suggested_vectors_are_the_planted_programmes(source, setting, seed):
    study = simulated_study(seed)
    cohorts = study.cohorts[source], study.cohorts["demo-tumours"]
    suggested = diagnose_alignment(*cohorts).suggested
    shared = programmes_in(setting, "tumour")
    assert suggested.vectors == len(shared)

    n_factors = suggested.target_factors
    loadings = align(*cohorts, n_factors, n_factors).loadings("target")
    planted = study.loadings.div(np.linalg.norm(study.loadings, axis=1), axis=0)
    shares = (planted @ loadings) ** 2
    on_top, below = (
        shares.iloc[:, : len(shared)].sum(axis=1),
        shares.iloc[:, len(shared) :].sum(axis=1),
    )
    tumour_only = [name for name in programmes_in("tumour") if name not in shared]
    assert {"immune cells", "stroma"} <= set(tumour_only)
    assert on_top[shared].min() > 0.6
    assert on_top[tumour_only].max() < 0.1
    assert below[tumour_only].min() > 0.7


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_cohorts_that_share_nothing_rarely_beat_chance(planted, kernel):
    pairs = (planted(40, 30, 400, n_shared=0, seed=seed) for seed in range(20))
    found = [diagnose_alignment(*p, n_factors=10, kernel=kernel).n_above_chance for p in pairs]
    assert np.count_nonzero(found) <= 4


def test_a_shift_of_whole_samples_neither_counts_nor_hides_what_is_shared(planted):
    random = np.random.default_rng(0)
    source, target = (
        cohort.expression + random.normal(0, 3, (cohort.n_samples, 1)) for cohort in planted()
    )
    table = diagnose_alignment(source, target, n_factors=10).table
    assert table.loc[0, "genes_shuffled"] > 0.95
    assert table.loc[1:, "above_chance"].tolist() == [True] * 4 + [False] * 5


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_shuffled_null_is_what_a_shuffled_source_gives(planted, kernel):
    source, target = (cohort.expression for cohort in planted())
    null = diagnose_alignment(source, target, n_factors=10, kernel=kernel).nulls.draws[SHUFFLED]
    random = np.random.default_rng(0)
    relabelled = (source.set_axis(random.permutation(source.columns), axis=1) for _ in range(20))
    direct = [align(table, target, 10, kernel=kernel).similarities for table in relabelled]
    assert_allclose(null.mean(axis=0), np.mean(direct, axis=0), atol=0.04)


@pytest.mark.parametrize("n_genes", [9, 60])
def test_random_cosines_are_those_of_directions_drawn_gene_by_gene(n_genes):
    random = np.random.default_rng(0)
    quick = [random_cosines((4, 7), n_genes, random) for _ in range(500)]
    direct = [np.linalg.qr(random.normal(size=(n_genes, 4))).Q[:7].T for _ in range(500)]
    sizes = (np.linalg.svd(draws, compute_uv=False)[:, 2] for draws in (quick, direct))
    assert ks_2samp(*sizes).pvalue > 0.01


def test_variance_and_its_bands_equal_a_plain_bootstrap(planted):
    source, target = planted()
    diagnosis = diagnose_alignment(source, target, n_factors=6)
    table = diagnosis.variance.query("side == 'source'")
    scores = target.values @ np.linalg.svd(source.values - source.values.mean(0)).Vh[:6].T

    def shares(rows):
        return scores[rows].var(axis=0) / target.values[rows].var(axis=0).sum()

    assert_allclose(table["share"], shares(np.arange(40)))
    resamples = [shares(rows) for rows in np.random.default_rng(1).integers(0, 40, (2000, 40))]
    assert_allclose(table[["low", "high"]].T, np.quantile(resamples, [0.01, 0.99], 0), rtol=0.2)


def test_repeated_samples_of_a_patient_do_not_narrow_the_bands(planted):
    source, target = planted()
    repeated = pd.concat([target.expression.add_suffix(f"-{n}", axis=0) for n in range(4)])
    patients = pd.DataFrame({"patient": np.tile(target.samples.index, 4)}, repeated.index)
    fourfold = target.from_frame(repeated, samples=patients)
    once, often = (diagnose_alignment(source, t, n_factors=6).variance for t in (target, fourfold))
    assert_allclose(often[["low", "high"]], once[["low", "high"]], atol=1e-9)


def test_new_counts_need_no_expression_for_their_diagnosis(planted, monkeypatch):
    cohorts = planted(seed=3)
    assert len(diagnose_alignment(*cohorts, n_factors=6).variance) == 12
    monkeypatch.setattr(Centred, "block", None)
    assert len(diagnose_alignment(*cohorts, n_factors=9).variance) == 18


def test_whole_sources_compare_as_they_align(planted):
    source, target = planted()
    curves = compare_sources([source], target, n_factors=8, equal_sizes=False).curves
    assert_allclose(curves["similarity"], align(source, target, 8).similarities, atol=1e-9)


def test_equal_sizes_remove_the_advantage_of_a_large_source(planted):
    large, target = planted(150, 100, 1000)
    small = replace(large.take(np.arange(12)), name="small")

    def lead(**options):
        ranking = compare_sources([large, small], target, n_factors=7, **options).ranking
        return (
            ranking.set_index("source")["mean_similarity"].loc[["lines", "small"]].diff(-1).iloc[0]
        )

    assert lead(equal_sizes=False) > 2 * abs(lead())


def test_the_tissue_with_the_shared_programmes_ranks_first(planted):
    (related, target), (unrelated, _) = planted(30), planted(50, seed=9)
    table = pd.concat([related.expression, unrelated.expression.add_prefix("x", axis=0)])
    tissues = pd.DataFrame({"tissue": ["breast"] * 30 + ["skin"] * 45 + ["eye"] * 5}, table.index)
    source = target.from_frame(table, samples=tissues)
    result = compare_sources(source, target, by="tissue", n_factors=7)
    assert result.ranking["source"].tolist() == ["breast", "skin"]
    assert (result.left_out, result.n_drawn) == (("eye",), 24)
    reordered = compare_sources(source.take(np.arange(80)[::-1]), target, by="tissue", n_factors=7)
    pd.testing.assert_frame_equal(reordered.curves, result.curves)
    with pytest.raises(PreciseError, match="No value of tissue has 15 samples"):
        compare_sources(source.take(np.arange(10)), target, by="tissue")


def test_breast_pdx_resemble_breast_tumours_more_than_breast_lines_do(real_library):
    result = compare_sources(["gdsc", "pdxe"], "tcga-brca", source_subset="tissue=breast")
    first, second = result.ranking.itertuples()
    assert first.source == "pdxe"
    assert first.low > second.high
