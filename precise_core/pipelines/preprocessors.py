"""Feature preprocessors: from the selected genes of both cohorts to what a model sees."""

import numpy as np

from precise_core.errors import PreciseError
from precise_core.pipelines.principal_axes import principal_axes
from precise_core.pipelines.row_maps import Adjusted, Projection, SampleScores, standardiser
from precise_core.study import AlignmentOptions

COMPONENTS = 10


def gene_scores(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """Z-scores of each gene, within each cohort."""
    if len(target) < 2:
        raise PreciseError(
            "Gene-wise z-scores need two target samples. Choose another feature preprocessor."
        )
    return Adjusted.by(source, target, standardiser(source), standardiser(target))


def sample_scores(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """Z-scores of each sample, over the selected genes."""
    _require_three_genes("Sample-wise z-scores need", source)
    return Adjusted.by(source, target, SampleScores(), SampleScores())


def pca(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """The source's leading components, neither scaled nor whitened."""
    _require_three_genes("PCA needs", source)
    centre, n_genes = source.mean(axis=0), source.shape[1]
    count = COMPONENTS if n_genes > COMPONENTS else n_genes - 2
    projection = Projection(centre, principal_axes(source - centre, count))
    return Adjusted.by(source, target, projection, projection)


def consensus_features(source: np.ndarray, target: np.ndarray) -> Adjusted:
    """PRECISE's consensus features, with the published numbers of factors and vectors."""
    from precise_core.alignment.align import align_arrays

    alignment = align_arrays(source, target, AlignmentOptions.of())
    projector = alignment.projector()
    projection = Projection(projector.centre, projector.weights * projector.multiplier[:, None])
    return Adjusted(alignment.source_features, projection(target), target_map=projection)


def _require_three_genes(subject: str, source: np.ndarray) -> None:
    if source.shape[1] < 3:
        raise PreciseError(
            f"{subject} three genes, and the filter kept {source.shape[1]}. Choose another filter."
        )
