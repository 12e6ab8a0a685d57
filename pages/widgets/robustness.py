"""The Robustness page's tabs."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from pages.widgets.display import explained, plain, show_chart
from pages.widgets.method_controls import method_controls
from pages.widgets.outcome_picker import record_attempt
from pages.widgets.progress import progress_bar
from pages.widgets.robustness_work import is_finished
from pages.widgets.scan_grid import PRESET_LABELS, grid_controls
from pages.widgets.scan_run import follow_scan, study_grid
from pages.widgets.state import bound, current_cohorts, current_study, update_study
from precise_core.cohorts.outcome import Outcome
from precise_core.figures import robustness as figures
from precise_core.figures.scan import best_against_chance, describe_pipeline
from precise_core.figures.theme import Chart
from precise_core.pipelines.training import chosen_drug
from precise_core.scan.grid import PRESETS, pipelines_of
from precise_core.study import Setting
from precise_core.workflows.attempts import was_given
from precise_core.workflows.comparisons import is_ridge
from precise_core.workflows.robustness_checks import Robustness, RobustnessOptions
from precise_core.workflows.robustness_trials import Trial, TrialScan, library_trials, trials_beside


def any_drug(outcome: Outcome) -> None:
    checks = _checks(outcome)
    trial = checks.trial
    if not was_given(trial.source, str(trial.setting.drug), outcome):
        st.info(plain(f"These patients had {outcome.drug}, not {trial.setting.drug}."))
    results = st.container()
    method_controls()
    with results:
        is_numeric = trial.endpoint.shape != "groups"
        left, right = (st.container(), None) if is_numeric else st.columns(2)
        with left, explained():
            if not is_ridge(trial.setting):
                is_finished(checks, "drugs", "Train every drug by this method")
            with progress_bar() as progress:
                charts = figures.drug_charts(replace(checks, progress=progress), wait=False)
            _show(charts)
        if right:
            with right, explained(), st.spinner("Relabelling the genes"):
                _show(figures.predictor_charts(checks))
    record_attempt(outcome=outcome)
    st.subheader("Whatever the pipeline", anchor=False)
    st.caption("As in the FORESEE paper: every drug under a random sample of the scan's pipelines.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        count = _sample_size()
        _grid_choice()
    with explained():
        checks = _checks(outcome, pipelines=count)
        label = f"Train every drug by {len(checks.sample):,} pipelines"
        is_finished(checks, "random-pipelines", label, unasked=False)
        _show(figures.random_pipeline_charts(checks, wait=False))


def chance(outcome: Outcome) -> None:
    if checks := _scanned(outcome):
        chart, offer = st.container(), st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            others = _other_trials(checks.trial, everyone=False)
            options = checks.options.change(pipelines=_sample_size(), permutations=_permutations())
        checks = Robustness(checks.trial, others, options)
        with offer:
            if is_finished(checks, "scans", "Scan the other cohorts"):
                is_finished(checks, "gene-labels", "Add the gene-label null")
            else:
                checks = replace(checks, others=())
        with chart:
            _record(checks)
            _show(figures.chance_charts(checks, wait=False), checks.simulated)


def winner(outcome: Outcome) -> None:
    if checks := _scanned(outcome):
        scores = checks.trial.scores(checks.options.grid)
        with explained():
            _show(figures.winner_charts(checks))
        st.caption(
            plain(f"The winner. {describe_pipeline(scores.scan.pipeline(scores.best.name))}")
        )
        show_chart(best_against_chance(scores))


def other_cohorts(outcome: Outcome) -> None:
    if checks := _scanned(outcome):
        checks = replace(checks, others=_other_trials(checks.trial, everyone=True))
        if not checks.others:
            st.info(
                "This compares cohorts of treated patients. Choose a second one, or add one on the "
                "Data page, with a response to a drug that the source was screened with."
            )
        elif is_finished(checks, "scans", "Scan the other cohorts"):
            _record(checks)
            _show(figures.cohort_charts(checks), checks.simulated)


def within_the_source(outcome: Outcome) -> None:
    if checks := _scanned(outcome):
        noun = checks.trial.source.noun
        st.caption(
            f"Do these pipelines predict other {noun}, and does that carry over to patients?"
        )
        if is_finished(checks, "cell-lines", f"Cross-validate the scan in the {noun}"):
            _show(figures.cell_line_charts(checks))
        if is_finished(checks, "carry-over", f"Choose on some {noun}, and test on the rest"):
            _show(figures.carry_over_charts(checks))


def without_an_outcome() -> None:
    """Offers the library's trials, each of which opens on a result."""
    source, _ = current_cohorts()
    st.info("These checks hold predictions against an outcome. Choose one above, or open a trial.")
    with st.container(horizontal=True):
        for name, drug in library_trials(source).items():
            if st.button(plain(f"{name}: {drug}")):
                update_study(target=name, drug=drug)
                st.rerun()


def _checks(outcome: Outcome, **options: object) -> Robustness:
    (source, target), study = current_cohorts(), current_study()
    setting = study.part(Setting).change(drug=chosen_drug(source, study))
    sizes = RobustnessOptions.of(**{"grid": study_grid(), **options})
    return Robustness(Trial(source, target, setting, outcome), (), sizes)


def _scanned(outcome: Outcome) -> Robustness | None:
    """The checks of the Study's scan, once it is finished; until then, its progress."""
    grid_controls()
    checks = _checks(outcome)
    grid, _ = follow_scan(checks.trial.scan)
    if grid is None or TrialScan(checks.trial, grid).seconds_left():
        st.caption("This check needs a finished scan. It will appear here.")
        return None
    checks = _checks(outcome, grid=grid)
    _record(checks)
    return checks


def _other_trials(trial: Trial, everyone: bool) -> tuple[Trial, ...]:
    names = [name for name in library_trials(trial.source) if name != trial.name]
    if not names:
        return ()
    chosen = st.multiselect(
        "Compare with",
        names,
        names if everyone else [],
        placeholder="Other trials in the library",
        help="Each is scanned with the drug that its patients had.",
    )
    return trials_beside(trial, chosen)


def _sample_size() -> int:
    return st.select_slider(
        "Random pipelines",
        [10, 25, 50, 100, 250, 1000, 4000],
        100,
        width=260,
        key="robustness_sample",
        persist_state="session",
        help="A seeded sample of the scan. A larger one reuses the work of a smaller.",
    )


def _grid_choice() -> None:
    grid = study_grid()
    labels = {grid: "The chosen steps"} | {
        PRESETS[name]: text for name, text in PRESET_LABELS.items()
    }
    st.selectbox(
        "Drawn from",
        list(labels),
        format_func=lambda option: f"{labels[option]} ({len(pipelines_of(option)):,})",
        width=240,
        **bound("scan", grid),
    )


def _permutations() -> int:
    return st.select_slider(
        "Permutations",
        [100, 250, 1000],
        1000,
        width=160,
        key="robustness_permutations",
        persist_state="session",
    )


def _record(checks: Robustness) -> None:
    for trial in checks.trials:
        record_attempt(checks.options.grid, trial.outcome, trial.setting)


def _show(charts: Iterable[Chart], simulated: bool | None = None) -> None:
    for chart in charts:
        show_chart(chart, simulated)
