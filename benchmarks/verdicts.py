"""The verdicts on the simulated study and on four real trials, and what they cost.

The real trials need gdsc, gse6434, battle-erlotinib, battle-sorafenib and gse9782 in the library
at PRECISE_HOME.

Run: python benchmarks/verdicts.py
"""

import time

import numpy as np

import precise_core as precise
from precise_core.evidence.permutation import max_statistic
from precise_core.evidence.wording import Verdict

TRIALS = {
    "gse6434": "Docetaxel",
    "battle-erlotinib": "Erlotinib",
    "battle-sorafenib": "Sorafenib",
    "gse9782": "Bortezomib",
}
METHODS = {
    "recommended": {"method": "recommended"},
    "precise": {"method": "precise"},
    "precise, GDSC1": {"method": "precise", "screen": "GDSC1"},
}
SIMULATED = [
    ("demo-trial-a", "Transferin", {}),
    ("demo-trial-a", "Noisomab", {}),
    ("demo-trial-a", "Noisomab", {"drug_given": "Noisomab"}),
    ("demo-trial-b", "Culturex", {}),
    ("demo-tumours", "Transferin", {}),
    ("demo-tumours", "Transferin", {"outcome": "os_months"}),
]
HEADER = (
    "| Cohort | Drug | Setting | Patients | Effect (95% interval) | p | Rank | Verdict |\n"
    "|---|---|---|---|---|---|---|---|"
)


def row(verdict: Verdict, setting: str) -> str:
    facts, p = verdict.as_row(), verdict.finding.p
    side = " (reversed)" * verdict.finding.is_reversed
    return (
        f"| {verdict.cohort} | {verdict.drug} | {setting} | {facts['patients']} | "
        f"{facts['effect']:.2f} ({facts['low']:.2f} to {facts['high']:.2f}) | "
        f"{f'{p:.2g}{side}' if p else ''} | {facts['drug_rank']} of {facts['drugs']} | "
        f"{verdict.kind} |"
    )


def timings() -> None:
    """First, while nothing is cached."""
    source, target = (precise.Library().open(name) for name in ("gdsc", "gse6434"))
    start = time.process_time()
    n_drugs = len(precise.rank_drugs(source, target, method="precise"))
    print(f"All {n_drugs} drugs ranked on gse6434: {time.process_time() - start:.2f} CPU-seconds")
    rng = np.random.default_rng(0)
    for patients in (24, 169):
        predictions, responders = rng.normal(size=(3920, patients)), np.arange(patients) % 2
        start = time.process_time()
        max_statistic(predictions, responders)
        print(
            f"10,000 permutations x 3,920 pipelines x {patients} patients: "
            f"{time.process_time() - start:.2f} CPU-seconds"
        )


def main() -> None:
    timings()
    print(f"\n{HEADER}")
    for cohort, drug, options in SIMULATED:
        setting = ", ".join(f"{name} {value}" for name, value in options.items()) or "default"
        print(row(precise.verdict("demo-lines", cohort, drug, **options), setting))
    print(f"\n{HEADER}")
    for cohort, drug in TRIALS.items():
        for setting, options in METHODS.items():
            print(row(precise.verdict("gdsc", cohort, drug, "responder", **options), setting))


if __name__ == "__main__":
    main()
