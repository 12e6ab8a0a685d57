"""From what a user hands over (a name, a table, a Setting) to cohorts."""

from contextlib import suppress
from typing import TypeAlias

import pandas as pd
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort, Kind
from precise_core.cohorts.library import Library
from precise_core.errors import PreciseError
from precise_core.evidence.outcomes import default_outcome, drug_column, drugs_in
from precise_core.study import Setting, Subset

CohortLike: TypeAlias = Cohort | str | pd.DataFrame


def as_cohort(
    data: CohortLike,
    subset: Subset | str | None = None,
    *,
    name: str = "cohort",
    kind: Kind = "tumour",
) -> Cohort:
    """A Cohort, a library name, or a samples x genes table on a log scale.

    `subset` may be written `tissue=breast`. `name` and `kind` describe a table.
    """
    if isinstance(data, str):
        data = Library().open(data)
    elif isinstance(data, pd.DataFrame):
        data = Cohort.from_frame(data, name, kind)
    elif not isinstance(data, Cohort):
        raise PreciseError(
            "Give a Cohort, the name of one in the library, or a DataFrame of samples x genes, "
            f"not a {type(data).__name__}."
        )
    if not subset:
        return data
    return _subset(data, Subset.parse(subset) if isinstance(subset, str) else subset)


def open_cohorts(setting: Setting) -> tuple[Cohort, Cohort]:
    """The source and the target, with their subsets applied."""
    return (
        as_cohort(setting.source, setting.source_subset),
        as_cohort(setting.target, setting.target_subset),
    )


@lru_cache(maxsize=6)
def _subset(cohort: Cohort, subset: Subset) -> Cohort:
    return cohort.subset(subset.column, subset.values)


@lru_cache(maxsize=4)
def as_recorded(source: Cohort, target: Cohort, drug: str | None) -> str | None:
    """The name under which the target's treatments list a drug of the source, such as a brand."""
    column = drug_column(target)
    for regimen in sorted(target.labels(column).dropna().unique()) if column and drug else ():
        for name in drugs_in(regimen):
            with suppress(PreciseError):
                if source.require_responses().find_drug(name) == drug:
                    return name
    return drug


def drug_given(source: Cohort, target: Cohort) -> str | None:
    """The source's name for a drug that the target's patients had, if it screened one."""
    for outcome in (*target.outcomes, default_outcome(target)):
        for name in drugs_in(outcome.drug) if outcome and outcome.drug else ():
            with suppress(PreciseError):
                return source.require_responses().find_drug(name)
    return None
