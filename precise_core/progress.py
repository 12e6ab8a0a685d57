"""How long work tells a progress bar or a Job where it stands."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1, by expected time) and a few words. It may raise to cancel."""


def silent(share: float, message: str) -> None:
    """The `Progress` of work that nobody watches."""
