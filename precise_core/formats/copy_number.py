"""Copy number of a few genes as annotations: the value, and loss, neutral or gain."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.formats.gene_features import (
    GENE_HEADERS,
    genes_present,
    read_gene_matrix,
    symbols_of,
    wanted_genes,
)
from precise_core.formats.reading import Reading, column_named
from precise_core.formats.sample_ids import ID_HEADERS, match_samples
from precise_core.formats.sheets import as_sheet
from precise_core.formats.tables import Table, TableInput, open_table

PANEL = (
    "ERBB2", "BRCA1", "BRCA2", "EGFR", "MET", "FGFR1", "FGFR2", "CCND1", "CCNE1", "CDK4", "CDKN2A",
    "MDM2", "MYC", "PTEN", "RB1",
)  # fmt: skip
ROLE = "copy-number"
VALUE_HEADERS = ("value", "copynumber", "cn", "cna")

# The neutral value, and how far from it a gain or loss starts.
_SCALES = {"calls": (0, 0.5), "log-ratio": (0, 0.1), "ratio": (1, 0.1), "copies": (2, 0.5)}


def read_copy_number(
    source: TableInput, genes: Sequence[str], samples: pd.DataFrame, reading: Reading
) -> pd.DataFrame:
    """By sample, `<GENE>_cn` and `<GENE>_cn_class`; blank where it was not measured."""
    table = open_table(source, ROLE, reading)
    values = (
        _from_long(table, reading) if is_long(table) else read_gene_matrix(table, ROLE, reading)
    )
    asked = list(dict.fromkeys(gene.partition(":")[0] for gene in genes))
    wanted = wanted_genes(asked, PANEL, values.columns, f"{ROLE}.genes", reading)
    wanted = genes_present(wanted, values.columns, table.name, reading)
    neutral, cut = _thresholds(values.iloc[:, :: max(1, values.shape[1] // 500)], reading)
    found = match_samples(samples, values.index, table.name, reading)
    chosen = values[wanted].reindex(found).set_axis(samples.index).astype(float).round(5)
    columns = {}
    for gene, value in chosen.items():
        change = (value - neutral).round(5)
        classes = np.select([change > cut, change < -cut], ["gain", "loss"], "neutral")
        columns[f"{gene}_cn"] = value
        columns[f"{gene}_cn_class"] = pd.Series(classes, value.index, dtype=str).mask(value.isna())
    return pd.DataFrame(columns, samples.index)


def is_long(table: Table) -> bool:
    return all(
        column_named(table.header, names) for names in (GENE_HEADERS, ID_HEADERS, VALUE_HEADERS)
    )


def _from_long(table: Table, reading: Reading) -> pd.DataFrame:
    names = [str(column_named(table.header, h)) for h in (ID_HEADERS, GENE_HEADERS, VALUE_HEADERS)]
    sheet = as_sheet(table, ROLE, reading, names.__contains__)
    if len(sheet.cells.columns) < len(names) or len(sheet.numbers(names[2])[1]):
        raise PreciseError(f"{table.name} needs a sample, a gene and a number in each row.")
    by = [sheet.cells[names[0]], symbols_of(sheet.cells[names[1]])]
    return sheet.numbers(names[2])[0].groupby(by).first().unstack()


def _thresholds(values: pd.DataFrame, reading: Reading) -> tuple[float, float]:
    known = values.to_numpy(float)[np.isfinite(values.to_numpy(float))]
    if not known.size:
        raise PreciseError(
            "The copy-number table holds no values of any gene. Check that it is complete."
        )
    typical = float(np.median(known))
    guess: str | None = None
    if abs(typical) < 0.5:
        guess = "calls" if np.isin(known, [-2, -1, 0, 1, 2]).all() else "log-ratio"
    elif known.min() >= 0 and not np.isin(known, [0, 1, 2]).all():  # calls, of a gained gene?
        guess = "ratio" if typical < 1.5 else "copies"
    reason = f"the typical value is {typical:.2g}"
    scale = reading.decide(f"{ROLE}.scale", "Scale of copy number", guess, _SCALES, reason)
    neutral, usual = _SCALES[scale]
    reason = f"gain and loss lie further than this from {neutral}"
    cut = reading.decide(f"{ROLE}.cut", "Cut for gain and loss", str(usual), reason=reason)
    try:
        reading.note(f"Copy number is called gain or loss beyond {neutral} ± {abs(float(cut)):g}.")
    except ValueError:
        raise PreciseError(f"The cut '{cut}' is not a number. Give one such as 0.3.") from None
    return neutral, abs(float(cut))
