import gzip
import hashlib
import os

import pytest

from precise_core.formats.downloads import transfer
from precise_core.formats.downloads.catalogue import RemoteFile
from precise_core.formats.downloads.transfer import FileFault, fetch

CONTENT = gzip.compress(os.urandom(3 * transfer.CHUNK_BYTES))
HASHED = RemoteFile(
    role="expression",
    url="https://host.invalid/a%2Ftable.gz",
    hash=f"md5:{hashlib.md5(CONTENT).hexdigest()}",
)
UNHASHED = HASHED.model_copy(update={"hash": None})


@pytest.fixture
def get(mirror, tmp_path):
    mirror.files[HASHED.url] = CONTENT

    def run(file, *faults, received=lambda held, total: None, **options):
        mirror.faults[file.url] = list(faults)
        fetch(file, tmp_path / "file.gz", received, **options)
        return (tmp_path / "file.gz").read_bytes()

    return run


def test_a_cut_connection_is_resumed_where_a_hash_can_vouch_for_the_join(get, mirror):
    assert get(HASHED, "cut", "cut") == CONTENT
    starts = [int(wanted[6:-1]) for _, wanted in mirror.requests[1:]]
    assert 0 < starts[0] <= starts[1] < len(CONTENT)


def test_a_file_without_a_hash_starts_again(get, mirror):
    assert get(UNHASHED, "cut") == CONTENT
    assert [wanted for _, wanted in mirror.requests] == [None, None]


def test_a_host_that_ignores_ranges_is_not_appended_to(get):
    assert get(HASHED, "cut", "no ranges") == CONTENT


def test_a_cancelled_transfer_leaves_no_file_and_carries_on_later(get, mirror, tmp_path):
    def cancel(held, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get(HASHED, received=cancel)
    assert not (tmp_path / "file.gz").exists()
    assert get(HASHED) == CONTENT
    assert mirror.requests[-1][1] == f"bytes={transfer.CHUNK_BYTES}-"


def test_a_transfer_killed_after_its_last_byte_is_finished(get, tmp_path):
    (tmp_path / "file.gz.partial").write_bytes(CONTENT)
    assert get(HASHED) == CONTENT


@pytest.mark.parametrize("status", [202, 429, 503])
def test_a_busy_host_is_asked_again(get, status):
    assert get(HASHED, status, status) == CONTENT


@pytest.mark.parametrize("fault", [403, 404, "page"])
def test_a_refusal_is_not_repeated(get, mirror, fault):
    with pytest.raises(FileFault):
        get(HASHED, fault)
    assert len(mirror.requests) == 1


def test_a_packed_file_labelled_as_gzip_encoded_stays_packed(get):
    assert get(HASHED, "labelled gzip") == CONTENT


def test_a_wrong_hash_is_refused_unless_any_version_will_do(get, tmp_path):
    with pytest.raises(FileFault, match="hash"):
        get(HASHED, "altered")
    assert not list(tmp_path.glob("file*"))
    assert get(HASHED, "altered", any_version=True)[:-1] == CONTENT[:-1]


def test_any_version_does_not_excuse_a_web_page(get):
    with pytest.raises(FileFault, match="web page"):
        get(HASHED, "page", any_version=True)


def test_an_endless_file_is_stopped(get, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_BYTES", 1000)
    with pytest.raises(FileFault, match="limit"):
        get(UNHASHED)


def test_a_silent_host_is_given_up(get, mirror, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", (5, 0.05))
    mirror.flowing.clear()
    with pytest.raises(FileFault, match="stopped answering"):
        get(HASHED)


def test_progress_counts_up_to_the_whole_file(get):
    seen = []
    get(HASHED, received=lambda held, total: seen.append((held, total)))
    assert len(seen) > 2 and seen == sorted(seen) and seen[-1] == (len(CONTENT), len(CONTENT))
