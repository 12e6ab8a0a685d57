import hashlib

import pytest

from precise_core.formats.downloads import catalogue, transfer
from tests.downloads.mirror import running_mirror
from tests.downloads.published import published


@pytest.fixture
def mirror(monkeypatch):
    with running_mirror() as running:
        monkeypatch.setenv(transfer.MIRROR_VARIABLE, running.url)
        monkeypatch.setattr(transfer, "RETRY_PAUSES", (0, 0))
        yield running


@pytest.fixture
def publish(mirror, monkeypatch):
    """Serve a source's invented files, and record their sizes and hashes in the catalogue."""

    def serve(name, **replacements):
        mirror.files |= published(name)
        sources = catalogue.find_sources([name])
        for source in sources:
            files = []
            for file in source.files:
                content = mirror.files[file.url] = replacements.get(
                    file.role, mirror.files[file.url]
                )
                digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
                files.append(file.model_copy(update={"size": len(content), "hash": digest}))
            recorded = source.model_copy(update={"files": tuple(files)})
            monkeypatch.setitem(catalogue.catalogue(), source.name, recorded)
        return {file.role: file for file in sources[0].files}

    return serve
