"""AnnData files, read with h5py alone."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.formats import files
from precise_core.formats.dataset import Dataset
from precise_core.formats.matrix import Matrix, check_dimensions
from precise_core.formats.reading import Reading
from precise_core.formats.sheets import tidy_text


def read_h5ad(path: Path, reading: Reading) -> Dataset:
    import h5py

    with files.explaining_damage(path, KeyError, ValueError), h5py.File(path, "r") as file:
        places = ["X", *(f"layers/{name}" for name in file.get("layers", ())), "raw/X"]
        places = [place for place in places if place in file]
        if not places or not hasattr(file.get("obs"), "keys"):
            raise PreciseError(
                f"{path.name} is not an AnnData file of version 0.7 or later. "
                "Open it with a current anndata and write it again."
            )
        place = reading.decide("layer", "Matrix", places[0], places, detail=len(places) == 1)
        values = _values(file[place], path.name)
        samples = _frame(file["obs"])
        genes = _frame(file["raw/var" if place == "raw/X" else "var"])
        if values.shape != (len(samples), len(genes)):
            raise ValueError("its matrix does not fit its labels")
    ids = samples.pop(samples.columns[0]).tolist()
    return Dataset(Matrix(path.name, values.T, ids, genes, column_labels=samples), "AnnData")


def _values(node: Any, name: str) -> np.ndarray:
    n_samples, n_genes = map(int, node.attrs["shape"] if hasattr(node, "keys") else node.shape)
    check_dimensions(name, n_samples, n_genes)
    if not hasattr(node, "keys"):
        return node.astype(np.float32)[...]
    from scipy import sparse

    layout = sparse.csc_array if node.attrs["encoding-type"] == "csc_matrix" else sparse.csr_array
    parts = (node["data"].astype(np.float32)[...], node["indices"][...], node["indptr"][...])
    matrix = layout(parts, shape=(n_samples, n_genes))
    matrix.check_format()
    return matrix.toarray()


def _frame(group: Any) -> pd.DataFrame:
    """The index comes first. Everything is text, as in any other table."""
    names = [group.attrs["_index"], *group.attrs.get("column-order", ())]
    return pd.DataFrame({name: tidy_text(_column(group[name])) for name in names})


def _column(node: Any) -> pd.Series:
    if not hasattr(node, "keys"):
        column = pd.Series(node.asstr()[...] if node.dtype.kind in "OS" else node[...])
        if "categories" not in node.attrs:
            return column
        return _column(node.file[node.attrs["categories"]]).reindex(column).set_axis(column.index)
    if "codes" in node:
        categories = _column(node["categories"]).astype(str)
        return categories.reindex(node["codes"][...]).reset_index(drop=True)
    return _column(node["values"]).astype(str).mask(node["mask"][...])
