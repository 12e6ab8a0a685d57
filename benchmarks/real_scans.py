"""The full scan of three real trials on the GDSC1 screen.

Needs gdsc, the three trials and the landmark list in the library at PRECISE_HOME. The scans stay
there, so a second run only scores them: python benchmarks/real_scans.py
"""

import os
import time

from precise_core import Study, run_scan, score_scan
from precise_core.commands.options import progress_bar
from precise_core.pipelines.steps import STAGES

TRIALS = {"gse6434": "docetaxel", "battle-erlotinib": "erlotinib", "battle-sorafenib": "sorafenib"}


def main() -> None:
    for trial, drug in TRIALS.items():
        start, used = time.perf_counter(), sum(os.times()[:4])
        with progress_bar() as progress:
            scan = run_scan("gdsc", trial, Study(drug=drug, screen="GDSC1"), progress=progress)
        elapsed, cpu = time.perf_counter() - start, sum(os.times()[:4]) - used
        scores = score_scan(scan, trial, "responder")
        enriched = scores.settings.nsmallest(3, "p_adjusted")[["step", "setting", "p_adjusted"]]
        print(
            scan.about.description,
            f"{scan!r} in {elapsed:.0f} s ({cpu:.0f} s of CPU)",
            scores.summary,
            f"Best: {', '.join(scores.best[list(STAGES)])}",
            scores.guideline,
            enriched.to_string(index=False),
            sep="\n",
            end="\n\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
