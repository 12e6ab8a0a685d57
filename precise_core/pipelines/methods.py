"""The named prediction methods."""

from dataclasses import dataclass
from pkgutil import resolve_name

from precise_core.cohorts.cohort import Cohort
from precise_core.errors import PreciseError, did_you_mean
from precise_core.pipelines.fit import Fit
from precise_core.pipelines.training import TrainingSet
from precise_core.progress import Progress, silent
from precise_core.study import Recipe


@dataclass(frozen=True)
class Method:
    label: str
    summary: str
    function: str
    """`module:name` within this package, imported on first use."""
    aligns: bool = False
    """Whether the alignment's options and the choice of regressor apply."""


METHODS = {
    "recommended": Method(
        "Recommended",
        "Learns what is specific to the drug, from all of its screens and its close relatives.",
        "recommended:fit_recommended",
    ),
    "precise": Method(
        "PRECISE",
        "Regression on the directions that models and tumours share (Mourragui 2019).",
        "aligned:fit_aligned",
        aligns=True,
    ),
    "transact": Method(
        "TRANSACT",
        "PRECISE with a non-linear kernel (Mourragui 2021).",
        "aligned:fit_aligned",
        aligns=True,
    ),
    "ridge": Method(
        "Ridge, z-scored genes",
        "Ridge regression on genes that are standardised within each cohort.",
        "baselines:fit_baseline",
    ),
    "combat-ridge": Method(
        "Ridge, ComBat genes",
        "Ridge regression after ComBat has treated the two cohorts as batches.",
        "baselines:fit_baseline",
    ),
    "raw-ridge": Method(
        "Ridge, raw genes",
        "Ridge regression on log expression, with no correction between the cohorts.",
        "baselines:fit_baseline",
    ),
    "pipeline": Method(
        "One scan pipeline",
        "One choice at each of the scan's five steps.",
        "scanned:fit_scan_pipeline",
    ),
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise PreciseError(f"There is no method called '{name}'. {did_you_mean(name, METHODS)}")
    return METHODS[name]


def fit_method(
    source: Cohort,
    target: Cohort,
    training: TrainingSet,
    recipe: Recipe,
    progress: Progress = silent,
) -> Fit:
    """Train the recipe's method for each drug of `training`, and score the target."""
    fit = resolve_name(f"{__package__}.{find_method(recipe.method).function}")
    return fit(source, target, training, recipe, progress)
