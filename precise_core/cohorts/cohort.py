"""The one container of expression, annotations and responses."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from precise_core.cohorts.hashing import content_hash
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.responses import Responses
from precise_core.cohorts.scales import CountReference, Scale, to_log_scale
from precise_core.errors import PreciseError, did_you_mean

Kind = Literal["cell-line", "pdx", "organoid", "tumour"]

SAMPLE_NOUNS: dict[Kind, str] = {
    "cell-line": "cell lines",
    "pdx": "PDX models",
    "organoid": "organoids",
    "tumour": "tumours",
}
PATIENT = "patient"
TISSUE = "tissue"
MAX_GROUPS = 60


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Immutable expression (samples x genes) with what is known about the samples.

    Cohorts with the same name and content are equal and hash alike, so they can key a cache.

    Examples
    --------
    >>> table = pd.DataFrame({"EGFR": [3.0, 7.0], "MYC": [0.0, 15.0]}, index=["a", "b"])
    >>> Cohort.from_frame(table, scale="linear").expression.loc["b", "MYC"].item()
    4.0
    """

    name: str
    kind: Kind
    values: np.ndarray
    """Samples x genes, finite and read-only, on a log2 scale unless `scale` is `as-is`."""
    samples: pd.DataFrame
    """Annotations by sample id. `patient` ties samples of one patient or line together."""
    genes: pd.Index
    scale: Scale = "log2"
    """The scale that the expression came in."""
    responses: Responses | None = None
    outcomes: tuple[Outcome, ...] = ()
    origin: str = ""
    notes: tuple[str, ...] = ()
    """What was done to the data on import."""
    simulated: bool = False
    count_reference: CountReference | None = None

    def __post_init__(self) -> None:
        read_only = self.values.view(np.ndarray)
        read_only.flags.writeable = False
        object.__setattr__(self, "values", read_only)

    @classmethod
    def from_frame(
        cls,
        expression: pd.DataFrame,
        name: str = "cohort",
        kind: Kind = "tumour",
        *,
        scale: Scale = "log2",
        samples: pd.DataFrame | None = None,
        copy: bool = True,
        **details: Any,
    ) -> "Cohort":
        """Check a samples x genes table and bring it to the log scale.

        `samples` is indexed by sample id, and `details` are further fields. With `copy=False`
        the cohort may share the table's memory, which must then not change.
        """
        ids = pd.Index(expression.index.astype(str), name="sample")
        genes = pd.Index(expression.columns.astype(str), name="gene")
        raw = _checked_values(expression, name, ids, genes)
        values, reference = to_log_scale(raw, scale)
        values = np.array(values, order="C", copy=(copy and values is raw) or None)
        if samples is None:
            samples = pd.DataFrame(index=ids)
        annotations = samples.set_axis(samples.index.astype(str)).reindex(ids)
        return cls(
            name, kind, values, annotations, genes, scale, count_reference=reference, **details
        )

    @property
    def expression(self) -> pd.DataFrame:
        """`values` with their labels; no copy is made."""
        return pd.DataFrame(self.values, self.samples.index, self.genes, copy=False)

    @property
    def n_samples(self) -> int:
        return len(self.samples)

    @property
    def noun(self) -> str:
        """What to call the samples in a sentence, in the plural."""
        return SAMPLE_NOUNS[self.kind]

    @cached_property
    def patients(self) -> pd.Series:
        """By sample, its patient (or line): the unit of every test and every fold."""
        own_ids = self.samples.index.to_series()
        if PATIENT not in self.samples:
            return own_ids
        return self.labels(PATIENT).fillna(own_ids)

    @cached_property
    def expression_hash(self) -> str:
        """Changes with any value, sample id or gene, and with nothing else."""
        return content_hash(self.values, self.samples.index.tolist(), self.genes.tolist())

    @cached_property
    def content_hash(self) -> str:
        """Changes with anything that can change a result."""
        responses = self.responses.content_hash if self.responses else None
        outcomes = [outcome.model_dump_json(exclude_defaults=True) for outcome in self.outcomes]
        return content_hash(
            self.expression_hash, self.samples, responses, outcomes, self.kind, self.simulated
        )

    def require_responses(self) -> Responses:
        if self.responses is None:
            raise PreciseError(
                f"{self.name} has no drug responses, so no predictor can be trained on it. "
                "Choose a screen as the source, or import it again with a response table."
            )
        return self.responses

    def find_column(self, name: str) -> str:
        """The annotation that a name means, whatever its case."""
        columns = list(self.samples.columns)
        matches = [name] if name in columns else [c for c in columns if c.lower() == name.lower()]
        if len(matches) != 1:
            raise PreciseError(
                f"{self.name} has no annotation '{name}'. {did_you_mean(name, columns)}"
            )
        return matches[0]

    def labels(self, column: str) -> pd.Series:
        """An annotation as text, with `1` for 1.0, and NaN where it is missing."""
        values = self.samples[self.find_column(column)]
        text = values.astype(str)
        return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(values) else text

    @cached_property
    def grouping_columns(self) -> list[str]:
        """Annotations that sort samples into a few groups, and so never name a patient."""
        levels = self.samples.nunique()
        few = (levels >= 2) & (levels <= MAX_GROUPS) & (levels <= self.samples.count() / 2)
        measured = self.samples.dtypes.map(pd.api.types.is_numeric_dtype) & (levels > 6)
        return [column for column in levels.index[few & ~measured] if column != PATIENT]

    def subset(self, column: str, values: Iterable[str]) -> "Cohort":
        """The samples whose annotation is one of `values`, whatever their case."""
        labels = self.labels(column)
        wanted = [values] if isinstance(values, str) else list(values)
        folded = labels.str.casefold()
        for value in wanted:
            if not (folded == value.casefold()).any():
                raise PreciseError(
                    f"No sample of {self.name} has {column} = '{value}'. "
                    + did_you_mean(value, labels.dropna().unique())
                )
        return self.take(folded.isin([value.casefold() for value in wanted]).to_numpy())

    def take(self, rows: np.ndarray) -> "Cohort":
        """The samples at some positions, or under a mask. Responses stay whole."""
        return replace(self, values=self.values[rows], samples=self.samples.iloc[rows])

    def __hash__(self) -> int:
        return hash((self.name, self.content_hash))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cohort):
            return NotImplemented
        return (self.name, self.content_hash) == (other.name, other.content_hash)

    def __repr__(self) -> str:
        label = ", simulated" if self.simulated else ""
        return f"<Cohort {self.name}: {self.n_samples} {self.noun}, {len(self.genes)} genes{label}>"


def _checked_values(table: pd.DataFrame, name: str, ids: pd.Index, genes: pd.Index) -> np.ndarray:
    if table.empty:
        raise PreciseError(f"{name} is empty. It needs samples in rows and genes in columns.")
    for labels in (ids, genes):
        if labels.has_duplicates:
            raise PreciseError(
                f"{name} has the {labels.name} '{labels[labels.duplicated()][0]}' more than once. "
                "Merge or rename the copies; importing the table as a file merges repeated genes."
            )
    values = table.to_numpy()
    if values.dtype not in (np.float32, np.float64):
        try:
            values = table.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise PreciseError(
                f"{name} holds values that are not numbers ({error}). Keep only expression in the "
                "table, with the sample ids as its index."
            ) from error
    if not np.isfinite(values).all():
        rows, columns = np.nonzero(~np.isfinite(values))
        raise PreciseError(
            f"{name} has {len(rows):,} missing or infinite values, the first for gene "
            f"{genes[columns[0]]} in sample {ids[rows[0]]}. Drop those genes or fill the gaps."
        )
    return values
