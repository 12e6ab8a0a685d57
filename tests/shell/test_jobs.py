import time
from dataclasses import replace

import psutil
import pytest

from precise_core import Library
from precise_core.jobs import Job
from precise_core.resources import ROOT
from tests.shell.job_functions import crash, sum_when_released


@pytest.fixture(autouse=True)
def workers_find_the_test_functions(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def wait_for(job, condition):
    for _ in range(6000):
        if condition(status := job.status()):
            return status
        time.sleep(0.02)
    raise TimeoutError(status)


def ended(job):
    return wait_for(job, lambda status: status.state != "running")


def waiting(cohort, gate):
    job = Job.start(sum_when_released, "Summing", cohort=cohort, gate=str(gate))
    assert wait_for(job, lambda status: status.message != "Starting").message == "Waiting"
    return job


def test_a_job_is_started_once_and_survives_cancel_and_kill(tmp_path):
    job = waiting("demo-pdx", tmp_path / "gate")
    worker = (job.folder / "pid").read_text()
    assert waiting("demo-pdx", tmp_path / "gate") == job
    assert (job.folder / "pid").read_text() == worker
    job.cancel()
    assert ended(job).state == "cancelled"

    waiting("demo-pdx", tmp_path / "gate")
    psutil.Process(int((job.folder / "pid").read_text())).kill()
    assert ended(job).state == "interrupted"

    (tmp_path / "gate").touch()
    job.resume()
    assert ended(job).result == Library().open("demo-pdx").values.sum()


def test_a_job_finishes_on_a_deleted_cohort_and_then_says_it_is_gone(tmp_path):
    cohort = Library().save(replace(Library().open("demo-pdx"), name="brief"))
    expected = cohort.values.sum()
    job = waiting("brief", tmp_path / "gate")
    Library().delete("brief")
    (tmp_path / "gate").touch()
    assert ended(job).result == expected
    job.resume()
    status = ended(job)
    assert (status.state, status.result) == ("failed", None)
    assert "import it again" in status.message


def test_an_unexpected_failure_points_to_its_log():
    assert Job.find(crash).status().state == "absent"
    job = Job.start(crash, "Crashing")
    assert "log.txt" in ended(job).message
    assert "ZeroDivisionError" in (job.folder / "log.txt").read_text()
