"""A scan's results: the headline figures, and a tab for each way to look at them."""

from functools import partial

import streamlit as st

from pages.widgets.display import download_table, in_pairs, plain, show_chart
from pages.widgets.state import showing, update_study
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.outcome import Outcome
from precise_core.evidence.estimates import format_p
from precise_core.evidence.permutation import ALPHA
from precise_core.figures import scan as figures
from precise_core.figures.outcomes import responder_boxplot, roc_chart
from precise_core.pipelines.steps import STAGES, label_of
from precise_core.scan.result import ScanResult
from precise_core.scan.scoring import ScanScores
from precise_core.workflows.scan import score_scan

SHORT_TITLES = {
    "response": "Response",
    "homogenizer": "Homogenizer",
    "genes": "Genes",
    "features": "Features",
    "model": "Model",
}


def show_results(result: ScanResult, target: Cohort, outcome: Outcome) -> None:
    for reason, count in result.failures.head(3).items():
        st.warning(plain(f"{count:,} pipelines could not run. {reason}"), icon=":material/error:")
    if result.has_predictions.any():
        scores = score_scan(result, target, outcome)
        _headline(scores)
        views = {
            "All pipelines": _distribution,
            "Leaderboard": _leaderboard,
            "Settings": _settings,
            "Paper's guideline": _guideline,
        }
        tabs = st.tabs(list(views), key="scan_view", on_change="rerun")
        for tab, view in zip(tabs, views.values(), strict=True):
            if tab.open:
                with tab:
                    view(scores)
    st.caption(plain(result.about.description))


def _headline(scores: ScanScores) -> None:
    best, n_scored = scores.best, len(scores.scored)
    so_far = " so far" if scores.scan.n_pending else ""
    figures_shown = (
        (f"Median AUC of {n_scored:,}{so_far}", f"{scores.median_auc:.2f}", "A typical pipeline."),
        ("Best AUC", f"{best['auc']:.2f}", "Flattered by having been picked on these patients."),
        (
            "Best by chance",
            f"{scores.chance.typical_best:.2f}",
            "What the best of these pipelines typically reaches on shuffled outcomes.",
        ),
        (
            "Adjusted p of the best",
            format_p(best["p_adjusted"]).removeprefix("p ").removeprefix("= "),
            f"The share of shuffles whose best does as well. One-sided, so {ALPHA} is the bar.",
        ),
    )
    for column, (label, value, meaning) in zip(st.columns(4), figures_shown, strict=True):
        column.metric(label, value, help=meaning)


def _distribution(scores: ScanScores) -> None:
    split = st.segmented_control(
        "Split by",
        ["", *STAGES],
        default="homogenizer",
        required=True,
        format_func=lambda stage: STAGES.get(stage, "All together"),
        key="scan_split",
        label_visibility="collapsed",
        persist_state="session",
    )
    show_chart(figures.auc_violins(scores, split))
    show_chart(figures.best_against_chance(scores))


def _leaderboard(scores: ScanScores) -> None:
    board = scores.leaderboard.query("status != 'pending'")
    # The choice is kept by its steps, because rows move as results arrive.
    steps = list(board[list(STAGES)].itertuples(index=False, name=None))
    chosen = st.session_state.get("scan_pipeline")
    place = steps.index(chosen) if chosen in steps else 0

    def choose(event: dict) -> None:
        st.session_state.scan_pipeline = next((steps[n] for n in event["selection"]["rows"]), None)

    selection = showing("scan_board", {"selection": {"rows": [place]}}, choose)
    labels = {stage: board[stage].map(partial(label_of, stage)) for stage in STAGES}
    notes = board["reason"].mask(board["status"] == "empty", "Empty model: one score for everyone")
    st.dataframe(
        board.assign(**labels, reason=notes).drop(columns="status"),
        height=248,
        hide_index=True,
        column_config={
            **SHORT_TITLES,
            "auc": st.column_config.NumberColumn("AUC", format="%.3f"),
            "p_adjusted": st.column_config.NumberColumn("Adjusted p", format="%.4f"),
            "average_precision": st.column_config.NumberColumn("Avg. precision", format="%.2f"),
            "reason": "Note" if notes.any() else None,
        },
        key=selection["key"],
        on_select=selection["on_change"],
        selection_mode="single-row-required",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Select a row to open that pipeline.", width="stretch")
        download_table("All results", board, "scan", scores.scan.about.simulated)
    _one_pipeline(scores, board.index[place])


def _one_pipeline(scores: ScanScores, row: int) -> None:
    pipeline, record = scores.scan.pipeline(row), scores.table.loc[row]
    st.markdown(f"**{plain(figures.describe_pipeline(pipeline))}**")
    if record["reason"]:
        st.info(plain(f"This pipeline could not run. {record['reason']}"))
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(
            f"The interval and the tests below ignore that this is one of {len(scores.scored):,} "
            f"pipelines. Corrected for that, {format_p(record['p_adjusted'])}.",
            width="stretch",
        )
        if st.button("Predict with it", key="scan_predict", icon=":material/arrow_forward:"):
            update_study(method="pipeline", pipeline=pipeline)
            st.switch_page("pages/prediction.py")
    endpoint, sensitivity = scores.endpoint, scores.by_patient.loc[row]
    makers, names = (roc_chart, responder_boxplot), endpoint.group_names
    in_pairs([make(sensitivity, endpoint.responders, group_names=names) for make in makers])


def _settings(scores: ScanScores) -> None:
    if chart := figures.settings_chart(scores):
        show_chart(chart)
    else:
        st.info("There is nothing to compare yet. Scan at least two choices at one step.")


def _guideline(scores: ScanScores) -> None:
    if chart := figures.guideline_chart(scores):
        show_chart(chart)
    else:
        st.info(
            "This compares the paper's recommended pipelines (landmark genes, PCA, linear "
            "regression) with others, so it needs both. The quick look has them."
        )
