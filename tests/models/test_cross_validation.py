from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from streamlit.testing.v1 import AppTest

from precise_core import Cohort, Library, Measure, PreciseError, Responses, cross_validate
from precise_core.alignment.align import align_arrays
from precise_core.alignment.centred import Centred
from precise_core.alignment.counts import scales_genes
from precise_core.alignment.pair import CohortPair
from precise_core.figures.cross_validation import against_ridge_chart, held_out_chart
from precise_core.pipelines.aligned import feature_scales
from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.ridge import PENALTIES, Ridge
from precise_core.pipelines.validation.nested import fold_models
from precise_core.pipelines.validation.plain_ridge import held_out_ridge
from precise_core.pipelines.validation.realignment import OuterFold, Realigner
from precise_core.study import Recipe, Setting, Study
from precise_core.workflows import cross_validation, cross_validation_job

SMALL = {"n_factors": 6, "n_vectors": 3}
RECIPES = [
    Recipe(**SMALL),
    Recipe(**SMALL, interpolation="geodesic-flow", scale_genes=True),
    Recipe(**SMALL, kernel="rbf"),
    Recipe(**SMALL, kernel="cosine", scale_genes=False),
]
PATIENTS = np.arange(60) % 54
FOLDS = assign_folds(PATIENTS, 10, 0)


def arrays(n=60, seed=0):
    """Drugs that follow a shared programme, a programme of the lines alone, and nothing."""
    draw = np.random.default_rng(seed)
    programmes, activity = draw.normal(size=(10, 120)), draw.normal(size=(n, 4))
    lines = activity @ programmes[:4] + draw.normal(size=(n, 120)) + 5
    tumours = draw.normal(size=(45, 5)) @ programmes[[0, 1, 2, 5, 6]] + draw.normal(size=(45, 120))
    responses = activity[:, [0, 3, 1]] * [1, 1, 0] + 0.3 * draw.normal(size=(n, 3))
    responses[draw.random(responses.shape) < 0.12] = np.nan
    return lines, tumours, responses


def cohorts(lines, tumours, responses, patients=None, drugs=("shared", "own", "noise")):
    ids = [f"line{row}" for row in range(len(lines))]
    table = pd.DataFrame(responses, ids, drugs).stack().dropna()
    screen = Responses.from_table(
        table.rename_axis(["sample", "drug"]).reset_index(name="kill"),
        [Measure(name="kill", label="kill", higher_is_sensitive=True)],
    )
    samples = None if patients is None else pd.DataFrame({"patient": patients}, ids)
    source = Cohort.from_frame(
        pd.DataFrame(lines, ids), "lines", "cell-line", responses=screen, samples=samples
    )
    return source, Cohort.from_frame(pd.DataFrame(tumours), "tumours")


def realigner(lines, tumours, recipe):
    scaled = scales_genes(recipe)
    pair = CohortPair(Centred(lines, scaled=scaled), Centred(tumours, scaled=scaled))
    return Realigner(pair, recipe)


def first_model(lines, tumours, responses, recipe):
    return next(fold_models(realigner(lines, tumours, recipe), responses, PATIENTS, FOLDS))


@pytest.fixture(scope="module")
def result():
    return cross_validate(*cohorts(*arrays()), **SMALL)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_held_out_line_cannot_change_its_folds_model(recipe):
    lines, tumours, responses = arrays()
    before = first_model(lines, tumours, responses, recipe)

    def after_spoiling(row):
        spoilt_lines, spoilt_responses = lines.copy(), responses.copy()
        spoilt_lines[row] = np.random.default_rng(1).normal(0, 50, 120)
        spoilt_responses[row] = [1e3, np.nan, -1e3]
        model = first_model(spoilt_lines, tumours, spoilt_responses, recipe)
        return model.penalties, np.delete(model.predictions - before.predictions, row, axis=0)

    penalties, change = after_spoiling(np.flatnonzero(FOLDS == 0)[0])
    assert_array_equal(penalties, before.penalties)
    assert np.abs(change).max() < 1e-9
    assert np.abs(after_spoiling(np.flatnonzero(FOLDS == 1)[0])[1]).max() > 1


def test_a_held_out_line_cannot_change_its_folds_plain_ridge():
    lines, _, responses = arrays()
    before, penalties = held_out_ridge(lines @ lines.T, responses, PATIENTS, FOLDS)
    spoilt, *others = np.flatnonzero(FOLDS == 0)
    lines[spoilt], responses[spoilt] = lines[spoilt] * 100, [1e3, np.nan, -1e3]
    after, new_penalties = held_out_ridge(lines @ lines.T, responses, PATIENTS, FOLDS)
    assert_array_equal(new_penalties[0], penalties[0])
    assert_allclose(after[others], before[others], atol=1e-7)
    assert np.nanmax(np.abs(after - before)[FOLDS == 1]) > 1


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_folds_features_are_those_of_an_alignment_of_its_lines(recipe):
    (lines, tumours, _), training = arrays(), FOLDS != 0
    ours = OuterFold(realigner(lines, tumours, recipe), training).features(training)[training]
    direct = align_arrays(lines[training], tumours, recipe).features(recipe.interpolation)[0]
    assert_allclose(ours, direct * feature_scales(direct, recipe.interpolation), atol=1e-7)


def test_a_fold_equals_nested_cross_validation_done_the_slow_way():
    (lines, tumours, responses), recipe = arrays(), RECIPES[0]

    def paths(fitted):
        loadings = align_arrays(lines[fitted], tumours, recipe).loadings("consensus")
        features = lines @ loadings / (lines[fitted] @ loadings).std(axis=0)
        fits = [Ridge(features[fitted]).fit(responses[fitted], penalties=[p]) for p in PENALTIES]
        return np.array([features @ fit.weights + fit.intercepts for fit in fits])

    training = np.flatnonzero(FOLDS != 0)
    inner = assign_folds(PATIENTS[training], 10, 1)
    errors = sum(
        np.nansum((paths(training[inner != k]) - responses)[:, training[inner == k]] ** 2, axis=1)
        for k in range(10)
    )
    best, model = errors.argmin(axis=0), first_model(lines, tumours, responses, recipe)
    assert len(set(best)) > 1
    assert_array_equal(model.penalties, np.take(PENALTIES, best))
    assert_allclose(model.predictions, paths(training)[best, :, range(3)].T, atol=1e-8)


def test_plain_ridge_equals_a_refit_whose_neighbouring_penalties_are_no_better():
    lines, _, responses = arrays()
    predicted, penalties = held_out_ridge(lines @ lines.T, responses, PATIENTS, FOLDS)
    assert_array_equal(np.isnan(predicted), np.isnan(responses))
    for fold, drug in np.ndindex(10, 2):
        training, tested = fold != FOLDS, (fold == FOLDS) & ~np.isnan(responses[:, drug])
        chosen = penalties[fold, drug] / lines[training].var(axis=0).sum()
        ladder = [p for p in chosen * np.sqrt([0.1, 1, 10]) if p > 0.006]
        fit = Ridge(lines[training]).fit(responses[training][:, [drug]], PATIENTS[training], ladder)
        expected = lines[tested] @ fit.weights + fit.intercepts
        assert_allclose(predicted[tested, drug], expected[:, 0], atol=1e-8)


def test_alignment_keeps_what_is_shared_and_drops_what_is_not(result):
    table = result.table.set_index("drug")
    assert table.loc["shared", "r_low"] > 0.8
    assert table.loc["own", "r"] < 0.5 < 0.85 < table.loc["own", "r_ridge"]
    assert table.loc["noise", "r_low"] < 0
    shared = result.predictions.query("drug == 'shared'")
    assert table.loc["shared", "r"] == pytest.approx(shared["observed"].corr(shared["predicted"]))
    assert table.loc["shared", "n"] == len(shared) == np.isfinite(arrays()[2][:, 0]).sum()


def test_one_drug_in_shuffled_cohorts_equals_its_row_among_all(result):
    source, target = cohorts(*arrays())
    draw = np.random.default_rng(0)
    genes = draw.permutation(120)
    source = replace(source, values=source.values[:, genes], genes=source.genes[genes])
    shuffled = source.take(draw.permutation(60)), target.take(draw.permutation(45))
    alone = cross_validate(*shuffled, ["own", "OWN"], **SMALL)
    assert_allclose(alone.aligned, result.aligned[["own"]], atol=1e-8)
    assert_allclose(alone.ridge, result.ridge[["own"]], atol=1e-8)


def test_replicates_share_a_fold_and_count_once():
    lines, tumours, responses = arrays(30)
    tripled = lines.repeat(3, axis=0), tumours, responses.repeat(3, axis=0)
    grouped = cross_validate(*cohorts(*tripled, np.arange(30).repeat(3)), "noise", **SMALL).table
    leaky = cross_validate(*cohorts(*tripled), "noise", **SMALL).table
    assert grouped["n"].item() * 3 == leaky["n"].item()
    assert grouped["r_ridge"].item() < 0.4 < 0.9 < leaky["r_ridge"].item()


def test_the_smallest_source_and_target_adapt_their_counts():
    lines, tumours, responses = arrays(10)
    found = cross_validate(*cohorts(lines, tumours[:3], np.nan_to_num(responses)), "shared")
    assert found.table["n"].item() == 10
    assert found.table.notna().all(axis=None)


def test_a_very_large_target_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(cross_validation, "MAX_GRAM_SAMPLES", 30)
    found = cross_validate(*cohorts(*arrays()), "shared", "transact", **SMALL)
    assert found.notes == ("The folds are aligned to a random 30 of the 45 tumours of tumours.",)
    assert found.table["r"].item() > 0.7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "ridge"}, "precise and transact"),
        ({"regressor": "rf"}, "tunes ridge"),
        ({"factorisation": "nmf"}, "Choose PCA or ICA"),
        ({"drug": []}, "list of drugs is empty"),
        ({"drug": "shaerd"}, "Did you mean shared"),
    ],
)
def test_what_cannot_be_validated_is_explained(arguments, message):
    with pytest.raises(PreciseError, match=message):
        cross_validate(*cohorts(*arrays()), **arguments)


def test_charts_state_the_finding_and_keep_names_as_text(result):
    assert "PRECISE predicts shared" in held_out_chart(result, "shared", "lines", "kill").title
    assert "does not clearly predict" in held_out_chart(result, "noise", "lines", "kill").title
    sides = ("observed", "aligned", "ridge")
    renamed = {side: getattr(result, side).rename(columns={"own": "<b>"}) for side in sides}
    chart = against_ridge_chart(replace(result, **renamed), "<b>")
    assert f"keeps {1 - result.median_relative_loss:.0%}" in chart.title
    assert [list(trace.text) for trace in chart.figure.data[1:]] == [
        ["noise", "shared"],
        ["&lt;b&gt;"],
    ]


@pytest.fixture
def stored():
    for cohort in cohorts(*arrays()):
        Library().save(cohort)
    return {"source": "lines", "target": "tumours", "drug": "shared", **SMALL}


def test_the_command_writes_the_table_and_the_predictions(precise, stored, result, tmp_path):
    out, each = tmp_path / "cv.csv", tmp_path / "each.csv"
    options = ("--factors", 6, "--vectors", 3, "--out", out, "--predictions", each)
    run = precise("validate", "lines", "tumours", *options)
    assert run.code == 0, run.err
    assert result.comparison in run.out
    assert_allclose(pd.read_csv(out)["r"], result.table["r"], atol=1e-4)
    assert len(pd.read_csv(each)) == result.table["n"].sum()


def test_a_stored_run_serves_every_drug_until_it_is_damaged_or_stale(stored, result, monkeypatch):
    monkeypatch.setattr(cross_validation_job, "QUICK_SECONDS", 0)
    setting, find = Setting.of(**stored), cross_validation_job.find_validation
    path = cross_validation_job.validation_job(setting).folder / cross_validation_job.FILE_NAME
    path.parent.mkdir(parents=True)
    path.write_bytes(b"PK\x03\x04 cut short")
    assert find(setting) is None
    arguments = cross_validation_job._arguments(setting)
    cross_validation_job.run_validation(lambda *_: None, **arguments)
    assert_allclose(find(setting.change(drug="own")).table["r"], result.table["r"], atol=1e-4)
    assert find(setting.change(n_vectors=2)) is None
    Library().save(cohorts(*arrays(seed=1))[0], replace=True)
    assert find(setting) is None
    with pytest.raises(PreciseError, match="has changed"):
        cross_validation_job.run_validation(lambda *_: None, **arguments)


def test_the_panel_opens_on_a_small_result_and_offers_a_large_one(stored, monkeypatch):
    page = AppTest.from_string(
        "from pages.widgets.cross_validation import cross_validation_panel as panel; panel()",
        default_timeout=60,
    )
    page.session_state["study"] = Study.of(method="ridge", **stored)
    page.run()
    assert any("PRECISE predicts shared" in text.value for text in page.markdown)
    assert "not the predictor chosen above" in page.caption[0].value
    monkeypatch.setattr(cross_validation_job, "QUICK_SECONDS", 0)
    assert "Cross-validate every drug" in page.run().button(key="cross_validate").label
