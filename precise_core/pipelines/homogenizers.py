"""Ways to make a source and a target comparable. Both are samples x the same genes."""

import numpy as np

from precise_core.errors import PreciseError
from precise_core.pipelines.principal_axes import principal_axes
from precise_core.pipelines.row_maps import (
    Adjusted,
    Affine,
    Columns,
    CumulativeShare,
    FactorRemoval,
    Quantiles,
)

UNWANTED_FACTORS = 10
COMBAT_TOLERANCE = 1e-4
COMBAT_MAX_ROUNDS = 1000


def unchanged(source: np.ndarray, target: np.ndarray) -> Adjusted:
    identity = Columns(np.arange(source.shape[1]))
    return Adjusted(source, target, identity, identity)


def limma(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """Move each gene of both cohorts to the midpoint of their two means."""
    half_gap = (target.mean(axis=0) - source.mean(axis=0)) / 2
    ones = np.ones_like(half_gap)
    return Adjusted.by(source, target, Affine(ones, half_gap), Affine(ones, -half_gap))


def combat(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """ComBat with parametric priors and the two cohorts as batches. Both maps are `Affine`."""
    return Adjusted.by(source, target, *combat_maps(source, target))


def combat_maps(source: np.ndarray, target: np.ndarray) -> tuple[Affine, Affine]:
    """What ComBat does to each gene of the source and of the target.

    As in sva, a gene that is constant in either cohort stays as it is, and a cohort of one
    sample limits the correction to the means.
    """
    batches = (source, target)
    sizes = np.array([len(batch) for batch in batches])
    varies = np.all([np.ptp(batch, axis=0) > 0 for batch in batches if len(batch) > 1], axis=0)
    if varies.sum() < 2:
        raise PreciseError(
            "ComBat needs two genes that vary within both cohorts. Choose another homogenizer."
        )
    means = np.array([batch.mean(axis=0, dtype=float)[varies] for batch in batches])
    variances = np.array([batch.var(axis=0, dtype=float)[varies] for batch in batches])
    centre, spread = sizes @ means / sizes.sum(), np.sqrt(sizes @ variances / sizes.sum())
    maps = []
    for size, mean, variance in zip(sizes, means, variances, strict=True):
        offset = (mean - centre) / spread
        if sizes.min() == 1:
            location, dispersion = _shrunk(offset, 1, 1.0), np.ones_like(offset)
        else:
            location, dispersion = _posterior(offset, size * variance / spread**2, size)
        scale, shift = np.ones(len(varies)), np.zeros(len(varies))
        scale[varies] = dispersion**-0.5
        shift[varies] = centre - (centre + spread * location) * scale[varies]
        maps.append(Affine(scale, shift))
    return maps[0], maps[1]


def quantile(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """Give every sample the mean sorted profile of all samples."""
    total = sum(np.sort(cohort, axis=1).sum(axis=0) for cohort in (source, target))
    to_reference = Quantiles(np.asarray(total) / (len(source) + len(target)))
    return Adjusted.by(source, target, to_reference, to_reference)


def yugene(source: np.ndarray, target: np.ndarray) -> Adjusted:
    return Adjusted.by(source, target, CumulativeShare(), CumulativeShare())


def ruv(source: np.ndarray, target: np.ndarray, controls: np.ndarray) -> Adjusted:
    """Regress every gene on the leading factors of the control genes (a mask), over all samples."""
    _check_room_for_factors("RUV", len(source) + len(target), controls)
    pooled = np.vstack([source, target])
    block = pooled[:, controls]
    control_axes = principal_axes(block - block.mean(axis=1, keepdims=True), UNWANTED_FACTORS)
    axes = np.zeros((pooled.shape[1], control_axes.shape[1]))
    axes[controls] = control_axes
    factors = block @ control_axes
    mean_factors = factors.mean(axis=0)
    effects = np.linalg.pinv(factors - mean_factors) @ pooled
    removal = FactorRemoval(axes, effects, mean_factors @ effects - pooled.mean(axis=0))
    return Adjusted.by(source, target, removal, removal)


def ruv4(source: np.ndarray, target: np.ndarray, controls: np.ndarray) -> Adjusted:
    """Remove the leading within-cohort factors, and the part of the gap between the cohorts
    that those factors explain on the control genes (a mask)."""
    n_samples = len(source) + len(target)
    _check_room_for_factors("RUV4", n_samples, controls)
    means = source.mean(axis=0), target.mean(axis=0)
    axes = principal_axes(np.vstack([source - means[0], target - means[1]]), UNWANTED_FACTORS)
    gap = means[1] - means[0]
    explained_gap = axes @ np.linalg.lstsq(axes[controls], gap[controls])[0]
    contrasts = -len(target) / n_samples, len(source) / n_samples
    source_map, target_map = (
        FactorRemoval(axes, axes.T, axes @ (mean @ axes) - contrast * explained_gap)
        for mean, contrast in zip(means, contrasts, strict=True)
    )
    return Adjusted.by(source, target, source_map, target_map)


def _check_room_for_factors(method: str, n_samples: int, controls: np.ndarray) -> None:
    if controls.sum() <= UNWANTED_FACTORS + 1:
        raise PreciseError(
            f"{method} needs {UNWANTED_FACTORS + 2} housekeeping genes, and the cohorts share "
            f"{controls.sum()}. Add a list with 'precise import-genes housekeeping FILE'."
        )
    if n_samples <= UNWANTED_FACTORS + 2:
        raise PreciseError(
            f"{method} removes {UNWANTED_FACTORS} factors, which leaves nothing of {n_samples} "
            "samples. Use larger cohorts or another homogenizer."
        )


def _shrunk(offset: np.ndarray, size: int, dispersion: np.ndarray | float) -> np.ndarray:
    weight = size * offset.var(ddof=1)
    return (weight * offset + dispersion * offset.mean()) / (weight + dispersion)


def _posterior(offset: np.ndarray, squares: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """One batch's location and variance, from its standardised means and sums of squares."""
    location, dispersion = offset, squares / (size - 1)
    mean, variance = dispersion.mean(), dispersion.var(ddof=1)
    for _ in range(COMBAT_MAX_ROUNDS):
        new_location = _shrunk(offset, size, dispersion)
        residual = squares + size * (offset - new_location) ** 2
        # The inverse-gamma prior, multiplied through by its variance, which may be zero.
        new_dispersion = (mean**3 + variance * (mean + residual / 2)) / (
            mean**2 + variance * (size / 2 + 1)
        )
        # sva divides by the signed old value, so negative locations never delay the stop.
        old, new = np.append(location, dispersion), np.append(new_location, new_dispersion)
        location, dispersion = new_location, new_dispersion
        if np.all((np.abs(new - old) <= COMBAT_TOLERANCE * old) | (old <= 0)):
            break
    return location, dispersion
