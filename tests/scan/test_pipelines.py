from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsRegressor

from precise_core.errors import PreciseError
from precise_core.evidence.roc import auc
from precise_core.pipelines.frozen_pipeline import freeze_pipeline, why_not_frozen
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.registry import MODELS, ForestSize, register_model
from precise_core.pipelines.pipeline import predict_pipeline
from precise_core.pipelines.routes import route_of
from precise_core.pipelines.steps import resolve
from precise_core.scan.engine import as_matrix, stream_results
from precise_core.scan.grid import pipelines_of
from precise_core.scan.plan import plan_tasks
from precise_core.study import Pipeline, ScanGrid


def planned(problem, pipelines):
    found = {}
    for _, results in stream_results([(problem, pipelines)], workers=1):
        found |= results
    return as_matrix([found[pipeline] for pipeline in pipelines], len(problem.target))


def step_by_step(problem, pipeline):
    """The pipeline as written, with nothing shared or carried between coordinates."""
    response, homogenizer, genes, features, model = resolve(pipeline)

    def run(step, *arrays):
        return step.function(*arrays, *([getattr(problem, step.needs)] if step.needs else []))

    both = run(homogenizer, problem.source, problem.target)
    kept = np.sort(run(genes, both.source, problem.response))
    both = run(features, both.source[:, kept], both.target[:, kept])
    design = Design(np.ascontiguousarray(both.source), [np.ascontiguousarray(both.target)])
    return -model.predict(design, run(response, problem.response), problem.seed)[0]


def test_whole_pipelines_match_r(oracle, problem):
    runs = oracle("pipelines", index_col=None)
    binarised = runs["transform"].str.startswith("binarization")
    departs = (
        (runs["homogenizer"] == "RUV4")
        | (runs["transform"] == "binarization_cutoff")
        | (binarised & (runs["selector"] == "pvalue"))
        | ((runs["model"] == "linear") & (runs["n_features"] >= len(problem.source)))
    )
    runs = runs[~departs]
    assert len(runs) > 150
    pipelines = [
        Pipeline(response=r, homogenizer=h.lower(), genes=g, features=f, model=m)
        for r, h, g, f, m in runs.iloc[:, :5].to_numpy()
    ]
    responders = oracle("in_labels")["responder"]
    for ours, pipeline, (_, run) in zip(
        planned(problem, pipelines), pipelines, runs.iterrows(), strict=True
    ):
        assert auc(ours, responders) == pytest.approx(run["auc"], abs=1e-9), pipeline
        theirs = run[responders.index].to_numpy(float)
        if pipeline.response == "powertransform":
            assert np.corrcoef(-ours, theirs)[0, 1] > 0.9999, pipeline
        elif (pipeline.features, pipeline.model) != ("pca", "ridge"):
            assert np.abs(ours + theirs).max() < 0.01 * theirs.std(), pipeline


@pytest.mark.parametrize("model", ["linear", "ridge", "svm", "lasso", "forest", "neighbours"])
def test_sharing_never_changes_a_result(problem, model):
    MODELS["forest"] = replace(MODELS["rf"], name="forest", predict=ForestSize(20, "third").predict)
    register_model("neighbours", KNeighborsRegressor(weights="distance"))
    pipelines = pipelines_of(ScanGrid(response=("logarithm",), model=(model,)))
    for shared, pipeline in zip(planned(problem, pipelines), pipelines, strict=True):
        alone = step_by_step(problem, pipeline)
        assert np.abs(shared - alone).max() <= 1e-3 * alone.std(), pipeline


def test_a_pipeline_alone_equals_its_row_of_a_scan(problem):
    grid = ScanGrid(response=("none",), homogenizer=("none", "limma", "combat"), genes=("pvalue",))
    pipelines = pipelines_of(grid.change(model=("linear", "svm", "lasso", "rf")))
    for row, pipeline in zip(planned(problem, pipelines), pipelines, strict=True):
        assert_allclose(predict_pipeline(problem, pipeline), row, atol=1e-9, rtol=0)


def test_the_plan_makes_each_distinct_fit_once_and_the_cheap_ones_first(problem):
    everything = pipelines_of(ScanGrid())
    tasks = plan_tasks(problem, everything)
    assert sorted(p.model_dump_json() for t in tasks for p in t.pipelines) == sorted(
        p.model_dump_json() for p in everything
    )
    fits = [fit for t in tasks for fit in {route._replace(variant=None) for route in t.routes}]
    assert len(fits) == len(set(fits))
    wide = [p for p in everything if p.model == "rf" and p.features != "pca"]
    routes = [route_of(resolve(p)) for p in wide if p.genes != "landmarkgenes"]
    assert (len(routes), len({route._replace(variant=None) for route in routes})) == (315, 185)

    large = replace(problem, source=np.zeros((900, 9000)), response=np.arange(900.0))
    large = replace(large, genes=np.arange(9000), landmarks=np.arange(9000) < 900)
    tasks = plan_tasks(large, everything)
    assert "linear" in {p.model for p in tasks[0].pipelines}
    assert {p.model for p in tasks[-1].pipelines} <= {"rf", "rf_ranger"}


def test_rows_without_a_response_take_no_part(problem):
    held_out = np.arange(120) % 4 == 0
    fold = replace(problem, response=np.where(held_out, np.nan, problem.response))
    cut = replace(problem, source=problem.source[~held_out], response=problem.response[~held_out])
    pipelines = pipelines_of(ScanGrid(genes=("pvalue",), features=("none",), model=("ridge",)))
    assert_array_equal(planned(fold, pipelines), planned(cut, pipelines))


def test_a_constant_gene_changes_nothing(problem):
    wider = replace(
        problem,
        source=np.c_[problem.source, np.full(120, 0.1)],
        target=np.c_[problem.target, np.arange(30)],
        **{name: np.append(getattr(problem, name), True) for name in ("landmarks", "controls")},
        genes=np.append(problem.genes, "flat"),
    )
    pipelines = pipelines_of(ScanGrid(response=("none",), genes=("variance",), model=("svm",)))
    assert_array_equal(planned(wider, pipelines), planned(problem, pipelines))


def test_a_failed_variant_spares_the_pipelines_that_share_its_fit(problem):
    one_patient = replace(problem, target=problem.target[:1])
    plain, scaled = Pipeline(), Pipeline(features="zscore_genewise")
    assert np.isnan(planned(one_patient, [plain, scaled])).ravel().tolist() == [False, True]
    with pytest.raises(PreciseError, match="need two target samples"):
        predict_pipeline(one_patient, scaled)


def test_precise_joins_as_a_preprocessor(oracle, problem):
    assert len(pipelines_of(ScanGrid(with_precise=True))) == 4900
    scores = predict_pipeline(problem, Pipeline(homogenizer="none", features="precise"))
    assert auc(scores, oracle("in_labels")["responder"]) > 0.8


def test_frozen_pipelines_score_one_sample_as_in_the_cohort(problem):
    grid = ScanGrid(response=("none",), genes=("variance",), model=("linear", "ridge"))
    for pipeline in pipelines_of(grid.change(with_precise=True)):
        frozen = freeze_pipeline(problem, pipeline)
        expected = predict_pipeline(problem, pipeline)[7:8]
        assert_allclose(
            frozen.score(problem.target[7:8].astype(float))[:, 0], expected, atol=1e-6, rtol=0
        )


def test_pipelines_that_cannot_be_frozen_say_why(problem):
    assert not why_not_frozen(Pipeline(model="lasso"))
    with pytest.raises(PreciseError, match="'rf' has no weights"):
        freeze_pipeline(problem, Pipeline(model="rf"))
