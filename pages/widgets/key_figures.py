"""The Overview's tabs with the key figure of each page."""

from dataclasses import replace

import streamlit as st

from pages.widgets.display import explained, show_chart
from pages.widgets.outcome_picker import record_attempt
from pages.widgets.prediction_result import current_ranking, offer_all_drugs
from pages.widgets.progress import progress_bar
from pages.widgets.state import current_cohorts, current_study
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import endpoint_for
from precise_core.figures.theme import Chart
from precise_core.progress import Progress

# Each tab imports what only it needs, which keeps a fresh server's first figure quick.


def key_figures(outcome: Outcome | None) -> None:
    tabs = st.tabs(list(FIGURES), key="key_figure", on_change="rerun")
    for tab, (page, draw) in zip(tabs, FIGURES.items(), strict=True):
        if tab.open:
            with tab:
                with explained(), progress_bar() as progress:
                    if chart := draw(outcome, progress):
                        show_chart(replace(chart, name=f"{page.lower()}-{chart.name}"))
                st.page_link(
                    f"pages/{page.lower()}.py",
                    label=f"More on the {page} page",
                    icon=":material/arrow_forward:",
                )


def _alignment(outcome: Outcome | None, progress: Progress) -> Chart:
    from precise_core.figures.alignment import similarity_chart
    from precise_core.workflows.alignment import diagnose

    return similarity_chart(diagnose(*current_cohorts(), current_study(), progress))


def _interpolation(outcome: Outcome | None, progress: Progress) -> Chart:
    from precise_core.alignment.align import align_cohorts
    from precise_core.figures.interpolation import consensus_chart

    return consensus_chart(align_cohorts(*current_cohorts(), current_study(), progress))


def _biology(outcome: Outcome | None, progress: Progress) -> Chart:
    from precise_core.figures.enrichment import enrichment_heatmap
    from precise_core.workflows.enrichment import EnrichmentOptions, enrich_vectors

    options = EnrichmentOptions.of(by_rank=True)
    result = enrich_vectors(*current_cohorts(), current_study(), options, progress=progress)
    return enrichment_heatmap(result, n_sets=12)


def _prediction(outcome: Outcome | None, progress: Progress) -> Chart:
    from precise_core.figures.ranking import waterfall_chart
    from precise_core.workflows.prediction import predict_drug

    source, target = current_cohorts()
    endpoint = endpoint_for(target, outcome) if outcome else None
    return waterfall_chart(predict_drug(source, target, current_study()), target, endpoint)


def _scan(outcome: Outcome | None, progress: Progress) -> Chart | None:
    from pages.widgets.scan_run import current_scan
    from precise_core.figures.scan import best_against_chance
    from precise_core.workflows.scan import score_scan

    target = current_cohorts()[1]
    if outcome is None or endpoint_for(target, outcome).shape != "groups":
        raise PreciseError("A scan needs responders and non-responders. Its page can define them.")
    grid, scan = current_scan()
    if scan is None:
        return None
    before = current_study()
    record_attempt(scan=grid, outcome=outcome)
    if current_study() != before:
        st.rerun()  # The verdict above must now allow for the scan.
    return best_against_chance(score_scan(scan, target, outcome))


def _robustness(outcome: Outcome | None, progress: Progress) -> Chart | None:
    from precise_core.figures.all_drugs import drug_ranking_chart

    if outcome is None:
        raise PreciseError("The checks for chance need an outcome. Choose one above.")
    offer_all_drugs()
    ranking = current_ranking(outcome)
    return drug_ranking_chart(ranking) if ranking else None


FIGURES = {
    "Alignment": _alignment,
    "Interpolation": _interpolation,
    "Biology": _biology,
    "Prediction": _prediction,
    "Scan": _scan,
    "Robustness": _robustness,
}
