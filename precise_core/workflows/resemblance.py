"""Which models resemble my tumours? Several sources against one target, on equal terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.alignment.centred import Centred
from precise_core.alignment.components import principal_components
from precise_core.alignment.genes import shared_genes
from precise_core.alignment.gram import gram, leading_coefficients
from precise_core.alignment.pair import MIN_SAMPLES
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.tissues import tissues_of
from precise_core.errors import PreciseError
from precise_core.study import Subset
from precise_core.workflows.inputs import CohortLike, as_cohort

N_FACTORS = 20
N_DRAWS = 40
MIN_GROUP = 15
MAX_POOL = 1000
MAX_DRAW = 150
DRAWN_SHARE = 0.8
"""Of the smallest source, so that even its draws differ."""
BAND = (0.05, 0.95)


@dataclass(frozen=True, eq=False)
class Resemblance:
    """Principal-vector similarities of several sources with one target."""

    target: Cohort
    curves: pd.DataFrame
    """source, vector, similarity, and the `low` and `high` that hold 90% of the draws."""
    ranking: pd.DataFrame
    """Best first: source, samples, mean_similarity over the vectors, low, high."""
    n_genes: int
    n_drawn: int | None
    """The samples in each draw; None if the sources were taken whole."""
    left_out: tuple[str, ...]
    """Groups too small to compare."""
    simulated: bool

    @property
    def terms(self) -> str:
        """How the comparison was made, in words."""
        sizes = (
            f"{N_DRAWS} random draws of {self.n_drawn} samples from each"
            if self.n_drawn
            else "each taken whole, which favours the larger ones"
        )
        small = f" Left out, with under {MIN_GROUP} samples: {', '.join(self.left_out)}."
        return (
            f"Compared on the same {self.n_genes:,} genes and {self.curves['vector'].max()} "
            f"vectors, {sizes}.{small if self.left_out else ''}"
        )


def compare_sources(
    sources: Sequence[CohortLike] | Mapping[str, CohortLike],
    target: CohortLike,
    *,
    by: str | None = None,
    source_subset: Subset | str | None = None,
    target_subset: Subset | str | None = None,
    n_factors: int = N_FACTORS,
    equal_sizes: bool = True,
    seed: int = 0,
) -> Resemblance:
    """Rank sources, or groups within them, by their linear similarity to a target.

    More samples, genes or factors all change similarity by themselves, so every source gets the
    same genes and factors, one sample a patient or line, and by default equal draws of samples.

    Parameters
    ----------
    sources
        Cohorts, library names or DataFrames; a mapping gives them labels.
    by
        An annotation, such as `tissue`, that splits each source. Groups under 15 are left out.
    source_subset
        Applies to every source, such as `"tissue=breast"`.
    equal_sizes
        If false, each source is taken whole (up to 1,000 samples), which favours large ones.

    Examples
    --------
    >>> compare_sources(["demo-lines", "demo-pdx"], "demo-tumours").ranking["source"].tolist()
    ['demo-pdx', 'demo-lines']
    """
    if n_factors < 1 or seed < 0:
        raise PreciseError("The number of factors must be at least 1, and the seed at least 0.")
    if isinstance(sources, CohortLike):
        sources = [sources]
    given = sources.values() if isinstance(sources, Mapping) else sources
    cohorts = [
        as_cohort(source, source_subset, name=f"source {number}", kind="cell-line")
        for number, source in enumerate(given, 1)
    ]
    labels = list(sources) if isinstance(sources, Mapping) else [c.name for c in cohorts]
    if not labels or len(set(labels)) < len(labels):
        raise PreciseError("Give one or more sources to compare, each under a name of its own.")
    tumours = as_cohort(target, target_subset, name="target")
    labelled = tuple(zip(labels, cohorts, strict=True))
    return _compared(labelled, tumours, by, n_factors, equal_sizes, seed)


@lru_cache(maxsize=4)
def in_tissue(cohort: Cohort, tissue: str) -> Cohort:
    """The samples of one standard tissue, however the cohort spells it."""
    return cohort.take((tissues_of(cohort) == tissue).to_numpy())


@lru_cache(maxsize=4)
def _compared(
    sources: tuple[tuple[str, Cohort], ...],
    target: Cohort,
    by: str | None,
    n_factors: int,
    equal_sizes: bool,
    seed: int,
) -> Resemblance:
    genes = shared_genes(target, *(cohort for _, cohort in sources))
    groups, left_out = _groups(sources, by)
    smallest = min(len(rows) for _, rows in groups.values())
    if min(smallest - 1, target.n_samples) < MIN_SAMPLES:
        raise PreciseError(
            f"A comparison needs at least {MIN_SAMPLES + 1} samples in each source and "
            f"{MIN_SAMPLES} in the target. Choose larger cohorts or subsets."
        )
    n_drawn = min(int(DRAWN_SHARE * smallest), MAX_DRAW) if equal_sizes else None
    n_source_factors = min(n_factors, (n_drawn or smallest) - 1)
    loadings = _target_loadings(target, tuple(genes), n_factors)
    curves, ranking = [], []
    for label, (cohort, rows) in groups.items():
        random = np.random.default_rng(seed)
        pool = random.permutation(rows)[:MAX_POOL]
        models = Centred(cohort.values[pool], cohort.genes.get_indexer(genes))
        draws = _similarities(models, loadings, n_source_factors, n_drawn, random)
        vectors = {"source": label, "vector": np.arange(draws.shape[1]) + 1}
        curves.append(pd.DataFrame(vectors | _summary("similarity", draws)))
        means = _summary("mean_similarity", draws.mean(axis=1))
        ranking.append({"source": label, "samples": len(rows), **means})
    return Resemblance(
        target,
        pd.concat(curves, ignore_index=True),
        pd.DataFrame(ranking).sort_values("mean_similarity", ascending=False, ignore_index=True),
        len(genes),
        n_drawn,
        left_out,
        target.simulated or any(cohort.simulated for _, cohort in sources),
    )


def _groups(
    sources: tuple[tuple[str, Cohort], ...], by: str | None
) -> tuple[dict[str, tuple[Cohort, np.ndarray]], tuple[str, ...]]:
    """By label, a cohort and its rows (one a patient, by sample id); and the labels left out."""
    groups = {}
    for label, cohort in sources:
        prefix = f"{label}: " if len(sources) > 1 else ""
        members = pd.DataFrame(
            {
                "row": np.arange(cohort.n_samples),
                "patient": cohort.patients,
                "group": prefix + cohort.labels(by) if by else label,
            }
        )
        distinct = members.sort_index().drop_duplicates(["group", "patient"])
        for group, rows in distinct.groupby("group")["row"]:
            groups[str(group)] = cohort, rows.to_numpy()
    small = tuple(group for group, (_, rows) in groups.items() if by and len(rows) < MIN_GROUP)
    if len(small) == len(groups):
        raise PreciseError(
            f"No value of {by} has {MIN_GROUP} samples, the fewest worth comparing. "
            "Split by another annotation, or compare whole cohorts."
        )
    return {group: rows for group, rows in groups.items() if group not in small}, small


@lru_cache(maxsize=2)
def _target_loadings(target: Cohort, genes: tuple[str, ...], count: int) -> np.ndarray:
    tumours = Centred.of(target, pd.Index(genes))
    tumours.require_variation(target.name)
    return principal_components(tumours, count)[0]


def _similarities(
    models: Centred,
    loadings: np.ndarray,
    n_factors: int,
    n_drawn: int | None,
    random: np.random.Generator,
) -> np.ndarray:
    """Draws x vectors. A draw with too few distinct samples has 0 for the vectors it lacks."""
    products, on_target = gram(models), models.project(loadings)
    draws = np.zeros((N_DRAWS if n_drawn else 1, min(n_factors, loadings.shape[1])))
    for draw in draws:
        rows = random.permutation(models.n_samples)[:n_drawn]
        cosines = leading_coefficients(products[np.ix_(rows, rows)], n_factors).T @ on_target[rows]
        found = np.linalg.svd(cosines, compute_uv=False)
        draw[: len(found)] = found.clip(0, 1)
    return draws


def _summary(name: str, draws: np.ndarray) -> dict[str, object]:
    low, high = np.quantile(draws, BAND, axis=0)
    return {name: draws.mean(axis=0), "low": low, "high": high}
