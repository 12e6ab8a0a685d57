import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from distributed import Client
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_info

from precise_core.errors import PreciseError
from precise_core.scan import executor
from precise_core.scan.executor import run_tasks
from precise_core.study import Recipe, ScanGrid
from precise_core.workflows.scan import find_scan, run_scan

DRUG = Recipe(drug="Drug")
GRID = ScanGrid(
    response=("none",), genes=("pvalue", "landmarkgenes"), model=("ridge", "lasso", "rf")
)


@pytest.fixture
def in_one_process(small, home):
    predictions = run_scan(*small, DRUG, GRID, workers=1).predictions
    shutil.rmtree(home / "scans")
    return predictions


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_killed_scan_leaves_no_workers_and_resumes_to_the_same_table(small, home, in_one_process):
    call = f"run_scan('lines', 'trial', 'Drug', {GRID!r}, workers=2)"
    scan = subprocess.Popen(
        [sys.executable, "-c", f"from precise_core import run_scan, ScanGrid; {call}"]
    )
    try:
        wait_until(lambda: scan.poll() is not None or any(home.glob("scans/*/[!.]*.npz")))
        workers = psutil.Process(scan.pid).children()
    finally:
        scan.kill()
        scan.wait()
    assert len(workers) >= 2
    wait_until(lambda: all(map(is_gone, workers)))
    assert 0 < find_scan(*small, DRUG, GRID).n_pending < len(in_one_process)
    resumed = run_scan(*small, DRUG, GRID, workers=2)
    assert_frame_equal(resumed.predictions, in_one_process, check_exact=True)


def test_workers_have_one_blas_thread(monkeypatch):
    def threads(shared, task):
        import numpy  # noqa: F401

        return shared, {pool["num_threads"] for pool in threadpool_info()}

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    results = dict(run_tasks(threads, "ab", "shared", workers=2))
    assert results == dict.fromkeys("ab", ("shared", {1}))


def test_cancelling_stops_workers_in_the_middle_of_a_task(tmp_path):
    def endless(folder, task):
        (folder / f"{os.getpid()}.pid").touch()
        time.sleep(600)

    workers = []

    def cancel_once_busy():
        workers[:] = [psutil.Process(int(path.stem)) for path in tmp_path.glob("*.pid")]
        if len(workers) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(run_tasks(endless, range(9), tmp_path, workers=2, heartbeat=cancel_once_busy))
    assert all(map(is_gone, workers))


def test_a_worker_that_dies_is_explained():
    with pytest.raises(PreciseError, match="worker process died"):
        list(run_tasks(lambda shared, task: os._exit(9), [1, 2], workers=2))


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and its two workers, which see another, empty library."""
    file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file
        elsewhere = os.environ | {"PRECISE_HOME": str(tmp_path / "elsewhere")}
        processes.append(subprocess.Popen(command, env=elsewhere, cwd=tmp_path))

    try:
        start("scheduler", "--port", "0")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_table_although_a_worker_is_killed(
    small, in_one_process, cluster, tmp_path
):
    (address, (victim, _)), killed_at = cluster, []

    def kill_midway(share, message):
        if share > 0.3 and not killed_at:
            victim.kill()
            killed_at.append(share)

    result = run_scan(*small, DRUG, GRID, scheduler=address, progress=kill_midway)
    assert killed_at[0] < 0.9 and victim.poll() is not None
    assert_frame_equal(result.predictions, in_one_process, check_exact=True)
    assert not (tmp_path / "elsewhere").exists()


def test_a_scheduler_that_does_not_answer_is_explained(monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours, pytest.raises(PreciseError, match="No Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))
        list(run_tasks(max, [1], scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}"))
