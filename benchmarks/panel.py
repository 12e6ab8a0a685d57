"""Every method on the 25 tasks of the transfer panel, with intervals on the differences.

    python benchmarks/panel.py [--tasks]

Needs the real cohorts in the library, and the panel under PRECISE_TEST_DATA. A method is fitted
on a whole target cohort's expression. Outcomes are read only to score it.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd

import precise_core
from precise_core.evidence.roc import many_aucs

N_RESAMPLES = 10_000
CONTENDERS: dict[str, dict] = {
    "recommended": {"method": "recommended"},
    "ridge, pooled and adjusted": {
        "method": "ridge",
        "pool_responses": True,
        "remove_general_sensitivity": True,
    },
    **{m: {"method": m} for m in ("ridge", "combat-ridge", "raw-ridge", "precise", "transact")},
}


def stratified_auc(scores: pd.DataFrame, outcomes: pd.DataFrame) -> np.ndarray:
    """For each column, the AUC over the pairs of samples that share a stratum."""
    aucs, pairs = [], []
    for _, stratum in outcomes.groupby("stratum", dropna=False):
        sensitive = stratum["sensitive"].to_numpy(bool)
        if count := sensitive.sum() * (~sensitive).sum():
            aucs.append(many_aucs(scores.loc[stratum["sample"]].to_numpy().T, sensitive))
            pairs.append(count)
    return np.average(aucs, axis=0, weights=pairs)


def task_aucs(tasks: pd.DataFrame, outcomes: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for name, task in tasks.iterrows():
        scores = {
            contender: precise_core.predict("gdsc", task["target"], task["drug"], **options)
            .set_index("sample")["sensitivity"]
            for contender, options in CONTENDERS.items()
        }  # fmt: skip
        rows[name] = stratified_auc(pd.DataFrame(scores), outcomes[outcomes["task"] == name])
    return pd.DataFrame(rows, list(CONTENDERS)).T


def resampled_means(aucs: pd.DataFrame, cohorts: pd.Series) -> pd.DataFrame:
    """The panel's mean when whole cohorts are drawn with replacement, as their tasks are tied."""
    by_cohort = aucs.groupby(cohorts)
    sums, sizes = by_cohort.sum(), by_cohort.size()
    chances = np.full(len(sizes), 1 / len(sizes))
    draws = np.random.default_rng(0).multinomial(len(sizes), chances, N_RESAMPLES)
    return pd.DataFrame(draws @ sums.to_numpy() / (draws @ sizes)[:, None], columns=aucs.columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", action="store_true", help="also print each task's AUC")
    show_tasks = parser.parse_args().tasks
    folder = Path(os.environ["PRECISE_TEST_DATA"], "panel")
    tasks = pd.read_csv(folder / "tasks.csv", index_col="task")
    aucs = task_aucs(tasks, pd.read_csv(folder / "outcomes.csv", dtype={"sample": str}))
    table = aucs.groupby(tasks["group"], sort=False).mean().T.assign(panel=aucs.mean())
    resampled = resampled_means(aucs, tasks["target"])
    leads = resampled.rsub(resampled["recommended"], axis=0)
    table["lead"] = table.loc["recommended", "panel"] - table["panel"]
    table["low"], table["high"] = leads.quantile(0.025), leads.quantile(0.975)
    table["tasks behind"] = aucs.lt(aucs["recommended"], axis=0).sum()
    if show_tasks:
        print(aucs.round(3).to_string(), end="\n\n")
    print(f"Mean AUC. `lead` is that of recommended, with a 95% interval over "
          f"{tasks['target'].nunique()} cohorts.")  # fmt: skip
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
