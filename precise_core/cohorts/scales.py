"""Expression brought to a log2 scale: TMM for counts, log2(x + 1) for linear units."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from precise_core.errors import PreciseError

Scale = Literal["counts", "linear", "log2", "as-is"]

RATIO_TRIM = 0.3
ABUNDANCE_TRIM = 0.05


@dataclass(frozen=True, eq=False)
class CountReference:
    """What normalises a later sample exactly as it would have been within its cohort."""

    counts: np.ndarray
    """The TMM reference sample, in the cohort's gene order."""
    typical_factor: float
    """The geometric mean of the cohort's raw TMM factors."""


def to_log_scale(
    values: np.ndarray, scale: Scale, reference: CountReference | None = None
) -> tuple[np.ndarray, CountReference | None]:
    """Samples x genes on the scale of analysis, and for counts the reference that was used."""
    if scale in ("log2", "as-is"):
        return values, None
    if values.min() < 0:
        raise PreciseError(
            f"The expression has negative values, so its scale cannot be '{scale}'. Choose 'log2' "
            "for logged data, or 'as-is' for z-scored or batch-corrected data."
        )
    precision = np.result_type(values.dtype, np.float32)
    if scale == "linear":
        shifted = np.add(values, 1, dtype=precision)
        return np.log2(shifted, out=shifted), None
    factors, reference = tmm_factors(values, reference)
    logged = np.empty(values.shape, dtype=precision)

    def log_cpm(row: int) -> None:
        sample = values[row].astype(np.float64)
        logged[row] = np.log2(sample * (1e6 / (sample.sum() * factors[row])) + 1)

    _for_each(log_cpm, range(len(values)))
    return logged, reference


def tmm_factors(
    counts: np.ndarray, reference: CountReference | None = None
) -> tuple[np.ndarray, CountReference]:
    """Trimmed means of M-values (Robinson and Oshlack 2010), with edgeR's defaults."""
    sizes = counts.sum(axis=1, dtype=np.float64)
    if not sizes.all():
        raise PreciseError(
            f"{int((sizes == 0).sum())} of the samples have no counts at all. Remove them."
        )
    baseline = reference.counts if reference else _typical_sample(counts, sizes)
    raw = _for_each(lambda row: _trimmed_mean_ratio(row.astype(np.float64), baseline), counts)
    reference = reference or CountReference(baseline, float(np.exp(np.log(raw).mean())))
    return raw / reference.typical_factor, reference


def _for_each(work: Callable[[Any], Any], samples: Iterable[Any]) -> np.ndarray:
    """On two threads, since NumPy's sorts and logarithms release the interpreter."""
    with ThreadPoolExecutor(2) as pool:
        return np.array(list(pool.map(work, samples)))


def _typical_sample(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    expressed = counts.any(axis=0)
    quartiles = _for_each(lambda row: np.quantile(np.sort(row[expressed]), 0.75), counts) / sizes
    # Two samples are always equally far from their mean: rounding and the library size keep
    # the choice free of sample order.
    distances = np.round(np.abs(quartiles / (quartiles.mean() or 1) - 1), 12)
    return counts[np.lexsort((-sizes, distances))[0]].astype(np.float64)


def _trimmed_mean_ratio(sample: np.ndarray, baseline: np.ndarray) -> float:
    size, baseline_size = sample.sum(), baseline.sum()
    in_both = (sample > 0) & (baseline > 0)
    if not in_both.any():
        return 1.0
    sample, baseline = sample[in_both], baseline[in_both]
    share, baseline_share = sample / size, baseline / baseline_size
    ratio = np.log2(share / baseline_share)
    abundance = (np.log2(share) + np.log2(baseline_share)) / 2
    variance = 1 / sample - 1 / size + 1 / baseline - 1 / baseline_size
    kept = _untrimmed(ratio, RATIO_TRIM) & _untrimmed(abundance, ABUNDANCE_TRIM) & (variance > 0)
    if not kept.any():
        return 1.0
    return float(2 ** np.average(ratio[kept], weights=1 / variance[kept]))


def _untrimmed(values: np.ndarray, trim: float) -> np.ndarray:
    """Whose average rank lies inside the trim. Only the ties at its two ends need a rank."""
    ordered = np.sort(values)
    cut = int(len(values) * trim)
    low, high = ordered[cut], ordered[-cut - 1]
    kept = (values > low) & (values < high)
    for end in (low, high):
        rank = (ordered.searchsorted(end) + ordered.searchsorted(end, "right") + 1) / 2
        if cut + 1 <= rank <= len(values) - cut:
            kept |= values == end
    return kept
