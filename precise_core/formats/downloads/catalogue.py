"""The public sources of `data/sources.toml`, and any GEO accession."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal
from urllib.parse import quote, unquote

from pydantic import BaseModel, ConfigDict

from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError, did_you_mean
from precise_core.resources import DATA

Layout = Literal["gdsc", "depmap", "pdxe", "tcga", "geo", "landmark", "msigdb"]

SCREENS, TRIALS, TUMOURS, GENES, ANY_GEO = GROUPS = (
    "Drug screens",
    "Clinical trials",
    "TCGA tumours",
    "Gene sets",
    "Any GEO accession",
)
REAL_COHORTS = "real-cohorts"
ACCESSION = re.compile(r"GSE\d{1,9}(-GPL\d{1,9})?|GDS\d{1,9}", re.IGNORECASE | re.ASCII)
TYPICAL_ANNOTATION_BYTES = 5_000_000


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class RemoteFile(_Entry):
    role: str
    url: str
    name: str = ""
    size: int | None = None
    """Exact, and enforced."""
    about: int | None = None
    """A rough size, for display."""
    hash: str | None = None
    """`algorithm:digest`."""
    optional: bool = False
    """Whether the source is still of use if the host has no such file."""

    @property
    def file_name(self) -> str:
        return self.name or unquote(self.url.rpartition("/")[2]).replace("/", "_")

    @property
    def expected_bytes(self) -> int | None:
        return self.size or self.about


class Trial(_Entry):
    """Which samples of a GEO series make a trial's arm, and where its labels are."""

    drug: str
    keep: dict[str, list[str]] = {}
    """By field (`sample` is the accession), the values of the samples that belong."""
    numbers: dict[str, list[str]] = {}
    """By new column, the spellings of the field that holds it."""
    responders: dict[str, list[str]] = {}
    responders_from_median: str | None = None
    labels: str = ""
    """Where the responder labels come from."""


class PublicSource(_Entry):
    name: str
    layout: Layout
    group: str
    title: str
    summary: str
    terms: str
    citation: str
    files: tuple[RemoteFile, ...]
    caveat: str = ""
    """What a user may expect and will not get."""
    tissue: str | None = None
    trial: Trial | None = None
    outcomes: tuple[Outcome, ...] = ()

    @property
    def is_cohort(self) -> bool:
        return self.group != GENES


def find_sources(names: Iterable[str]) -> list[PublicSource]:
    """The sources that some names, bundles or GEO accessions stand for, each once."""
    wanted = [name.strip().casefold() for name in names]
    members = [member for name in wanted for member in bundles().get(name, [name])]
    return [_find(name) for name in dict.fromkeys(members)]


def bundles() -> dict[str, list[str]]:
    return _entries()["bundles"]


@cache
def catalogue() -> dict[str, PublicSource]:
    """Every listed source, by name."""
    entries = _entries()
    sources = [
        *(
            PublicSource(name=name, layout=name, group=SCREENS, **screen)
            for name, screen in entries["screens"].items()
        ),
        *(_trial(name, **trial) for name, trial in entries["trials"].items()),
        *(_tcga(code, **about) for code, about in sorted(entries["tcga"]["cohorts"].items())),
        PublicSource(
            name="landmark",
            layout="landmark",
            group=GENES,
            terms=entries["geo"]["terms"],
            **entries["landmark"],
        ),
        *(_msigdb(name, **about) for name, about in entries["msigdb"]["collections"].items()),
    ]
    return {source.name: source for source in sources}


def platform_file(platform: str, optional: bool = False) -> RemoteFile:
    url = f"{_geo_folder('platforms', platform)}/annot/{quote(platform, safe='')}.annot.gz"
    return RemoteFile(role="platform", url=url, about=TYPICAL_ANNOTATION_BYTES, optional=optional)


def distinct_files(sources: Iterable[PublicSource]) -> list[RemoteFile]:
    """Two arms of a trial share their files."""
    return list({file.url: file for source in sources for file in source.files}.values())


def size_text(files: Iterable[RemoteFile]) -> str:
    """Such as `142 MB`, with `about` where some of the sizes are guesses."""
    from rich.filesize import decimal

    files = list(files)
    if not all(file.expected_bytes for file in files):
        return "size unknown"
    total = sum(file.expected_bytes or 0 for file in files)
    text = decimal(total, precision=1 if total >= 1e9 else 0)
    return text if all(file.size for file in files) else f"about {text}"


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads((DATA / "sources.toml").read_text(encoding="utf-8"))


def _find(name: str) -> PublicSource:
    if name in catalogue():
        return catalogue()[name]
    if not ACCESSION.fullmatch(name):
        raise PreciseError(
            f"'{name}' is neither in the catalogue nor a GEO accession such as GSE42872 or "
            f"GDS360. {did_you_mean(name, [*bundles(), *catalogue()])}"
        )
    accession = name.upper()
    return PublicSource(
        name=name,
        layout="geo",
        group=ANY_GEO,
        title=f"GEO {accession}",
        summary="Expression and the submitters' sample fields.",
        terms=_entries()["geo"]["terms"],
        citation=f"GEO {accession}, and the paper that its record names.",
        caveat="No responder labels are set: choose one of its fields as the outcome, or add a "
        "sheet. Most RNA-seq series keep their values in supplementary files, to import by hand.",
        files=(_geo_file(accession),),
    )


def _geo_folder(kind: str, accession: str) -> str:
    stub = re.sub(r"\d{1,3}$", "nnn", accession)
    return "/".join([_entries()["geo"]["base"], kind, *(quote(p, "") for p in (stub, accession))])


def _geo_file(accession: str, about: int | None = None) -> RemoteFile:
    if accession.startswith("GDS"):
        url = f"{_geo_folder('datasets', accession)}/soft/{accession}.soft.gz"
    else:
        folder = _geo_folder("series", accession.partition("-")[0])
        url = f"{folder}/matrix/{accession}_series_matrix.txt.gz"
    return RemoteFile(role="expression", url=url, about=about)


def _trial(
    name: str, series: str, about: int, platform: str, trial: dict[str, Any], **texts: Any
) -> PublicSource:
    rules = {key: value for key, value in trial.items() if key not in ("tissue", "outcomes")}
    return PublicSource(
        name=name,
        layout="geo",
        group=TRIALS,
        terms=_entries()["geo"]["terms"],
        files=(_geo_file(series, about), platform_file(platform)),
        tissue=trial["tissue"],
        trial=Trial(**rules),
        outcomes=tuple(Outcome(drug=trial["drug"], **one) for one in trial.get("outcomes", [])),
        **texts,
    )


def _tcga(
    code: str,
    title: str,
    complete: bool = False,
    hashes: dict[str, str] | None = None,
    **details: Any,
) -> PublicSource:
    shared = _entries()["tcga"]
    files = (
        file
        | {"url": file["url"].format(code=code), "hash": (hashes or {}).get(file["role"])}
        | ({"optional": False} if complete else {})
        for file in shared["files"]
    )
    return PublicSource(
        name=f"tcga-{code.lower()}",
        layout="tcga",
        group=TUMOURS,
        title=f"{title} (TCGA)",
        summary="RNA-seq, clinical fields, survival, copy number and mutations.",
        files=tuple(RemoteFile(**file) for file in files),
        **{key: shared[key] for key in ("terms", "citation", "caveat")},
        **details,
    )


def _msigdb(name: str, collection: str, title: str, about: int) -> PublicSource:
    shared = _entries()["msigdb"]
    url = shared["url"].format(collection=collection)
    return PublicSource(
        name=f"msigdb-{name}",
        layout="msigdb",
        group=GENES,
        title=title,
        summary=f"MSigDB's collection {collection}, for the enrichment of shared directions.",
        terms=shared["terms"],
        citation=shared["citation"],
        files=(RemoteFile(role="genes", url=url, about=about),),
    )
