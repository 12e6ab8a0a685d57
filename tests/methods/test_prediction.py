import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from precise_core import Pipeline, PreciseError, predict
from precise_core.pipelines.methods import fit_method
from precise_core.pipelines.training import general_sensitivity, training_set
from precise_core.study import Recipe, Study
from precise_core.workflows.prediction import gene_weights, predict_all_drugs, predict_drug


def scores(source, target, method="recommended", drug="D1", **options):
    return predict(source, target, drug, method, **options).set_index("sample")["sensitivity"]


def test_a_planted_signal_is_recovered_in_either_direction_of_measure(world, method):
    for measure in ("ln_ic50", "area"):
        found = scores(world.source(), world.target(), method, measure=measure)
        assert found.corr(world.activity[1]) > 0.75


@pytest.mark.parametrize(
    "options",
    [
        {"method": "precise", "interpolation": "geodesic-flow"},
        {"method": "precise", "regressor": "elasticnet", "remove_general_sensitivity": True},
        {"method": "precise", "regressor": "svm", "n_factors": 6},
        {"method": "precise", "regressor": KNeighborsRegressor(), "n_factors": 4},
        {"method": "transact", "kernel": "laplacian", "pool_responses": True},
        {"method": "pipeline", "pipeline": Pipeline(homogenizer="limma", features="pca")},
    ],
    ids=["flow", "elasticnet", "svm", "scikit-learn", "laplacian", "pipeline"],
)
def test_the_variants_recover_it_too_in_any_order(world, options):
    found = scores(world.source(), world.target(), **options)
    assert found.corr(world.activity[1]) > 0.7
    turned = scores(world.source(lines=world.lines[::-1]), world.tumours[::-1], **options)
    np.testing.assert_allclose(turned[found.index], found, atol=2e-3)


def test_gene_order_and_sample_order_change_nothing(world, method):
    def shuffled(table):
        return table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=len(table))

    plain = scores(world.source(), world.target(), method)
    mixed = scores(world.source(lines=shuffled(world.lines)), shuffled(world.tumours), method)
    np.testing.assert_allclose(mixed[plain.index], plain, atol=1e-7)


@pytest.mark.parametrize("adjust", [False, True])
def test_a_drug_alone_equals_that_drug_among_all(world, method, adjust):
    source, target = world.source(), world.target()
    recipe = Recipe(method=method, pool_responses=adjust, remove_general_sensitivity=adjust)
    every = predict_all_drugs(source, target, recipe)
    assert every.shape == (40, 12)
    for drug in ("D0", "D7"):
        alone = predict_drug(source, target, recipe.change(drug=drug)).sensitivity
        np.testing.assert_allclose(every[drug], alone, atol=1e-9)


def test_noise_is_not_predicted(new_world):
    correlations = []
    for seed in range(12):
        world = new_world(seed, n_drugs=1)
        noise = np.random.default_rng(seed + 100).normal(size=(len(world.table), 2))
        source = world.source(world.table.assign(ln_ic50=noise[:, 0], area=noise[:, 1]))
        correlations.append(scores(source, world.target(), drug="D0").corr(world.activity[0]))
    assert abs(np.mean(correlations)) < 0.3


def test_the_published_default_is_the_largest_screen_in_its_own_unit(world):
    table = predict(world.source(), world.target(), ["alias 1", "D1", "d2"], "ridge")
    assert table["drug"].unique().tolist() == ["D1", "D2"]
    assert (table["screen"] == "big").all() and (table["measure"] == "ln_ic50").all()
    assert "D1 (method: Ridge, z-scored genes): ln IC50 in big" in table.attrs["descriptions"][0]
    np.testing.assert_array_equal(table["predicted"], -table["sensitivity"])
    assert table["predicted"].mean() == pytest.approx(2, abs=0.3)
    first = table[table["drug"] == "D1"]
    np.testing.assert_allclose(first["percentile"], (first["sensitivity"].rank() - 0.5) * 2.5)


def test_pooling_averages_standardised_assays_and_has_no_unit(world):
    wide = world.table.query("drug == 'D1'").pivot(index="sample", columns="screen")
    assays = pd.concat([-wide["ln_ic50"], wide["area"]], axis=1)
    expected = ((assays - assays.mean()) / assays.std()).mean(axis=1)
    pooled = training_set(world.source(), Recipe(method="ridge", pool_responses=True), ["D1"])
    np.testing.assert_allclose(pooled.sensitivity["D1"].dropna(), expected)
    assert predict(world.source(), world.target(), "D1")["predicted"].isna().all()


def test_a_screen_can_be_chosen(world):
    training = training_set(world.source(), Recipe(method="ridge", screen="SMALL"), ["D1"])
    expected = -world.table.query("drug == 'D1' and screen == 'small'")["ln_ic50"]
    np.testing.assert_allclose(training.sensitivity["D1"].dropna(), expected)


def test_general_sensitivity_is_kept_out_of_the_prediction(world):
    frail = world.table["sample"].map(3 * world.line_activity[3])
    source = world.source(world.table.assign(ln_ic50=world.table["ln_ic50"] - frail))
    assert general_sensitivity(source).corr(world.line_activity[3]) > 0.9
    kept, removed = (
        scores(source, world.target(), "ridge", remove_general_sensitivity=remove)
        for remove in (False, True)
    )
    assert kept.corr(world.activity[3]) > 0.8 > 0.4 > abs(removed.corr(world.activity[3]))
    assert removed.corr(world.activity[1]) > 0.7


def test_recommended_borrows_only_from_drugs_that_share_a_target(new_world):
    world = new_world(n_drugs=6)
    table, whole = world.table, scores(world.source(), world.target())
    no_stranger = scores(world.source(table[table["drug"] != "D2"]), world.target())
    no_relative = scores(world.source(table[table["drug"] != "D5"]), world.target())
    np.testing.assert_allclose(no_stranger, whole, atol=1e-12)
    assert np.abs(no_relative - whole).max() > 0.01


def test_hidden_responses_cannot_reach_recommended(new_world):
    world = new_world(n_drugs=6)
    table = world.table.query("screen == 'big'").drop(columns="area")
    hidden = np.arange(90) < 20
    changed = table["ln_ic50"].mask(table["sample"].isin(world.lines.index[hidden]), 9.0)
    fits = [
        fit_method(source, world.target(), training_set(source, Recipe()).without(hidden), Recipe())
        for source in (world.source(table), world.source(table.assign(ln_ic50=changed)))
    ]
    np.testing.assert_allclose(fits[0].scores, fits[1].scores, atol=1e-9)


def test_one_screen_one_drug_and_three_tumours_are_enough(world, method):
    table = world.table.query("drug == 'D1' and screen == 'big'").drop(columns=["area", "screen"])
    assert scores(world.source(table), world.target(), method).corr(world.activity[1]) > 0.75
    assert scores(world.source(table), world.tumours[:3], method).nunique() == 3


def test_constant_genes_are_harmless(world, method):
    source = world.source(lines=world.lines.assign(G000=3.0))
    found = scores(source, world.tumours.assign(G001=0.1), method)
    assert found.corr(world.activity[1]) > 0.75


@pytest.mark.parametrize("name", ["recommended", "precise", "transact"])
def test_gene_weights_reproduce_the_scores(world, name):
    source, target, recipe = world.source(), world.target(), Recipe(drug="D1", method=name)
    weights = gene_weights(source, target, recipe)
    z_scores = (world.tumours - world.tumours.mean()) / world.tumours.std(ddof=0)
    expected = predict_drug(source, target, recipe).sensitivity
    assert weights.attrs["exact"] == (name != "transact")
    tolerance = 1e-8 if weights.attrs["exact"] else 0.05
    np.testing.assert_allclose(z_scores @ weights, expected - expected.mean(), atol=tolerance)


def test_settings_that_a_method_ignores_reuse_its_result(world):
    source, target = world.source(), world.target()
    first = predict_drug(source, target, Recipe(drug="D1"))
    assert predict_drug(source, target, Study(drug="d1", n_vectors=3, kernel="rbf")) is first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drug": "Alias-111"}, "Did you mean Alias-11"),
        ({"drug": []}, "at least one drug"),
        ({"method": "precis"}, "Did you mean precise"),
        ({"screen": "huge"}, "Choose from big, small"),
        ({"measure": "aera"}, "Did you mean area"),
        ({"regressor": "svm"}, "has its own regressor"),
        ({"method": "precise", "kernel": "rbf"}, "transact"),
        ({"method": "precise", "regressor": "laso"}, "Did you mean lasso"),
        ({"n_vectors": 0}, "n_vectors"),
    ],
)
def test_a_bad_choice_is_explained(world, options, message):
    with pytest.raises(PreciseError, match=message):
        scores(world.source(), world.target(), **options)


def test_unusable_drugs_are_explained_alone_and_left_out_among_all(world, method):
    table = world.table[(world.table["drug"] != "D1") | (world.table["sample"] < "L006")].copy()
    table.loc[table["drug"] == "D2", ["ln_ic50", "area"]] = 2.1
    source = world.source(table)
    with pytest.raises(PreciseError, match=r"D1 was measured in only \d of the cell lines"):
        scores(source, world.target(), method)
    with pytest.raises(PreciseError, match="same response to D2"):
        scores(source, world.target(), method, drug="D2")
    every = predict(source, world.target(), method=method)
    assert every["drug"].nunique() == 10
    assert "2 drugs with too few or constant" in every.attrs["warnings"][0]


def test_what_a_source_or_target_lacks_is_explained(world):
    with pytest.raises(PreciseError, match="has no drug responses"):
        scores(world.target(), world.target())
    with pytest.raises(PreciseError, match="precise train"):
        scores(world.source(), world.tumours[:1])
    narrow = world.source(world.table.query("drug == 'D1'"))
    with pytest.raises(PreciseError, match="10 or more drugs"):
        scores(narrow, world.target(), "ridge", remove_general_sensitivity=True)


@pytest.mark.parametrize(
    "options",
    [
        {"n_factors": 5},
        {"kernel": "rbf"},
        {"pipeline": {"model": "svm"}},
        {"method": "ridge", "interpolation": "geodesic-flow"},
        {"method": "transact", "kernel": "linear"},
    ],
    ids=str,
)
def test_an_option_that_the_method_would_ignore_is_refused(world, options):
    with pytest.raises(PreciseError, match=r"[Cc]hoose"):
        predict(world.source(), world.target(), "D1", **options)
