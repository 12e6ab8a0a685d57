import numpy as np
import pandas as pd
import pytest

from precise_core import Cohort


@pytest.fixture(scope="session")
def planted():
    """A source and a target that share `n_shared` programmes and have three of their own."""

    def make(n_source=60, n_target=40, n_genes=200, n_shared=4, seed=0, dtype=np.float64):
        random = np.random.default_rng(seed)
        shared = random.normal(size=(n_shared, n_genes))
        genes = [f"G{number}" for number in range(n_genes)]

        def cohort(name, size):
            programmes = np.vstack([shared, random.normal(size=(3, n_genes))])
            values = random.normal(size=(size, len(programmes))) @ programmes
            values += random.normal(size=values.shape) + random.normal(8, 2, n_genes)
            ids = [f"{name}{number}" for number in range(size)]
            return Cohort.from_frame(pd.DataFrame(values.astype(dtype), ids, genes), name)

        return cohort("lines", n_source), cohort("tumours", n_target)

    return make
