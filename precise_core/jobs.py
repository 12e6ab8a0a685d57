"""Long work in a detached process, which outlives a page change, a refresh and a restart.

A Job is a folder in the library. Its worker holds a file lock, so a worker that was killed is
told from a live one without trusting process ids. Checkpoints are the work's own business.
"""

import importlib
import json
import os
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from precise_core.cohorts.hashing import content_hash
from precise_core.cohorts.showcase import showcase
from precise_core.cohorts.storage import library_home, write_text, writing_to
from precise_core.errors import PreciseError

State = Literal["absent", "running", "done", "failed", "cancelled", "interrupted"]

START_UP_SECONDS = 60
REPORT_EVERY_SECONDS = 0.25
SHOWCASE_JOBS = 2


class Request(BaseModel):
    format_version: Literal[1] = 1
    title: str
    function: str
    arguments: dict[str, Any]


class Status(BaseModel):
    state: State
    share: float = 0.0
    message: str = ""
    seconds_left: float | None = None
    result: Any = None
    """What the function returned, as JSON."""


class Cancelled(BaseException):
    """Raised from `progress`. Not an Exception, so that no handler of failures swallows it."""


@dataclass(frozen=True)
class Job:
    """`function(progress, **arguments)`, run by a worker. The same call is the same Job.

    Put content hashes among the arguments where a finished Job must not stand for changed data.
    """

    folder: Path

    @classmethod
    def find(cls, function: Callable[..., Any], **arguments: Any) -> "Job":
        """The Job for this call, started or not."""
        key = content_hash(_address(function), json.dumps(arguments, sort_keys=True))
        return cls(library_home() / "jobs" / key[:20])

    @classmethod
    def start(cls, function: Callable[..., Any], title: str, **arguments: Any) -> "Job":
        """Start the call, again if it has ended; one that is running is left to run."""
        job = cls.find(function, **arguments)
        request = Request(title=title, function=_address(function), arguments=arguments)
        write_text(job.folder / "request.json", request.model_dump_json())
        job.resume()
        return job

    @classmethod
    def all(cls) -> list["Job"]:
        """Every Job of the library, the latest first."""
        requests = (library_home() / "jobs").glob("*/request.json")
        return [cls(p.parent) for p in sorted(requests, key=lambda p: -p.stat().st_mtime)]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def request(self) -> Request:
        try:
            return Request.model_validate_json((self.folder / "request.json").read_bytes())
        except (OSError, ValidationError):
            raise PreciseError("The record of this job is damaged. Start it afresh.") from None

    def status(self) -> Status:
        status = self._reported()
        if status.state != "running" or self._has_worker():
            return status
        # It may have finished between the two looks.
        status = self._reported()
        if status.state != "running":
            return status
        message = "The work was interrupted. Resume it to carry on from its last checkpoint."
        return Status(state="interrupted", share=status.share, message=message)

    def cancel(self) -> None:
        write_text(self.folder / "cancel", "")

    def resume(self) -> None:
        with writing_to(self.folder), FileLock(self.folder / "start.lock"):
            if self.status().state == "running":
                return
            if showcase() and len(running_jobs()) >= SHOWCASE_JOBS:
                raise PreciseError("This showcase is busy with other work. Try again in a minute.")
            (self.folder / "cancel").unlink(missing_ok=True)
            (self.folder / "starting").touch()
            self._report(Status(state="running", message="Starting"))
            with (self.folder / "log.txt").open("wb") as log:
                worker = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, str(self.folder)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        threading.Thread(target=self._reap, args=[worker], daemon=True).start()

    def work(self) -> None:
        """What the worker process does."""
        with FileLock(self.folder / "worker.lock"):
            (self.folder / "starting").unlink(missing_ok=True)
            write_text(self.folder / "pid", str(os.getpid()))
            progress = _Reporter(self)
            try:
                request = self.request
                module, _, name = request.function.partition(":")
                function = getattr(importlib.import_module(module), name)
                status = Status(
                    state="done", share=1, result=function(progress, **request.arguments)
                )
            except Cancelled:
                status = Status(state="cancelled", share=progress.share, message="Cancelled.")
            except PreciseError as error:
                status = Status(state="failed", share=progress.share, message=str(error))
            except Exception as error:
                traceback.print_exc()
                message = f"The work stopped unexpectedly ({error!r}). See {self.folder}/log.txt."
                status = Status(state="failed", share=progress.share, message=message)
            self._report(status)

    def _reap(self, worker: subprocess.Popen) -> None:
        if worker.wait() != 0:
            (self.folder / "starting").unlink(missing_ok=True)

    def _report(self, status: Status) -> None:
        write_text(self.folder / "status.json", status.model_dump_json())

    def _reported(self) -> Status:
        try:
            return Status.model_validate_json((self.folder / "status.json").read_bytes())
        except (OSError, ValidationError):
            return Status(state="absent")

    def _has_worker(self) -> bool:
        try:
            return time.time() - (self.folder / "starting").stat().st_mtime < START_UP_SECONDS
        except FileNotFoundError:
            pass
        try:
            # The short wait outlasts another reader's look at the same lock.
            with FileLock(self.folder / "worker.lock").acquire(timeout=0.01, poll_interval=0.002):
                return False
        except Timeout:
            return True


def running_jobs() -> list[Job]:
    return [job for job in Job.all() if job.status().state == "running"]


class _Reporter:
    """The worker's `Progress`: writes the status, and raises once the Job is cancelled."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.share = 0.0
        self.first: tuple[float, float] | None = None
        self.last_report = 0.0

    def __call__(self, share: float, message: str) -> None:
        self.share, now = min(max(share, 0.0), 1.0), time.monotonic()
        if (self.job.folder / "cancel").exists():
            raise Cancelled
        if now - self.last_report < REPORT_EVERY_SECONDS:
            return
        # The pace counts from the first report, since a resumed Job starts part of the way in.
        self.first, self.last_report = self.first or (now, self.share), now
        elapsed, gained = now - self.first[0], self.share - self.first[1]
        left = elapsed * (1 - self.share) / gained if gained > 0 and elapsed > 1 else None
        status = Status(state="running", share=self.share, message=message, seconds_left=left)
        self.job._report(status)


def _address(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # The dashboard comes first.
    Job(Path(sys.argv[1])).work()
