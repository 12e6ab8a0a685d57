import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.linear_model import Ridge

from precise_core import register_model, register_step, run_scan, score_scan
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gene_sets import save_gene_list
from precise_core.cohorts.responses import Measure
from precise_core.errors import PreciseError
from precise_core.pipelines.frozen_pipeline import why_not_frozen
from precise_core.scan import engine
from precise_core.scan.grid import GUIDELINE
from precise_core.scan.result import ScanResult
from precise_core.study import Pipeline, Recipe, ScanGrid, Study
from precise_core.workflows.scan import find_scan, scan_for

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1" / "scan"
DRUG = Recipe(drug="Drug")
ONE = ScanGrid(
    response=("none",), homogenizer=("none",), genes=("all",), features=("none",), model=("ridge",)
)


@pytest.fixture
def fitted(monkeypatch):
    """Collects every route that this process runs."""
    routes, run_routes = [], engine.run_routes
    monkeypatch.setattr(
        engine, "run_routes", lambda b, new: routes.extend(new) or run_routes(b, new)
    )
    return routes


def test_a_larger_grid_runs_only_what_is_new(small, fitted):
    larger = GUIDELINE.change(model=("linear", "ridge"))
    first = run_scan(*small, "drug", GUIDELINE)
    assert find_scan(*small, DRUG, larger).n_pending == 35
    second = run_scan("lines", "trial", Study(drug="Drug", method="precise", n_factors=9), larger)
    assert (len(fitted), second.n_pending) == (70, 0)
    assert_allclose(second.predictions[second.pipelines["model"] == "linear"], first.predictions)


def test_changed_data_or_seed_never_shows_a_stored_result(oracle, small):
    source, target = small
    run_scan(source, target, DRUG, ONE)
    edited = oracle("in_target")
    edited.iloc[3, 200] += 0.001
    assert find_scan(source, target, DRUG, ONE).n_pending == 0
    assert find_scan(source, Cohort.from_frame(edited, "trial"), DRUG, ONE).n_pending == 1
    assert find_scan(source, target, DRUG.change(seed=1), ONE).n_pending == 1


def test_a_missing_gene_list_is_a_reason_until_it_arrives(small, home, fitted):
    (home / "genes" / "landmark.txt").unlink()
    grid = ONE.change(genes=("all", "landmarkgenes"))
    table = score_scan(run_scan(*small, DRUG, grid), small[1], "responder").table
    assert table["status"].tolist() == ["done", "failed"]
    assert table.loc[1, ["auc", "p_adjusted"]].isna().all()
    assert "import-genes landmark" in table.loc[1, "reason"]
    save_gene_list("landmark", small[0].genes[:50])
    assert run_scan(*small, DRUG, grid).has_predictions.all()
    assert [route.matrix.genes.name for route in fitted].count("all") == 1


@pytest.mark.parametrize("damage", [lambda b: b[:100], lambda b: b[:400] + b"!" + b[401:]])
def test_a_damaged_checkpoint_is_computed_again(small, damage):
    before = run_scan(*small, DRUG, GUIDELINE)
    folder = scan_for(*small, DRUG).checkpoints.folder
    [file] = folder.glob("*.npz")
    file.write_bytes(damage(file.read_bytes()))
    (folder / "about.json").write_text("{")
    assert find_scan(*small, DRUG, GUIDELINE).n_pending == 35
    assert_frame_equal(run_scan(*small, DRUG, GUIDELINE).predictions, before.predictions)
    assert len(ScanResult.open(folder).pipelines) == 35


def test_a_cancelled_scan_keeps_what_it_finished(small, fitted):
    def cancel_midway(share, message):
        if share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_scan(*small, DRUG, GUIDELINE, progress=cancel_midway)
    assert 0 < find_scan(*small, DRUG, GUIDELINE).n_pending < 35
    assert run_scan(*small, DRUG, GUIDELINE).n_pending == 0
    assert len(fitted) == 35


def test_order_of_genes_and_samples_and_direction_of_measure_do_not_matter(
    oracle, small, screened, home
):
    grid = ScanGrid(
        response=("binarization_cutoff",),
        homogenizer=("combat", "ruv"),
        genes=("pvalue",),
        features=("none",),
        model=("linear", "lasso", "rf"),
    )
    expected = run_scan(*small, DRUG, grid).predictions
    shutil.rmtree(home / "scans")
    source, target = (
        oracle(name).sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=len(name))
        for name in ("in_source", "in_target")
    )
    activity = Measure(name="activity", label="activity", higher_is_sensitive=True)
    shuffled = run_scan(screened(source, activity), target, DRUG, grid)
    assert_frame_equal(shuffled.predictions, expected, check_exact=True)


def test_added_steps_reach_worker_processes(oracle, small):
    register_step("response", "negated", lambda response: -response)
    register_step("homogenizer", "centred", lambda s, t: (s - s.mean(), t - t.mean()))
    register_step("genes", "three", lambda source, _: ["g007", "g003", "g100"])
    register_step("features", "two", lambda s, t: (s[["g003", "g100"]], t[["g003", "g100"]]))
    register_model("tikhonov", Ridge(alpha=30))
    grid = ScanGrid(
        response=("negated",),
        homogenizer=("centred", "limma"),
        genes=("three",),
        features=("two",),
        model=("tikhonov",),
    )
    result = run_scan(*small, DRUG, grid, workers=2)
    source, target = (oracle(name)[["g003", "g100"]] for name in ("in_source", "in_target"))
    line = Ridge(alpha=30).fit(source - source.mean(), oracle("in_response")["response"])
    assert_allclose(result.predictions, [line.predict(target - target.mean())] * 2, atol=1e-6)
    assert "Python code" in why_not_frozen(Pipeline(homogenizer="centred"))


def test_a_redefined_step_is_run_again_and_an_unchanged_one_is_not(small, fitted):
    grid, results = ONE.change(genes=("mine",), model=("mine",)), []
    for count, alpha in [(20, 1), (20, 1), (30, 1), (30, 500)]:
        register_step("genes", "mine", lambda source, _, count=count: source.columns[:count])
        register_model("mine", Ridge(alpha=alpha))
        results.append(run_scan(*small, DRUG, grid).predictions.iloc[0, 0])
    assert len(fitted) == len(set(results)) == 3


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda s, t: 1 / 0, "ZeroDivisionError"),
        (lambda s, t: (s, t.iloc[1:]), "shape"),
        (lambda s, t: (s, t * np.nan), "missing or infinite"),
    ],
)
def test_a_faulty_step_fails_only_its_own_pipelines(small, function, reason):
    register_step("homogenizer", "faulty", function)
    table = run_scan(*small, DRUG, ONE.change(homogenizer=("faulty", "none"))).pipelines
    assert table["status"].tolist() == ["failed", "done"]
    assert reason in table.loc[0, "reason"]


def test_bad_names_are_explained(small):
    with pytest.raises(PreciseError, match="Did you mean combat"):
        run_scan(*small, DRUG, ScanGrid(homogenizer=("kombat",)))
    with pytest.raises(PreciseError, match="built in"):
        register_step("genes", "variance", len)
    with pytest.raises(PreciseError, match="register_model"):
        register_step("model", "mine", len)


def test_three_patients_and_one_tissue():
    study = Study.of(drug="Transferin", source_subset={"column": "tissue", "values": ["breast"]})
    patients = scan_for("demo-lines", "demo-trial-a", study).problem
    assert patients.n_training < 150
    table = pd.DataFrame(patients.target[:3], columns=patients.genes)
    grid = ScanGrid(
        response=("none",), genes=("landmarkgenes",), model=("ridge",), with_precise=True
    )
    assert (run_scan("demo-lines", table, study, grid).pipelines["status"] == "done").all()


def test_a_scan_in_format_version_1_opens(tmp_path):
    scan = ScanResult.open(FIXTURE)
    assert scan.pipelines["status"].value_counts().to_dict() == {"done": 35}
    assert scan.about.simulated
    assert score_scan(scan, "demo-trial-a", "responder").best["auc"] == pytest.approx(0.845, 1e-3)
    about = shutil.copytree(FIXTURE, tmp_path / "scan") / "about.json"
    about.write_text(about.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(PreciseError, match="newer"):
        ScanResult.open(about.parent)
