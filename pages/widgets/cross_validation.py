"""The Prediction page's nested cross-validation."""

import streamlit as st

from pages.widgets.display import explained, in_pairs, plain
from pages.widgets.jobs import duration, show_job
from pages.widgets.state import current_cohorts, current_study
from precise_core.figures.cross_validation import against_ridge_chart, held_out_chart
from precise_core.pipelines.training import drug_response
from precise_core.study import Study
from precise_core.workflows.cross_validation import validation_recipe
from precise_core.workflows.cross_validation_job import (
    find_validation,
    start_validation,
    validation_job,
    validation_seconds,
)


def cross_validation_panel() -> None:
    """Every drug is validated in one run, so a change of drug needs no other."""
    study, source = current_study(), current_cohorts()[0]
    recipe = validation_recipe(study)
    other_method = recipe.method != study.method or study.regressor != "ridge"
    st.caption(
        plain(
            f"Can the shared directions predict {source.noun} that took no part in the alignment "
            "or the fit? This is nested 10 × 10 cross-validation within the source, so it says "
            "nothing yet about patients."
        )
        + (
            f" **It tests {recipe.method.upper()} with ridge, not the predictor chosen above.**"
            if other_method
            else ""
        )
    )
    with explained():
        response = drug_response(source, recipe.change(drug=study.drug))
        with st.spinner("Realigning in 110 folds"):
            result = find_validation(study)
        if result is None:
            _offer(study)
            return
        measure = response.measure
        unit = measure.label if measure.higher_is_sensitive else f"−{measure.label}"
        held_out = held_out_chart(result, response.drug, source.noun, unit)
        in_pairs([held_out, against_ridge_chart(result, response.drug)])
        if result.notes:
            st.caption(plain(" ".join(result.notes)))


def _offer(study: Study) -> None:
    if show_job(validation_job(study)).state not in ("absent", "done"):
        return
    label = f"Cross-validate every drug (about {duration(validation_seconds(study))})"
    if st.button(label, key="cross_validate", type="primary", icon=":material/play_arrow:"):
        start_validation(study)
        st.rerun()
