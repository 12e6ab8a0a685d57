"""A scratch library with a small, a usual and a tenfold target, for the timing tables."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SOURCE = "gdsc"
N_LARGE, N_GENES = 12_000, 20_000


class Target(NamedTuple):
    name: str
    drug: str
    outcome: str


TARGETS = {
    "24": Target("gse6434", "Docetaxel", "responder"),
    "1,097": Target("tcga-brca", "Lapatinib", "HER2_status_2012"),
    "12,000": Target("large", "Lapatinib", "HER2_status_2012"),
}


@contextmanager
def sized_library() -> Iterator[Path]:
    """Copies gdsc, gse6434, tcga-brca and the landmark list from the library at PRECISE_HOME."""
    own = Path(os.environ["PRECISE_HOME"])
    with TemporaryDirectory() as scratch:
        for part in ("cohorts/gdsc", "cohorts/gse6434", "cohorts/tcga-brca", "genes"):
            shutil.copytree(own / part, Path(scratch, part))
        os.environ["PRECISE_HOME"] = scratch
        # Apart, because a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__], check=True)
        yield Path(scratch)


def save_large_cohort() -> None:
    """Simulated: a noisy blend of three of tcga-brca each, with the first's annotations."""
    import numpy as np
    import pandas as pd

    from precise_core import Cohort, Library

    real, draw = Library().open("tcga-brca"), np.random.default_rng(0)
    parents, n_real = draw.integers(real.n_samples, size=(N_LARGE, 3)), len(real.genes)
    values = 0.3 * draw.standard_normal((N_LARGE, N_GENES), np.float32)
    for row, three in zip(values, parents, strict=True):
        row[:n_real] += np.float32([0.7, 0.15, 0.15]) @ real.values[three]
    ids = [f"SIM-{number:05}" for number in range(N_LARGE)]
    genes = [*real.genes, *(f"OTHER{number}" for number in range(N_GENES - n_real))]
    samples = real.samples.iloc[parents[:, 0]].drop(columns="patient").set_axis(ids)
    table = pd.DataFrame(values, ids, genes, copy=False)
    Library().save(Cohort.from_frame(table, "large", samples=samples, simulated=True, copy=False))


if __name__ == "__main__":
    save_large_cohort()
