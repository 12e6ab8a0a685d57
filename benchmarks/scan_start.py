"""How soon `precise scan` gives its first results, and how long all but the forests take.

Needs gdsc, gse6434 and the landmark list in the library at PRECISE_HOME, which it leaves as it is.
Run it on an idle machine: python benchmarks/scan_start.py [--first-only]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from precise_core.cohorts.storage import library_home
from precise_core.scan.executor import available_workers

SCAN = "scan gdsc gse6434 --drug docetaxel --screen GDSC1 --preset no-forests --out scan.csv"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("cohorts/gdsc", "cohorts/gse6434", "genes"):
            shutil.copytree(library_home() / part, Path(scratch, part))
        start, used = time.perf_counter(), sum(os.times()[2:4])
        scan = subprocess.Popen(
            [sys.executable, "-m", "precise_core", *SCAN.split()],
            env=os.environ | {"PRECISE_HOME": scratch},
            cwd=scratch,
            stdout=subprocess.DEVNULL,
        )
        while not any(Path(scratch).glob("scans/*/[!.]*.npz")):
            if scan.poll():
                sys.exit("The scan failed.")
            time.sleep(0.02)
        print(f"First results after {time.perf_counter() - start:.1f} s, from the command's start")
        if "--first-only" in sys.argv:
            scan.kill()
        if scan.wait() == 0:
            print(
                f"2,800 pipelines after {time.perf_counter() - start:.1f} s on "
                f"{available_workers()} cores ({sum(os.times()[2:4]) - used:.0f} s of CPU)"
            )


if __name__ == "__main__":
    main()
