import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from precise_core import Library, Responses, Subset

TABS = ["Result", "Biomarkers", "Survival", "Added value", "Methods", "All drugs"]


def show(page, tab):
    page.session_state["prediction_tab"] = tab
    assert not page.run().exception, page.exception[0]
    return page


def text(page):
    elements = [*page.markdown, *page.caption, *page.warning, *page.info, *page.success]
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def figures(page):
    return [json.loads(chart.proto.spec) for chart in page.get("plotly_chart")]


def study(page):
    return page.session_state["study"]


def save(name, like, rows=slice(None), **columns):
    cohort = Library().open(like)
    cohort = cohort.take(np.arange(cohort.n_samples)[rows])
    samples = pd.DataFrame(columns, cohort.samples.index) if columns else cohort.samples
    return Library().save(replace(cohort, name=name, samples=samples, outcomes=()))


def test_every_tab_opens_on_a_result_and_methods_count_as_tried(open_page):
    page = open_page("prediction", target="demo-trial-a")
    assert "Supported" in text(page) and len(study(page).tried) == 1
    assert [len(figures(show(page, tab))) for tab in TABS] == [5, 2, 2, 1, 3, 2]
    # Six methods against the response, and the first of them against survival.
    assert "even allowing for the 7 settings tried" in text(page)


def test_another_drug_is_not_judged(open_page):
    page = open_page("prediction", target="demo-trial-a", drug="Cyclostop")
    assert "Cannot be judged" in text(page) and "were given Transferin" in text(page)


def test_a_number_waits_for_its_direction_and_can_then_be_split(open_page):
    page = open_page("prediction")
    page.selectbox(key="outcome_column").set_value("receptor_copy_number").run()
    assert "Say which way it points" in text(page) and study(page).outcome is None
    assert "Agrees" not in text(page)
    page.button_group(key="outcome_direction").set_value("higher").run()
    assert "rank correlation 0." in text(page)
    page.button(key="outcome_median").click().run()
    assert study(page).outcome.cut is not None and "(AUC 0." in text(page)


def test_responders_and_the_drug_given_can_be_changed(open_page):
    page = open_page("prediction", target="demo-trial-a")
    page.selectbox(key="outcome_column").set_value("best_response").run()
    page.multiselect(key="outcome_responders").set_value(["CR", "PR", "SD"]).run()
    assert "against 18 non-responders (PD)" in text(page)
    page.selectbox(key="outcome_drug").set_value("Culturex").run()
    assert "were given Culturex" in text(page)


def test_a_biomarker_leads_with_effect_and_rank_and_can_become_the_outcome(open_page):
    page = show(open_page("prediction", drug="Hormonix"), "Biomarkers")
    page.selectbox(key="contrast_column").set_value("hormone_status").run()
    assert [metric.label for metric in page.metric][:2] == ["AUC", "Rank of this drug"]
    assert page.metric[1].value == "1st"
    next(button for button in page.button if button.label == "Judge by this").click().run()
    assert study(page).outcome.column == "hormone_status" and "Agrees with" in text(page)


def test_a_control_arm_is_drawn_and_tested(open_page):
    page = show(open_page("prediction"), "Survival")
    assert "On standard care" in text(page) and "predicts benefit" in text(page)


@pytest.mark.parametrize("rows", [slice(3), slice(12)])
def test_tiny_cohorts_are_explained_on_every_tab(open_page, rows):
    save("tiny", "demo-trial-a", rows)
    page = open_page("prediction", target="tiny")
    assert ("too few" in text(page)) or rows.stop > 3
    for tab in TABS:
        assert figures(show(page, tab)) or page.warning or page.info


def test_no_annotations_one_drug_and_one_class(open_page):
    lines = Library().open("demo-lines")
    table = lines.responses.table.query("drug == 'Transferin'")
    one_drug = Responses.from_table(table, lines.responses.measures)
    Library().save(replace(lines, name="one-drug", responses=one_drug))
    save("bare", "demo-trial-a", tissue="breast")
    responders = Subset(column="responder", values=("1",))
    outcome = Library().open("demo-trial-a").outcomes[0]
    for fields, expected in [
        ({"source": "one-drug", "target": "demo-trial-a"}, "specific to the drug is untested"),
        ({"target": "bare"}, "No treatment response is recorded"),
        ({"target": "demo-trial-a", "target_subset": responders, "outcome": outcome}, "too few"),
    ]:
        page = open_page("prediction", **fields)
        assert expected in text(page)
        for tab in TABS[1:]:
            assert figures(show(page, tab)) or page.warning or page.info


def test_markup_in_annotations_stays_text(open_page):
    nasty = "<b>*x*</b>%{y}"
    save("odd", "demo-trial-a", **{nasty: [nasty] * 20 + ["other"] * 40})
    page = show(open_page("prediction", target="odd"), "Biomarkers")
    next(button for button in page.button if button.label == "Judge by this").click().run()
    for tab in ("Result", "Biomarkers", "All drugs"):
        drawn = json.dumps(figures(show(page, tab)))
        assert "&lt;b&gt;*x*" in drawn and "<b>*x*" not in drawn
        assert not any("*x*" in element.value for element in [*page.markdown, *page.caption])
