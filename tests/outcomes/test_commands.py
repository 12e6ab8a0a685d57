import pandas as pd
import pytest

TRIAL = ("demo-lines", "demo-trial-a", "--drug", "transferin")


def test_a_verdict_is_saved_and_replayed(precise, tmp_path):
    study, out = tmp_path / "study.json", tmp_path / "verdict.csv"
    first = precise("verdict", *TRIAL, "--tried-method", "ridge", "--save-study", study)
    assert first.out.startswith("Supported (simulated data)") and "2 settings tried" in first.out
    assert precise("verdict", "--study", study, "--out", out).out.startswith(first.out)
    row = pd.read_csv(out).iloc[0]
    assert list(row[["verdict", "patients", "drug_rank", "data"]]) == [
        "supported",
        60,
        1,
        "simulated",
    ]


def test_outcome_options_reach_the_verdict(precise):
    run = precise("verdict", *TRIAL, "--outcome", "best_response", "--responders", "PD, SD")
    assert run.out.startswith("Contradicted")
    assert precise("verdict", *TRIAL, "--drug-given", "Other").out.startswith("Cannot be judged")


def test_methods_side_by_side(precise, tmp_path):
    out = tmp_path / "methods.csv"
    precise("compare-methods", *TRIAL, "--method", "precise", "--method", "ridge", "--out", out)
    first, second = (row for _, row in pd.read_csv(out).iterrows())
    assert second["difference"] == pytest.approx(second["effect"] - first["effect"])
    assert second["difference_low"] < second["difference"] < second["difference_high"]
    assert second["difference_high"] - second["difference_low"] < second["high"] - second["low"]


def test_drugs_are_ranked_by_any_two_groups(precise, tmp_path):
    out = tmp_path / "drugs.csv"
    precise("rank-drugs", "demo-lines", "demo-tumours", "--outcome", "hormone_status", "--out", out)
    table = pd.read_csv(out)
    assert (table["drug"].iloc[0], table["drug"].iloc[-1], len(table)) == (
        "Hormonix",
        "Duoplex",
        14,
    )


def test_added_value_takes_covariates(precise):
    run = precise(
        "added-value", "demo-lines", "demo-tumours", "--drug", "Transferin",
        "--outcome", "os_months", "--covariate", "age", "--covariate", "proliferation",
    )  # fmt: skip
    assert "The score adds to these covariates" in run.out and "beside age" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("verdict", "demo-lines"), "SOURCE TARGET --drug"),
        (("verdict", *TRIAL, "--outcome", "respnder"), "Did you mean responder"),
        (("verdict", *TRIAL, "--outcome", "pfs_months", "--cut", "6"), "--higher-is-better"),
        (("rank-drugs", "demo-lines", "demo-pdx"), "--outcome"),
        (("compare-methods", *TRIAL, "--method", "precis"), "Did you mean precise"),
        (("added-value", *TRIAL, "--covariate", "height"), "no annotation 'height'"),
    ],
)
def test_mistakes_are_explained(precise, arguments, message):
    run = precise(*arguments)
    assert run.code == 1 and message in run.err
