import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from precise_core.errors import PreciseError
from precise_core.evidence import biomarkers, survival
from precise_core.evidence.effects import METRICS
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.estimates import paired_difference
from precise_core.evidence.outcomes import outcome_for
from precise_core.evidence.regression import (
    adjusted_model,
    beside_covariates,
    treatment_interaction,
)
from precise_core.evidence.specificity import DrugRanking, ordinal
from precise_core.evidence.thirds import predicted_groups, response_by_third


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def censored(rng, benefit):
    times, follow_up = rng.exponential(np.exp(benefit)), rng.exponential(3, len(benefit))
    return np.minimum(times, follow_up), times <= follow_up


def test_concordance_matches_its_definition_with_ties(rng):
    scores, times = rng.integers(0, 8, (3, 200)), rng.integers(1, 15, 200)
    events = rng.random(200) < 0.6
    outlived = (times[:, None] < times) | ((times[:, None] == times) & ~events)
    usable = events[:, None] & outlived
    expected = [(np.sign(s - s[:, None])[usable].mean() + 1) / 2 for s in scores]
    assert survival.many_concordances(scores, times, events) == pytest.approx(expected)
    assert survival.concordance(scores[0], times, events).value == pytest.approx(expected[0])


def test_intervals_and_paired_differences_have_the_spread_that_they_claim(rng):
    found = {"concordance": [], "spearman": []}
    for _ in range(300):
        benefit = rng.normal(size=80)
        first, second = benefit + rng.normal(size=(2, 80))
        times, events = censored(rng, benefit)
        found["concordance"].append(
            [survival.concordance(s, times, events) for s in (first, second)]
        )
        found["spearman"].append([biomarkers.spearman(s, benefit) for s in (first, second)])
    for pairs in found.values():
        truth = np.mean([first.value for first, _ in pairs])
        assert 0.91 < np.mean([first.low < truth < first.high for first, _ in pairs]) < 0.99
        assert 0.015 < np.mean([paired_difference(*pair).p < 0.05 for pair in pairs]) < 0.085


def test_kaplan_meier_and_log_rank_match_scipy(rng):
    times, events = censored(rng, np.zeros(60))
    times[-1], events[-1] = 99, False
    data = stats.CensoredData.right_censored(times, ~events)
    reference, curve = stats.ecdf(data).sf, survival.kaplan_meier(times, events)[1:]
    assert list(curve["survival"]) == pytest.approx(reference.evaluate(curve["time"]))
    with pytest.warns(RuntimeWarning) if reference.probabilities[0] == 1 else np.errstate():
        band = reference.confidence_interval(method="log-log")
    assert list(curve["low"]) == pytest.approx(band.low.evaluate(curve["time"]))
    assert list(curve["high"]) == pytest.approx(band.high.evaluate(curve["time"]))
    first = np.arange(60) < 25
    arms = [stats.CensoredData.right_censored(times[arm], ~events[arm]) for arm in (first, ~first)]
    assert survival.logrank_p(times, events, first) == pytest.approx(stats.logrank(*arms).pvalue)
    assert survival.logrank_weights(times, events).sum() == pytest.approx(0)


def test_survival_without_any_event_is_refused():
    with pytest.raises(PreciseError, match="outlived"):
        survival.concordance([1, 2, 3], [4, 5, 6], [0, 0, 0])


def test_group_tests_and_spearman_match_scipy(rng):
    scores, first = rng.normal(size=40).round(1), np.arange(40) < 15
    found = biomarkers.compare_two_groups(scores, first)
    assert found.p_welch == pytest.approx(
        stats.ttest_ind(scores[first], scores[~first], equal_var=False).pvalue
    )
    t = stats.ttest_ind(scores[first], scores[~first]).statistic
    assert found.hedges_g == pytest.approx(t * np.sqrt(1 / 15 + 1 / 25) * (1 - 3 / 151))
    other = (scores + rng.normal(size=40)).round(1)
    assert biomarkers.spearman(scores, other).value == pytest.approx(
        stats.spearmanr(scores, other).statistic
    )


def test_thirds_count_responders_and_keep_ties_together():
    table = response_by_third(pd.Series(range(9)), pd.Series([0, 0, 0, 0, 1, 0, 1, 1, 1]) == 1)
    assert table[["patients", "responders"]].to_numpy().tolist() == [[3, 0], [3, 1], [3, 3]]
    wilson = stats.binomtest(1, 3).proportion_ci(method="wilson")
    assert list(table.iloc[1][["low", "high"]]) == pytest.approx(list(wilson))
    assert predicted_groups(pd.Series([5.0] * 9)).nunique() == 1


@pytest.mark.parametrize("column", ["responder", "os_months", "shrinkage"])
def test_a_score_that_only_repeats_a_covariate_adds_nothing(rng, cohort_with, column):
    known, new, noise = rng.normal(size=(3, 400))
    times, events = censored(rng, known + new)
    benefit = known + new + rng.normal(size=400)
    cohort = cohort_with(responder=benefit > 0, os_months=times, os_event=events, shrinkage=benefit)
    direction = {"higher_is_better": True} if column == "shrinkage" else {}
    endpoint = endpoint_for(cohort, outcome_for(cohort, column, **direction))
    covariates = pd.DataFrame({"known": known}, endpoint.values.index)
    repeats, adds = (
        beside_covariates(pd.Series(scores, covariates.index), endpoint, covariates)
        for scores in (known + 0.3 * noise, known + new)
    )
    assert repeats.models["alone"].is_positive
    assert "adds nothing clear to known" in repeats.finding
    assert "The score adds to known" in adds.finding


def test_odds_ratios_match_scikit_learn_and_hazard_ratios_the_truth(rng, cohort_with):
    score = rng.normal(size=1500)
    times, events = censored(rng, 0.5 * score)
    responded = rng.random(1500) < 1 / (1 + np.exp(-score))
    cohort = cohort_with(responder=responded, os_months=times, os_event=events)
    scores = pd.Series(score, cohort.samples.index)
    odds, hazard = (
        adjusted_model(e.scores(scores), e, pd.DataFrame(index=e.values.index)).effect
        for e in (endpoint_for(cohort, outcome_for(cohort, c)) for c in ("responder", "os_months"))
    )
    reference = LogisticRegression(C=1e9, tol=1e-9).fit(
        score[:, None] / score.std(ddof=1), responded
    )
    assert odds.value == pytest.approx(np.exp(reference.coef_.item()), rel=1e-4)
    assert hazard.low < np.exp(-0.5) < hazard.high


def test_complete_separation_keeps_its_test_and_hopeless_models_say_why(cohort_with):
    cohort = cohort_with(responder=[0] * 10 + [1] * 10)
    endpoint = endpoint_for(cohort, outcome_for(cohort, "responder"))
    scores = pd.Series(np.arange(20.0), endpoint.values.index)
    covariates = pd.DataFrame({"copy": 2 * scores, "site": list("abcd") * 5})
    result = beside_covariates(scores, endpoint, covariates)
    assert result.models["alone"].is_positive and np.isnan(result.models["alone"].effect.value)
    assert "repeats it" in result.skipped["beside copy"]
    assert "too little information" in result.skipped["beside site"]


@pytest.mark.parametrize(("in_control", "predicts_benefit"), [(0, True), (1, False)])
def test_the_interaction_tells_benefit_from_prognosis(
    rng, cohort_with, in_control, predicts_benefit
):
    score, treated = rng.normal(size=400), np.arange(400) % 2 == 0
    times, events = censored(rng, score * np.where(treated, 1, in_control))
    cohort = cohort_with(drug=np.where(treated, "X", "placebo"), os_months=times, os_event=events)
    outcome = outcome_for(cohort, "os_months")
    arms = [endpoint_for(cohort, outcome, control=control) for control in (False, True)]
    fit = treatment_interaction(pd.Series(score, cohort.samples.index), *arms)
    assert (fit.n, fit.is_positive) == (400, predicts_benefit)


def test_specificity_needs_the_top_twentieth_and_ties_count_against_a_drug():
    effects = pd.Series(np.linspace(0.9, 0.1, 100)).rename(str)
    assert [DrugRanking(d, effects, METRICS["groups"]).is_specific for d in "45"] == [True, False]
    assert DrugRanking("0", effects * 0, METRICS["groups"]).rank == 100
    assert DrugRanking("0", effects[:3], METRICS["groups"]).is_specific is None
    assert [ordinal(n) for n in (1, 12, 23, 111)] == ["1st", "12th", "23rd", "111th"]
