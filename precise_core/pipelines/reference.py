"""What a frozen model remembers of its target cohort, to normalise and vet later samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.scales import CountReference, Scale, to_log_scale
from precise_core.errors import PreciseError
from precise_core.pipelines.fit import gene_moments, reciprocal, row_blocks

MIN_SAMPLES = 5
MAX_MISSING = 0.1
DISTANCE_LIMIT = 2.0
"""A multiple of the cohort's median distance from its own centre."""
LEVEL_LIMIT = 0.6
"""For a shift of all genes together, as a share of that median distance."""
MARGIN = 1.1
"""The limits always leave this much room beyond the cohort's own furthest sample."""


@dataclass(frozen=True, eq=False)
class Reference:
    genes: pd.Index
    """Those that the model uses."""
    centre: np.ndarray
    """In the cohort's own precision, to which later samples are rounded too."""
    spread: np.ndarray
    scale: Scale
    typical_distance: float
    max_distance: float
    max_level: float
    count_genes: pd.Index
    """For counts, all of the cohort's genes, since they all make up a library size."""
    counts: CountReference | None

    @classmethod
    def of(cls, cohort: Cohort, genes: pd.Index) -> "Reference":
        if cohort.n_samples < MIN_SAMPLES:
            raise PreciseError(
                f"A model needs {MIN_SAMPLES} or more samples as its reference, and {cohort.name} "
                f"has {cohort.n_samples}. Train with a larger cohort from the same platform."
            )
        centre, spread = gene_moments(cohort, genes)
        distances, levels = np.hstack(
            [_deviations(rows, centre, spread) for rows in row_blocks(cohort, genes)]
        )
        # The cohort's samples lie nearer to their own mean than a later one will.
        typical = np.median(distances) * (cohort.n_samples + 1) / (cohort.n_samples - 1)
        return cls(
            genes,
            centre.astype(cohort.values.dtype),
            spread,
            cohort.scale,
            float(typical),
            float(max(DISTANCE_LIMIT * typical, MARGIN * distances.max())),
            float(max(LEVEL_LIMIT * typical, MARGIN * np.abs(levels).max())),
            cohort.genes if cohort.count_reference else cohort.genes[:0],
            cohort.count_reference,
        )

    def normalise(self, table: pd.DataFrame, scale: Scale) -> np.ndarray:
        """Samples x `genes` on the cohort's log scale, each by itself; NaN where not measured."""
        if scale == "counts" and self.counts is None:
            raise PreciseError(
                f"These are counts, but the model's cohort came as '{self.scale}' values, so there "
                "is no reference to normalise them against. Process the samples as that cohort "
                "was, or train with a cohort of counts."
            )
        genes = self.count_genes if scale == "counts" else self.genes
        values = table.reindex(columns=genes).to_numpy(self.centre.dtype, copy=True)
        missing = ~np.isfinite(values)
        values[missing] = 0
        if self.counts is not None and scale == "counts":
            # Absent genes get the reference's share, which leaves the library size as it was.
            baseline = self.counts.counts
            depth = values.sum(axis=1, dtype=float) / (~missing @ baseline).clip(min=1)
            depth[missing.all(axis=1)] = 1
            values = np.where(missing, np.outer(depth, baseline), values).astype(values.dtype)
        logged = to_log_scale(values, scale, self.counts)[0]
        return np.where(missing, np.nan, logged)[:, genes.get_indexer(self.genes)].astype(float)

    def objections(self, rows: np.ndarray) -> list[str]:
        """For each normalised sample, why it cannot be scored; empty if it can."""
        reasons = []
        for row in rows:
            present = ~np.isnan(row)
            if 1 - present.mean() > MAX_MISSING:
                absent = self.genes[~present]
                reasons.append(
                    f"{len(absent):,} of the model's {len(row):,} genes are missing (such as "
                    f"{', '.join(absent[:3])}), and at most {MAX_MISSING:.0%} may be"
                )
                continue
            centre, spread = self.centre[present], self.spread[present]
            [[distance], [level]] = _deviations(row[None, present], centre, spread)
            if abs(level) > self.max_level:
                reasons.append(
                    f"its genes average {row[present].mean():.3g} where the reference's average "
                    f"{centre.mean():.3g}, which points to another scale, unit or platform"
                )
            elif distance > self.max_distance:
                reasons.append(
                    f"it lies {distance / (self.typical_distance or 1):.1f} times as far from the "
                    "reference as a typical sample, which points to another platform or tissue"
                )
            else:
                reasons.append("")
        return reasons


def _deviations(rows: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Each sample's mean absolute z-score, and its mean z-score. Quiet genes get a floor."""
    z_scores = (rows - centre) * reciprocal(np.hypot(spread, spread.mean() / 2))
    return np.array([np.abs(z_scores).mean(axis=1), z_scores.mean(axis=1)])
