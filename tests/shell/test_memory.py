import gc
import tracemalloc
from dataclasses import replace

import numpy as np

from precise_core import Library, Study
from precise_core.workflows.prediction import predict_drug
from precise_core.workflows.verdict import judge_cohorts


def test_memory_stays_bounded_over_500_parameter_changes():
    source = Library().open("demo-lines").take(np.arange(120))
    target = replace(Library().open("demo-trial-a"), outcomes=())
    target = replace(target, samples=target.samples[["tissue"]])
    held = []
    for change in range(500):
        if change == 250:
            tracemalloc.start()
        counts = {"n_factors": 25 + change % 25, "n_vectors": 1 + change // 25}
        study = Study(drug="Transferin", method="precise", **counts)
        predict_drug(source, target, study)
        judge_cohorts(source, target, study)
        if change in (349, 499):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] < 1.5 * held[0]
