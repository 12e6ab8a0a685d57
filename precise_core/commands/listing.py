"""`precise list`."""

from typing import Annotated

import typer

from precise_core.commands.options import say, say_table


def list_library(
    name: Annotated[str | None, typer.Argument(help="Describe this cohort instead.")] = None,
) -> None:
    """List the library's cohorts and gene sets, or one cohort's annotations and drugs."""
    from precise_core.cohorts.gene_sets import GENE_LISTS, gene_set_names, stored_gene_list
    from precise_core.cohorts.library import Library

    library = Library()
    if name:
        cohort = library.open(name)
        say(f"{cohort.name}: {cohort.n_samples:,} {cohort.noun}, {len(cohort.genes):,} genes")
        for line in filter(None, [cohort.origin, *cohort.notes]):
            say(f"  {line}")
        say(f"Annotations: {', '.join(cohort.samples.columns) or 'none'}")
        if cohort.responses:
            say(f"Measures: {', '.join(measure.name for measure in cohort.responses.measures)}")
            say(f"Drugs: {', '.join(cohort.responses.drugs.index)}")
        return
    summaries = library.summaries()
    readable = summaries[summaries["problem"] == ""]
    data = readable["simulated"].map({True: "simulated", False: ""})
    say_table(
        readable[["kind", "samples", "genes", "drugs", "scale"]].assign(data=data).reset_index()
    )
    for problem in filter(None, summaries["problem"]):
        say(problem)
    lists = [f"{n} ({len(genes):,})" for n in GENE_LISTS if (genes := stored_gene_list(n))]
    say(f"\nGene sets: {', '.join(gene_set_names())}")
    say(f"Imported gene lists: {', '.join(lists) or 'none'}")
    say(f"Library: {library.home}")
