"""The library's gene sets and gene lists, beside those that ship."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gmt import SHIPPED, GeneSets, format_gmt, parse_gmt, shipped_sets
from precise_core.cohorts.showcase import refuse_in_showcase
from precise_core.cohorts.simulated import simulated_study
from precise_core.cohorts.storage import check_name, library_home, write_text
from precise_core.errors import PreciseError, did_you_mean
from precise_core.resources import DATA

GENE_LISTS = ("landmark", "housekeeping")


def gene_set_names() -> list[str]:
    return [*SHIPPED, *sorted(path.stem for path in _folder().glob("[!.]*.gmt"))]


def gene_sets(name: str) -> GeneSets:
    """A collection by name. The result is shared, so leave it unchanged."""
    name = name.casefold()
    if name in SHIPPED:
        return shipped_sets(name)
    if name not in (known := gene_set_names()):
        raise PreciseError(
            f"There is no gene-set collection '{name}'. {did_you_mean(name, known)} "
            "Add your own with 'precise import-genes'."
        )
    return parsed_answers(_read(_folder() / f"{name}.gmt"))


def save_gene_sets(name: str, sets: Mapping[str, Iterable[str]]) -> None:
    refuse_in_showcase("Adding gene sets")
    name = check_name(name).casefold()
    if name in (*SHIPPED, *GENE_LISTS):
        raise PreciseError(f"The name '{name}' is built in. Give the collection another.")
    write_text(_folder() / f"{name}.gmt", format_gmt(sets))


def save_gene_list(name: str, genes: Iterable[str]) -> None:
    refuse_in_showcase("Adding a gene list")
    if name not in GENE_LISTS:
        raise PreciseError(f"A gene list is called {' or '.join(GENE_LISTS)}, not '{name}'.")
    write_text(_folder() / f"{name}.txt", "\n".join(sorted(set(genes))) + "\n")


def stored_gene_list(name: str) -> tuple[str, ...] | None:
    """The list that the user imported under this name, if any."""
    path = _folder() / f"{name}.txt"
    return tuple(_read(path).splitlines()) if path.is_file() else None


def landmark_genes(source: Cohort) -> tuple[str, ...] | None:
    """The simulated study has its own list. The real one has to be downloaded or imported."""
    return simulated_study().landmarks if source.simulated else stored_gene_list("landmark")


def housekeeping_genes() -> tuple[str, ...]:
    return stored_gene_list("housekeeping") or tuple(_read(DATA / "housekeeping.txt").split())


def _folder() -> Path:
    return library_home() / "genes"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


parsed_answers = lru_cache(maxsize=4)(parse_gmt)
