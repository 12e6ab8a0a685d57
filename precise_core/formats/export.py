"""Tables written for spreadsheets, in which users' text stays text."""

from pathlib import Path

import pandas as pd

from precise_core.cohorts.storage import write_text

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])(?![+-]?\d*\.?\d+$)"


def to_csv(table: pd.DataFrame, simulated: bool = False) -> str:
    """CSV in which nothing can run as a formula. A named index becomes a column."""
    named = [name for name in table.index.names if name and name not in table.columns]
    safe = (table.reset_index(named) if named else table).reset_index(drop=True)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, formula_safe(safe.iloc[:, position]))
    safe.columns = formula_safe(pd.Series(safe.columns.to_flat_index()))
    if simulated:
        safe = pd.concat([safe, pd.Series("simulated", safe.index, name="data")], axis=1)
    return safe.to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: str | Path, simulated: bool = False) -> None:
    write_text(Path(path), to_csv(table, simulated))


def is_labelled_simulated(table: pd.DataFrame) -> bool:
    """Whether a table that has been read back carries the label of `to_csv`."""
    return "data" in table and bool((table["data"].astype(str) == "simulated").any())


def formula_safe(cells: pd.Series) -> pd.Series:
    text = cells.astype(str)
    return text.mask(text.str.contains(_FORMULA), "'" + text)
