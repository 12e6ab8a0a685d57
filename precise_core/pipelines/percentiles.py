"""Where scores stand in a cohort."""

import numpy as np

TIE_MARGIN = 1e-6
"""Of the cohort's range. A sample scored again, alone, ties with itself despite rounding."""


def percentiles(scores: np.ndarray, cohort: np.ndarray | None = None) -> np.ndarray:
    """The percentage of `cohort` (by default, of the scores) below each score; ties count half."""
    ordered = np.sort(scores if cohort is None else cohort)
    margin = TIE_MARGIN * (np.ptp(ordered) or 1)
    below = ordered.searchsorted(scores - margin) + ordered.searchsorted(scores + margin)
    return 50 * below / len(ordered)
