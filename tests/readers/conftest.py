import numpy as np
import pandas as pd
import pytest

from precise_core.formats.importer import understand

GENES = ["TP53", "ERBB2", "MYC", "EGFR", "KRAS", "BRAF"]


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file, and return its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def logged():
    """Logged expression, genes x samples, for some sample ids."""

    def table(samples=("a", "b", "c"), genes=GENES):
        values = np.random.default_rng(0).uniform(2, 12, (len(genes), len(samples))).round(2)
        return pd.DataFrame(values, pd.Index(genes, name="gene"), list(samples))

    return table


@pytest.fixture
def preview(logged, write):
    """Understand some samples' expression with other tables, given as the text of CSV files."""

    def run(ids=("a", "b", "c"), kind="tumour", answers=None, genes=(), **tables):
        paths = {role: write(f"{role}.csv", text) for role, text in tables.items()}
        return understand("x", kind, logged(ids), answers=answers, genes=genes, **paths)

    return run
