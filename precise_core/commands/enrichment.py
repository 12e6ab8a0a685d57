"""`precise enrich` and `precise enrich-predictor`."""

from pathlib import Path
from typing import Annotated

import typer

from precise_core.commands import recipe_options as training
from precise_core.commands.options import (
    Drug,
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

GeneSets = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="hallmark (default), reactome, cgp or your own. May be repeated."
    ),
]
Permutations = Annotated[int, typer.Option(help="How many permutations make the null.")]
SHOWN_ROWS = 10


def enrich(
    source: Source,
    target: Target,
    out: Out,
    gene_sets: GeneSets = None,
    vectors: training.Vectors = None,
    factors: training.Factors = None,
    target_factors: training.TargetFactors = None,
    side: Annotated[
        list[str] | None,
        typer.Option(help="source, target or consensus. May be repeated [default: all]."),
    ] = None,
    permutations: Permutations = 1000,
    by_rank: Annotated[
        bool,
        typer.Option("--by-rank", help="Rank the scores, so that all vectors cost as much as one."),
    ] = False,
    source_in_models: Annotated[
        bool,
        typer.Option("--source-in-models", help="Test source vectors in the source's own samples."),
    ] = False,
    min_size: Annotated[int, typer.Option(help="Skip sets with fewer measured genes.")] = 15,
    max_size: Annotated[int, typer.Option(help="Skip sets with more measured genes.")] = 500,
    fdr: Annotated[float, typer.Option(min=0, max=1, help="For the printed summary.")] = 0.25,
    factorisation: training.Factorisation = "pca",
    kernel: Annotated[
        str, typer.Option(help="linear, rbf, laplacian, polynomial or cosine.")
    ] = "linear",
    gamma: training.Gamma = None,
    scale_genes: training.ScaleGenes = None,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    seed: Seed = 0,
) -> None:
    """Find the gene sets that go with each principal vector, by permuting the tumours."""
    alignment = training.recipe_fields(locals())
    from precise_core.formats.export import write_csv
    from precise_core.workflows import enrichment
    from precise_core.workflows.inputs import as_cohort

    models, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    with progress_bar() as progress:
        result = enrichment.enrich(
            models,
            tumours,
            gene_sets or "hallmark",
            sides=side or enrichment.SIDES,  # type: ignore[arg-type]
            permutations=permutations,
            by_rank=by_rank,
            source_in_models=source_in_models,
            min_size=min_size,
            max_size=max_size,
            progress=progress,
            **alignment,
        )
    simulated = models.simulated or tumours.simulated
    write_csv(result.table, out, simulated)
    for note in result.alignment.notes:
        say(note)
    samples = " and ".join(dict.fromkeys(map(result.samples_of, result.tests)))
    found = result.table[result.table["fdr"] <= fdr]
    say(
        f"{'Simulated data. ' if simulated else ''}{result.n_sets:,} gene sets "
        f"against {result.n_vectors} vectors in {samples}, with "
        f"{permutations:,} permutations: {len(found):,} of {len(result.table):,} tests pass an "
        f"FDR of {fdr:g}."
    )
    if len(found):
        best = found["nes"].abs().groupby([found["vector"], found["side"]]).idxmax()
        say_table(found.loc[best].iloc[:SHOWN_ROWS, :5])
    say(f"Wrote {out}.")


def enrich_predictor(
    source: Source,
    target: Target,
    drug: Drug,
    out: Out,
    gene_sets: GeneSets = None,
    test: Annotated[
        str, typer.Option(help="prerank (all weights) or overlap (the heaviest genes).")
    ] = "prerank",
    weights_out: Annotated[Path | None, typer.Option(help="Also write the gene weights.")] = None,
    permutations: Permutations = 1000,
    method: training.Method = "recommended",
    screen: training.Screen = None,
    measure: training.Measure = None,
    pool_responses: training.Pool = False,
    remove_general_sensitivity: training.RemoveGeneral = False,
    regressor: training.Regressor = "ridge",
    factors: training.Factors = None,
    vectors: training.Vectors = None,
    pipeline: training.PipelineSteps = None,
    source_subset: SourceSubset = None,
    target_subset: TargetSubset = None,
    seed: Seed = 0,
) -> None:
    """Find the gene sets behind a drug's predictor, from its gene weights."""
    recipe = training.recipe_fields(locals())
    from precise_core.formats.export import write_csv
    from precise_core.workflows import enrichment_weights
    from precise_core.workflows.inputs import as_cohort

    models, tumours = as_cohort(source, source_subset), as_cohort(target, target_subset)
    result = enrichment_weights.enrich_predictor(
        models,
        tumours,
        drug,
        gene_sets or "hallmark",
        test=test,  # type: ignore[arg-type]
        permutations=permutations,
        method=method,
        **recipe,
    )
    simulated = models.simulated or tumours.simulated
    write_csv(result.table, out, simulated)
    if weights_out:
        write_csv(result.weights.to_frame(), weights_out, simulated)
    say(
        f"{'Simulated data. ' if simulated else ''}{result.drug}: weights of "
        f"{len(result.weights):,} genes. The test treats genes as independent and overstates "
        "significance, so read it as an ordering."
    )
    say_table(result.table[["gene_set", "direction", "p", "fdr"]].head(SHOWN_ROWS))
    say(f"Wrote {out}.")
