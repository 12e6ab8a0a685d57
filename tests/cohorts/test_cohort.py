from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from precise_core import Cohort, Library, Measure, PreciseError, Responses
from precise_core.cohorts.scales import _untrimmed, tmm_factors, to_log_scale

IC50 = Measure(name="ln_ic50", label="ln IC50", higher_is_sensitive=False)


def small_table():
    return pd.DataFrame({"EGFR": [1.0, 3, 7], "MYC": [0.0, 1, 15]}, index=["a", "b", "c"])


def test_tmm_matches_edger(oracle):
    counts, expected = oracle("in_counts").to_numpy(), oracle("tmm")
    factors, reference = tmm_factors(counts)
    np.testing.assert_allclose(factors, expected["tmm_factor"], atol=1e-8)
    assert (reference.counts == counts[expected["is_reference"].argmax()]).all()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(0, 6), min_size=1, max_size=40), st.sampled_from([0.05, 0.3]))
def test_trimming_goes_by_average_rank(values, trim):
    ranks, cut = rankdata(values), int(len(values) * trim)
    expected = (ranks >= cut + 1) & (ranks <= len(values) - cut)
    assert (_untrimmed(np.array(values, float), trim) == expected).all()


@pytest.mark.parametrize("n_samples", [2, 10])
def test_counts_ignore_sample_order_and_normalise_alone_as_in_the_cohort(oracle, n_samples):
    counts = oracle("in_counts").to_numpy()[:n_samples]
    logged, reference = to_log_scale(counts, "counts")
    np.testing.assert_allclose(to_log_scale(counts[::-1], "counts")[0][::-1], logged, atol=1e-12)
    assert (to_log_scale(counts[1:2], "counts", reference)[0] == logged[1]).all()


def test_scales():
    assert Cohort.from_frame(small_table(), scale="linear").values[2].tolist() == [3, 4]
    assert Cohort.from_frame(small_table(), scale="log2").values[2].tolist() == [7, 15]
    with pytest.raises(PreciseError, match="negative values"):
        Cohort.from_frame(small_table() - 1, scale="counts")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (small_table().replace(3, np.nan), "gene EGFR in sample b"),
        (small_table().set_axis(["a", "a", "c"]), "sample 'a' more than once"),
        (small_table().assign(tissue="lung"), "not numbers"),
        (pd.DataFrame(), "empty"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(table, cause):
    with pytest.raises(PreciseError, match=cause):
        Cohort.from_frame(table)


def test_a_cohort_cannot_change_and_its_hash_follows_every_value():
    table = small_table()
    cohort = Cohort.from_frame(table)
    assert cohort == Cohort.from_frame(table)
    table.iloc[1, 1] += 1e-9
    assert cohort.values[1, 1] == 1
    assert cohort != Cohort.from_frame(table)
    assert cohort != replace(cohort, samples=cohort.samples.assign(age=1))
    with pytest.raises(ValueError, match="read-only"):
        cohort.values[0, 0] = 5


def test_subsets_match_any_case_and_suggest_values():
    lines = Library().open("demo-lines")
    assert set(lines.subset("Tissue", ["BREAST"]).samples["tissue"]) == {"breast"}
    with pytest.raises(PreciseError, match="Did you mean breast"):
        lines.subset("tissue", ["brest"])


def test_columns_that_name_patients_never_group():
    samples = pd.DataFrame({"patient": list("xxyy"), "id": list("abcd"), "arm": list("ppqq")})
    cohort = Cohort.from_frame(pd.DataFrame(np.eye(4)), samples=samples)
    assert cohort.grouping_columns == ["arm"]
    assert cohort.patients.nunique() == 2


def test_responses_keep_two_ids_apart_and_default_to_the_largest_screen():
    rows = [("a", 1, 1.0), ("a", 2, 5.0), ("b", 2, 6.0), ("b", 2, 8.0), ("c", 2, np.inf)]
    table = pd.DataFrame(rows, columns=["sample", "drug_id", "ln_ic50"])
    drugs = pd.DataFrame({"drug": ["PLX-4720"], "synonyms": ["Plexi, RAF one"]})
    responses = Responses.from_table(table.assign(drug="PLX-4720", screen="S"), [IC50], drugs)
    largest = responses.select("plx4720")
    assert (largest.screen, largest.values.to_dict()) == ("S #2", {"a": 5, "b": 7})
    assert responses.select("raf one", screen="S #1").values.to_dict() == {"a": 1}
    with pytest.raises(PreciseError, match="Did you mean Plexi"):
        responses.select("Plexy")


def test_the_share_beyond_the_tested_dose_is_known_only_where_recorded():
    responses = Library().open("demo-lines").responses
    assert responses.select("Feeblinib").share_beyond_dose > 0.8
    assert responses.select("Transferin").share_beyond_dose < 0.1
    assert responses.select("Transferin", measure="auc").share_beyond_dose is None
