"""What an expression file holds, in any format, before it is interpreted."""

from dataclasses import dataclass, field
from pathlib import Path

from precise_core.formats.matrix import Matrix


@dataclass
class Dataset:
    matrix: Matrix
    format: str
    origin: str = ""
    platform: str = ""
    """The array whose probes name the rows, where the file says so."""
    sheets: list[Path] = field(default_factory=list)
    """Clinical sheets that came with it."""
    copy_number: Path | None = None
    mutations: Path | None = None
    sequenced: tuple[str, ...] = ()
    """Samples known to have been sequenced, with or without a mutation."""
