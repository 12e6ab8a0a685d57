"""Files, folders and archives opened as text, within the limits of an import."""

import bz2
import gzip
import io
import lzma
import math
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from charset_normalizer import from_bytes

from precise_core.errors import PreciseError
from precise_core.formats.reading import Reading

MAX_BYTES = 4 * 2**30
MAX_SAMPLES = 25_000
MAX_FEATURES = 250_000
MAX_SHEET_ROWS = 5_000_000
MAX_LINE = 2**25
MAX_MEMBERS = 4 * MAX_SAMPLES

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open,
}  # fmt: skip
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the strictest first
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def over_limit(name: str, limit: str) -> PreciseError:
    return PreciseError(
        f"{name} has more than {limit}, the most that one import takes. "
        "Keep only the samples and genes that you need, or split it into several cohorts."
    )


def check_size(name: str, size: float) -> None:
    if size > MAX_BYTES:
        raise over_limit(name, f"{MAX_BYTES / 2**30:g} GB unpacked")


@contextmanager
def explaining_damage(path: Path, *others: type[BaseException]) -> Iterator[None]:
    """Turn what a library raises on a broken file into a message."""
    damage: tuple[type[BaseException], ...] = (*_DAMAGE, *others)
    try:
        yield
    except PreciseError:
        raise
    except UnicodeError as error:
        raise PreciseError(f"{path.name} mixes text encodings. Save it as UTF-8.") from error
    except damage as error:
        raise PreciseError(
            f"{path.name} cannot be read ({str(error)[:200]}). It may be damaged, cut short or "
            "locked: download or save it again."
        ) from error


def list_files(place: str | Path, reading: Reading) -> list[Path]:
    """The file itself, or what a folder or an archive holds."""
    path = Path(place).expanduser()
    if not path.exists():
        raise PreciseError(f"There is no file or folder {path}. Check its name.")
    if path.is_file():
        check_size(path.name, path.stat().st_size)
        if not path.name.lower().endswith(
            (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
        ):
            return [path]
        folder = Path(reading.enter_context(TemporaryDirectory(prefix="precise-")))
        with explaining_damage(path, RuntimeError):
            (_unzip if path.suffix.lower() == ".zip" else _untar)(path, folder)
    else:
        folder = path
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
    )
    if not files:
        raise PreciseError(f"{path.name} holds no files. Check that it is the right one.")
    return files


def pick_file(files: list[Path], role: str, reading: Reading) -> Path:
    """The one data file among several, which is asked for unless the rest are documentation."""
    if len(files) == 1:
        return files[0]
    unique = len({file.name for file in files}) == len(files)
    named = {file.name if unique else f"{file.parent.name}/{file.name}": file for file in files}
    data = [name for name, file in named.items() if not is_documentation(file)]
    guess = data[0] if len(data) == 1 else None
    reason = f"there are {len(files)} files"
    return named[reading.decide(f"{role}.file", f"File with the {role}", guess, named, reason)]


def is_documentation(path: Path) -> bool:
    return path.name.lower().startswith(("readme", "licen", "manifest", "gdc_manifest"))


@contextmanager
def open_text(path: Path) -> Iterator[tuple[TextIO, Callable[[], float]]]:
    """The unpacked, decoded text, and a function that gives the share of the file read so far."""
    with explaining_damage(path), path.open("rb") as raw:
        size, magic = path.stat().st_size, raw.peek(8)
        check_size(path.name, size)
        unpack = next(
            (use for start, use in _DECOMPRESSORS.items() if magic.startswith(start)), None
        )
        stream = unpack(raw) if unpack else raw
        start = stream.read(2**20) + stream.readline(MAX_LINE)
        stream.seek(0)
        if not start.strip():
            raise PreciseError(f"{path.name} is empty. Download or save it again.")
        if len(start) > 2**20:
            start = start[: len(start) // 2 * 2]  # a UTF-16 line ends one byte later
        readings = from_bytes(start, threshold=math.inf, cp_isolation=_ENCODINGS)
        text = min(readings, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
        if text is None or "\0" in str(text)[:4096]:
            raise PreciseError(
                f"{path.name} is not a table in a known format. Save it as CSV or TSV (UTF-8), "
                "Excel (.xlsx), Parquet (.parquet) or AnnData (.h5ad)."
            )
        with io.TextIOWrapper(stream, text.encoding) as decoded:
            yield decoded, lambda: raw.tell() / size


def read_text(path: Path) -> str:
    """All of a small file."""
    with open_text(path) as (stream, _):
        text = stream.read(8 * MAX_LINE)
        if stream.read(1):
            raise over_limit(path.name, f"{8 * MAX_LINE // 2**20} MB of text")
    return text.removeprefix("\ufeff")


def _unzip(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        _check_archive(path, len(members), sum(member.file_size for member in members))
        archive.extractall(folder)


def _untar(path: Path, folder: Path) -> None:
    size = 0
    with tarfile.open(path, "r|*") as archive:
        for count, member in enumerate(archive, 1):
            size += member.size
            _check_archive(path, count, size)
            if member.isfile():
                archive.extract(member, folder, filter="data")


def _check_archive(path: Path, n_members: int, size: int) -> None:
    check_size(path.name, size)
    if n_members > MAX_MEMBERS:
        raise over_limit(path.name, f"{MAX_MEMBERS:,} files")
