"""Patients split by their predictions, as a clinician would read them."""

import numpy as np
import pandas as pd

from precise_core.evidence.estimates import Z_95

GROUP_NAMES = {
    2: ("Predicted resistant half", "Predicted sensitive half"),
    3: ("Predicted resistant third", "Middle third", "Predicted sensitive third"),
}


def predicted_groups(scores: pd.Series, n_groups: int = 3) -> pd.Series:
    """Halves or thirds, from resistant to sensitive. Equal scores stay together."""
    codes = ((scores.rank() - 0.5) * n_groups // len(scores)).astype(int)
    names = pd.Categorical.from_codes(codes, pd.Index(GROUP_NAMES[n_groups]), ordered=True)
    return pd.Series(names, scores.index, name="group")


def response_by_third(scores: pd.Series, responders: pd.Series) -> pd.DataFrame:
    """By predicted third: `patients`, `responders`, and their `rate` with Wilson's 95% interval."""
    table = responders.groupby(predicted_groups(scores), observed=True).agg(
        patients="size", responders="sum"
    )
    n, rate = table["patients"], table["responders"] / table["patients"]
    shrink = 1 + Z_95**2 / n
    centre = (rate + Z_95**2 / (2 * n)) / shrink
    margin = Z_95 * np.sqrt(rate * (1 - rate) / n + Z_95**2 / (4 * n**2)) / shrink
    return table.assign(
        rate=rate, low=(centre - margin).clip(0, rate), high=(centre + margin).clip(rate, 1)
    )
