"""A Study as one HTML file that needs no network: a page for the clinician, then the methods."""

import base64
import json
import platform
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.storage import write_text
from precise_core.evidence.wording import Verdict
from precise_core.figures import patient
from precise_core.figures.alignment import similarity_chart
from precise_core.figures.ranking import ranked_table
from precise_core.figures.scan import best_against_chance
from precise_core.figures.theme import Chart, labelled_simulated
from precise_core.figures.verdict import outcome_charts
from precise_core.pipelines.aligned import alignment_recipe
from precise_core.pipelines.methods import find_method
from precise_core.progress import Progress, silent
from precise_core.resources import DATA
from precise_core.study import Recipe, Study
from precise_core.workflows.alignment import diagnose
from precise_core.workflows.attempts import settled
from precise_core.workflows.evaluation import describe_study
from precise_core.workflows.inputs import CohortLike
from precise_core.workflows.patient import profile_of
from precise_core.workflows.prediction import essential, predict_drug
from precise_core.workflows.scan import find_scan, score_scan
from precise_core.workflows.verdict import judge_cohorts

LIBRARIES = ("precise-explorer", "numpy", "scipy", "pandas", "scikit-learn", "numba", "plotly")
SAMPLES_AT_EACH_END = 8


def write_report(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    outcome: str | Outcome | None = None,
    method: str = "recommended",
    *,
    out: str | Path,
    sample: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Verdict:
    """Write the report on one drug in one cohort to `out`, and return its verdict.

    Takes the arguments of `verdict`. `sample` adds a page on that one tumour.

    Examples
    --------
    >>> write_report("demo-lines", "demo-trial-a", "Transferin", out="report.html").kind
    'supported'
    """
    lines, tumours, study = describe_study(source, target, drug, outcome, method, options)
    return report_on(lines, tumours, study, Path(out), sample, progress)


def report_on(
    source: Cohort, target: Cohort, study: Study, out: Path, sample: str | None, progress: Progress
) -> Verdict:
    """`write_report` for a Study, whose unfinished scans are finished first."""
    verdict = judge_cohorts(source, target, study, progress, thorough=True)
    write_text(out, render_report(source, target, study, verdict, sample, progress))
    return verdict


def render_report(
    source: Cohort,
    target: Cohort,
    study: Study,
    verdict: Verdict | None = None,
    sample: str | None = None,
    progress: Progress = silent,
) -> str:
    study = settled(study, source, target)
    verdict = verdict or judge_cohorts(source, target, study, progress)
    prediction, method = predict_drug(source, target, study), find_method(study.method)
    profile = None if sample is None else profile_of(source, target, study, sample, progress)
    charts = {
        "main": outcome_charts(source, target, study, verdict),
        "checks": _checks(source, target, study, verdict),
        "patient": [
            patient.percentiles_chart(profile, target),
            patient.neighbours_chart(profile, source),
            patient.driving_genes_chart(profile),
        ]
        if profile
        else [],
    }
    ranked = ranked_table(prediction, target, verdict.endpoint)
    from_an_end = ranked["rank"].combine(len(ranked) + 1 - ranked["rank"], min)
    templates = Environment(
        loader=FileSystemLoader(DATA / "report"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        study=study,
        study_in_base64=base64.b64encode(study.to_json().encode()).decode(),
        source=source,
        target=target,
        verdict=verdict,
        prediction=prediction,
        method=method,
        parameters=_parameters(study),
        profile=profile,
        charts=charts,
        figures={
            chart.name: _figure(chart, verdict.simulated) for c in charts.values() for chart in c
        },
        ends=ranked[from_an_end <= SAMPLES_AT_EACH_END].round(2).fillna("").reset_index(),
        versions={"Python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        today=date.today().isoformat(),
        plotly_js=get_plotlyjs(),
    )


def _checks(source: Cohort, target: Cohort, study: Study, verdict: Verdict) -> list[Chart]:
    charts = []
    if find_method(study.method).aligns:
        charts.append(similarity_chart(diagnose(source, target, alignment_recipe(study))))
    if study.scan and verdict.endpoint and verdict.endpoint.shape == "groups":
        scan = find_scan(source, target, study, study.scan)
        if scan.has_predictions.any() and verdict.finding.effect:
            charts.append(best_against_chance(score_scan(scan, target, verdict.endpoint.outcome)))
    return charts


def _parameters(study: Study) -> dict[str, Any]:
    """Those that this method reads and that are not at their default, and always the seed."""
    recipe: Recipe = essential(study, study.drug)
    chosen = recipe.model_dump(mode="json", exclude_defaults=True)
    if study.method == "pipeline":
        chosen |= {f"pipeline: {stage}": name for stage, name in study.pipeline}
        chosen.pop("pipeline", None)
    return {"drug": study.drug, "method": study.method, **chosen, "seed": study.seed}


def _figure(chart: Chart, simulated: bool) -> dict[str, Any]:
    return json.loads((labelled_simulated(chart.figure) if simulated else chart.figure).to_json())
