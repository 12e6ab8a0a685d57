"""A source's files on disk: those that the user brought, those fetched before, then the host's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from rich.filesize import decimal

from precise_core.cohorts.showcase import refuse_in_showcase
from precise_core.cohorts.storage import atomic_file, library_home
from precise_core.errors import PreciseError
from precise_core.formats.downloads import transfer
from precise_core.formats.downloads.catalogue import RemoteFile
from precise_core.formats.downloads.transfer import AbsentFile, FileFault
from precise_core.progress import Progress

UNKNOWN_BYTES = 20_000_000
BY_HAND = "  "
"""Indents the lines of a failure that the dashboard replaces with links and upload boxes."""


class Unobtainable(PreciseError):
    """A file could not be had, which casts no doubt on those that could."""


def downloads_folder() -> Path:
    """Where files wait until their source is in the library."""
    return library_home() / "downloads"


def brought_files(paths: Iterable[str | Path]) -> dict[str, Path]:
    """Files, and the files of folders, under a name that any browser's spelling leads to."""
    found: list[Path] = []
    for path in (Path(given).expanduser() for given in paths):
        if not path.exists():
            raise PreciseError(f"There is no file or folder {path}. Check the path.")
        found += sorted(path.iterdir()) if path.is_dir() else [path]
    return {_spelling(path.name): path for path in found if path.is_file()}


def hand_over(file: RemoteFile, content: bytes | memoryview, any_version: bool = False) -> None:
    """Check an uploaded copy of a file, and leave it where the next download looks first."""
    refuse_in_showcase("Uploading")
    with atomic_file(downloads_folder() / file.file_name) as temporary:
        temporary.write_bytes(content)
        _verify_brought(file, temporary, f"Your copy of {file.file_name}", any_version)


@dataclass
class Staging:
    """Gets the files of one source."""

    brought: dict[str, Path]
    any_version: bool
    progress: Progress
    paths: dict[str, Path] = field(default_factory=dict)
    """By role. An optional file that the host lacks has none."""
    notes: list[str] = field(default_factory=list)
    _unverified: set[Path] = field(default_factory=set)

    def gather(self, files: Iterable[RemoteFile]) -> None:
        files = list(files)
        weights = [file.expected_bytes or UNKNOWN_BYTES for file in files]
        for place, file in enumerate(files):
            start, span = sum(weights[:place]) / sum(weights), weights[place] / sum(weights)
            try:
                self.paths[file.role] = self._obtain(file, start, span)
            except FileFault as fault:
                if not (file.optional and isinstance(fault, AbsentFile)):
                    raise Unobtainable(self._by_hand(file, fault, files[place:])) from fault
                self.notes.append(f"Imported without {file.file_name}: {fault}.")

    def discard_unverified(self) -> None:
        """After a failure to read: a file without a hash may be damaged, so fetch it afresh."""
        for path in self._unverified:
            path.unlink(missing_ok=True)
        self.paths = {role: path for role, path in self.paths.items() if path.exists()}

    def _obtain(self, file: RemoteFile, start: float, span: float) -> Path:
        def received(held: int, total: int | None) -> None:
            share = min(held / (total or file.expected_bytes or UNKNOWN_BYTES), 1)
            of_total = f" of {decimal(total)}" if total else ""
            self.progress(start + span * share, f"{file.file_name}, {decimal(held)}{of_total}")

        self.progress(start, file.file_name)
        path = self.brought.get(_spelling(file.file_name))
        if path:
            _verify_brought(file, path, path.name, self.any_version)
        else:
            path = downloads_folder() / file.file_name
            if not self._is_sound(file, path):
                transfer.fetch(file, path, received, self.any_version)
            if self.any_version or not file.hash:
                self._unverified.add(path)
        if self.any_version and not transfer.is_recorded_version(file, path):
            self.notes.append(f"{file.file_name} is not the version that the catalogue records.")
        return path

    def _is_sound(self, file: RemoteFile, path: Path) -> bool:
        try:
            transfer.verify(file, path, self.any_version)
        except (FileFault, FileNotFoundError):
            return False
        return True

    def _by_hand(self, file: RemoteFile, fault: FileFault, remaining: list[RemoteFile]) -> str:
        lines = [
            f"Could not get {file.file_name}: {fault}.",
            f"{BY_HAND}Try again later, or save these from a browser under these names and hand "
            "them over with --files FOLDER:",
            *(
                f"{BY_HAND}{other.file_name} from {other.url}"
                for other in remaining
                if _spelling(other.file_name) not in self.brought
            ),
        ]
        return "\n".join(lines)


def _verify_brought(file: RemoteFile, path: Path, name: str, any_version: bool) -> None:
    try:
        transfer.verify(file, path, any_version)
    except FileFault as fault:
        raise Unobtainable(f"{name} cannot be used: {fault}.") from fault


def _spelling(name: str) -> str:
    """Browsers save Xena's `a%2Fb` as it is, as `a_b` or as `a-b`."""
    return re.sub(r"[\W_]", "", unquote(name).casefold())
