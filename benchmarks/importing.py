"""Time and peak memory of `precise import`, beside `pandas.read_csv` on the same file.

    python benchmarks/importing.py [real] [large] [limits]

Every run is a fresh process, start-up included. `real` needs PRECISE_TEST_DATA. `large` and
`limits` write synthetic files to a temporary folder. Linux and macOS only.
"""

import gzip
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

MEGABYTE = 10**6
LARGE_FILE = 500 * MEGABYTE
N_GENES = 19_000

IMPORT = "from precise_core.cli import main; main()"
PANDAS = (
    "import sys, pandas; f = sys.argv[1];"
    "pandas.read_csv(f, sep='\\t' if '.tsv' in f else ',', index_col=0)"
)
REOPEN = (
    "import time; from precise_core.cohorts.library import Library; start = time.perf_counter();"
    "Library().open('cohort'); print(time.perf_counter() - start)"
)
# Run apart, because a child's peak memory starts from its parent's.
TEMPLATES = f"""
import numpy as np, pandas as pd
from precise_core.cohorts.genes import GENE_TABLE
print(",".join(pd.read_parquet(GENE_TABLE)["symbol"].drop_duplicates()[:{N_GENES}]))
rng = np.random.default_rng(0)
for _ in range(97):
    print(",".join(map(str, rng.lognormal(5, 2, {N_GENES}).astype(int))))
for _ in range(97):
    print(",".join(map("{{:.6f}}".format, rng.gamma(2, 1.2, {N_GENES}).clip(max=20))))
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def run(code: str, *arguments: object) -> Run:
    start = time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        assert child.stdout
        output = child.stdout.read().decode().strip()
        peak = os.wait4(child.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, peak / MEGABYTE, output)


def import_file(path: Path, *more: object) -> Run:
    options = ["--kind", "tumour", "--replace", "--expression", path, *more]
    return run(IMPORT, "import", "cohort", *options)


def compare(title: str, path: Path, *more: object) -> None:
    ours, theirs = import_file(path, *more), run(PANDAS, path)
    size = path.stat().st_size / MEGABYTE
    print(f"{title}, {size:.0f} MB. {ours.output.splitlines()[-1]}")
    for name, result in (("precise import", ours), ("pandas.read_csv alone", theirs)):
        times = f" ({result.megabytes / size:.2f} x the file)" if path.suffix == ".csv" else ""
        print(f"  {name:22} {result.seconds:5.1f} s {result.megabytes:6.0f} MB{times}")
    print(f"  {'reopening':22} {float(run(REOPEN).output):5.2f} s")


def write_lines(path: Path, lines: Iterator[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


def real(folder: Path) -> None:
    cohort = Path(os.environ["PRECISE_TEST_DATA"], "cohorts", "tcga-brca")
    compare("tcga-brca", cohort / "expression.tsv.gz", "--samples", cohort / "samples.csv")


def large(folder: Path) -> None:
    genes, *rows = run(TEMPLATES).output.splitlines()
    counts, logged = rows[:97], rows[97:]

    def samples_in_rows() -> Iterator[str]:
        yield f"sample,{genes}"
        for number, row in zip(range(LARGE_FILE // len(logged[0])), cycle(logged)):
            yield f"sample-{number},{row}"

    def genes_in_rows() -> Iterator[str]:
        width = LARGE_FILE // len(counts[0])
        shortened = [",".join(row.split(",")[:width]) for row in counts]
        yield ",".join(["gene", *(f"sample-{number}" for number in range(width))])
        yield from map(",".join, zip(genes.split(","), cycle(shortened)))

    compare("Logged, samples in rows", write_lines(folder / "large.csv", samples_in_rows()))
    compare("Counts, genes in rows", write_lines(folder / "large.csv", genes_in_rows()))


def limits(folder: Path) -> None:
    samples = "".join(f",s{number}" for number in range(25_001))
    wide = (f"gene{samples}", *(gene + ",1" * 25_001 for gene in ("TP53", "MYC", "EGFR")))
    tall = (f"probe{number}_at,1,2" for number in range(1_000_000))
    row = ("TP53" + ",1.234567" * 1000 + "\n").encode()
    packed = folder / "packed.csv.gz"
    header = gzip.compress(("gene" + "".join(f",s{n}" for n in range(1000)) + "\n").encode())
    packed.write_bytes(header + gzip.compress(row * 1000) * 700)
    zipped = folder / "packed.zip"
    with (
        zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("table.csv", "w", force_zip64=True) as member,
    ):
        member.writelines(row * 1000 for _ in range(480))
    cases = {
        "25,001 samples": write_lines(folder / "wide.csv", iter(wide)),
        "1,000,000 rows": write_lines(folder / "tall.csv", tall),
        "6.3 GB as gzip": packed,
        "4.3 GB as zip": zipped,
    }
    for title, path in cases.items():
        result = import_file(path)
        print(f"{title}: {result.seconds:.1f} s, {result.megabytes:.0f} MB. {result.output[:80]}")


if __name__ == "__main__":
    parts = {"real": real, "large": large, "limits": limits}
    with TemporaryDirectory() as scratch:
        os.environ["PRECISE_HOME"] = scratch
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
