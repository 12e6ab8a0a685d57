"""Every page and tab, without a browser, on inputs that users will meet."""

from dataclasses import replace

import numpy as np
import pytest

from app import PAGES
from precise_core import Library, Responses, Subset, judge
from precise_core.figures.worked_examples import EXAMPLES
from precise_core.scan.grid import GUIDELINE

TAB_KEYS = {
    "overview": "key_figure",
    "alignment": "alignment_tab",
    "biology": "biology_tab",
    "prediction": "prediction_tab",
    "robustness": "robustness_tab",
    "patient": "patient_tab",
}


def every_tab(page, name):
    """Yields the page with each of its tabs open in turn."""
    yield page
    labels = [tab.label for tab in page.tabs if tab.label not in ("Findings", "Guided demo")]
    for label in labels[1:] if name in TAB_KEYS else ():
        page.session_state[TAB_KEYS[name]] = label
        assert not page.run().exception, (label, page.exception[0])
        yield page


def said(page):
    return " ".join(element.value for element in [*page.markdown, *page.warning]).replace("\\", "")


@pytest.mark.parametrize("name", PAGES)
def test_one_drug_one_tissue_and_three_samples(name, open_page):
    library = Library()
    lines, trial = library.open("demo-lines"), library.open("demo-trial-a")
    table = lines.responses.table.query("drug == 'Transferin' and screen == 'screen 1'")
    one_drug = Responses.from_table(table, lines.responses.measures[:1])
    library.save(replace(lines, name="one", responses=one_drug))
    library.save(replace(trial.take(np.arange(3)), name="three"))
    skin = Subset(column="tissue", values=("skin",))
    page = open_page(name, source="one", source_subset=skin, target="three", scan=GUIDELINE)
    for shown in every_tab(page, name):
        assert shown.get("plotly_chart") or shown.dataframe or shown.warning or shown.info


@pytest.mark.parametrize("name", sorted(set(PAGES) - {"data"}))
def test_a_link_to_a_cohort_that_is_gone_shows_no_result(name, open_page):
    page = open_page(name, target="deleted")
    assert "no cohort called 'deleted'" in said(page) and "import it again" in said(page)
    assert not page.get("plotly_chart")


def test_the_overview_shows_each_pages_figure_and_its_scan_counts(open_page):
    page = open_page("overview", target="demo-trial-a", scan=GUIDELINE)
    assert "Supported" in said(page) and "settings tried" not in said(page)
    assert [len(shown.get("plotly_chart")) for shown in every_tab(page, "overview")] == [3] * 6
    assert "even allowing for the 36 settings tried" in said(page)


def test_the_patient_page_sets_a_failing_predictor_apart(open_page):
    page = open_page("patient", target="demo-trial-a", drug="Noisomab", method="ridge")
    page.main.selectbox[0].select("SIM-PATIENT-A-007").run()
    assert "For Noisomab, SIM-PATIENT-A-007" in said(page) and "Do not rely" in said(page)
    assert "from the recommended method" in " ".join(caption.value for caption in page.caption)
    *_, last = every_tab(page, "patient")
    passing, failing = (table.value.index for table in last.dataframe)
    assert "Transferin" in passing and "Noisomab" in failing
    assert "007" not in str(page.query_params)


def test_the_guided_demo_tells_the_truth(open_page):
    verdicts = [judge(example.study) for example in EXAMPLES.values()]
    assert [v.kind for v in verdicts] == ["supported", *["not distinguishable from chance"] * 2]
    assert verdicts[0].ranking.rank == 1 and not verdicts[1].ranking.is_specific
    assert verdicts[2].finding.effect.low > 0.5

    page = open_page("overview")
    own = page.session_state["study"]

    def press(label):
        next(button for button in page.button if button.label == label).click()
        page.session_state["overview_tab"] = "Guided demo"
        assert not page.run().exception

    for title, example in EXAMPLES.items():
        page.session_state["example"], page.session_state["example_step"] = title, 0
        page.session_state["overview_tab"] = "Guided demo"
        page.run()
        for _ in example.steps[1:]:
            press("Next")
        assert page.subheader[0].value == example.steps[-1].title
    assert page.session_state["study"] == own
    press("Explore this example")
    assert set(own.tried) < set(page.session_state["study"].tried)
    assert "given the 280 settings tried" in said(page)
