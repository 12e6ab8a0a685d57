"""One frozen description of an analysis, which the pages, the CLI and the report all replay.

Each class adds fields to the one before it, so a Study is flat in JSON and in a link, while a
cache can key on just the part that its result depends on.
"""

from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError

Part = TypeVar("Part", bound="Description")


class Description(BaseModel):
    """Frozen, hashable and JSON-serialisable."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """Build from a user's values, with an error that names each one at fault."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise _readable(error) from None

    def change(self, **fields: Any) -> Self:
        return self.of(**{**dict(self), **fields})

    def part(self, kind: type[Part]) -> Part:
        """Only the fields of a base class."""
        return kind.model_construct(**{name: getattr(self, name) for name in kind.model_fields})


class Subset(Description):
    """The samples whose annotation `column` is one of `values`."""

    column: str
    values: tuple[str, ...] = Field(min_length=1)

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `tissue=breast` or `subtype=LumA,LumB`."""
        column, _, values = text.partition("=")
        if not values:
            raise PreciseError(f"Write a subset as COLUMN=VALUE[,VALUE...], not as '{text}'.")
        return cls.of(column=column.strip(), values=[value.strip() for value in values.split(",")])

    def __str__(self) -> str:
        return f"{self.column} = {', '.join(self.values)}"


class Pipeline(Description):
    """One choice at each of the scan's five steps."""

    response: str = "none"
    homogenizer: str = "combat"
    genes: str = "all"
    features: str = "none"
    model: str = "ridge"


class ScanGrid(Description):
    """A part of the scan's grid. An empty step means all of the paper's choices for it."""

    response: tuple[str, ...] = ()
    homogenizer: tuple[str, ...] = ()
    genes: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    with_precise: bool = False


class AlignmentOptions(Description):
    """How two cohorts are aligned. A count left at None is the published one for the kernel."""

    n_factors: int | None = Field(default=None, ge=1)
    n_target_factors: int | None = Field(default=None, ge=1)
    n_vectors: int | None = Field(default=None, ge=1)
    scale_genes: bool | None = None
    factorisation: Literal["pca", "ica", "nmf"] = "pca"
    kernel: Literal["linear", "rbf", "laplacian", "polynomial", "cosine"] = "linear"
    gamma: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    seed: int = Field(default=0, ge=0, lt=2**32)


class Recipe(AlignmentOptions):
    """How a predictor is trained, whatever the cohorts."""

    drug: str | None = None
    screen: str | None = None
    measure: str | None = None
    pool_responses: bool = False
    remove_general_sensitivity: bool = False
    method: str = "recommended"
    interpolation: Literal["consensus", "geodesic-flow"] = "consensus"
    regressor: str = "ridge"
    pipeline: Pipeline = Pipeline()
    """Used by the method `pipeline`."""


class Setting(Recipe):
    """Everything that decides the patients' scores."""

    source: str = "demo-lines"
    target: str = "demo-tumours"
    source_subset: Subset | None = None
    target_subset: Subset | None = None


class Attempt(Description):
    """A setting, or a scan under that setting's cohorts and drug, held against an outcome."""

    setting: Setting
    outcome: Outcome
    scan: ScanGrid | None = None


class Study(Setting):
    """A setting, the outcome to judge it by, and what else was tried on the way."""

    format_version: Literal[1] = 1
    outcome: Outcome | None = None
    covariates: tuple[str, ...] = ()
    scan: ScanGrid | None = None
    tried: tuple[Attempt, ...] = ()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls.model_validate_json(Path(path).read_text("utf-8-sig", errors="replace"))
        except ValidationError as error:
            raise PreciseError(f"{path} is not a Study. {_readable(error)}") from None

    def to_json(self) -> str:
        return self.model_dump_json(indent=2)


def _readable(error: ValidationError) -> PreciseError:
    faults = (
        f"{'.'.join(map(str, fault['loc'])) or 'The file'}: {fault['msg']}."
        for fault in error.errors()
    )
    return PreciseError(" ".join(faults))
