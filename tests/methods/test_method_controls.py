import pytest
from streamlit.testing.v1 import AppTest

from precise_core.study import Study


def controls(**fields):
    def script():
        from pages.widgets.method_controls import method_picker, method_settings

        method_picker()
        method_settings()

    page = AppTest.from_function(script, default_timeout=60)
    page.session_state["study"] = Study.of(drug="Transferin", **fields)
    page.run()
    assert not page.exception
    return page


def test_recommended_fixes_its_response_and_has_no_regressor():
    page = controls()
    assert all(toggle.disabled and toggle.value for toggle in page.toggle)
    assert [box.label for box in page.selectbox] == ["Method", "Screen", "Measure"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("screen", "screen 2"), ("measure", "auc"), ("regressor", "svm"), ("method", "ridge")],
)
def test_a_choice_reaches_the_study(field, value):
    page = controls(method="transact")
    assert page.selectbox(key="study_kernel").value == "rbf"
    page.selectbox(key=f"study_{field}").set_value(value).run()
    assert getattr(page.session_state["study"], field) == value and not page.exception


def test_a_pipeline_is_chosen_step_by_step():
    page = controls(method="pipeline")
    page.selectbox(key="pipeline_homogenizer").set_value("ruv4").run()
    assert page.session_state["study"].pipeline.homogenizer == "ruv4"
