"""Errors whose message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class PreciseError(ValueError):
    """Names a cause and a remedy. The CLI and the pages show the message without a traceback."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, or else the first few."""
    spellings = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), spellings, n=4, cutoff=0.6)
    if close:
        return f"Did you mean {', '.join(spellings[match] for match in close)}?"
    if not spellings:
        return "There are none to choose from."
    options = list(spellings.values())
    more = f" and {len(options) - 12} more" if len(options) > 12 else ""
    return f"Choose from {', '.join(options[:12])}{more}."
