"""Work for the tests of Jobs. Workers import it by name."""

import time
from pathlib import Path

from precise_core import Library


def sum_when_released(progress, cohort, gate):
    opened = Library().open(cohort)
    for _ in range(6000):
        progress(0.5, "Waiting")
        if Path(gate).exists():
            break
        time.sleep(0.02)
    return float(opened.values.sum())


def crash(progress):
    return 1 / 0
