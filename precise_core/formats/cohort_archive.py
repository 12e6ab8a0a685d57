"""A cohort as a zip of plain tables, which R, a spreadsheet and `precise import` all read."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from precise_core.cohorts.cohort import Cohort
from precise_core.formats.export import formula_safe, to_csv
from precise_core.progress import Progress, silent

GENES_PER_BLOCK = 1000


def write_archive(cohort: Cohort, output: Path | IO[bytes], progress: Progress = silent) -> None:
    """Write `expression.csv`, `samples.csv`, any `response.csv` and `drugs.csv`, and a README."""
    tables = {"samples.csv": cohort.samples.rename_axis("sample")}
    if cohort.responses:
        tables |= {"response.csv": cohort.responses.table, "drugs.csv": cohort.responses.drugs}
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("README.txt", _description(cohort))
        for name, table in tables.items():
            archive.writestr(name, to_csv(table, cohort.simulated))
        with archive.open("expression.csv", "w", force_zip64=True) as member:
            _write_expression(cohort, member, progress)


def _write_expression(cohort: Cohort, output: IO[bytes], progress: Progress) -> None:
    """Genes in rows, since a spreadsheet has fewer columns than there are genes."""
    header = ["gene", *formula_safe(cohort.samples.index.to_series())]
    genes = formula_safe(cohort.genes.to_series())
    for start in range(0, len(genes), GENES_PER_BLOCK):
        progress(start / len(genes), "Writing the expression")
        block = slice(start, start + GENES_PER_BLOCK)
        columns = [pa.array(genes.iloc[block]), *np.ascontiguousarray(cohort.values[:, block])]
        options = pyarrow.csv.WriteOptions(include_header=start == 0)
        pyarrow.csv.write_csv(pa.table(columns, header), output, options)


def _description(cohort: Cohort) -> str:
    scale = "as-is" if cohort.scale == "as-is" else "log2"
    measures = cohort.responses.measures if cohort.responses else ()
    lines = [
        f"{cohort.name}: {cohort.n_samples:,} {cohort.noun}, {len(cohort.genes):,} genes",
        "SIMULATED DATA" if cohort.simulated else "",
        cohort.origin,
        *cohort.notes,
        f"expression.csv holds the values as analysed. To import it again, use --scale {scale}.",
        *(
            f"{measure.name} in response.csv is {measure.title}: "
            f"{'higher' if measure.higher_is_sensitive else 'lower'} is more sensitive."
            for measure in measures
        ),
    ]
    return "".join(f"{line}\n" for line in lines if line)
