import socket

import numpy as np
import pandas as pd
import pytest

from precise_core import Library, PreciseError, enrich, enrich_predictor
from precise_core.cohorts.gene_sets import gene_sets, save_gene_sets
from precise_core.cohorts.simulated_truth import PROGRAMMES, programmes_in
from precise_core.evidence.enrichment_sets import measured_sets
from precise_core.evidence.enrichment_weights import over_represented
from precise_core.figures.enrichment import agreement_chart, enrichment_heatmap
from precise_core.figures.enrichment_genes import running_sum_chart

DEMO = ("demo-lines", "demo-tumours")
SETS = {p.name: next(s for s in p.gene_sets if s.startswith("HALLMARK")) for p in PROGRAMMES}


@pytest.fixture(scope="module")
def result():
    return enrich(*DEMO, n_factors=11, n_vectors=11)


def test_shared_programmes_top_both_sides_and_tumour_ones_the_low_target_vectors(result):
    table = result.table[result.table["side"] != "consensus"]
    peaks = table.loc[table["nes"].abs().groupby([table["side"], table["gene_set"]]).idxmax()]
    peaks = peaks.set_index(["side", "gene_set"])
    for name in programmes_in("culture", "tumour"):
        assert peaks.loc[(slice(None), SETS[name]), "vector"].max() <= 8, name
    for name in ("immune cells", "stroma"):
        assert peaks.loc[("target", SETS[name]), "vector"] > 8, name
        assert peaks.loc[("target", SETS[name]), "fdr"] <= 0.25, name
    agreement = result.agreement.set_index("vector")["spearman"]
    assert agreement.loc[:8].mean() > agreement.loc[9:].mean()


def test_in_their_own_samples_the_models_show_no_immune_cells_and_agree_only_where_planted():
    result = enrich(*DEMO, n_factors=11, n_vectors=11, by_rank=True, source_in_models=True)
    immune = result.table[result.table["gene_set"] == SETS["immune cells"]]
    strongest = immune["es"].abs().groupby(immune["side"]).max()
    assert strongest["target"] > 0.9 > 0.6 > strongest["source"]
    agreement = result.agreement.set_index("vector")["spearman"]
    assert agreement.loc[:8].min() > agreement.loc[9:].max()
    assert result.samples_of("source") == "420 cell lines"


def test_agreement_is_spearmans_correlation(result):
    last = result.table[result.table["vector"] == 11].pivot(index="gene_set", columns="side")["nes"]
    expected = last["source"].corr(last["target"], "spearman")
    assert result.agreement["spearman"].iloc[-1] == pytest.approx(expected)


def test_the_drawn_sum_peaks_at_the_tables_score(result):
    for row in result.table.sample(12, random_state=0).itertuples():
        chart = running_sum_chart(result, row.vector, row.side, row.gene_set, row.collection)
        line = chart.figure.data[0].y
        assert line[np.abs(line).argmax()] == pytest.approx(row.es, abs=1e-5)


def test_the_heatmap_leaves_exactly_the_insignificant_cells_blank(result):
    figure = enrichment_heatmap(result, fdr=0.1, n_sets=50).figure
    for panel, side in zip(figure.data, ("source", "target", "consensus"), strict=True):
        passing = result.table.query(f"side == '{side}' and fdr <= 0.1")["nes"]
        drawn = panel.z[~np.isnan(panel.z)]
        assert len(passing) > 0
        np.testing.assert_allclose(np.sort(drawn), np.sort(passing), rtol=1e-6)
    assert enrichment_heatmap(result, fdr=0).title.startswith("No gene set")


def test_tables_in_any_order_give_the_same_result(result):
    lines, tumours = (Library().open(name).expression for name in DEMO)
    shuffled = enrich(lines[::-1], tumours.iloc[::-1, ::-1], n_factors=11, n_vectors=2)
    expected = result.table[result.table["vector"] <= 2]
    pd.testing.assert_frame_equal(shuffled.table, expected, atol=5e-3)


def test_a_users_collection_is_read_afresh_and_its_names_stay_text():
    hallmark = gene_sets("hallmark")
    for name in ("<b>first</b>", "%{x}"):
        save_gene_sets("mine", {name: hallmark["HALLMARK_E2F_TARGETS"]})
        result = enrich(*DEMO, "mine", n_vectors=2, by_rank=True)
        assert set(result.table["gene_set"]) == {name}
        assert name not in enrichment_heatmap(result, fdr=1).figure.layout.yaxis.ticktext[0]
        assert agreement_chart(result).data["spearman"].isna().all()


def test_a_kernel_has_correlated_genes_but_no_weights(result):
    genes = enrich(*DEMO, kernel="rbf", n_vectors=1, by_rank=True).genes(1, "target")
    assert genes["correlation"].abs().max() > 0.5
    assert genes["weight"].isna().all()
    assert np.linalg.norm(result.genes(1, "target")["weight"]) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("test", ["prerank", "overlap"])
def test_a_predictors_weights_point_to_its_programme_without_a_network(test, monkeypatch, tmp_path):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("went online"))
    monkeypatch.chdir(tmp_path)
    for drug, programme, direction in (
        ("Hormonix", "oestrogen response", "sensitive"),
        ("Repairstop", "DNA repair", "resistant"),
    ):
        table = enrich_predictor(*DEMO, drug, test=test, permutations=100, method="precise").table
        best = table.loc[table["nes"].abs().idxmax()] if test == "prerank" else table.iloc[0]
        assert (best["gene_set"], best["direction"]) == (SETS[programme], direction)
    assert not list(tmp_path.iterdir())


def test_the_commands_write_what_python_gives(precise, result, tmp_path):
    out, weights = tmp_path / "sets.csv", tmp_path / "weights.csv"
    run = precise(
        "enrich", *DEMO, "--factors", 11, "--vectors", 11, "--gene-sets", "hallmark", "--out", out
    )
    written = pd.read_csv(out)
    assert run.code == 0
    assert list(written.columns[:5]) == ["vector", "side", "gene_set", "nes", "fdr"]
    assert set(written["data"]) == {"simulated"}
    np.testing.assert_allclose(written[["nes", "fdr"]], result.table[["nes", "fdr"]])

    options = ("--drug", "hormonix", "--test", "overlap", "--weights-out", weights, "--out", out)
    assert SETS["oestrogen response"] in precise("enrich-predictor", *DEMO, *options).out
    assert list(pd.read_csv(weights).columns[:2]) == ["gene", "weight"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gene_sets": "halmark"}, "Did you mean hallmark"),
        ({"gene_sets": []}, "at least one collection"),
        ({"gene_sets": {}}, "No set of custom"),
        ({"sides": ["left"]}, "Choose sides"),
        ({"permutations": 0}, "permutations"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(PreciseError, match=message):
        enrich(*DEMO, **options)


def test_the_overlap_test_corrects_for_the_sets_that_do_not_overlap():
    weights = pd.Series(np.linspace(1, 0.1, 2000), [f"G{n}" for n in range(2000)])
    sets = {f"idle{n}": tuple(weights.index[300 + 20 * n :][:20]) for n in range(50)}
    sets["hit"] = (*weights.index[:6], *weights.index[-14:])
    [row] = over_represented(weights, measured_sets({"own": sets}, weights.index)).itertuples()
    assert row.fdr == pytest.approx(51 * row.p)
