"""Tables written for spreadsheets, in which users' text stays text."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from precise_core.cohorts.storage import write_text

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])(?![+-]?\d*\.?\d+$)"


def to_csv(table: pd.DataFrame, simulated: bool = False) -> str:
    """CSV in which nothing can run as a formula. A named index becomes a column."""
    named = [name for name in table.index.names if name and name not in table.columns]
    safe = (table.reset_index(named) if named else table).reset_index(drop=True)
    columns = [
        pa.array(column if pd.api.types.is_numeric_dtype(column) else formula_safe(column))
        for _, column in safe.items()
    ]
    header = formula_safe(pd.Series(safe.columns.to_flat_index())).fillna("").tolist()
    if simulated:
        columns, header = [*columns, pa.repeat("simulated", len(safe))], [*header, "data"]
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, header), text)
    return text.getvalue().to_pybytes().decode()


def write_csv(table: pd.DataFrame, path: str | Path, simulated: bool = False) -> None:
    write_text(Path(path), to_csv(table, simulated))


def is_labelled_simulated(table: pd.DataFrame) -> bool:
    """Whether a table that has been read back carries the label of `to_csv`."""
    return "data" in table and bool((table["data"].astype(str) == "simulated").any())


def formula_safe(cells: pd.Series) -> pd.Series:
    text = cells.astype(str)
    distinct = text.drop_duplicates()
    risky = distinct[distinct.str.contains(_FORMULA)]
    return text.mask(text.isin(risky), "'" + text) if len(risky) else text
