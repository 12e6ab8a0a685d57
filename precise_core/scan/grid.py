"""From a part of the grid to its pipelines."""

from functools import lru_cache
from itertools import product

from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.models.registry import FORESTS
from precise_core.pipelines.steps import PAPER_CHOICES, PRECISE, STAGES, find_choice
from precise_core.study import Pipeline, ScanGrid

GUIDELINE = ScanGrid(genes=("landmarkgenes",), features=("pca",), model=("linear",))
"""The 35 pipelines that the paper recommends."""

PRESETS = {
    "guideline": GUIDELINE,
    "quick": ScanGrid(model=("linear", "ridge")),
    "no-forests": ScanGrid(model=tuple(m for m in PAPER_CHOICES["model"] if m not in FORESTS)),
    "everything": ScanGrid(),
}


def find_preset(name: str) -> ScanGrid:
    if name not in PRESETS:
        raise PreciseError(f"There is no preset '{name}'. {did_you_mean(name, PRESETS)}")
    return PRESETS[name]


def choices_of(grid: ScanGrid) -> dict[str, tuple[str, ...]]:
    """The names that a grid takes at each step, checked and without repeats."""
    names = {stage: getattr(grid, stage) or PAPER_CHOICES[stage] for stage in STAGES}
    if grid.with_precise:
        names["features"] += (PRECISE,)
    return {
        stage: tuple(dict.fromkeys(find_choice(stage, name).name for name in names[stage]))
        for stage in STAGES
    }


def pipelines_of(grid: ScanGrid) -> tuple[Pipeline, ...]:
    """Every combination of a grid's choices.

    Examples
    --------
    >>> len(pipelines_of(ScanGrid())), len(pipelines_of(GUIDELINE))
    (3920, 35)
    """
    return _combinations(*choices_of(grid).values())


@lru_cache(maxsize=8)
def _combinations(*choices: tuple[str, ...]) -> tuple[Pipeline, ...]:
    return tuple(Pipeline(**dict(zip(STAGES, names, strict=True))) for names in product(*choices))
