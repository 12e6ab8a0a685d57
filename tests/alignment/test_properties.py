import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from sklearn.decomposition import NMF, PCA, FactorAnalysis
from sklearn.preprocessing import StandardScaler

from precise_core import PreciseError, align
from precise_core.alignment import components, pair
from precise_core.alignment.align import align_arrays
from precise_core.alignment.centred import Centred
from precise_core.study import AlignmentOptions

VARIANTS = [
    {},
    {"scale_genes": True},
    {"factorisation": "ica"},
    {"factorisation": "nmf"},
    {"kernel": "rbf"},
    {"kernel": "laplacian"},
    {"kernel": "polynomial"},
    {"kernel": "cosine"},
]


@pytest.fixture(params=["double", "single", "krylov"])
def solver(request, monkeypatch):
    """Sends small cohorts down the path of larger ones."""
    if request.param != "double":
        monkeypatch.setattr(components, "MAX_DOUBLE_SAMPLES", 10)
    if request.param == "krylov":
        monkeypatch.setattr(components, "MAX_GRAM_SAMPLES", 10)
        monkeypatch.setattr(components, "gram", None)


def by_definition(source, target, count):
    factors = [PCA(count, svd_solver="full").fit(x).components_.T for x in (source, target)]
    return np.cos(subspace_angles(*factors))[::-1]


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_gene_order_and_sample_order_change_nothing(planted, options):
    source, target = (cohort.expression for cohort in planted())
    first = align(source, target, 8, 6, **options)
    shuffled = source.sample(frac=1, random_state=0).iloc[:, ::-1]
    second = align(shuffled, target.iloc[::-1], 8, 6, **options)
    assert_allclose(second.target_features[::-1], first.target_features, atol=1e-7)
    assert_allclose(second.factors.cosines, first.factors.cosines, atol=1e-6)
    assert second.tau.tolist() == first.tau.tolist()


@pytest.mark.parametrize("interpolation", ["consensus", "geodesic-flow"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_a_tumour_alone_has_its_features_in_the_cohort(planted, options, dtype, interpolation):
    source, target = planted(dtype=dtype)
    alignment = align(source, target, 8, 6, **options)
    projector, expected = alignment.projector(interpolation), alignment.features(interpolation)[1]
    alone = [projector.project(row)[0] for row in target.expression[alignment.genes].to_numpy()]
    assert_allclose(alone / expected.std(axis=0), expected / expected.std(axis=0), atol=3e-7)


def test_every_solver_meets_the_definition_in_any_order(planted, solver):
    source, target = (cohort.values for cohort in planted(260, 220, 1500))
    options = AlignmentOptions(n_factors=20, n_vectors=20)
    alignment = align_arrays(source, target, options)
    assert_allclose(alignment.similarities, by_definition(source, target, 20), atol=1e-6)
    assert_allclose(alignment.projector().project(target), alignment.target_features, atol=1e-9)
    reversed_rows = align_arrays(source[::-1], target[::-1], options)
    assert_allclose(reversed_rows.target_features[::-1], alignment.target_features, atol=1e-7)


def test_every_solver_finds_the_rank_of_repeated_samples(planted, solver):
    source, target = (np.tile(cohort.values, (12, 1)) for cohort in planted(9, 6))
    assert align_arrays(source, target, AlignmentOptions()).counts == (8, 5, 5)


def test_one_huge_gene_does_not_drown_the_others_in_single_precision(planted, monkeypatch):
    monkeypatch.setattr(components, "MAX_DOUBLE_SAMPLES", 10)
    source, target = (c.values * np.r_[3000, np.ones(199)] for c in planted(150, 150))
    alignment = align_arrays(source, target, AlignmentOptions(n_factors=20, n_vectors=20))
    assert_allclose(alignment.similarities, by_definition(source, target, 20), atol=1e-7)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_change_of_counts_reads_no_expression(planted, monkeypatch, kernel):
    source, target = planted(120, 120, seed=1)
    align(source, target, 10, 5, kernel=kernel)
    with monkeypatch.context() as patch:
        for method in ("__init__", "block", "rows"):
            patch.setattr(Centred, method, None)
        changed = align(source, target, 90, 60, kernel=kernel)
    options = AlignmentOptions(n_factors=90, n_vectors=60, kernel=kernel)
    afresh = align_arrays(source.values, target.values, options)
    assert_allclose(changed.target_features, afresh.target_features, atol=1e-7)


def test_an_edited_table_is_aligned_anew(planted):
    source, target = (cohort.expression.copy() for cohort in planted())
    before = align(source, target, 8, 6).similarities
    target.iloc[3, 5] += 40
    assert not np.allclose(align(source, target, 8, 6).similarities, before)


def test_loadings_have_unit_length_and_give_the_scores(planted):
    source, target = planted()
    alignment = align(source, target, 8, 6)
    expression = source.expression[alignment.genes]
    for side in ("source", "target", "consensus"):
        loadings = alignment.loadings(side)
        assert_allclose(loadings.T @ loadings, np.eye(6), atol=1e-9)
        scores = (expression - expression.mean()) @ loadings
        assert_allclose(scores, alignment.source_scores(side), atol=1e-9)


@pytest.mark.parametrize("scale_genes", [False, True])
def test_constant_genes_count_for_nothing(planted, scale_genes):
    source, target = (cohort.expression for cohort in planted())
    plain = align(source, target, 8, 6, scale_genes=scale_genes)
    padded = align(
        source.assign(X=0.1, Y=0), target.assign(X=7.3, Y=0), 8, 6, scale_genes=scale_genes
    )
    assert_allclose(padded.target_features, plain.target_features, atol=1e-9)


def test_ica_turns_the_factors_and_leaves_the_vectors(planted):
    by_pca, by_ica = (align(*planted(), 8, 6, factorisation=name) for name in ("pca", "ica"))
    assert not np.allclose(abs(by_ica.factors.cosines), abs(by_pca.factors.cosines), atol=0.05)
    assert_allclose(by_ica.target_features, by_pca.target_features, atol=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("factorisation", ["nmf", PCA(8), FactorAnalysis(8), NMF(8)], ids=str)
def test_other_factors_find_the_planted_programmes(planted, factorisation):
    alignment = align(*planted(), 8, 6, factorisation=factorisation)
    assert alignment.similarities[3] > 0.9
    assert alignment.similarities[5] < 0.5


def test_counts_adapt_to_three_samples_and_say_so(planted):
    alignment = align(*planted(n_target=3))
    assert alignment.counts == (59, 2, 2)
    assert "tumours (3 samples, 200 shared genes) has room for 2 factors" in alignment.notes[1]
    assert align(*planted(), 8, 6).notes == ()


def test_a_cohort_aligned_with_itself_keeps_its_own_vectors(planted):
    source, _ = planted()
    alignment = align(source, source, 8, 8)
    assert_allclose(alignment.similarities, 1)
    assert_allclose(alignment.source_features, alignment.target_features, atol=1e-9)


def test_the_kernel_alone_selects_transacts_published_setting():
    alignment = align("demo-lines", "demo-tumours", kernel="rbf")
    assert alignment.counts == (70, 150, 30)
    assert alignment.stock.kernel.gamma == pytest.approx(5e-4 * 1800 / len(alignment.genes))
    with pytest.raises(PreciseError, match="no weighted sum of genes"):
        alignment.loadings()


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda table: table.add_prefix("x"), {}, "0 shared genes"),
        (lambda table: table.iloc[:2], {}, "too few samples"),
        (lambda table: table * 0 + 0.1, {}, "same expression in every sample"),
        (lambda table: table.mask(table > 14), {}, "missing"),
        (lambda table: table, {"n_factors": 0}, "n_factors"),
        (lambda table: table, {"kernel": "rbf", "gamma": 1e-30}, "Leave gamma unset"),
        (lambda table: table, {"kernel": "polynomial", "gamma": 1e200}, "Leave gamma unset"),
        (lambda table: table, {"kernel": "rbf", "factorisation": "nmf"}, "linear kernel"),
        (lambda table: table, {"factorisation": StandardScaler()}, "no components_"),
    ],
)
def test_bad_input_is_explained(planted, spoil, options, message):
    source, target = planted()
    with pytest.raises(PreciseError, match=message):
        align(source, spoil(target.expression), **options)


def test_a_kernel_states_its_limit(planted, monkeypatch):
    monkeypatch.setattr(pair, "MAX_KERNEL_SAMPLES", 99)
    with pytest.raises(PreciseError, match="at most 99 samples in all, and these cohorts have 100"):
        align(*planted(seed=2), kernel="rbf")
