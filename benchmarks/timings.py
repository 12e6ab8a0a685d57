"""Every feature from Python and from the command line, on 24, 1,097 and 12,000 tumours.

    python benchmarks/timings.py [FEATURE ...]

Each cell is a fresh process, so nothing is cached. The Python figure is the call alone, with the
imports that it sets off. The command's is the whole process. See sized_library.py for the data.
"""

import os
import shlex
import sys

from importing import IMPORT, run
from sized_library import SOURCE, TARGETS, sized_library

CALL = """
import time, pandas, precise_core as p
S, T, D, O = {SOURCE!r}, {name!r}, {drug!r}, {outcome!r}
one = p.Library().open(T).expression.head(1)
one.to_csv("one.csv")
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""
PAIR, JUDGED = "{SOURCE} {name}", "{SOURCE} {name} --drug {drug} --outcome {outcome}"
FEATURES = {
    "align": ("p.align(S, T)", f"align {PAIR} --out o"),
    "align, with nulls": ("p.diagnose_alignment(S, T)", f"align {PAIR} --nulls --out o"),
    "compare-sources": (
        "p.compare_sources([S], T, by='tissue')",
        f"compare-sources {PAIR} --by tissue --out o",
    ),
    "predict": ("p.predict(S, T, D)", f"predict {PAIR} --drug {{drug}} --out o"),
    "predict, transact": (
        "p.predict(S, T, D, 'transact')",
        f"predict {PAIR} --drug {{drug}} --method transact --out o",
    ),
    "predict, 542 drugs by precise": (
        "p.predict(S, T, None, 'precise')",
        f"predict {PAIR} --all-drugs --method precise --out o",
    ),
    "train": ("p.train(S, T, D, out='model')", f"train {PAIR} --drug {{drug}} --out model"),
    "score": (
        "p.score('model', one, scale='log2')",
        "score model --expression one.csv --scale log2 --out o",
    ),
    "verdict": ("p.verdict(S, T, D, O)", f"verdict {JUDGED}"),
    "compare-methods": ("p.compare_methods(S, T, D, O)", f"compare-methods {JUDGED}"),
    "added-value": ("p.added_value(S, T, D, O)", f"added-value {JUDGED}"),
    "enrich, by rank": ("p.enrich(S, T, by_rank=True)", f"enrich {PAIR} --by-rank --out o"),
    "enrich-predictor": (
        "p.enrich_predictor(S, T, D)",
        f"enrich-predictor {PAIR} --drug {{drug}} --out o",
    ),
    "robustness, of one predictor": (
        "p.robustness(S, T, D, O).predictor()",
        f"robustness {JUDGED} --check predictor --out checks",
    ),
    "report": ("p.write_report(S, T, D, O, out='o')", f"report {JUDGED} --out o"),
}


def cell(call: str, command: str, fields: dict[str, str]) -> tuple[str, float]:
    python = run(CALL.format(call=call, **fields))
    whole = run(IMPORT, *shlex.split(command.format(**fields)))
    if "Error:" in whole.output:
        print(whole.output, file=sys.stderr)
        return "refused", 0
    seconds = float(python.output.splitlines()[-1])
    return f"{seconds:.1f} / {whole.seconds:.1f}", max(python.megabytes, whole.megabytes) / 1000


def main() -> None:
    print(f"precise --help: {min(run(IMPORT, '--help').seconds for _ in range(5)):.2f} s\n")
    print(f"| Python / command (s) | {' | '.join(TARGETS)} | Peak GB |\n|---|---|---|---|---|")
    with sized_library() as home:
        os.chdir(home)
        wanted = sys.argv[1:] or FEATURES
        rows = {name: [] for name in wanted}
        for target in TARGETS.values():
            for name, row in rows.items():
                row.append(cell(*FEATURES[name], {"SOURCE": SOURCE, **target._asdict()}))
        for name, row in rows.items():
            times, peaks = zip(*row, strict=True)
            print(f"| {name} | {' | '.join(times)} | {max(peaks):.1f} |")


if __name__ == "__main__":
    main()
