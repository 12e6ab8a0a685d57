"""A scan's folder in the library, in format version 1.

`about.json` says what was scanned. Each finished task adds an `.npz` file of predictions that is
named after its checksum, so a damaged one is passed over and its pipelines are run again.
"""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
import xxhash
from cachetools import LRUCache, cached
from pydantic import BaseModel, ValidationError

from precise_core.cohorts.storage import atomic_file, write_text, writing_to
from precise_core.errors import PreciseError
from precise_core.pipelines.pipeline import Failure
from precise_core.scan.engine import as_matrix
from precise_core.study import Setting

FORMAT_VERSION = 1
ABOUT = "about.json"


class Version(BaseModel):
    format_version: int = FORMAT_VERSION


class About(Version):
    """What a scan was trained on and whom it predicts."""

    setting: Setting
    screen: str
    measure: str
    n_models: int
    n_genes: int
    n_constant_genes: int
    """Shared genes that were set aside, because they do not vary between the models."""
    simulated: bool
    samples: tuple[str, ...]
    """The target's, in the order of the stored predictions."""

    @property
    def description(self) -> str:
        aside = f" ({self.n_constant_genes:,} constant ones set aside)" * bool(
            self.n_constant_genes
        )
        adjusted = ", less general sensitivity" * self.setting.remove_general_sensitivity
        return (
            f"{self.setting.drug}: {self.measure}{adjusted} in {self.setting.source} "
            f"({self.screen}), learnt from {self.n_models:,} models and {self.n_genes:,} genes"
            f"{aside}, applied to {len(self.samples):,} samples of {self.setting.target}."
        )


class Key(NamedTuple):
    response: str
    homogenizer: str
    genes: str
    features: str
    model: str
    edition: str
    """Changes with the code and the gene lists that these steps use."""


Stored = dict[Key, np.ndarray | Failure]


@dataclass(frozen=True)
class Checkpoints:
    """Safe for any number of readers and writers: a file is never changed, only added or merged."""

    folder: Path

    def describe(self, about: About) -> None:
        write_text(self.folder / ABOUT, about.model_dump_json(indent=1))

    def about(self) -> About:
        try:
            text = (self.folder / ABOUT).read_bytes()
            if Version.model_validate_json(text).format_version <= FORMAT_VERSION:
                return About.model_validate_json(text)
        except (OSError, ValidationError):
            raise PreciseError(
                f"{self.folder} holds no readable scan. Run the scan again to mend it."
            ) from None
        raise PreciseError("This scan was stored by a newer PRECISE Explorer. Upgrade to open it.")

    def stamps(self) -> tuple[tuple[Path, int, int], ...]:
        """The files as they stand, oldest first. Equal stamps mean equal contents."""
        while True:
            with suppress(FileNotFoundError):  # Merged away meanwhile: look again.
                files = [(path, path.stat()) for path in self.folder.glob("[!.]*.npz")]
                stamps = ((path, status.st_mtime_ns, status.st_size) for path, status in files)
                return tuple(sorted(stamps, key=lambda stamp: stamp[1]))

    def read(self) -> Stored:
        return self._read()[1]

    def add(self, results: Mapping[Key, np.ndarray | Failure], n_samples: int) -> Path:
        failures = [r if isinstance(r, Failure) else Failure("") for r in results.values()]
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            keys=np.array(list(results), dtype=str),
            sensitivity=as_matrix(list(results.values()), n_samples),
            reasons=np.array([failure.reason for failure in failures]),
            final=np.array([failure.final for failure in failures]),
        )
        path = self.folder / f"{xxhash.xxh3_128_hexdigest(buffer.getvalue())}.npz"
        with atomic_file(path) as temporary:
            temporary.write_bytes(buffer.getvalue())
        return path

    def merge(self, n_samples: int) -> None:
        """Replace the files, damaged ones included, by one."""
        paths, results = self._read()
        if len(paths) > 1 and results:
            merged = self.add(results, n_samples)
            with writing_to(self.folder):
                for path in set(paths) - {merged}:
                    path.unlink(missing_ok=True)

    def _read(self) -> tuple[list[Path], Stored]:
        while True:
            with suppress(FileNotFoundError):
                stamps = self.stamps()
                results = {key: r for stamp in stamps for key, r in _read_file(*stamp).items()}
                return [path for path, _, _ in stamps], results


@cached(
    LRUCache(100_000_000, getsizeof=lambda stored: 1 + sum(map(_size, stored.values()))),
    lock=Lock(),
)
def _read_file(path: Path, modified: int, size: int) -> Stored:
    content = path.read_bytes()
    if xxhash.xxh3_128_hexdigest(content) != path.stem:
        return {}
    with np.load(io.BytesIO(content), allow_pickle=False) as file:
        columns = file["keys"].tolist(), file["sensitivity"], file["reasons"], file["final"]
    return {
        Key(*key): Failure(str(reason), bool(final)) if reason else sensitivity
        for key, sensitivity, reason, final in zip(*columns, strict=True)
    }


def _size(result: np.ndarray | Failure) -> int:
    """Rough bytes in memory."""
    return 600 + (0 if isinstance(result, Failure) else result.nbytes)
