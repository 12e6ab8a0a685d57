"""One file from a host to the disk: whole and checked, or not at all."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

import requests
import urllib3

from precise_core.cohorts.storage import writing_to
from precise_core.errors import PreciseError
from precise_core.formats.downloads.catalogue import RemoteFile

MIRROR_VARIABLE = "PRECISE_MIRROR"
RETRY_PAUSES = (1.0, 3.0)
TIMEOUT_SECONDS = (10, 30)
CHUNK_BYTES = 1 << 18
MAX_BYTES = 4_000_000_000
MAGIC_BYTES = {".gz": b"\x1f\x8b", ".xlsx": b"PK"}
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!|\?xml|html|head|body|script|meta)", re.IGNORECASE)
NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)

Received = Callable[[int, int | None], None]
"""Takes the bytes on disk so far and, where known, their total. It may raise to cancel."""


class FileFault(PreciseError):
    """Why a file cannot be used, as a clause such as `the host answered 403 Forbidden`."""


class PassingFault(FileFault):
    """One that another attempt may not meet."""


class AbsentFile(FileFault):
    """The host says that it has no such file for us. S3 says so with a 403."""


def address(file: RemoteFile) -> str:
    """With `PRECISE_MIRROR` set, `https://host/path` is asked for as `MIRROR/host/path`."""
    mirror = os.environ.get(MIRROR_VARIABLE)
    return f"{mirror.rstrip('/')}/{file.url.partition('://')[2]}" if mirror else file.url


def fetch(file: RemoteFile, path: Path, received: Received, any_version: bool = False) -> None:
    """Download to `path`, with retries. `any_version` waives the recorded size and hash."""
    partial = path.with_name(f"{path.name}.partial")
    with writing_to(path.parent):
        for pause in (*RETRY_PAUSES, None):
            # Only a hash can show that two halves belong to one version of the file.
            if any_version or not file.hash:
                partial.unlink(missing_ok=True)
            try:
                _stream(file, partial, received)
                break
            except PassingFault:
                if pause is None:
                    raise
                time.sleep(pause)
        try:
            verify(file, partial, any_version)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def verify(file: RemoteFile, path: Path, any_version: bool = False) -> None:
    """Hold a file on disk against its catalogue entry."""
    with path.open("rb") as content:
        _check_start(file, content.read(512))
    if not any_version and not is_recorded_version(file, path):
        raise FileFault(
            "its size or hash is not the recorded one, so it is damaged or has been revised "
            "(to take a revised file, accept any version: --any-version)"
        )


def is_recorded_version(file: RemoteFile, path: Path) -> bool:
    if file.size and path.stat().st_size != file.size:
        return False
    if not file.hash:
        return True
    algorithm, _, digest = file.hash.partition(":")
    with path.open("rb") as content:
        return hashlib.file_digest(content, algorithm).hexdigest() == digest


def probe(file: RemoteFile) -> None:
    """Raise what a download would, as far as the headers and the first bytes tell."""
    try:
        with _request(file) as response:
            _check_status(response)
            _check_start(file, response.raw.read(512, decode_content=_may_decode(file)))
            length = _length(response)
    except NETWORK_ERRORS as error:
        raise _network_fault(error) from error
    if file.size and length and length != file.size:
        raise FileFault(f"it has {length:,} bytes where {file.size:,} are recorded")


def _stream(file: RemoteFile, partial: Path, received: Received) -> None:
    held = partial.stat().st_size if partial.exists() else 0
    try:
        with _request(file, held) as response:
            if held and response.status_code == 416:
                return  # Nothing lies past what is held; the hash decides whether that is all.
            if response.status_code != 206:
                _check_status(response)
                held = 0
            length = _length(response)
            total = held + length if length else None
            with partial.open("ab" if held else "wb") as output:
                for chunk in response.raw.stream(CHUNK_BYTES, decode_content=_may_decode(file)):
                    held += output.write(chunk)
                    if max(held, total or 0) > MAX_BYTES:
                        raise FileFault(f"it is larger than the limit of {MAX_BYTES / 1e9:g} GB")
                    received(held, total)
    except NETWORK_ERRORS as error:
        raise _network_fault(error) from error


def _request(file: RemoteFile, start: int = 0) -> requests.Response:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    return requests.get(address(file), headers=headers, stream=True, timeout=TIMEOUT_SECONDS)


def _may_decode(file: RemoteFile) -> bool:
    """A host may label a .gz file as gzip-encoded; its hash is still that of the packed bytes."""
    return not file.file_name.endswith(".gz")


def _length(response: requests.Response) -> int | None:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else None


def _check_status(response: requests.Response) -> None:
    status = response.status_code
    answer = f"the host answered {status} {response.reason}"
    if status in (403, 404, 410):
        raise AbsentFile(answer)
    if status in (202, 408, 429) or status >= 500:
        raise PassingFault(f"{answer} and sent no file")
    if status != 200:
        raise FileFault(answer)


def _check_start(file: RemoteFile, start: bytes) -> None:
    suffix = Path(file.file_name).suffix
    if not start:
        raise FileFault("it is empty")
    if WEB_PAGE.match(start):
        raise FileFault("it is a web page, perhaps a login or a captcha, and not the data")
    if not start.startswith(MAGIC_BYTES.get(suffix, b"")):
        raise FileFault(f"it is not a {suffix} file (keep it packed as the host serves it)")


def _network_fault(error: Exception) -> PassingFault:
    if isinstance(error, requests.exceptions.SSLError):
        return PassingFault("the host's certificate could not be verified")
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return PassingFault("the host stopped answering")
    if isinstance(error, urllib3.exceptions.HTTPError):
        return PassingFault("the connection was cut")
    return PassingFault("the host could not be reached")
