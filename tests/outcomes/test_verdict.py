import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import precise_core as precise
from benchmarks import calibration
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.outcomes import outcome_for
from precise_core.evidence.permutation import ALPHA
from precise_core.evidence.verdict import Tried, weigh
from precise_core.figures.verdict import outcome_charts
from precise_core.scan.grid import GUIDELINE
from precise_core.study import Study, Subset
from precise_core.workflows.attempts import with_attempt
from precise_core.workflows.inputs import open_cohorts
from precise_core.workflows.scan import run_scan, score_scan

CHANCE = "not distinguishable from chance"
TRIAL = Study(target="demo-trial-a", drug="Transferin")


@pytest.fixture
def trial():
    return precise.Library().open("demo-trial-a")


def share_supported(verdicts):
    return (verdicts["verdict"] == "supported").mean()


def test_without_signal_at_most_one_verdict_in_twenty_is_supported():
    assert share_supported(calibration.one_setting(200)) <= 0.05


def test_that_holds_for_the_best_of_a_scan_but_only_through_the_correction():
    verdicts = calibration.best_of_scan(200, GUIDELINE)
    assert share_supported(verdicts) <= 0.05
    assert ((verdicts["p"] <= ALPHA) & (verdicts["effect"] > 0.5)).mean() > 0.05


def test_an_auc_of_075_on_100_patients_is_supported():
    verdicts = calibration.one_setting(200, auc=0.75)
    assert verdicts["effect"].mean() == pytest.approx(0.75, abs=0.015)
    assert share_supported(verdicts) >= 0.8


def test_the_detectable_effect_is_found_about_four_times_in_five():
    detectable = calibration.one_setting(1, patients=30)["detectable"][0]
    assert 0.7 < share_supported(calibration.one_setting(150, detectable, 30)) < 0.92


@pytest.mark.parametrize("column", ["os_months", "change"])
def test_survival_and_numbers_are_calibrated_too(cohort_with, column):
    rng = np.random.default_rng(0)
    times = rng.exponential(size=30)
    cohort = cohort_with(os_months=times, os_event=rng.random(30) < 0.6, change=times)
    endpoint = endpoint_for(cohort, outcome_for(cohort, column, higher_is_better=True))
    kinds = []
    for rows in rng.normal(size=(150, 10, 30)):
        chosen = rows[np.argmax(rows @ np.argsort(np.argsort(times)))]
        kinds.append(weigh(pd.Series(chosen), endpoint, [Tried(rows, endpoint)]).kind)
    assert kinds.count(CHANCE) >= 0.93 * len(kinds)


@pytest.mark.parametrize("method", ["recommended", "precise"])
def test_the_transferable_drug_is_supported_and_first_and_the_others_are_not(method):
    verdict = precise.judge(TRIAL.change(method=method))
    assert (verdict.kind, verdict.ranking.rank) == ("supported", 1)
    assert "simulated" in verdict.sentence and "60 patients" in verdict.sentence
    assert "specific to the drug (1st of 14" in verdict.sentence
    noise = precise.verdict(
        "demo-lines", "demo-trial-a", "Noisomab", method=method, drug_given="Noisomab"
    )
    assert noise.kind == CHANCE and "only an AUC of 0.7" in noise.sentence
    culture = precise.verdict("demo-lines", "demo-trial-b", "Culturex", method=method)
    assert culture.kind != "supported"


@pytest.mark.parametrize(
    ("target", "options", "kind"),
    [
        ("demo-trial-a", {"drug_given": "Cyclostop"}, "cannot be judged"),
        ("demo-trial-a", {"drug_given": "sim-101"}, "supported"),
        ("demo-trial-a", {"drug_given": "Cyclostop + Transferin"}, "supported"),
        ("demo-trial-a", {"responders": "0"}, "contradicted"),
        ("demo-trial-a", {"kind": "biomarker"}, "agrees with a biomarker"),
        ("demo-trial-a", {"outcome": "pfs_months"}, "associated"),
        (
            "demo-trial-a",
            {"outcome": "pfs_months", "cut": 6, "higher_is_better": True},
            "supported",
        ),
        ("demo-trial-a", {"target_subset": "responder=1"}, "cannot be judged"),
        ("demo-tumours", {"responders": "normal"}, "disagrees with a biomarker"),
        (
            "demo-tumours",
            {"outcome": "receptor_copy_number", "higher_is_better": True},
            "agrees with a biomarker",
        ),
        ("demo-tumours", {"outcome": "os_months"}, "associated"),
        ("demo-pdx", {}, "cannot be judged"),
    ],
)
def test_each_kind_of_evidence_gets_its_own_verdict(target, options, kind):
    verdict = precise.verdict("demo-lines", target, "Transferin", **options)
    assert verdict.kind == kind
    assert ("upported" in verdict.sentence) == (kind == "supported")
    assert ". " not in verdict.sentence


def test_a_response_to_an_unrecorded_drug_is_only_associated(trial):
    unknown = replace(trial, samples=trial.samples[["responder"]], outcomes=())
    verdict = precise.verdict("demo-lines", unknown, "Transferin")
    assert verdict.kind == "associated" and "no drug recorded" in verdict.sentence


def test_a_control_arm_adds_the_interaction():
    verdict = precise.verdict("demo-lines", "demo-tumours", "Transferin", "os_months")
    assert verdict.interaction.is_positive and "points to benefit" in verdict.sentence


def test_few_patients_or_equal_scores_cannot_be_judged(trial):
    assert (
        "too few" in precise.verdict("demo-lines", trial.take(np.arange(9)), "Transferin").sentence
    )
    endpoint = endpoint_for(trial, trial.outcomes[0])
    assert weigh(endpoint.values * 0, endpoint).obstacle == "constant scores"


def test_sample_order_changes_nothing():
    cohort = precise.Library().open("demo-trial-b")
    shuffled = cohort.take(np.random.default_rng(0).permutation(24))
    first, second = (
        precise.verdict("demo-lines", c, "Culturex").as_row() for c in (cohort, shuffled)
    )
    assert first == second


def test_attempts_count_once_and_only_where_they_could_have_been_supported(trial):
    outcome, study = trial.outcomes[0], TRIAL
    for change in ({}, {"n_vectors": 5}, {"drug": "Noisomab"}, {"method": "ridge"}):
        study = with_attempt(study, outcome, setting=TRIAL.change(**change))
    marker = outcome_for(trial, "pfs_event", responders=["1"])
    study = with_attempt(study, marker, setting=TRIAL.change(method="precise"))
    assert (len(study.tried), precise.judge(study).n_tried) == (4, 2)


@pytest.mark.parametrize("twin", [1, 2], ids=["categories", "survival"])
def test_a_choice_made_on_one_outcome_counts_against_its_twin(trial, twin):
    study = with_attempt(TRIAL, trial.outcomes[twin], setting=TRIAL.change(method="ridge"))
    assert precise.judge(study.change(outcome=trial.outcomes[0])).n_tried == 2


def test_other_subsets_and_definitions_raise_the_bar():
    study = Study(target="demo-trial-b", drug="Culturex")
    cohort = precise.Library().open(study.target)
    study = study.change(outcome=cohort.outcomes[1])
    alone = precise.judge(study).finding
    subset = Subset(column="pfs_event", values=("1",))
    for attempt in (
        {"outcome": outcome_for(cohort, "best_response", responders=["CR", "PR", "SD"])},
        {"outcome": study.outcome, "setting": study.change(target_subset=subset)},
    ):
        corrected = precise.judge(with_attempt(study, **attempt)).finding
        assert corrected.p == alone.p < corrected.p_adjusted
        assert corrected.detectable > alone.detectable


def test_a_scan_counts_and_a_replay_in_an_empty_library_gives_the_same_verdict(home, tmp_path):
    study = Study(target="demo-trial-b", drug="Transferin", method="pipeline")
    cohort = precise.Library().open(study.target)
    outcome = outcome_for(cohort, "responder", drug="Transferin")
    scan = run_scan("demo-lines", cohort, study, GUIDELINE, workers=1)
    table = score_scan(scan, cohort, outcome).table
    study = study.change(outcome=outcome, pipeline=scan.pipeline(table["auc"].idxmax()))
    study = with_attempt(with_attempt(study, outcome, GUIDELINE), outcome)
    verdict = precise.judge(study)
    assert verdict.n_tried == 35
    assert verdict.finding.p_adjusted == table["p_adjusted"].min()
    (tmp_path / "study.json").write_text(study.to_json())
    shutil.rmtree(home / "scans")
    replayed = Study.load(tmp_path / "study.json")
    hurried = precise.judge(replayed)
    assert hurried.n_unscored == 34 and hurried.finding.p_adjusted > verdict.finding.p_adjusted
    assert precise.judge(replayed, thorough=True).as_row() == verdict.as_row()


@pytest.mark.parametrize(
    ("target", "outcome", "names"),
    [
        ("demo-trial-a", 0, ["thirds", "roc", "drug-ranking"]),
        ("demo-tumours", 1, ["survival-treated", "survival-control", "drug-ranking"]),
        ("demo-pdx", None, ["ranking"]),
    ],
)
def test_the_charts_suit_the_verdict(target, outcome, names):
    chosen = None if outcome is None else precise.Library().open(target).outcomes[outcome]
    study = TRIAL.change(target=target, outcome=chosen)
    charts = outcome_charts(*open_cohorts(study), study, precise.judge(study))
    assert [chart.name for chart in charts] == names


def test_the_real_trials_are_understood_and_lapatinib_follows_her2(real_library):
    for name, drug, n in [("gse6434", "taxotere", 24), ("battle-erlotinib", "erlotinib", 25)]:
        verdict = precise.verdict("gdsc", name, drug, method="precise")
        assert (verdict.endpoint.n, verdict.finding.obstacle, verdict.ranking.n_drugs) == (
            n,
            None,
            542,
        )
    verdict = precise.verdict("gdsc", "tcga-brca", "Lapatinib", "HER2_ihc", "precise")
    assert verdict.kind == "agrees with a biomarker"


def test_an_arm_is_found_under_a_synonym_of_the_drug(trial):
    arms = ["SIM-101"] * 25 + ["Culturex"] * 35
    mixed = replace(trial, name="mixed", samples=trial.samples.assign(drug=arms), outcomes=())
    direct = precise.verdict("demo-lines", mixed, "Transferin")
    stored = precise.judge(TRIAL.change(target=precise.Library().save(mixed).name))
    assert direct.endpoint.n == stored.endpoint.n == 25
    assert direct.finding.obstacle is None
