"""Where the library lives, and how anything is written to it: whole or not at all."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from precise_core.errors import PreciseError

_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[^\W_][\w.-]{0,59}(?<!\.)", re.I)


def library_home() -> Path:
    """`PRECISE_HOME`, or else the platform's folder for user data."""
    chosen = os.environ.get("PRECISE_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return user_data_path("precise-explorer", appauthor=False)


def check_name(name: str) -> str:
    """Names become file names, so they must be harmless on every platform."""
    if not _NAME.fullmatch(name):
        raise PreciseError(
            f"'{name}' cannot be a name. Use up to 60 letters, digits, hyphens, dots and "
            "underscores, starting with a letter or digit, such as 'my-trial'."
        )
    return name


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Explain a full disk or a missing permission."""
    try:
        yield
    except OSError as error:
        raise PreciseError(
            f"Could not write to {place}: {error.strerror or error}. Nothing stored has changed. "
            "Check that the disk has free space and that you may write there, then try again."
        ) from error


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` once it is safely on disk."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("r+b") as written:
                os.fsync(written.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")
