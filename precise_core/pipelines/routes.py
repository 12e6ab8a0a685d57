"""Which pipelines can share a fit.

Most models cannot tell a source from a copy whose genes were shifted or rescaled. So they are
fitted on the plainest such copy, and each pipeline's target is carried into that copy's
coordinates. A pipeline's route depends on nothing but itself, whatever else is being run.
"""

from typing import NamedTuple

from precise_core.pipelines.models.registry import Model
from precise_core.pipelines.steps import UNCHANGED, Change, Step, Steps


class SourceMatrix(NamedTuple):
    """The steps that make the matrix that a model is fitted on."""

    homogenizer: Step
    genes: Step
    filtered_after: Step
    """The homogenizer whose output the gene filter looks at."""
    features: Step


class TargetVariant(NamedTuple):
    """The steps whose effect on the target is kept."""

    homogenizer: Step
    features: Step


class Route(NamedTuple):
    matrix: SourceMatrix
    variant: TargetVariant
    response: Step
    model: Model


def route_of(steps: Steps) -> Route:
    response, homogenizer, genes, features, model = steps
    model_ignores = Change[model.invariance.upper()]
    fitted_features = _unless_ignored(features, model_ignores)
    ignored = model_ignores if fitted_features == UNCHANGED else features.ignores
    matrix = SourceMatrix(
        _unless_ignored(homogenizer, ignored),
        genes,
        _unless_ignored(homogenizer, genes.ignores),
        fitted_features,
    )
    # Z-scores within each cohort undo a homogenizer that only shifts and rescales its genes.
    undone = Change.AFFINE if features.ignores == Change.AFFINE else Change.NONE
    variant = TargetVariant(_unless_ignored(homogenizer, undone), features)
    return Route(matrix, variant, response, model)


def _unless_ignored(step: Step, ignored: Change) -> Step:
    return UNCHANGED if step.makes <= ignored else step
