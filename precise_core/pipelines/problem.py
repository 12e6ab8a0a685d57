"""All that a pipeline sees: two matrices and the source's response, never a patient's outcome."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from precise_core.alignment.genes import shared_genes
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gene_sets import housekeeping_genes, landmark_genes
from precise_core.cohorts.hashing import content_hash
from precise_core.errors import PreciseError
from precise_core.pipelines.training import drug_response
from precise_core.study import Recipe

MIN_TRAINING_SAMPLES = 3


@dataclass(frozen=True, eq=False)
class Problem:
    """One drug, one source and one target, as arrays.

    Derive folds and other drugs with `dataclasses.replace`: problems that hold the same matrix
    share it, also on the way to a worker.
    """

    source: np.ndarray
    """Models x genes."""
    target: np.ndarray
    """Samples x the same genes."""
    response: np.ndarray
    """For each row of `source`, high for resistant. Rows with NaN take no part in any step."""
    genes: np.ndarray
    """The columns' names."""
    landmarks: np.ndarray
    """A mask of the genes."""
    controls: np.ndarray
    """A mask of the housekeeping genes."""
    other_responses: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Of screened models outside `source`. Only the response transforms see them."""
    patients: np.ndarray | None = None
    """For each row of `source`, a code for its line, whose replicates then share a fold."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.n_training < MIN_TRAINING_SAMPLES:
            raise PreciseError(
                f"Only {self.n_training} models have both expression and a response, and a "
                f"pipeline needs {MIN_TRAINING_SAMPLES}. Choose another drug or a wider subset."
            )
        if np.ptp(self.response[self.training]) == 0:
            raise PreciseError(
                "Every model has the same response, so there is nothing to learn. "
                "Choose another drug or measure, or a wider subset."
            )

    @property
    def training(self) -> np.ndarray:
        """A mask of the source's rows that have a response."""
        return np.isfinite(self.response)

    @property
    def n_training(self) -> int:
        return int(self.training.sum())

    @cached_property
    def varying(self) -> np.ndarray:
        """The columns that every pipeline starts from: those not constant in the training rows."""
        varying = np.flatnonzero(np.ptp(self.source[self.training], axis=0) > 0)
        if not len(varying):
            raise PreciseError("No shared gene varies between the models. Check the source.")
        return varying

    @cached_property
    def content_hash(self) -> str:
        """Of everything but the gene lists, which matter only to the steps that use them."""
        arrays = self.source, self.target, self.response, self.other_responses, self.patients
        return content_hash(*arrays, self.genes.tolist(), self.seed)


def pipeline_recipe(recipe: Recipe) -> Recipe:
    """Only what a pipeline depends on: which response it learns, and the seed."""
    kept = ("drug", "screen", "measure", "pool_responses", "remove_general_sensitivity", "seed")
    return Recipe(method="pipeline", **{name: getattr(recipe, name) for name in kept})


def problem_for(source: Cohort, target: Cohort, recipe: Recipe) -> Problem:
    """The recipe's drug, on the shared genes.

    Genes and the rows of both cohorts are sorted by name, so that their order in a file never
    matters: `target.samples.index.sort_values()` labels the predictions.
    """
    recipe = pipeline_recipe(recipe)
    response, genes = drug_response(source, recipe), shared_genes(source, target)
    lines, to_resistance = source.samples.index.sort_values(), -response.measure.sign
    others = np.empty(0)
    if not (recipe.pool_responses or recipe.remove_general_sensitivity):
        screened = source.require_responses().select(response.drug, recipe.screen, recipe.measure)
        others = screened.values.drop(lines, errors="ignore").to_numpy()
    source_values, target_values = (
        cohort.values[np.ix_(cohort.samples.index.argsort(), cohort.genes.get_indexer(genes))]
        for cohort in (source, target)
    )
    return Problem(
        source=source_values,
        target=target_values,
        response=to_resistance * response.values.reindex(lines).to_numpy(float),
        genes=genes.to_numpy(str),
        landmarks=genes.isin(landmark_genes(source) or ()),
        controls=genes.isin(housekeeping_genes()),
        other_responses=np.sort(to_resistance * others),
        patients=source.patients[lines].factorize()[0],
        seed=recipe.seed,
    )
