from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from precise_core import Cohort, Library, Pipeline, PreciseError, ScanGrid, rank_drugs, robustness
from precise_core.figures.robustness import CHECKS
from precise_core.scan.controls import control, variations
from precise_core.scan.controls.cell_lines import CellLineScans
from precise_core.scan.scan import Scan

GRID = ScanGrid(
    response=("none", "powertransform"),
    homogenizer=("combat", "quantile"),
    genes=("pvalue",),
    features=("none", "pca"),
    model=("ridge",),
)


def checks_of(cohorts, drug="Transferin", **options):
    options = {"grid": GRID, "method": "precise", "permutations": 20, "pipelines": 3, **options}
    return robustness(*cohorts[:2], drug, others=cohorts[2:], **options)


def test_random_pipelines_rank_drugs_by_the_mean_of_their_own_scans(small):
    checks = checks_of(small, pipelines=100)
    ranking = checks.random_pipelines()
    assert (ranking.rank, ranking.n_drugs) == (1, 14)
    for drug in ("Transferin", "Noisomab"):
        scanned = checks_of(small, drug).winner().scores.table["auc"]
        assert ranking.effects[drug] == pytest.approx(scanned.mean())


@pytest.mark.parametrize(
    "options",
    [
        {"method": "precise", "regressor": "svm"},
        {"method": "pipeline", "pipeline": Pipeline(features="pca")},
    ],
)
def test_slow_methods_rank_drugs_as_they_would_in_one_go(small, options):
    checks = checks_of(small, **options)
    assert checks.drugs(wait=False) is None
    expected = rank_drugs(*small[:2], **options).set_index("drug")["auc"]
    pd.testing.assert_series_equal(
        checks.drugs().effects.sort_index(), expected.sort_index(), check_names=False
    )
    assert checks.seconds_left("drugs") == 0


def test_stopped_work_is_kept_ranks_its_finished_drugs_and_is_not_repeated(small, monkeypatch):
    def stop_halfway(share, _):
        if share > 0.5:
            raise KeyboardInterrupt

    checks = checks_of(small)
    whole = checks.seconds_left("random-pipelines")
    with pytest.raises(KeyboardInterrupt):
        checks.run("random-pipelines", stop_halfway)
    partial = checks.random_pipelines(wait=False)
    assert 0 < checks.seconds_left("random-pipelines") < 0.6 * whole
    assert 5 <= partial.n_drugs < 14

    requested, stream = [], variations.stream_results
    monkeypatch.setattr(
        variations, "stream_results", lambda r, *a, **k: requested.extend(r) or stream(r, *a, **k)
    )
    finished = checks_of(small).random_pipelines()
    assert len(requested) == 14 - partial.n_drugs
    pd.testing.assert_series_equal(finished.effects[partial.effects.index], partial.effects)


def test_a_damaged_checkpoint_is_computed_again(small, home, monkeypatch):
    monkeypatch.setattr(control, "SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(control, "MERGE_EVERY_SAVES", 2)
    first = checks_of(small[:2]).chance()[0].relabelled
    [stored] = home.glob("controls/*/*.npz")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert checks_of(small[:2]).chance(wait=False)[0].relabelled is None
    np.testing.assert_array_equal(checks_of(small[:2]).chance()[0].relabelled, first)


def test_another_outcome_never_meets_a_stored_null(small):
    usual = checks_of(small[:2]).chance()[0].relabelled
    flipped = checks_of(small[:2], outcome="responder", responders=["0"]).chance()[0].relabelled
    np.testing.assert_allclose(flipped, 1 - usual)


def test_a_held_out_lines_response_cannot_reach_its_own_predictions(small):
    scan = checks_of(small).trial.scan
    original = CellLineScans(scan, GRID)
    response = np.where(original.folds == 0, 40 - scan.problem.response**2, scan.problem.response)
    changed = CellLineScans(Scan(replace(scan.problem, response=response), scan.about), GRID)
    before, after = {}, {}
    for scans, found in ((original, before), (changed, after)):
        for part in (scans.cross_validation, scans.split):
            part.run()
            found |= part.predictions()
    for name in ("fold 0", "validation", "test", "patients"):
        np.testing.assert_array_equal(before[name], after[name])
    assert not np.allclose(before["fold 1"], after["fold 1"])
    assert sum(before[f"fold {k}"].shape[1] for k in range(5)) == scan.about.n_models


def test_lines_predict_lines_for_a_culture_drug_that_fails_in_patients_and_not_for_noise(small):
    culture = checks_of(small, "Culturex", grid=GRID.change(features=["none"])).cell_lines()
    assert culture["auc_models"].mean() > 0.7 > 0.62 > culture["auc_patients"].mean()
    assert checks_of(small, "Noisomab").cell_lines()["auc_models"].mean() == pytest.approx(
        0.5, abs=0.1
    )


def test_the_best_are_chosen_on_validation_lines_alone(small):
    result = checks_of(
        small, grid=ScanGrid(response=("none",), genes=("all",), model=("ridge",))
    ).carry_over()
    validation = result.aucs["validation"]
    assert result.best.sum() == round(len(result.best) * 300 / 3920) == 2
    assert validation[result.best].min() >= validation[~result.best].max()
    assert result.table["p"].isna().tolist() == [True, False, False]
    assert result.table.loc["patients", "n"] == 60


def test_each_winner_is_looked_up_in_every_cohort_under_that_cohorts_drug(small):
    checks = checks_of(small)
    checks.cell_lines()
    across = checks.cohorts()
    a, b = small[1].name, small[2].name
    own_b = robustness(small[0], small[2], "Culturex", grid=GRID).winner().scores.table["auc"]
    winners = across.winners.set_index(["chosen_in", "cohort"])
    there = own_b[across.aucs[a].idxmax()]
    assert list(across.aucs) == [b, a]
    assert winners.loc[(a, b), ["auc", "rank"]].tolist() == [
        there,
        1 + (own_b > there + 1e-9).sum(),
    ]
    assert winners.loc[[(a, a), (b, b)], "rank"].tolist() == [1, 1]
    assert across.correlations.loc[a, b] == pytest.approx(across.aucs[a].corr(own_b))
    assert list(across.correlations) == [b, a, f"cell lines for {a}"]


def tables(checks, names=CHECKS):
    return {chart.name: chart.data for name in names for chart in CHECKS[name](checks)}


def test_the_order_of_genes_and_samples_changes_nothing(small, monkeypatch, tmp_path):
    def reversed_(cohort):
        details = {"responses": cohort.responses, "outcomes": cohort.outcomes, "simulated": True}
        table = cohort.expression.iloc[::-1, ::-1]
        return Cohort.from_frame(table, cohort.name, cohort.kind, samples=cohort.samples, **details)

    expected = tables(checks_of(small))
    monkeypatch.setenv("PRECISE_HOME", str(tmp_path / "other"))
    for name, table in tables(checks_of([*map(reversed_, small)])).items():
        pd.testing.assert_frame_equal(table, expected[name], obj=name)


def test_a_cluster_gives_the_local_tables(small, monkeypatch, tmp_path):
    from distributed import LocalCluster

    names, options = ["drugs", "chance", "cell-lines"], {"regressor": "svm"}
    expected = tables(checks_of(small[:2], **options), names)
    monkeypatch.setenv("PRECISE_HOME", str(tmp_path / "other"))
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        found = tables(checks_of(small[:2], scheduler=cluster.scheduler_address, **options), names)
        assert cluster.scheduler.n_tasks > 20
    for name, table in found.items():
        pd.testing.assert_frame_equal(table, expected[name], obj=name)


def test_the_command_writes_a_labelled_table_for_each_finding(precise, small, tmp_path):
    names = [Library().save(cohort).name for cohort in small]
    options = [
        "--drug",
        "transferin",
        "--preset",
        "guideline",
        "--pipelines",
        3,
        "--out",
        tmp_path / "out",
    ]
    run = precise("robustness", *names[:2], "--with", names[2], *options)
    assert run.code == 0, run.err
    assert "Transferin ranks 1st of 14 drugs" in run.out
    written = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").iterdir()}
    assert {"drug-ranking", "scan-nulls", "winners-worth", "winners-across-cohorts"} < set(written)
    assert all(set(table["data"]) == {"simulated"} for table in written.values())
    assert written["scan-nulls"]["aucs"].tolist()[1:3] == [3000, 10_000]
    assert (
        "Did you mean winner" in precise("robustness", *names[:2], "--check", "winer", *options).err
    )


def test_what_cannot_be_checked_is_explained(small):
    lines, trial, _ = small
    one_pipeline = ScanGrid(**{stage: (name,) for stage, name in Pipeline()})
    no_controls = ScanGrid(homogenizer=("ruv",), genes=("all",), model=("ridge",))
    few_genes = Cohort.from_frame(trial.expression.iloc[:, :50], samples=trial.samples)
    for call, message in [
        (checks_of(small[:2]).cohorts, "needs a second one"),
        (checks_of([lines.take(np.arange(20)), trial]).cell_lines, "needs 30 models"),
        (checks_of(small, outcome="pfs_months").winner, "needs responders"),
        (checks_of(small, grid=one_pipeline).carry_over, "needs several"),
        (checks_of([lines, few_genes], grid=no_controls).random_pipelines, "None of these"),
        (lambda: checks_of([lines, trial, "demo-tumours"]), "no response to a named drug"),
    ]:
        with pytest.raises(PreciseError, match=message):
            call()
