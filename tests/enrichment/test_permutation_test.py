import gseapy
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError
from precise_core.evidence.enrichment import GeneProfiles, PermutationTest, running_sum
from precise_core.evidence.enrichment_sets import measured_sets
from precise_core.evidence.enrichment_walk import SetIndex, enrichment_scores

N_PATIENTS, N_MODULES, MODULE_SIZE = 60, 20, 25


@pytest.fixture(scope="module")
def modules():
    """Genes in co-expressed modules, each of which is a set, and the modules' activities."""
    rng = np.random.default_rng(0)
    activity = rng.standard_normal((N_PATIENTS, N_MODULES))
    values = np.repeat(activity, MODULE_SIZE, axis=1)
    values += 1.5 * rng.standard_normal(values.shape)
    genes = [f"G{number}" for number in range(values.shape[1])]
    table = pd.DataFrame(values, [f"P{number}" for number in range(N_PATIENTS)], genes)
    sets = {f"M{m}": tuple(genes[m * MODULE_SIZE :][:MODULE_SIZE]) for m in range(N_MODULES)}
    return table, sets, activity


def run(table, sets, scores, by_rank=False, samples=None, **options):
    profiles = GeneProfiles.of(Cohort.from_frame(table, samples=samples))
    test = PermutationTest(profiles, measured_sets({"own": sets}, profiles.genes), **options)
    found = test.test(profiles.standardise(scores, by_rank))
    return found.set_axis(test.sets.table["gene_set"])


def test_scores_running_sums_and_leading_edges_equal_gseapys(modules):
    table, sets, activity = modules
    rng = np.random.default_rng(1)
    overlapping = {f"R{n}": tuple(rng.choice(table.columns, 15 + 5 * n, False)) for n in range(30)}
    sets = sets | overlapping
    phenotype = pd.Series(activity[:, 0] - activity[:, 1], table.index)
    ranking = table.corrwith(phenotype)
    lists = {name: list(map(str, genes)) for name, genes in sets.items()}
    theirs = gseapy.prerank(ranking, lists, permutation_num=10, threads=1).results

    ours = run(table, sets, phenotype, permutations=20)

    assert len(theirs) == len(ours) == 50
    for name, expected in theirs.items():
        walk = running_sum(ranking, ranking.index.get_indexer(sets[name]))
        assert ours.loc[name, "es"] == pytest.approx(expected["es"], abs=1e-6)
        np.testing.assert_allclose(walk["running_sum"], expected["RES"], atol=1e-9)
        assert set(walk.index[walk["leading_edge"]]) == set(expected["lead_genes"].split(";"))


def test_the_walk_agrees_with_the_drawn_sum_on_tied_metrics():
    rng = np.random.default_rng(2)
    metrics = rng.integers(-4, 5, (10, 211)) / 4
    members = [rng.choice(211, size, replace=False) for size in (7, 30, 210)]
    walks = [
        [running_sum(pd.Series(row), own)["running_sum"] for own in members] for row in metrics
    ]
    peaks = [[walk.abs().max() for walk in row] for row in walks]
    scores = enrichment_scores(metrics, SetIndex.of(members, 211))
    np.testing.assert_allclose(np.abs(scores), peaks, atol=1e-6)


@pytest.mark.parametrize("by_rank", [False, True])
def test_p_values_are_uniform_for_a_random_phenotype_on_coexpressed_genes(modules, by_rank):
    table, sets, _ = modules
    phenotypes = np.random.default_rng(3).exponential(size=(60, N_PATIENTS))
    found = [
        run(table, sets, own, by_rank, permutations=300, seed=n) for n, own in enumerate(phenotypes)
    ]
    p = np.concatenate([one["p"] for one in found])
    assert stats.kstest(p, "uniform").pvalue > 0.01
    assert 0.03 < np.mean(p <= 0.05) < 0.07
    assert np.mean([one["fdr"] <= 0.05 for one in found]) < 0.02


def test_permuting_genes_would_overstate_the_same_null(modules):
    table, sets, _ = modules
    phenotype = pd.Series(np.random.default_rng(3).normal(size=N_PATIENTS), table.index)
    lists = {name: list(genes) for name, genes in sets.items()}
    theirs = gseapy.prerank(table.corrwith(phenotype), lists, permutation_num=200, threads=1)
    assert (theirs.res2d["NOM p-val"] <= 0.05).sum() >= 8
    assert (run(table, sets, phenotype)["p"] <= 0.05).sum() <= 3


def test_normalised_scores_and_rates_follow_their_definitions(modules):
    table, sets, activity = modules
    table = table.sort_index().sort_index(axis=1)
    phenotype = pd.Series(activity[:, 0] - activity[:, 1], modules[0].index)[table.index]
    found = run(table, sets, phenotype, permutations=100)
    shuffles = np.random.default_rng(0).permuted(np.tile(np.sort(phenotype), (100, 1)), axis=1)
    index = SetIndex.of([table.columns.get_indexer(sets[name]) for name in found.index], 500)
    null = pd.DataFrame(enrichment_scores(np.corrcoef(shuffles, table.T)[:100, 100:], index))
    null.columns = found.index
    for sign in (1, -1):
        own, tail = sign * found["es"][sign * found["es"] > 0], (sign * null).where(sign * null > 0)
        nes, pooled = own / tail.mean()[own.index], (tail / tail.mean()).stack().dropna()
        p = (1 + (tail[own.index] >= own).sum()) / (1 + tail[own.index].count())
        rate = nes.map(
            lambda x, n=nes, q=pooled: (1 + sum(q >= x)) / (1 + len(q)) / np.mean(n >= x)
        )
        fdr = rate[nes.sort_values().index].cummin().clip(upper=1)[own.index]
        expected = pd.DataFrame({"nes": sign * nes, "p": p, "fdr": fdr})
        np.testing.assert_allclose(found.loc[own.index, expected.columns], expected, rtol=1e-4)


@pytest.mark.parametrize("by_rank", [False, True])
def test_planted_modules_are_found_with_their_signs(modules, by_rank):
    table, sets, activity = modules
    found = run(table, sets, activity[:, 0] - activity[:, 1], by_rank)
    assert (found["nes"].idxmax(), found["nes"].idxmin()) == ("M0", "M1")
    assert found.loc[["M0", "M1"], "fdr"].max() < 0.25


def test_gene_order_sample_order_constant_genes_and_second_samples_change_nothing(modules):
    table, sets, activity = modules
    scores = pd.Series(activity[:, 2], table.index)
    seconds = (table[:9] * -3).rename(index=lambda name: f"{name}b")
    messy = pd.concat([table, seconds]).assign(FLAT=0.1).sample(frac=1, random_state=0)
    messy = messy.sample(frac=1, axis=1, random_state=1)
    samples = pd.DataFrame({"patient": messy.index.str.removesuffix("b")}, messy.index)
    found = run(messy, sets, scores.reindex(messy.index).fillna(9), samples=samples)
    pd.testing.assert_frame_equal(found, run(table, sets, scores))


def test_ranked_phenotypes_and_collections_share_one_null_exactly(modules, monkeypatch):
    table, sets, activity = modules
    halves = {"a": dict(list(sets.items())[:8]), "b": dict(list(sets.items())[8:])}
    alone = [run(table, halves["b"], own, by_rank=True) for own in activity.T[:3]]
    permuted, permute = [], PermutationTest._permute
    monkeypatch.setattr(PermutationTest, "_permute", lambda *a: permuted.append(1) or permute(*a))
    profiles = GeneProfiles.of(Cohort.from_frame(table))
    test = PermutationTest(profiles, measured_sets(halves, profiles.genes))
    for own, expected in zip(activity.T, alone, strict=False):
        np.testing.assert_array_equal(test.test(profiles.standardise(own, True))[8:], expected)
    assert len(permuted) == 1


def test_what_cannot_be_tested_is_explained(modules):
    table, sets, activity = modules
    with pytest.raises(PreciseError, match="at least 7"):
        run(table[:3], sets, activity[:3, 0])
    with pytest.raises(PreciseError, match="gene symbols"):
        run(table, {"mouse": tuple(f"g{n}" for n in range(30))}, activity[:, 0])
    with pytest.raises(PreciseError, match="same score"):
        run(table, sets, np.ones(N_PATIENTS))
