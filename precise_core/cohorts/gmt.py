"""The GMT format, and the collections that ship in it."""

import gzip
from collections.abc import Iterable, Mapping
from functools import cache

from precise_core.resources import DATA

GeneSets = dict[str, tuple[str, ...]]

SHIPPED = ("hallmark", "reactome", "cgp")


def parse_gmt(text: str) -> GeneSets:
    """Each line holds a name, a description and the genes, separated by tabs."""
    rows = ([cell.strip() for cell in line.split("\t")] for line in text.splitlines())
    sets = {row[0]: tuple(dict.fromkeys(filter(None, row[2:]))) for row in rows}
    return {name: genes for name, genes in sets.items() if name and genes}


def format_gmt(sets: Mapping[str, Iterable[str]]) -> str:
    return "".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items())


@cache
def shipped_sets(name: str) -> GeneSets:
    return parse_gmt(gzip.decompress((DATA / "gene_sets" / f"{name}.gmt.gz").read_bytes()).decode())
