"""Clinical sheets, copy number, mutations and outcomes added to a cohort."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.library import Library
from precise_core.errors import PreciseError
from precise_core.formats import clinical
from precise_core.formats.copy_number import read_copy_number
from precise_core.formats.mutations import read_mutations
from precise_core.formats.outcome_tables import read_outcomes
from precise_core.formats.reading import OpenQuestions, Preview, Reading, examples
from precise_core.formats.sheets import Sheet, load_sheet
from precise_core.formats.tables import TableInput
from precise_core.progress import Progress, silent

Sheets: TypeAlias = TableInput | Sequence[TableInput] | None


def annotate(
    name: str,
    samples: Sheets = None,
    *,
    copy_number: TableInput | None = None,
    mutations: TableInput | None = None,
    outcomes: TableInput | None = None,
    genes: Sequence[str] = (),
    answers: Mapping[str, str] | None = None,
) -> Cohort:
    """Add annotations to a cohort in the library, and save it.

    Parameters
    ----------
    name
        A cohort in the library.
    samples
        One or more clinical sheets, with a row for each sample or patient.
    copy_number
        A matrix of genes and samples, or a long table.
    mutations
        A MAF, another list of mutations, or a matrix of 0 and 1.
    outcomes
        A long table of patient, drug and response.
    genes
        The biomarker genes, such as ``["ERBB2", "BRAF:V600E"]``; by default a small panel.
    answers
        Overrides of guesses and answers to questions, by key.

    Returns
    -------
    Cohort
        The stored cohort with its new columns.
    """
    library = Library()
    preview = understand_annotations(
        library.open(name),
        samples,
        copy_number=copy_number,
        mutations=mutations,
        outcomes=outcomes,
        genes=genes,
        answers=answers,
    )
    preview.check_answers()
    return library.save(preview.require(), replace=True)


def understand_annotations(
    cohort: Cohort,
    samples: Sheets = None,
    *,
    copy_number: TableInput | None = None,
    mutations: TableInput | None = None,
    outcomes: TableInput | None = None,
    genes: Sequence[str] = (),
    answers: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Preview:
    """What `annotate` would do to a cohort. Nothing is saved."""
    sheets = listed(samples)
    if not sheets and all(part is None for part in (copy_number, mutations, outcomes)):
        raise PreciseError("Give a clinical sheet, copy number, mutations or outcomes to add.")
    with Reading(answers, progress) as reading:
        with suppress(OpenQuestions):
            if sheets:
                cohort = _with_sheets(cohort, sheets, reading)
            table = None if outcomes is None else load_sheet(outcomes, "outcomes", reading)
            cohort = with_evidence(cohort, copy_number, mutations, table, genes, reading)
        notes = tuple(dict.fromkeys([*cohort.notes, *reading.notes]))
        return reading.preview(replace(cohort, notes=notes))


def listed(sheets: Sheets) -> list[TableInput]:
    if sheets is None:
        return []
    return (
        list(sheets) if isinstance(sheets, Sequence) and not isinstance(sheets, str) else [sheets]
    )


def with_evidence(
    cohort: Cohort,
    copy_number: TableInput | None,
    mutations: TableInput | None,
    outcomes: Sheet | None,
    genes: Sequence[str],
    reading: Reading,
    sequenced: Sequence[str] = (),
) -> Cohort:
    """The cohort with biomarkers and outcomes, none of which touch its expression."""
    samples, meanings = cohort.samples, {outcome.column: outcome for outcome in cohort.outcomes}
    genes = [genes] if isinstance(genes, str) else genes
    biomarkers = []
    if copy_number is not None:
        biomarkers.append(read_copy_number(copy_number, genes, samples, reading))
    if mutations is not None:
        biomarkers.append(read_mutations(mutations, genes, samples, reading, sequenced))
    if genes and all(columns.empty for columns in biomarkers):
        raise PreciseError(
            f"No table of copy number or mutations has {examples(genes, 8)}. Check the genes' "
            "names, and give such a table (--copy-number, --mutations)."
        )
    for columns in biomarkers:
        samples = clinical.with_columns(samples, columns, reading)
        reading.count("Biomarker columns", columns)
    if outcomes is not None:
        columns, new = read_outcomes(outcomes, samples, reading)
        samples = samples.drop(columns=columns.columns, errors="ignore").join(columns)
        meanings |= {outcome.column: outcome for outcome in new}
    return replace(cohort, samples=samples, outcomes=tuple(meanings.values()))


def _with_sheets(cohort: Cohort, sheets: list[TableInput], reading: Reading) -> Cohort:
    samples = clinical.add_sheets(cohort.samples, sheets, reading)
    # Normal tissue that the user kept on import stays; the new sheets may reveal more.
    revealed = clinical.is_normal(samples) & ~clinical.is_normal(cohort.samples)
    kept = clinical.rows_to_keep(revealed, reading)
    cohort = replace(cohort, samples=clinical.with_conventions(samples, cohort.kind, reading))
    return cohort if kept.all() else cohort.take(kept)
