"""Gene-set names as people would read them."""

import re
import textwrap

from precise_core.figures.theme import escape

_COLLECTION_PREFIX = re.compile(r"^(HALLMARK|REACTOME)_")


def set_title(name: str) -> str:
    """Without underscores, and without the prefix that a whole shipped collection shares."""
    return _COLLECTION_PREFIX.sub("", name).replace("_", " ")


def set_tick(name: str, width: int = 38) -> str:
    """For an axis. The middle goes first, since the end often says UP or DN."""
    title = set_title(name)
    if len(title) > width:
        title = f"{title[: width - 13]}…{title[-12:]}"
    return escape(title)


def gene_lines(genes: list[str], limit: int = 24) -> str:
    """A list of genes for a hover label."""
    more = f" and {len(genes) - limit} more" if len(genes) > limit else ""
    return "<br>".join(map(escape, textwrap.wrap(", ".join(genes[:limit]) + more, 50)))
