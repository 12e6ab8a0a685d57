"""`precise import`, `precise annotate` and `precise import-genes`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from precise_core.commands.options import progress_bar, say
from precise_core.errors import PreciseError

if TYPE_CHECKING:
    from precise_core.formats.reading import Preview


def _guess(help: str) -> Any:
    return typer.Option(help=help, show_default="guessed")


Samples = Annotated[
    list[Path] | None, typer.Option(help="A clinical sheet, by sample or patient. Repeatable.")
]
CopyNumber = Annotated[Path | None, typer.Option(help="A copy-number matrix or long table.")]
Mutations = Annotated[Path | None, typer.Option(help="A MAF, or a matrix of 0 and 1.")]
Outcomes = Annotated[Path | None, typer.Option(help="A long table of patient, drug and response.")]
Genes = Annotated[
    list[str] | None,
    typer.Option("--gene", help="A biomarker gene, such as ERBB2 or BRAF:V600E. Repeatable."),
]
Answers = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=CHOICE", help="Override a guess or answer a question."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show every guess and its options, and save nothing.")
]


def import_files(
    name: Annotated[str, typer.Argument(help="What to call the cohort in the library.")],
    kind: Annotated[
        Literal["cell-line", "pdx", "organoid", "tumour"],
        typer.Option(help="What the samples are."),
    ],
    expression: Annotated[Path, typer.Option(help="A file, folder or archive of expression.")],
    samples: Samples = None,
    response: Annotated[Path | None, typer.Option(help="Drug responses, long or wide.")] = None,
    drugs: Annotated[Path | None, typer.Option(help="The drugs' synonyms and targets.")] = None,
    probes: Annotated[Path | None, typer.Option(help="A platform annotation or probe map.")] = None,
    copy_number: CopyNumber = None,
    mutations: Mutations = None,
    outcomes: Outcomes = None,
    genes: Genes = None,
    scale: Annotated[
        Literal["counts", "linear", "log2", "as-is"] | None, _guess("The expression's scale.")
    ] = None,
    orientation: Annotated[
        Literal["genes-in-rows", "genes-in-columns"] | None, _guess("Where the genes are.")
    ] = None,
    identifiers: Annotated[
        Literal["symbol", "ensembl", "entrez", "symbol-with-id", "as-is"] | None,
        _guess("How genes are named."),
    ] = None,
    duplicates: Annotated[
        Literal["mean", "sum", "first", "drop-all"] | None,
        typer.Option(help="How to merge a gene's rows.", show_default="mean; sum for counts"),
    ] = None,
    missing: Annotated[
        Literal["median", "drop-genes", "zero"] | None,
        typer.Option(help="What to do with missing values.", show_default="median"),
    ] = None,
    normals: Annotated[
        Literal["drop", "keep"] | None,
        typer.Option(help="What to do with normal tissue.", show_default="drop"),
    ] = None,
    answers: Answers = None,
    dry_run: DryRun = False,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite this name.")] = False,
) -> None:
    """Add a cohort to the library from your own files, and show what was understood."""
    from precise_core.cohorts.library import Library
    from precise_core.formats.importer import understand

    Library().check_free(name, replace or dry_run)
    flags = {
        "orientation": orientation,
        "identifiers": identifiers,
        "duplicates": duplicates,
        "missing": missing,
        "normals": normals,
    }
    with progress_bar() as progress:
        preview = understand(
            name,
            kind,
            expression,
            samples,
            response,
            drugs,
            scale,
            probes=probes,
            copy_number=copy_number,
            mutations=mutations,
            outcomes=outcomes,
            genes=genes or (),
            answers={key: choice for key, choice in flags.items() if choice}
            | parsed_answers(answers),
            progress=progress,
        )
    _show_and_save(preview, dry_run, replace)


def annotate(
    name: Annotated[str, typer.Argument(help="A cohort in the library.")],
    samples: Samples = None,
    copy_number: CopyNumber = None,
    mutations: Mutations = None,
    outcomes: Outcomes = None,
    genes: Genes = None,
    answers: Answers = None,
    dry_run: DryRun = False,
) -> None:
    """Add clinical columns, copy number, mutations or outcomes to a cohort in the library."""
    from precise_core.cohorts.library import Library
    from precise_core.formats.annotate import understand_annotations

    cohort = Library().open(name)
    with progress_bar() as progress:
        preview = understand_annotations(
            cohort,
            samples,
            copy_number=copy_number,
            mutations=mutations,
            outcomes=outcomes,
            genes=genes or (),
            answers=parsed_answers(answers),
            progress=progress,
        )
    _show_and_save(preview, dry_run, replace=True)


def import_genes(
    name: Annotated[str, typer.Argument(help="landmark, housekeeping, or a collection's name.")],
    file: Annotated[Path, typer.Argument(help="A list of genes, or a GMT file.")],
) -> None:
    """Add a gene list or a collection of gene sets to the library."""
    from precise_core.formats import gene_files

    say(gene_files.import_genes(name, file))


def parsed_answers(answers: list[str] | None) -> dict[str, str]:
    pairs = [answer.rpartition("=") for answer in answers or []]
    for key, _, choice in pairs:
        if not key:
            raise PreciseError(f"--set takes KEY=CHOICE, such as scale=log2, not '{choice}'.")
    return {key.strip(): choice.strip() for key, _, choice in pairs}


def _show_and_save(preview: "Preview", dry_run: bool, replace: bool) -> None:
    from precise_core.cohorts.library import Library
    from precise_core.formats.reading import examples

    preview.check_answers()
    guesses = [g for g in preview.guesses if g.value is not None and (dry_run or not g.detail)]
    if guesses:
        say("Understood (change any with --set KEY=CHOICE):")
    for guess in guesses:
        reason = f"  ({guess.reason})" if guess.reason else ""
        say(f"  {guess.key} = {guess.value}{reason}")
        if dry_run and (others := [option for option in guess.options if option != guess.value]):
            say(f"      or: {examples(others, 8)}")
    for note in preview.notes:
        say(note)
    cohort = preview.require()
    counts = {
        cohort.noun: cohort.n_samples,
        "genes": len(cohort.genes),
        "drugs": len(cohort.responses.drugs) if cohort.responses else 0,
        "annotations": len(cohort.samples.columns),
    }
    contents = ", ".join(
        f"{n:,} {noun[:-1] if n == 1 else noun}" for noun, n in counts.items() if n
    )
    if not dry_run:
        Library().save(cohort, replace)
    say(f"{'Would save' if dry_run else 'Saved'} {cohort.name}: {contents}.")
