import numpy as np
import pandas as pd
import pytest

from precise_core import Cohort, Measure, Responses

IC50 = Measure(name="ln_ic50", label="ln IC50", higher_is_sensitive=False)
AREA = Measure(name="area", label="activity area", higher_is_sensitive=True)
GENES = [f"G{number:03}" for number in range(120)]


class World:
    """Lines and tumours that share four programmes. Drug `Dn` acts through programme n % 4."""

    def __init__(self, seed=0, n_lines=90, n_tumours=40, n_drugs=12):
        rng = np.random.default_rng(seed)
        loadings = rng.normal(size=(4, len(GENES))) * (rng.random((4, len(GENES))) < 0.3)
        baseline = rng.normal(8, 1, len(GENES))

        def sample(prefix, size, shift):
            ids = [f"{prefix}{number:03}" for number in range(size)]
            activity = rng.normal(size=(size, 4))
            values = baseline + shift + activity @ loadings + rng.normal(0, 0.5, (size, len(GENES)))
            return pd.DataFrame(activity, ids), pd.DataFrame(values, ids, GENES)

        self.line_activity, self.lines = sample("L", n_lines, 0)
        self.activity, self.tumours = sample("T", n_tumours, rng.normal(0, 1, len(GENES)))
        self.general = pd.Series(rng.normal(size=n_lines), self.lines.index)
        rows = []
        for drug in range(n_drugs):
            for screen, share in (("big", 0.9), ("small", 0.5)):
                effect = self.line_activity[drug % 4] + 0.5 * self.general
                noisy = effect.to_numpy() + rng.normal(0, 0.4, (2, n_lines))
                table = pd.DataFrame({"ln_ic50": 2 - noisy[0], "area": 5 + 2 * noisy[1]})
                table = table.assign(sample=self.lines.index, drug=f"D{drug}", screen=screen)
                rows.append(table[rng.random(n_lines) < share])
        self.table = pd.concat(rows, ignore_index=True)
        self.drugs = pd.DataFrame(
            [(f"D{n}", f"Alias-{n}", GENES[n % 4]) for n in range(n_drugs)],
            columns=["drug", "synonyms", "targets"],
        )

    def source(self, table=None, lines=None, **details):
        table = self.table if table is None else table
        measures = [measure for measure in (IC50, AREA) if measure.name in table]
        responses = Responses.from_table(table, measures, self.drugs)
        lines = self.lines if lines is None else lines
        return Cohort.from_frame(lines, "lines", "cell-line", responses=responses, **details)

    def target(self, tumours=None, name="tumours", **details):
        return Cohort.from_frame(self.tumours if tumours is None else tumours, name, **details)


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def new_world():
    return World


@pytest.fixture(params=["recommended", "precise", "transact", "ridge", "combat-ridge", "raw-ridge"])
def method(request):
    return request.param
