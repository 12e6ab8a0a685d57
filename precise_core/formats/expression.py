"""From the numbers of a file to samples x genes: oriented, identified, complete and merged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from precise_core.cohorts.scales import Scale
from precise_core.errors import PreciseError
from precise_core.formats.dataset import Dataset
from precise_core.formats.identifiers import genes_in_rows, identify_genes
from precise_core.formats.matrix import Matrix, check_dimensions
from precise_core.formats.reading import Reading, column_named, examples
from precise_core.formats.sample_ids import ID_HEADERS
from precise_core.formats.scale_guess import choose_scale
from precise_core.formats.sheets import TOTALS, Sheet, numbered_copies

MAX_MISSING_IN_GENE = 0.2
MAX_MISSING_IN_SAMPLE = 0.5
FEW_GENES = 200


@dataclass
class Expression:
    """Samples x genes in the file's own unit. It changes in place, to hold one copy only."""

    values: np.ndarray
    samples: pd.DataFrame
    """By sample id, the annotations that came in the same file."""
    genes: pd.Index
    scale: Scale = "as-is"
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.samples.index, self.genes, copy=False)

    def keep_samples(self, kept: np.ndarray) -> None:
        if not kept.all():
            self.values, self.samples = self.values[kept], self.samples[kept]

    def keep_genes(self, kept: np.ndarray) -> None:
        if not kept.all():
            self.values, self.genes = self.values.compress(kept, axis=1), self.genes[kept]


def arrange(dataset: Dataset, probe_map: pd.Series | None, reading: Reading) -> Expression:
    """Samples x genes, which takes over the dataset's numbers. Gaps and repeats remain."""
    matrix = dataset.matrix
    reading.progress(0.6, "Identifying genes")
    if genes_in_rows(matrix, probe_map, reading, "orientation"):
        values, labels = matrix.values.T, matrix.labels
        ids, fields = pd.Series(matrix.columns, dtype=str), matrix.column_labels
    else:
        values, labels = matrix.values, pd.DataFrame({"gene": matrix.columns}, dtype=str)
        ids, fields = sample_column(matrix, reading, "sample-column")
    matrix.values = np.empty((0, 0), np.float32)
    check_dimensions(matrix.name, *values.shape)
    genes = identify_genes(labels, probe_map, reading, matrix.name, dataset.platform)
    fields = fields.reset_index(drop=True).reindex(ids.index)
    is_sample = ids.notna() & ~ids.str.fullmatch(TOTALS)
    if default := column_named(fields, ["isdefaultentryformodel"]):
        is_default = fields[default].str.lower().isin(["yes", "true"])
        reading.count("Profiles that are not their model's default, left out", ids[~is_default])
        is_sample &= is_default
    if not is_sample.any():
        raise PreciseError(f"{matrix.name} names no samples. Add their ids.")
    ids, fields = ids[is_sample], fields[is_sample].dropna(axis=1, how="all")
    reading.count("Sample ids that occur again, kept as repeats", ids[ids.duplicated()])
    samples = Sheet(matrix.name, "expression", fields, matrix.decimal).typed(reading)
    return Expression(
        _gathered(values, np.flatnonzero(is_sample), np.flatnonzero(genes.notna())),
        samples.set_axis(pd.Index(numbered_copies(ids), name="sample", dtype=str)),
        pd.Index(genes.dropna(), name="gene"),
    )


def sample_column(matrix: Matrix, reading: Reading, key: str) -> tuple[pd.Series, pd.DataFrame]:
    """Where samples are rows: their ids, and the other text columns."""
    labels = matrix.labels.reset_index(drop=True)
    column = labels.columns[0]
    if len(labels.columns) > 1:
        named = column_named(labels, ID_HEADERS)
        words = [c for c in labels if not labels[c].dropna().str.isdigit().all()] or [column]
        guess = named or labels[words].nunique().idxmax()
        column = reading.decide(key, "Sample column", guess, labels.columns)
    return labels[column], labels.drop(columns=column)


def finish(expression: Expression, from_array: bool, reading: Reading) -> None:
    """Deal with gaps, find the scale and merge repeated genes."""
    _complete(expression, reading)
    expression.scale = choose_scale(expression.values, from_array, reading)
    _merge_repeats(expression, reading)
    if expression.scale == "counts":
        counted = expression.values.max(axis=1, initial=0) > 0
        reading.count("Samples with no counts, left out", expression.samples.index[~counted])
        expression.keep_samples(counted)
    if not expression.values.size:
        raise PreciseError("No gene is left. Choose another treatment of repeated genes.")
    if len(expression.genes) < FEW_GENES:
        reading.note(f"With only {len(expression.genes)} genes, few analyses will be possible.")


def _gathered(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Some rows and columns in C order, in strips that fit the processor's cache."""
    result = np.empty((len(rows), len(columns)), np.float32)
    for start in range(0, len(columns), 256):
        result[:, start : start + 256] = values[:, columns[start : start + 256]][rows]
    return result


def _gaps(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many values are missing or infinite, by sample and by gene."""
    by_sample, by_gene = np.zeros(len(values), int), np.zeros(values.shape[1], int)
    for position, row in enumerate(values):
        missing = ~np.isfinite(row)
        if count := np.count_nonzero(missing):
            by_sample[position] = count
            by_gene += missing
    return by_sample, by_gene


def _complete(expression: Expression, reading: Reading) -> None:
    by_sample, by_gene = _gaps(expression.values)
    if not by_sample.any():
        return
    reason = f"{by_sample.sum():,} values are blank or infinite"
    rule = reading.decide(
        "missing", "Missing values", "median", ["median", "drop-genes", "zero"], reason
    )
    if rule == "zero":
        np.nan_to_num(expression.values, copy=False, posinf=0, neginf=0)
        reading.note(f"Missing values set to zero: {by_sample.sum():,}.")
        return
    never = np.count_nonzero(by_gene == len(by_sample))
    sparse = by_sample - never > MAX_MISSING_IN_SAMPLE * (len(by_gene) - never)
    if sparse.all() or never == len(by_gene):
        raise PreciseError(
            "Every sample lacks most of its values. If a blank means zero, say so with "
            "--missing zero."
        )
    reading.count("Samples that lack most values, left out", expression.samples.index[sparse])
    expression.keep_samples(~sparse)
    by_gene = _gaps(expression.values)[1]
    allowed = MAX_MISSING_IN_GENE * len(expression.values) if rule == "median" else 0
    kept = by_gene <= allowed
    if not kept.any():
        raise PreciseError("Every gene has too many gaps. Remove the samples that cause them.")
    reading.count("Genes with too many missing values, left out", expression.genes[~kept])
    expression.keep_genes(kept)
    for gene in np.flatnonzero(by_gene[kept]):
        column = expression.values[:, gene]
        known = np.isfinite(column)
        column[~known] = np.median(column[known])
    if filled := by_gene[kept].sum():
        reading.note(f"Missing values filled with the gene's median: {filled:,}.")


def _merge_repeats(expression: Expression, reading: Reading) -> None:
    genes, values = expression.genes, expression.values
    if genes.is_unique:
        return
    repeated = genes.duplicated(keep=False)
    names = genes[repeated].unique()
    guess = "sum" if expression.scale == "counts" else "mean"
    reason = f"{len(names):,} genes have several rows, such as {examples(names)}"
    options = ["mean", "sum", "first", "drop-all"]
    rule = reading.decide("duplicates", "Repeated genes", guess, options, reason)
    if rule in ("mean", "sum"):
        places = np.flatnonzero(repeated)
        codes = names.get_indexer(genes[repeated])
        firsts = places[~genes[repeated].duplicated()]
        divisors = np.bincount(codes) if rule == "mean" else 1
        for row in values:
            row[firsts] = np.bincount(codes, row[places]) / divisors
    reading.count(f"Genes with several rows, merged by {rule}", names)
    expression.keep_genes(~repeated if rule == "drop-all" else ~genes.duplicated())
