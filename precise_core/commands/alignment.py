"""`precise align` and `precise compare-sources`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from precise_core.commands import recipe_options as recipe
from precise_core.commands.options import (
    Out,
    Seed,
    Source,
    SourceSubset,
    Target,
    TargetSubset,
    progress_bar,
    say,
    say_table,
)
from precise_core.errors import PreciseError

if TYPE_CHECKING:
    from precise_core.workflows.alignment import Diagnosis

Kernel = Annotated[
    str, typer.Option(help="linear (PRECISE), rbf (TRANSACT), laplacian, polynomial or cosine.")
]
Vectors = Annotated[int | None, typer.Option(help="Vectors to keep [default: 40; kernels 30].")]
ScaleGenes = Annotated[
    bool | None, typer.Option(help="Unit variance within each cohort [default: kernels only].")
]
Nulls = Annotated[
    bool, typer.Option("--nulls", help="Add the similarities of chance, and suggest counts.")
]
Suggested = Annotated[
    bool, typer.Option("--suggested", help="Use the counts that the data suggest; adds --nulls.")
]
VarianceOut = Annotated[
    Path | None, typer.Option(help="Also write the target's variance along each factor.")
]
FeaturesOut = Annotated[
    Path | None, typer.Option(help="Also write every sample's consensus features.")
]


def align(
    context: typer.Context,
    source: Source,
    target: Target,
    out: Out,
    factors: recipe.Factors = None,
    target_factors: recipe.TargetFactors = None,
    vectors: Vectors = None,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    factorisation: recipe.Factorisation = "pca",
    kernel: Kernel = "linear",
    gamma: recipe.Gamma = None,
    scale_genes: ScaleGenes = None,
    nulls: Nulls = False,
    suggested: Suggested = False,
    variance_out: VarianceOut = None,
    features_out: FeaturesOut = None,
    seed: Seed = 0,
) -> None:
    """Find the directions of expression that the models share with the tumours."""
    from precise_core.alignment.align import align_cohorts
    from precise_core.alignment.variance import variance_explained
    from precise_core.formats.export import write_csv
    from precise_core.study import AlignmentOptions
    from precise_core.workflows.alignment import diagnose, feature_table
    from precise_core.workflows.inputs import as_cohort

    options = AlignmentOptions.of(**recipe.recipe_fields(context.params))
    if suggested and (factors or target_factors or vectors):
        raise PreciseError("--suggested chooses the counts. Leave out either it or the counts.")
    models, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    simulated = models.simulated or tumours.simulated
    with progress_bar() as progress:
        if suggested:
            options = options.change(**_suggestion(diagnose(models, tumours, options, progress)))
        diagnosis = diagnose(models, tumours, options, progress) if nulls or suggested else None
        alignment = align_cohorts(models, tumours, options, progress)
    table = alignment.table
    if diagnosis:
        table = table.merge(diagnosis.table.drop(columns=["similarity", "kept"]))
    write_csv(table, out, simulated)
    if variance_out:
        write_csv(variance_explained(alignment, tumours.patients, seed), variance_out, simulated)
    if features_out:
        write_csv(feature_table(models, tumours, alignment), features_out, simulated)
    say(
        f"{source} to {target}{' (simulated)' * simulated}: {len(alignment.genes):,} shared genes, "
        f"{alignment.counts}; similarity {alignment.similarities[0]:.2f} down to "
        f"{alignment.similarities[-1]:.2f}."
    )
    for note in alignment.notes:
        say(note)
    if diagnosis:
        say(f"{diagnosis.finding}. {diagnosis.advice}")
    say(f"Wrote {out}.")


def compare_sources(
    sources: Annotated[list[str], typer.Argument(help="One or more cohorts of models.")],
    target: Target,
    out: Out,
    by: Annotated[str | None, typer.Option(help="Split each by an annotation: tissue.")] = None,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    factors: Annotated[int, typer.Option(help="Factors in each cohort.")] = 20,
    equal_sizes: Annotated[bool, typer.Option(help="Draw as many samples from each.")] = True,
    seed: Seed = 0,
) -> None:
    """Rank sources, or their tissues, by how much they resemble the tumours."""
    from precise_core.formats.export import write_csv
    from precise_core.workflows import resemblance

    result = resemblance.compare_sources(
        sources,
        target,
        by=by,
        source_subset=source_subset,
        target_subset=target_subset,
        n_factors=factors,
        equal_sizes=equal_sizes,
        seed=seed,
    )
    write_csv(result.curves, out, result.simulated)
    say_table(result.ranking)
    say(f"{'Simulated data. ' * result.simulated}{result.terms}")
    say(f"Wrote the similarity of each vector to {out}.")


def _suggestion(diagnosis: "Diagnosis") -> dict[str, Any]:
    if not diagnosis.suggested.vectors:
        raise PreciseError(diagnosis.advice)
    return diagnosis.suggested.as_options()
