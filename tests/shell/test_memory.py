import gc
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from precise_core import Library, Study
from precise_core.alignment.align import align_cohorts
from precise_core.workflows.alignment import diagnose
from precise_core.workflows.inputs import open_cohorts
from precise_core.workflows.prediction import predict_drug
from precise_core.workflows.verdict import judge_cohorts


def test_memory_stays_bounded_over_500_parameter_changes():
    source = Library().open("demo-lines").take(np.arange(120))
    target = replace(Library().open("demo-trial-a"), outcomes=())
    target = replace(target, samples=target.samples[["tissue"]])
    held = []
    for change in range(500):
        if change == 400:
            tracemalloc.start()
        counts = {"n_factors": 25 + change % 25, "n_vectors": 1 + change // 25}
        study = Study(drug="Transferin", method="precise", **counts)
        predict_drug(source, target, study)
        judge_cohorts(source, target, study)
        if change in (449, 499):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] < 1.5 * held[0]


@pytest.mark.parametrize(
    "name", ["overview", "alignment", "interpolation", "biology", "prediction"]
)
def test_a_page_lets_go_of_the_results_that_it_no_longer_shows(name, open_page):
    """Streamlit keeps the callbacks of every widget that a session has ever had."""
    page = open_page(name, method="precise", target="demo-trial-a", n_vectors=3)
    earlier = []
    for count in range(10, 15):
        study = page.session_state["study"].change(n_factors=count, tried=())
        page.session_state["study"] = study
        assert not page.run().exception
        earlier.append(weakref.ref(align_cohorts(*open_cohorts(study), study)))
    for count in range(20, 45):  # Pushes them out of every cache.
        study = study.change(n_factors=count)
        predict_drug(*open_cohorts(study), study)
        diagnose(*open_cohorts(study), study)
    gc.collect()
    assert [alive() for alive in earlier[:-2]] == [None] * 3
