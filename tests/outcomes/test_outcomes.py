import numpy as np
import pandas as pd
import pytest

from precise_core.errors import PreciseError
from precise_core.evidence.contrasts import annotation_columns, first_contrast
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.outcomes import default_outcome, outcome_for


def labels(cohort, column, **choices):
    return (
        endpoint_for(cohort, outcome_for(cohort, column, **choices)).responders.astype(int).tolist()
    )


@pytest.mark.parametrize(
    "values",
    [
        [1, 0, np.nan],
        [True, False, None],
        ["Yes", "no", "unknown"],
        ["PR", "SD", "NE"],
        ["Complete Response", "Clinical Progressive Disease", None],
        ["Responder", "Non-responder", "N/A"],
        ["pCR", "RD", None],
        ["Sensitive", "Resistant", "partially resistant"],
    ],
)
def test_a_trial_just_works(cohort_with, values):
    cohort = cohort_with(Response=values, drug="Docetaxel", sex=["F", "M", "F"])
    outcome = default_outcome(cohort)
    assert (outcome.column, outcome.kind, outcome.drug) == ("Response", "response", "Docetaxel")
    assert endpoint_for(cohort, outcome).responders.tolist() == [True, False]
    assert endpoint_for(cohort, outcome).description.endswith("given Docetaxel; 1 left out.")


def test_categories_can_be_regrouped(cohort_with):
    cohort = cohort_with(best=["CR", "PR", "SD", "PD", "NE"])
    assert labels(cohort, "BEST") == [1, 1, 0, 0]
    assert labels(cohort, "best", responders=["cr", "pr", "sd"]) == [1, 1, 1, 0]
    assert labels(cohort, "best", responders="CR", non_responders="PD") == [1, 0]


def test_a_number_is_split_only_in_a_stated_direction(cohort_with):
    cohort = cohort_with(change=[-60.5, -30, 0, 20, np.inf], drug="X")
    assert default_outcome(cohort) is None
    with pytest.raises(PreciseError, match="never guessed"):
        outcome_for(cohort, "change", cut=-30)
    assert labels(cohort, "change", cut=-30, higher_is_better=False) == [1, 0, 0, 0]
    assert labels(cohort, "change", cut=0, higher_is_better=True) == [0, 0, 1, 1]
    assert outcome_for(cohort, "change", kind="response", higher_is_better=False).drug == "X"


@pytest.mark.parametrize(
    ("column", "values"),
    [("non_responder", [1, 0]), ("resistant", [1, 0]), ("response", [1, 2]), ("response", [-1, 1]),
     ("response", [0, 1, 2]), ("relapse", ["yes", "no"])],
)  # fmt: skip
def test_an_ambiguous_coding_is_never_guessed(cohort_with, column, values):
    with pytest.raises(PreciseError, match=r"--responders|never guessed"):
        outcome_for(cohort_with(**{column: values}), column)


@pytest.mark.parametrize(
    ("time", "event", "codes"),
    [
        ("pfs_months", "pfs_event", [1, 0, 1]),
        ("OS_MONTHS", "OS_STATUS", ["1:DECEASED", "0:LIVING", "1:DECEASED"]),
        ("OS.time", "OS", [True, False, True]),
    ],
)
def test_survival_is_found_by_name(cohort_with, time, event, codes):
    cohort = cohort_with(**{time: [2.0, 3, 9], event: codes})
    endpoint = endpoint_for(cohort, outcome_for(cohort, time))
    assert (endpoint.shape, endpoint.events.tolist()) == ("survival", [True, False, True])


def test_events_coded_1_and_2_are_refused(cohort_with):
    with pytest.raises(PreciseError, match="holds '2'"):
        outcome_for(cohort_with(os_days=[5, 6], os_status=[1, 2]), "os_days")


def test_a_patient_censored_before_the_cut_is_left_out(cohort_with):
    cohort = cohort_with(pfs_months=[2.0, 3, 9, 8], pfs_event=[1, 0, 1, 0], drug="X")
    assert labels(cohort, "pfs_months", cut=6, higher_is_better=True) == [0, 1, 1]
    assert outcome_for(cohort, "pfs_months", cut=6, higher_is_better=True).kind == "response"


def test_arms_follow_the_predicted_drug(cohort_with):
    cohort = cohort_with(responder=[1, 0] * 4, drug=[*"AAAA", "B + C", "B + C", "Placebo", None])
    assert default_outcome(cohort).treated == ("A",)
    outcome = default_outcome(cohort, "b")
    assert (outcome.drug, outcome.treated, outcome.control) == ("B + C", ("B + C",), ("Placebo",))
    assert [endpoint_for(cohort, outcome, control=c).n for c in (False, True)] == [2, 1]


def test_a_patient_counts_once(cohort_with):
    cohort = cohort_with(patient=list("bbaccd"), responder=[1, 1, 0, 1, 0, 0])
    endpoint = endpoint_for(cohort, outcome_for(cohort, "responder"))
    scores = endpoint.scores(pd.Series([1, 3, 5, 7, 9, 11], cohort.samples.index))
    assert scores.to_dict() == {"a": 5, "b": 2, "d": 11}
    assert endpoint.n_left_out == 1


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"responders": "PRR"}, "Did you mean PR"),
        ({"responders": "PR", "non_responders": "PR"}, "both groups"),
        ({"kind": "cure"}, "response, survival or biomarker"),
        ({"kind": "survival"}, "--event"),
        ({"cut": 1, "higher_is_better": True}, "categories, not numbers"),
        ({"cut": float("nan"), "higher_is_better": True}, "finite"),
        ({"treated": "X"}, "--arm"),
        ({"responder": "PR"}, "Did you mean responders"),
    ],
)
def test_mistakes_name_their_remedy(cohort_with, choices, message):
    with pytest.raises(PreciseError, match=message):
        outcome_for(cohort_with(best=["PR", "PD"]), "best", **choices)


def test_annotations_to_explore_leave_out_identifiers_and_survival(cohort_with):
    cohort = cohort_with(
        name=list("abcdefg"),
        BRAF=["WT"] * 4 + ["V600E"] * 2 + ["other"],
        os_days=np.arange(7),
        os_event=[0, 1] * 3 + [1],
    )
    assert annotation_columns(cohort) == ["BRAF"]
    assert first_contrast(cohort, "BRAF").responders == ("V600E",)


def test_r_is_a_responder_only_where_it_cannot_mean_resistant(cohort_with):
    assert labels(cohort_with(response=["R", "NR"]), "response") == [1, 0]
    assert labels(cohort_with(response=["R", "Sensitive"]), "response") == [0, 1]
    ambiguous = cohort_with(response=["R", "S"], drug="X")
    assert default_outcome(ambiguous) is None
    assert labels(ambiguous, "response", responders="S") == [0, 1]


def test_naming_a_drug_does_not_turn_a_biomarker_into_a_response(cohort_with):
    cohort = cohort_with(her2=["positive", "negative"])
    with pytest.raises(PreciseError, match="--outcome-kind response"):
        outcome_for(cohort, "her2", drug="X")
    assert outcome_for(cohort, "her2", drug="X", kind="response").drug == "X"
