import numpy as np
import pandas as pd
import pytest

from precise_core.cohorts.cohort import Cohort


@pytest.fixture
def cohort_with():
    """A cohort of three genes with these annotations."""

    def make(**columns):
        samples = pd.DataFrame(columns).rename(lambda number: f"s{number:03}")
        values = np.random.default_rng(0).normal(size=(len(samples), 3))
        expression = pd.DataFrame(values, samples.index, ["A", "B", "C"])
        return Cohort.from_frame(expression, "trial", samples=samples)

    return make
