import pytest

from precise_core import Library
from precise_core.cohorts.cohort import Cohort


def titles(page):
    assert not page.exception
    return " ".join(text.value for text in page.main.markdown).replace("\\", "")


def test_it_opens_on_the_heatmap_and_can_be_narrowed_to_named_sets(open_page):
    page = open_page("biology", n_vectors=8)
    assert "E2F TARGETS" in titles(page) or "G2M CHECKPOINT" in titles(page)
    page.main.text_input[0].set_value("p53").run()
    assert "goes with P53 PATHWAY" in titles(page)
    page.main.text_input[0].set_value("(no such").run()
    assert "No tested set" in page.warning[0].value


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_one_vector_shows_its_running_sum_and_genes(open_page, kernel):
    page = open_page("biology", n_vectors=3, kernel=kernel)
    page.session_state["biology_tab"] = "One vector"
    assert "with target vector 1" in titles(page.run())
    assert "lead target vector 1" in titles(page)
    assert len(page.dataframe[0].value) == 50


def test_the_predictor_tab_names_the_drugs_programme(open_page):
    page = open_page("biology", n_vectors=8, drug="Hormonix", method="precise")
    page.session_state["biology_tab"] = "The drug's predictor"
    assert "ESTROGEN RESPONSE EARLY marks samples predicted sensitive" in titles(page.run())


def test_three_tumours_are_explained(open_page):
    Library().save(Cohort.from_frame(Library().open("demo-tumours").expression[:3], "three"))
    assert "at least 7" in open_page("biology", target="three").warning[0].value
