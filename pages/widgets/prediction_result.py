"""The Prediction page's verdict and first tab, and the drug ranking that several tabs share."""

import streamlit as st

from pages.widgets.display import (
    download_table,
    explained,
    in_pairs,
    plain,
    show_chart,
    showing_simulated,
)
from pages.widgets.outcome_picker import record_attempt
from pages.widgets.progress import progress_bar
from pages.widgets.state import current_cohorts, current_study
from pages.widgets.verdict_card import verdict_card
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.showcase import showcase
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.specificity import DrugRanking
from precise_core.figures.all_drugs import drug_ranking_chart
from precise_core.figures.ranking import ranked_table, waterfall_chart
from precise_core.figures.verdict import endpoint_charts
from precise_core.workflows.attempts import study_outcome
from precise_core.workflows.comparisons import drug_ranking, is_ridge, ranks_at_once
from precise_core.workflows.prediction import Prediction, essential, predict_drug
from precise_core.workflows.verdict import judge


def current_prediction(outcome: Outcome | None) -> Prediction:
    """The Study's prediction, which goes on record as tried against the outcome shown with it."""
    with st.spinner("Training the predictor"):
        prediction = predict_drug(*current_cohorts(), current_study())
    if outcome:
        record_attempt(outcome=outcome)
    return prediction


def show_verdict(outcome: Outcome | None) -> None:
    """Nothing while the outcome's definition is being changed and is not yet complete."""
    study = current_study()
    if outcome == study_outcome(study, current_cohorts()[1]):
        with progress_bar() as progress:
            verdict = judge(study, progress, rank=all_drugs_wanted())
        verdict_card(verdict)


def result_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    target = current_cohorts()[1]
    endpoint = endpoint_for(target, outcome) if outcome else None
    show_chart(waterfall_chart(prediction, target, endpoint))
    if endpoint:
        with explained():
            charts = endpoint_charts(prediction.sensitivity, endpoint)
            if (ranking := current_ranking(endpoint.outcome)) and ranking.n_drugs > 1:
                charts.append(drug_ranking_chart(ranking))
            in_pairs(charts)
            offer_all_drugs()
    for note in prediction.notes:
        st.caption(plain(note))
    listing = st.expander(
        f"All {target.n_samples:,} {target.noun}", key="listing", on_change="rerun"
    )
    if listing.open:
        table = ranked_table(prediction, target, endpoint)
        number = st.column_config.NumberColumn
        with listing:
            st.dataframe(
                table,
                column_config={
                    "sensitivity": number(format="%.2f", help="Higher is more sensitive."),
                    "percentile": st.column_config.ProgressColumn(format="%.0f", max_value=100),
                    "predicted": number(
                        f"predicted {prediction.response.measure.title}", format="%.2f"
                    ),
                },
            )
            download_table("Download the predictions", table, "predictions", showing_simulated())


def current_ranking(outcome: Outcome) -> DrugRanking | None:
    """None until the visitor asks for it, where the method is slow for all drugs."""
    if not all_drugs_wanted():
        return None
    with progress_bar() as progress:
        return drug_ranking(*current_cohorts(), current_study(), outcome, progress)


def all_drugs_wanted() -> bool:
    return ranks_at_once(current_cohorts()[0], current_study()) or (
        st.session_state.get("all_drugs_for") == _all_drugs_key()
    )


def offer_all_drugs() -> None:
    """A button that trains every drug under a slow method; nothing if that is done or quick."""
    if all_drugs_wanted():
        return
    n_drugs = len(current_cohorts()[0].require_responses().drugs)
    length = "a minute or so" if is_ridge(current_study()) else "minutes to hours"
    with st.container(horizontal=True, vertical_alignment="center"):
        if not showcase():
            st.button(
                f"Train all {n_drugs:,} drugs",
                icon=":material/play_arrow:",
                on_click=st.session_state.update,
                args=[{"all_drugs_for": _all_drugs_key()}],
            )
        st.caption(
            f"The drug's rank among all drugs takes {length} with this method. Recommended, "
            "PRECISE and TRANSACT give it at once.",
            width="stretch",
        )


def _all_drugs_key() -> tuple[object, ...]:
    return *(cohort.content_hash for cohort in current_cohorts()), essential(current_study())
