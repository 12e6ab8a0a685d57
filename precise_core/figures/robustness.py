"""The charts of each robustness check."""

from collections.abc import Callable
from dataclasses import replace

from precise_core.errors import PreciseError, did_you_mean
from precise_core.evidence.specificity import DrugRanking
from precise_core.figures.all_drugs import drug_ranking_chart
from precise_core.figures.robustness_chance import nulls_chart, predictor_nulls_chart, winner_chart
from precise_core.figures.robustness_cohorts import (
    correlations_chart,
    settings_across_cohorts_chart,
    winners_chart,
)
from precise_core.figures.robustness_models import carry_over_chart, cell_lines_chart
from precise_core.figures.theme import Chart
from precise_core.workflows.robustness_checks import Robustness


def drug_charts(checks: Robustness, wait: bool = True) -> list[Chart]:
    ranking = checks.drugs(wait)
    return [_ranking_chart(ranking, "drug-ranking", "")] if ranking else []


def random_pipeline_charts(checks: Robustness, wait: bool = True) -> list[Chart]:
    ranking = checks.random_pipelines(wait)
    prefix = f"Averaged over {len(checks.sample):,} random pipelines, "
    return [_ranking_chart(ranking, "random-pipelines", prefix)] if ranking else []


def predictor_charts(checks: Robustness) -> list[Chart]:
    return [predictor_nulls_chart(checks.predictor(), str(checks.trial.setting.drug))]


def chance_charts(checks: Robustness, wait: bool = True) -> list[Chart]:
    return [nulls_chart(checks.chance(wait), checks.trial.name)]


def winner_charts(checks: Robustness) -> list[Chart]:
    return [winner_chart(checks.winner())]


def cohort_charts(checks: Robustness) -> list[Chart]:
    across = checks.cohorts()
    makers = winners_chart, correlations_chart, settings_across_cohorts_chart
    return [chart for make in makers if (chart := make(across))]


def cell_line_charts(checks: Robustness) -> list[Chart]:
    return [cell_lines_chart(checks.cell_lines(), checks.trial)]


def carry_over_charts(checks: Robustness) -> list[Chart]:
    return [carry_over_chart(checks.carry_over(), checks.trial.source.noun)]


CHECKS: dict[str, Callable[[Robustness], list[Chart]]] = {
    "drugs": drug_charts,
    "predictor": predictor_charts,
    "chance": chance_charts,
    "winner": winner_charts,
    "cell-lines": cell_line_charts,
    "carry-over": carry_over_charts,
    "cohorts": cohort_charts,
    "random-pipelines": random_pipeline_charts,
}


def find_check(name: str) -> Callable[[Robustness], list[Chart]]:
    if name not in CHECKS:
        raise PreciseError(f"There is no check called '{name}'. {did_you_mean(name, CHECKS)}")
    return CHECKS[name]


def _ranking_chart(ranking: DrugRanking, name: str, prefix: str) -> Chart:
    chart = drug_ranking_chart(ranking, name)
    return replace(chart, title=prefix + chart.title)
