import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from precise_core import Library, Pipeline, PreciseError, load_model, predict, score, train

STORED = Path(__file__).parents[1] / "fixtures" / "format-1"


def counts_of(world, seed=0):
    rng = np.random.default_rng(seed)
    depths = rng.uniform(1, 6, (len(world.tumours), 1))
    counts = pd.DataFrame(rng.poisson(2**world.tumours * depths), world.tumours.index)
    return counts.set_axis(world.tumours.columns, axis=1).assign(NOT_IN_SOURCE=rng.poisson(9e3, 40))


def assert_same(alone, within):
    expected = within.set_index(["sample", "drug"]).loc[
        zip(alone["sample"], alone["drug"], strict=True)
    ]
    for column in ("sensitivity", "percentile", "predicted"):
        np.testing.assert_allclose(alone[column], expected[column], atol=1e-6, rtol=0)


@pytest.mark.parametrize("scale", ["log2", "linear", "counts"])
def test_a_patient_alone_scores_as_within_the_cohort(world, method, scale, tmp_path):
    raw = {"log2": world.tumours, "linear": 2**world.tumours, "counts": counts_of(world)}[scale]
    target, drugs = world.target(raw.astype(np.float32), scale=scale), ["D1", "D2"]
    train(world.source(), target, drugs, method, out=tmp_path / "model")
    model, within = load_model(tmp_path / "model"), predict(world.source(), target, drugs, method)
    for row in (0, 17):
        assert_same(score(model, raw.iloc[row].iloc[::-1]), within)
    assert_same(score(model, raw), within)
    assert_same(score(model, target), within)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "precise", "interpolation": "geodesic-flow", "scale_genes": True},
        {"method": "transact", "regressor": "elasticnet"},
        {"method": "pipeline", "pipeline": Pipeline(homogenizer="quantile", features="pca")},
    ],
    ids=["flow", "elasticnet", "pipeline"],
)
def test_so_do_the_variants(world, options, tmp_path):
    train(world.source(), world.target(), "D1", out=tmp_path / "model", **options)
    within = predict(world.source(), world.target(), "D1", **options)
    assert_same(score(tmp_path / "model", world.tumours[3:4]), within)


@pytest.mark.parametrize(
    ("drug", "options", "reason"),
    [
        ("D1", {"method": "pipeline", "pipeline": Pipeline(model="rf")}, "no weights to store"),
        (["D1", "D2"], {"method": "pipeline"}, "one model for each"),
        ("D1", {"method": "precise", "regressor": "svm"}, "Choose ridge, elasticnet or lasso"),
    ],
)
def test_what_cannot_be_frozen_says_why(world, drug, options, reason):
    with pytest.raises(PreciseError, match=f"cannot be frozen.*{reason}"):
        train(world.source(), world.target(), drug, **options)


def test_new_patients_are_scored_well_whatever_their_depth_or_a_few_absent_genes(world):
    counts = counts_of(world)
    model = train(world.source(), world.target(counts[:25], scale="counts"), "D1")
    later = score(model, counts[25:])["sensitivity"]
    assert np.corrcoef(later, world.activity[1][25:])[0, 1] > 0.8
    np.testing.assert_allclose(score(model, counts[25:] * 20)["sensitivity"], later, atol=0.01)
    idle = model.scorer.genes[np.abs(model.scorer.weights[:, 0]).argmin()]
    gapped = score(model, counts[25:].drop(columns=[idle, "NOT_IN_SOURCE"]))
    np.testing.assert_allclose(gapped["sensitivity"], later, atol=0.05)
    assert "1 of the 120 genes are missing" in gapped.attrs["warnings"][0]


def test_far_samples_are_refused_with_the_reason(world):
    model, sample = train(world.source(), world.target(), "D1"), world.tumours[:1]
    heaviest = model.scorer.genes[np.argsort(-np.abs(model.scorer.weights[:, 0]))[:8]]
    other_platform = sample + np.resize([3, -3], 120)
    for table, reason in [
        (2**sample, "another scale"),
        (sample - sample.to_numpy().mean(), "another scale"),
        (other_platform, "another platform"),
        (sample.iloc[:, :90], "30 of the model's 120 genes are missing"),
        (sample.drop(columns=heaviest), "of the weight for D1"),
        (sample.T, "120 of the model's 120 genes are missing"),
    ]:
        with pytest.raises(PreciseError, match=f"is refused.*{reason}"):
            score(model, table)
    with pytest.raises(PreciseError, match="no reference to normalise"):
        score(model, sample.round(), scale="counts")
    assert len(score(model, 2**sample - 1, scale="linear")) == 1
    mixed = pd.concat([other_platform, world.tumours[1:4]])
    with pytest.raises(PreciseError, match=r"T000 is refused.*--skip-refused"):
        score(model, mixed)
    rest = score(model, mixed, skip_refused=True)
    assert rest["sample"].tolist() == ["T001", "T002", "T003"]
    assert "T000 is refused" in rest.attrs["warnings"][-1]


def test_a_pipeline_refuses_a_sample_without_the_genes_that_it_rests_on(world):
    options = {"method": "pipeline", "pipeline": Pipeline(homogenizer="limma", model="lasso")}
    model, sample = train(world.source(), world.target(), "D1", **options), world.tumours[:1]
    genes = model.scorer.genes[np.argsort(-np.abs(model.scorer.weights[:, 0]))]
    assert len(score(model, sample.drop(columns=genes[-8:]))) == 1
    with pytest.raises(PreciseError, match="of the weight for D1"):
        score(model, sample.drop(columns=genes[:8]))


def test_counts_that_were_normalised_as_another_batch_are_refused(world):
    counts = counts_of(world)
    model = train(world.source(), world.target(counts[:25], scale="counts"), "D1")
    with pytest.raises(PreciseError, match="Give the raw counts"):
        score(model, world.target(counts[25:], scale="counts"))


def test_the_file_has_no_pickle_and_no_sample_id(world, tmp_path):
    train(world.source(), world.target(), "D1", "transact", out=tmp_path / "model")
    with np.load(tmp_path / "model", allow_pickle=False) as stored:
        arrays = dict(stored)
    assert json.loads(arrays["manifest"].item())["format_version"] == 1
    assert not any("T001" in str(a.tolist()) for a in arrays.values() if a.dtype.kind in "SU")


def test_a_damaged_foreign_or_newer_file_is_explained(world, tmp_path):
    path = tmp_path / "model.npz"
    with pytest.raises(PreciseError, match="Check the path"):
        load_model(path)
    train(world.source(), world.target(), "D1", out=path)
    whole = path.read_bytes()
    for content in (b"", b"gene,a\n", whole[:2000], whole[:2000] + bytes(50) + whole[2050:]):
        path.write_bytes(content)
        with pytest.raises(PreciseError, match="not a model, or it is damaged"):
            load_model(path)
    np.savez(path, manifest=np.array([{}], dtype=object))
    with pytest.raises(PreciseError, match="not a model"):
        load_model(path)
    np.savez(path, manifest=b'{"format_version": 2}')
    with pytest.raises(PreciseError, match="newer"):
        load_model(path)


@pytest.mark.parametrize("name", ["recommended", "transact"])
def test_a_model_in_format_1_keeps_its_scores(name):
    expected = pd.read_csv(STORED / "model-scores.csv", index_col="sample")[name]
    counts = pd.read_csv(STORED / "model-samples.csv", index_col="sample")
    found = score(STORED / f"{name}.model", counts)
    np.testing.assert_allclose(found["sensitivity"], expected, atol=1e-6)


def test_predict_train_and_score_from_the_command_line(precise, tmp_path):
    common = ["demo-lines", "demo-trial-a", "--drug", "transferin", "--drug", "Feeblinib"]
    common += ["--method", "precise", "--vectors", "10", "--out"]
    run = precise("predict", *common, tmp_path / "cohort.csv")
    assert "ln IC50 in screen 1" in run.out and "beyond the top tested dose" in run.err
    assert precise("train", *common, tmp_path / "model").code == 0
    Library().open("demo-trial-a").expression[5:6].T.to_csv(tmp_path / "one.csv")
    arguments = [tmp_path / "model", "--expression", tmp_path / "one.csv"]
    run = precise("score", *arguments, "--out", tmp_path / "alone.csv")
    assert run.code == 0 and "missing" not in run.err
    within, alone = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("cohort", "alone"))
    assert list(within)[:4] == ["sample", "drug", "sensitivity", "percentile"]
    assert list(alone) == list(within) and (alone["data"] == "simulated").all()
    assert_same(alone, within)
    run = precise("predict", "demo-lines", "demo-tumours", "--out", tmp_path / "none.csv")
    assert run.code == 1 and "--all-drugs" in run.err
