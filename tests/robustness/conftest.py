import numpy as np
import pytest

from precise_core import Cohort, Library


@pytest.fixture(scope="session")
def small():
    """120 simulated lines and the two trials, on a tenth of the genes."""

    def cut(name, rows):
        cohort = Library().open(name).take(rows)
        table = cohort.expression.iloc[:, ::10]
        details = {"responses": cohort.responses, "outcomes": cohort.outcomes, "simulated": True}
        return Cohort.from_frame(
            table, f"small-{name}", cohort.kind, samples=cohort.samples, **details
        )

    names = {"demo-lines": 120, "demo-trial-a": 60, "demo-trial-b": 24}
    return tuple(cut(name, np.arange(size)) for name, size in names.items())
