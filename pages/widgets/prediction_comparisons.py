"""The Prediction page's methods side by side, and all drugs at once."""

import streamlit as st

from pages.widgets.display import in_pairs, plain, show_chart
from pages.widgets.outcome_picker import record_attempt
from pages.widgets.prediction_biomarkers import contrast_picker
from pages.widgets.prediction_result import (
    all_drugs_wanted,
    current_ranking,
    offer_all_drugs,
)
from pages.widgets.progress import progress_bar
from pages.widgets.state import current_cohorts, current_study
from precise_core.cohorts.outcome import Outcome
from precise_core.evidence.endpoints import endpoint_for
from precise_core.evidence.specificity import column_name
from precise_core.figures.all_drugs import DRUGS_AT_EACH_END, drug_ranking_chart, drugs_heatmap
from precise_core.figures.comparisons import agreement_chart, differences_chart, methods_chart
from precise_core.pipelines.methods import METHODS
from precise_core.workflows.comparisons import (
    NAMED_METHODS,
    method_comparison,
    method_scores,
    with_targets,
)
from precise_core.workflows.prediction import Prediction, predict_all_drugs


def methods_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    study, (source, target) = current_study(), current_cohorts()
    outcome = outcome or contrast_picker(None)
    rivals = [name for name in NAMED_METHODS if name != study.method]
    chosen = st.pills(
        f"Compare {METHODS[study.method].label} with",
        rivals,
        default=rivals,
        selection_mode="multi",
        format_func=lambda name: METHODS[name].label,
    )
    with progress_bar() as progress:
        scores = method_scores(source, target, study, [study.method, *chosen], progress)
    for name, reason in scores.failures.items():
        st.warning(plain(f"{METHODS[name].label} could not run. {reason}"))
    if scores.sensitivity.shape[1] < 2:
        st.info("Choose another method to compare with.")
        return
    if outcome:
        comparison = method_comparison(scores, target, outcome)
        for name in scores.sensitivity:
            record_attempt(outcome=outcome, setting=study.change(method=name))
        in_pairs([methods_chart(comparison), differences_chart(comparison)])
        st.caption(
            plain(
                f"{endpoint_for(target, outcome).description} Each of these methods now counts as "
                "tried, so picking the best cannot flatter the verdict."
            )
        )
    show_chart(agreement_chart(scores.agreement(target)))


def all_drugs_tab(prediction: Prediction, outcome: Outcome | None) -> None:
    source, target = current_cohorts()
    if not all_drugs_wanted():
        offer_all_drugs()
        return
    contrast = contrast_picker(outcome)
    with progress_bar() as progress:
        predictions = predict_all_drugs(source, target, current_study(), progress)
    endpoint = ranking = None
    if contrast:
        endpoint, ranking = endpoint_for(target, contrast), current_ranking(contrast)
        record_attempt(outcome=contrast)
    if ranking:
        chart_place, table_place = st.columns(2)
        with chart_place:
            show_chart(drug_ranking_chart(ranking))
        effect = st.column_config.NumberColumn(ranking.metric.title, format="%.2f", width=70)
        table_place.dataframe(
            with_targets(ranking.table, source),
            hide_index=True,
            height="stretch",
            column_order=["rank", "drug", column_name(ranking.metric), "targets"],
            column_config={
                "rank": st.column_config.NumberColumn(width=50),
                column_name(ranking.metric): effect,
            },
        )
    many = predictions.shape[1] > 2 * DRUGS_AT_EACH_END
    every_drug = many and st.toggle(f"Show all {predictions.shape[1]:,} drugs in the heatmap")
    show_chart(drugs_heatmap(predictions, prediction.drug, endpoint, ranking, every_drug))
