"""The alignment beside transact-dr, and the same with ten times the tumours.

python benchmarks/alignment.py [peer] [large] [--cpu]

--cpu times by CPU, which with OPENBLAS_NUM_THREADS=1 holds up on a busy machine.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from statistics import median

import numpy as np
import pandas as pd
from transact_peer import time_transact

from precise_core import Cohort, align

N_FACTORS, N_VECTORS = 70, 40
N_PROGRAMMES = 300
BY_CPU = "--cpu" in sys.argv
clock = time.process_time if BY_CPU else time.perf_counter


def simulate(n_samples: int, n_genes: int, seed: int) -> np.ndarray:
    """Half-shared programmes of fading strength under noise: a spectrum with no helpful gap."""
    own, common = np.random.default_rng(seed), np.random.default_rng(0)
    shape = (N_PROGRAMMES, n_genes)
    programmes = common.standard_normal(shape, np.float32) + own.standard_normal(shape, np.float32)
    programmes *= 0.25 * np.arange(1, N_PROGRAMMES + 1, dtype=np.float32)[:, None] ** -0.6
    values = own.standard_normal((n_samples, N_PROGRAMMES), np.float32) @ programmes
    for row in values:
        row += 8 + 0.5 * own.standard_normal(n_genes, np.float32)
    return values


def seconds(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


def peak_gigabytes(work: Callable[[], object]) -> float:
    """The most that NumPy and Python hold at once beyond what they held before."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e9


def unseen(values: np.ndarray, label: str) -> pd.DataFrame:
    """New sample ids, so that no cache knows the table."""
    return pd.DataFrame(values, [f"{label}-{row}" for row in range(len(values))])


def whole(
    source: Cohort | pd.DataFrame, target: Cohort | pd.DataFrame, fewer: int = 0
) -> Callable[[], object]:
    """Everything up to the consensus features of both cohorts."""
    return lambda: align(source, target, N_FACTORS - fewer, N_VECTORS + fewer).features()


def beside_peer() -> None:
    source, target = (simulate(n, 17_000, n).astype(np.float64) for n in (1000, 1200))
    peer, *more = (time_transact(source, target, N_FACTORS, N_VECTORS) for _ in range(3))
    theirs = median(run.cpu_seconds if BY_CPU else run.seconds for run in (peer, *more))
    print(f"1,000 x 1,200 x 17,000. transact-dr: {theirs:.2f} s")
    for kind, wrap in (("Cohorts", Cohort.from_frame), ("DataFrames", lambda table: table)):
        firsts = []
        for repeat in range(7):
            inputs = [wrap(unseen(values, f"{kind}{repeat}")) for values in (source, target)]
            firsts.append(seconds(whole(*inputs)))
        first = median(firsts)
        change = median(seconds(whole(*inputs, fewer)) for fewer in (-2, -1, 1, 2, 3))
        fresh = [wrap(unseen(values, kind)) for values in (source, target)]
        print(
            f"{kind}: first {first:.2f} s ({theirs / first:.1f}x), "
            f"change of counts {change:.3f} s ({theirs / change:.0f}x), "
            f"{peak_gigabytes(whole(*fresh)):.2f} GB beyond the inputs"
        )
    ours = align(*inputs, N_FACTORS, N_VECTORS)
    print(
        f"Similarities differ by at most {np.abs(ours.similarities - peer.similarities).max():.0e};"
        f" tau agrees for {np.isclose(ours.tau, peer.tau).sum()} of {N_VECTORS} vectors"
    )


def ten_times_the_tumours() -> None:
    source, tumours = simulate(1000, 20_000, 1), simulate(12_000, 20_000, 2)

    def cohorts(size: int, label: str) -> list[Cohort]:
        return [Cohort.from_frame(unseen(values, label)) for values in (source, tumours[:size])]

    usual = median(seconds(whole(*cohorts(1200, f"usual{repeat}"))) for repeat in range(3))
    large = cohorts(12_000, "large")
    first, change = seconds(whole(*large)), seconds(whole(*large, 1))
    inputs = (source.nbytes + tumours.nbytes) / 1e9
    print(
        f"1,000 lines x 20,000 genes. 1,200 tumours: {usual:.2f} s; 12,000: {first:.2f} s "
        f"({first / usual:.1f}x), change of counts {change:.2f} s, "
        f"{inputs + peak_gigabytes(whole(*cohorts(12_000, 'traced'))):.2f} GB with the inputs"
    )


if __name__ == "__main__":
    parts = {"peer": beside_peer, "large": ten_times_the_tumours}
    for name in [name for name in parts if name in sys.argv] or parts:
        parts[name]()
