import numpy as np
import pandas as pd
import pytest

from precise_core import Library, PreciseError
from precise_core.study import Recipe
from precise_core.workflows.patient import drug_reliability, nearest_models, profile_of
from precise_core.workflows.prediction import predict_drug


@pytest.mark.parametrize("name", ["recommended", "precise"])
def test_the_profile_agrees_with_the_prediction_and_sets_noise_apart(name):
    source, target = Library().open("demo-lines"), Library().open("demo-trial-a")
    recipe, sample = Recipe(drug="Transferin", method=name), target.samples.index[4]
    profile = profile_of(source, target, recipe, sample)
    drugs, predicted = profile.drugs, predict_drug(source, target, recipe).table
    assert drugs.at["Transferin", "percentile"] == predicted.at[sample, "percentile"]
    assert drugs["percentile"].between(drugs["low"], drugs["high"]).all()
    assert drugs.at["Transferin", "passes"] and not drugs.at["Noisomab", "passes"]
    assert drugs["passes"].is_monotonic_decreasing
    explained = profile.genes["contribution"].sum() + profile.genes.attrs["others"]
    lead = predicted.at[sample, "sensitivity"] - predicted["sensitivity"].mean()
    assert explained == pytest.approx(lead, abs=1e-6)


def test_the_interval_is_as_wide_as_another_screen_would_move_a_score(new_world):
    world = new_world(n_lines=400, n_drugs=1)
    table = world.table.query("screen == 'big'").drop(columns="area")
    recipe, target, places, errors = Recipe(drug="D0"), world.target(), [], []
    for part in range(8):
        source = world.source(table, world.lines[part::8])
        scores = predict_drug(source, target, recipe).sensitivity
        places.append(scores / scores.std())
        errors.append(drug_reliability(source, target, recipe).standard_errors / scores.std())
    claimed, seen = np.mean(np.square(errors)), np.var(places, axis=0, ddof=1).mean()
    assert 0.7 < (claimed / seen) ** 0.5 < 1.5


def test_telling_tissues_apart_does_not_pass(world):
    tissue = pd.Series(np.arange(90) % 2, world.lines.index)
    noise = np.random.default_rng(0).normal(size=len(world.table))
    table = world.table.assign(ln_ic50=5 * world.table["sample"].map(tissue) + noise)
    table = table.query("drug == 'D1'").drop(columns="area")
    lines = world.lines + np.outer(tissue, np.arange(120) < 40) * 3
    labelled = world.source(table, lines, samples=tissue.to_frame("tissue"))
    for source, passes in ((world.source(table, lines), True), (labelled, False)):
        performance = drug_reliability(source, world.target(), Recipe()).performance
        assert performance.at["D1", "passes"] == passes


def test_a_copy_of_a_line_is_nearest_to_that_line(world):
    measured = world.table.query("drug == 'D1' and screen == 'big'").set_index("sample")["ln_ic50"]
    line = measured.idxmin()
    target = world.target(pd.concat([world.tumours, world.lines.loc[[line]].set_axis(["twin"])]))
    nearest = nearest_models(world.source(), target, Recipe(drug="D1"), "twin")
    assert nearest.index[0] == line and nearest["similarity"].iloc[0] == pytest.approx(1)
    assert nearest["percentile"].iloc[0] > 99
    np.testing.assert_allclose(nearest["response"], measured[nearest.index])


def test_a_slow_method_gives_way_and_an_unknown_sample_is_explained(world):
    recipe = Recipe(drug="D1", method="pipeline")
    profile = profile_of(world.source(), world.target(), recipe, "T001")
    assert profile.recipe.method == "recommended"
    with pytest.raises(PreciseError, match="no sample 'T0001'"):
        profile_of(world.source(), world.target(), recipe, "T0001")
