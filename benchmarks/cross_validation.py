"""Nested 10 x 10 cross-validation beside its 110 alignments in transact-dr, and for 265 drugs.

OPENBLAS_NUM_THREADS=1 python benchmarks/cross_validation.py

The peer runs one inner and one outer fold's alignment, and their CPU times are scaled to 100
and 10. Ours is the whole call: Gram matrices, 110 alignments, regressions and the baseline.
"""

import time

import numpy as np
import pandas as pd
from alignment import N_FACTORS, N_VECTORS, simulate, unseen
from transact_peer import time_transact

from precise_core import Cohort, Measure, Responses, cross_validate

N_LINES, N_TUMOURS, N_GENES, N_DRUGS = 1000, 1200, 17_000, 265


def screened(values: np.ndarray, label: str) -> Cohort:
    """As in GDSC1: each drug lacks its own tenth of the lines, and a fifth of them lack 60%."""
    draw, expression = np.random.default_rng(0), unseen(values, label)
    signal = values[:, :30] @ draw.normal(size=(30, N_DRUGS))
    response = signal / signal.std(axis=0) + draw.normal(size=signal.shape)
    missing = np.where(np.arange(N_DRUGS) % 5 == 4, 0.6, 0.1)
    response[draw.random(response.shape) < missing] = np.nan
    wide = pd.DataFrame(response, expression.index, [f"drug{n}" for n in range(N_DRUGS)])
    table = wide.stack().dropna().rename_axis(["sample", "drug"]).reset_index(name="ln_ic50")
    measure = Measure(name="ln_ic50", label="ln IC50", higher_is_sensitive=False)
    responses = Responses.from_table(table, [measure])
    return Cohort.from_frame(expression, label, "cell-line", responses=responses)


def ours(source: np.ndarray, target: np.ndarray, drug: str | None) -> float:
    """On cohorts that no cache has seen."""
    lines, tumours = screened(source, f"lines-{drug}"), unseen(target, f"tumours-{drug}")
    start = time.process_time()
    table = cross_validate(lines, tumours, drug, n_factors=N_FACTORS, n_vectors=N_VECTORS).table
    seconds = time.process_time() - start
    print(f"Ours, {len(table)} drug(s): {seconds:.1f} CPU s", flush=True)
    return seconds


def main() -> None:
    source, target = simulate(N_LINES, N_GENES, 1), simulate(N_TUMOURS, N_GENES, 2)
    print(f"Simulated: {N_LINES:,} lines x {N_TUMOURS:,} tumours x {N_GENES:,} genes")
    one, every = ours(source, target, "drug0"), ours(source, target, None)
    inner, outer = (
        time_transact(source[: round(share * N_LINES)], target, N_FACTORS, N_VECTORS).cpu_seconds
        for share in (0.81, 0.9)
    )
    peer = 100 * inner + 10 * outer
    print(f"transact-dr: 100 x {inner:.1f} s + 10 x {outer:.1f} s = {peer:,.0f} CPU s (scaled)")
    print(f"One drug: {peer / one:.0f}x. {N_DRUGS} drugs take {every / one:.2f}x the time of one.")


if __name__ == "__main__":
    main()
