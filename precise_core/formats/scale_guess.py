"""Whether expression is in counts, a linear unit or already logged."""

from typing import cast, get_args

import numpy as np

from precise_core.cohorts.scales import Scale
from precise_core.errors import PreciseError
from precise_core.formats.reading import Reading

HIGHEST_LOG2 = 25
"""2 to this power is 33 million: no count or intensity of one gene is higher."""
LOWEST_LINEAR = 100


def choose_scale(values: np.ndarray, from_array: bool, reading: Reading) -> Scale:
    """The scale of samples x genes. Where the user agrees, negative values become zero."""
    low, high = float(values.min()), float(values.max())
    guess, reason = _guess(values, low, high, from_array)
    scale = cast(Scale, reading.choose("scale", "Scale", guess, get_args(Scale), reason) or "as-is")
    takes_logs = scale in ("counts", "linear")
    if scale == "counts" and low < 0:
        raise PreciseError(
            f"The expression has negative values (down to {low:.3g}), so it cannot be counts. "
            "Choose 'log2' for logged data, or 'as-is' for z-scored or batch-corrected data."
        )
    if takes_logs and high <= HIGHEST_LOG2 and guess is not None:
        why = f"the values end at {high:.3g}, like logged ones, and '{scale}' takes logs again"
        if reading.choose("logged", "Already logged", None, ["yes", "no"], why) != "no":
            return guess
    if takes_logs and low < 0:
        why = f"values go down to {low:.3g} and have no logarithm; z-scores need the scale 'as-is'"
        if reading.choose("negatives", "Negative values", None, ["zero", "as-is"], why) != "zero":
            return "as-is"
        reading.note(f"Negative values set to zero: {np.count_nonzero(values < 0):,}.")
        np.maximum(values, 0, out=values)
    if not takes_logs and high > LOWEST_LINEAR and (guess or reading.answered("scale")):
        reading.note(
            f"The values reach {high:,.0f} and were not logged. Against a cohort on a log scale, "
            "use a method that standardises each gene."
        )
    return scale


def _guess(
    values: np.ndarray, low: float, high: float, from_array: bool
) -> tuple[Scale | None, str]:
    span = f"from {low:,.0f} to {high:,.0f}" if high > 1000 else f"from {low:.3g} to {high:.3g}"
    sample = values[:: max(1, len(values) // 100)]
    if low < 0 and high > LOWEST_LINEAR:
        return "as-is", f"values {span} are not logged, yet some are negative"
    if low < 0:
        if _is_standardised(values):
            return "as-is", f"values {span} are z-scores"
        return "log2", f"values {span} are logged or centred already"
    nonzero = sample[sample > 0]
    whole = float(np.mean(nonzero % 1 == 0)) if nonzero.size else 1.0
    if high > LOWEST_LINEAR and whole < 0.5 and values.shape[1] >= 200:
        tops = values.max(axis=1)
        if n_logged := np.count_nonzero((tops > 0) & (tops <= HIGHEST_LOG2)):
            return (
                None,
                f"values run {span}, yet {n_logged:,} samples look logged: check the others",
            )
        n_high = np.count_nonzero(values.max(axis=0) > HIGHEST_LOG2)
        if n_high <= values.shape[1] / 200:
            return None, f"values run {span}, yet all but {n_high:,} genes look logged: check those"
    if high > LOWEST_LINEAR or (whole == 1 and high > HIGHEST_LOG2):
        if whole == 1 and not from_array:
            return "counts", f"whole numbers {span}"
        if whole > 0.5 and nonzero.size > 1000 and not from_array:
            return "counts", f"mostly whole numbers {span}, like estimated counts"
        return "linear", f"values {span} are not logged, like TPM, FPKM or intensities"
    if whole < 1 and 1 < high <= HIGHEST_LOG2:
        return "log2", f"values {span} are logged already"
    return None, f"values {span} could be logged or not"


def _is_standardised(values: np.ndarray) -> bool:
    by_gene = values[:, :: max(1, values.shape[1] // 500)].T
    by_sample = values[:: max(1, len(values) // 50)]
    return any(
        np.median(np.abs(rows.mean(axis=1))) < 0.25 and 0.75 < np.median(rows.std(axis=1)) < 1.3
        for rows in (by_gene, by_sample)
    )
