"""Files to a Cohort: understand them, show each guess, then save."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from typing import Any, get_args

from precise_core.cohorts.cohort import Cohort, Kind
from precise_core.cohorts.library import Library
from precise_core.cohorts.scales import Scale
from precise_core.errors import PreciseError, did_you_mean
from precise_core.formats import clinical
from precise_core.formats.annotate import Sheets, listed, with_evidence
from precise_core.formats.dataset import Dataset
from precise_core.formats.export import is_labelled_simulated
from precise_core.formats.expression import Expression, arrange, finish
from precise_core.formats.expression_formats import load_dataset
from precise_core.formats.gene_files import import_genes
from precise_core.formats.identifiers import load_probe_map
from precise_core.formats.outcome_tables import holds_outcomes
from precise_core.formats.reading import OpenQuestions, Preview, Reading
from precise_core.formats.response_tables import read_responses
from precise_core.formats.sheets import load_sheet
from precise_core.formats.tables import TableInput
from precise_core.progress import Progress, silent

__all__ = ["import_cohort", "import_genes", "read_expression", "understand"]

_TREATMENT: dict[Scale, str] = {
    "counts": "Counts were normalised by TMM and stored as log2(CPM + 1).",
    "linear": "Linear values were stored as log2(x + 1).",
    "log2": "The values were logged already, and are stored unchanged.",
    "as-is": "The values are stored unchanged.",
}


def import_cohort(
    name: str,
    kind: Kind,
    expression: TableInput,
    samples: Sheets = None,
    response: TableInput | None = None,
    drugs: TableInput | None = None,
    scale: Scale | None = None,
    *,
    replace: bool = False,
    **options: Any,
) -> Cohort:
    """Read a cohort's files and save it in the library.

    The parameters are those of `understand`, and `replace` overwrites a cohort of this name.

    Raises
    ------
    PreciseError
        If a file cannot be read, or leaves a question open. The message says how to answer it.
    """
    library = Library()
    library.check_free(name, replace)
    preview = understand(name, kind, expression, samples, response, drugs, scale, **options)
    preview.check_answers()
    return library.save(preview.require(), replace)


def understand(
    name: str,
    kind: Kind,
    expression: TableInput,
    samples: Sheets = None,
    response: TableInput | None = None,
    drugs: TableInput | None = None,
    scale: Scale | None = None,
    *,
    probes: TableInput | None = None,
    copy_number: TableInput | None = None,
    mutations: TableInput | None = None,
    outcomes: TableInput | None = None,
    genes: Sequence[str] = (),
    answers: Mapping[str, str] | None = None,
    origin: str = "",
    progress: Progress = silent,
) -> Preview:
    """Read a cohort's files and say what was understood. Nothing is saved.

    Parameters
    ----------
    name, kind
        The cohort's name, and one of ``cell-line``, ``pdx``, ``organoid`` and ``tumour``.
    expression
        A file, folder or archive in any supported format. Like every table, it may be a DataFrame.
    samples
        One or more clinical sheets.
    response, drugs
        A long or wide table of drug responses, and a list of the drugs' synonyms and targets.
    scale
        ``counts``, ``linear``, ``log2`` or ``as-is``; by default found from the values.
    probes
        A platform annotation or probe map, for array data.
    copy_number, mutations, outcomes, genes
        As in `annotate`.
    answers
        Overrides of guesses and answers to questions, by the key of each `Guess`.
    origin
        Where the data comes from; by default the file's name.

    Returns
    -------
    Preview
        The guesses, the open questions, the notes and, if no question is open, the cohort.

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame({"a": [900, 0, 35], "b": [20, 4, 700]}, ["HER2", "tp53", "MYC"])
    >>> cohort = understand("trial", "tumour", counts).require()
    >>> cohort.scale, cohort.genes.tolist()
    ('counts', ['ERBB2', 'TP53', 'MYC'])
    """
    if kind not in get_args(Kind):
        raise PreciseError(f"'{kind}' is no kind of cohort. {did_you_mean(kind, get_args(Kind))}")
    if drugs is not None and response is None:
        raise PreciseError("A list of drugs needs a table of responses. Add one (--response).")
    with Reading(_with_scale(answers, scale), progress) as reading:
        with suppress(OpenQuestions):
            dataset, raw = _arranged(expression, probes, reading)
            _describe_samples(raw, [*dataset.sheets, *listed(samples)], kind, reading)
            cohort = _normalised(
                name, kind, raw, bool(dataset.platform) or probes is not None, reading
            )
            del raw
            screen = None if response is None else load_sheet(response, "response", reading)
            patients = None if outcomes is None else load_sheet(outcomes, "outcomes", reading)
            if screen and not patients and kind == "tumour" and holds_outcomes(screen):
                screen, patients = None, screen
            if screen:
                responses = read_responses(screen, drugs, cohort.samples, reading)
                cohort = changed(cohort, responses=responses)
            cohort = with_evidence(
                cohort,
                dataset.copy_number if copy_number is None else copy_number,
                dataset.mutations if mutations is None else mutations,
                patients,
                genes,
                reading,
                dataset.sequenced if mutations is None else (),
            )
            cohort = changed(
                cohort,
                origin=origin or dataset.origin,
                notes=tuple(reading.notes),
                simulated=is_labelled_simulated(cohort.samples),
            )
            return reading.preview(cohort)
        return reading.preview(None)


def read_expression(
    source: TableInput,
    scale: Scale | None = None,
    probes: TableInput | None = None,
    answers: Mapping[str, str] | None = None,
) -> Expression:
    """Every sample of a file, not normalised: `.table` (samples x genes), `.scale` and `.notes`."""
    with Reading(_with_scale(answers, scale)) as reading:
        dataset, expression = _arranged(source, probes, reading)
        finish(expression, bool(dataset.platform) or probes is not None, reading)
        if reading.questions:
            raise OpenQuestions(reading.questions)
        expression.notes = tuple(reading.notes)
        return expression


def _with_scale(answers: Mapping[str, str] | None, scale: Scale | None) -> dict[str, str]:
    return {**(answers or {}), **({"scale": scale} if scale else {})}


def _arranged(
    source: TableInput, probes: TableInput | None, reading: Reading
) -> tuple[Dataset, Expression]:
    probe_map = None if probes is None else load_probe_map(probes, reading)
    dataset = load_dataset(source, reading)
    if dataset.format != "table":
        reading.note(f"Format: {dataset.format}.")
    return dataset, arrange(dataset, probe_map, reading)


def _describe_samples(
    expression: Expression, sheets: list[TableInput], kind: Kind, reading: Reading
) -> None:
    """Normal tissue goes before normalisation, so that it leaves no trace in the tumours."""
    samples = clinical.named_by_sample_sheet(
        clinical.add_sheets(expression.samples, sheets, reading)
    )
    expression.samples = samples
    expression.keep_samples(clinical.rows_to_keep(clinical.is_normal(samples), reading))
    expression.samples = clinical.with_conventions(expression.samples, kind, reading)


def _normalised(
    name: str, kind: Kind, expression: Expression, from_array: bool, reading: Reading
) -> Cohort:
    finish(expression, from_array, reading)
    reading.progress(0.7, "Normalising")
    reading.note(_TREATMENT[expression.scale])
    return Cohort.from_frame(
        expression.table, name, kind, scale=expression.scale, samples=expression.samples, copy=False
    )
