"""Run tasks that share large inputs: here, in worker processes, or on a Dask cluster."""

import os
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import cloudpickle
from threadpoolctl import ThreadpoolController

from precise_core.errors import PreciseError

Task = TypeVar("Task")
Result = TypeVar("Result")

HEARTBEAT_SECONDS = 0.25
CONNECT_SECONDS = 10
ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")
} | {"VECLIB_MAXIMUM_THREADS": "1"}

_shared_in_this_worker: Any = None
# The limit holds for the whole process, so threads take turns to set and restore it.
_limiting_blas = threading.RLock()


def available_workers() -> int:
    """The cores that this process may use, within its container's limits."""
    from joblib import cpu_count

    return cpu_count()


def run_tasks(
    function: Callable[[Any, Task], Result],
    tasks: Sequence[Task],
    shared: Any = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    heartbeat: Callable[[], None] = lambda: None,
) -> Generator[tuple[Task, Result], None, None]:
    """Yield `(task, function(shared, task))` as the tasks finish. They start in their order.

    Parameters
    ----------
    shared
        Sent to each worker once.
    workers
        Local processes, with one BLAS thread each. By default one a core; 1 stays in this process.
    scheduler
        The address of a Dask scheduler, to use instead of local processes.
    heartbeat
        Called several times a second. If it raises, or the loop is left, the workers stop.
    """
    if workers is not None and workers < 1:
        raise PreciseError(f"The number of workers must be at least 1, not {workers}.")
    if not tasks:
        return
    workers = min(workers or available_workers(), len(tasks))
    if scheduler is None and workers == 1:
        blas = _blas()
        for task in tasks:
            heartbeat()
            with _limiting_blas, blas.limit(limits=1):
                result = function(shared, task)
            yield task, result
        return
    finished: queue.SimpleQueue = queue.SimpleQueue()
    payload = cloudpickle.dumps(shared)
    with _cluster(scheduler, payload) if scheduler else _processes(workers, payload) as submit:
        for task in tasks:
            future = submit(partial(_run, function, task))
            future.add_done_callback(lambda done, task=task: finished.put((task, done)))
        for _ in tasks:
            task, future = _next_finished(finished, heartbeat)
            yield task, future.result()


def _next_finished(finished: queue.SimpleQueue, heartbeat: Callable[[], None]) -> tuple[Any, Any]:
    while True:
        heartbeat()
        with suppress(queue.Empty):
            return finished.get(timeout=HEARTBEAT_SECONDS)


def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy has its own BLAS, which must be loaded to be limited.)

    return ThreadpoolController()


def _run(function: Callable[[Any, Task], Result], task: Task, shared: Any) -> Result:
    return function(shared, task)


@contextmanager
def _processes(workers: int, payload: bytes) -> Iterator[Callable]:
    from joblib.externals.loky import ProcessPoolExecutor

    lifeline, held_end = Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(lifeline, payload), env=ONE_THREAD
    )
    futures: list[Future] = []

    def submit(call: Callable) -> Future:
        futures.append(pool.submit(_in_worker, call))
        return futures[-1]

    try:
        yield submit
    except BrokenExecutor as error:
        raise PreciseError(
            "A worker process died, most often for lack of memory. Finished work is kept: "
            "run it again, with fewer workers if need be."
        ) from error
    finally:
        # This ends the workers, and so every task. loky trips over tasks that are still queued.
        held_end.close()
        wait(futures)
        pool.shutdown(kill_workers=True)
        lifeline.close()


def _start_worker(lifeline: Connection, payload: bytes) -> None:
    from joblib.externals.loky import process_executor

    global _shared_in_this_worker
    # loky would take the matrices that a worker keeps between tasks for a leak, and restart it.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    _shared_in_this_worker = cloudpickle.loads(payload)


def _end_with_parent(lifeline: Connection) -> None:
    """Only the parent holds the pipe's other end, which closes however the parent dies."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _in_worker(call: Callable[[Any], Result]) -> Result:
    return call(_shared_in_this_worker)


@contextmanager
def _cluster(address: str, payload: bytes) -> Iterator[Callable]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise PreciseError(
            "Running on a cluster needs Dask. Install 'precise-explorer[cluster]'."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PreciseError(
            f"No Dask scheduler answers at {address} ({error}). Check that it runs, and give the "
            "address that it printed, such as tcp://127.0.0.1:8786."
        ) from error
    priorities = iter(range(0, -(2**31), -1))
    try:
        # Unlike scattered data, a task's input stays with the scheduler, and so outlives the
        # workers and reaches those that join late.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(cloudpickle.loads, payload, pure=False)
        held = []

        def submit(call: Callable) -> Any:
            held.append(
                client.submit(_on_cluster, call, shared, pure=False, priority=next(priorities))
            )
            return held[-1]

        yield submit
    except (KilledWorker, CancelledError) as error:
        raise PreciseError(
            f"The cluster at {address} gave up: its scheduler went away, or its workers keep "
            "dying. Finished work is kept. Check the cluster's logs and memory, then run it again."
        ) from error
    finally:
        client.close()


def _on_cluster(call: Callable[[Any], Result], shared: Any) -> Result:
    # Left in force, since other threads of this worker may be in the middle of a task.
    _blas().limit(limits=1)
    return call(shared)
