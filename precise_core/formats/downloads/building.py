"""From a source's files to its entry in the library, which is written last."""

from dataclasses import replace
from pathlib import Path

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.library import Library
from precise_core.formats.annotate import understand_annotations
from precise_core.formats.downloads.geo import read_geo
from precise_core.formats.downloads.order import Order
from precise_core.formats.downloads.screens import read_depmap, read_gdsc, read_pdxe
from precise_core.formats.downloads.tcga import read_tcga
from precise_core.formats.gene_files import import_genes
from precise_core.formats.roles import role_of

READERS = {
    "gdsc": read_gdsc,
    "depmap": read_depmap,
    "pdxe": read_pdxe,
    "tcga": read_tcga,
    "geo": read_geo,
}


def add_to_library(order: Order, labels: Path | None, overwrite: bool) -> str:
    """Returns a sentence on what was added."""
    source = order.source
    if not source.is_cohort:
        return " ".join([import_genes(source.name, order.paths["genes"]), *order.staging.notes])
    cohort = READERS[source.layout](order)
    if labels:
        cohort = _labelled(cohort, labels, order)
    elif source.caveat:
        order.note(source.caveat)
    origin = f"{source.title}. Cite: {source.citation} Terms: {source.terms}"
    cohort = replace(cohort, origin=origin, notes=(*cohort.notes, *order.staging.notes))
    order.progress(1, "Saving")
    cohort = Library().save(cohort, overwrite)
    drugs = f", {len(cohort.responses.drugs):,} drugs" if cohort.responses else ""
    counts = f"{cohort.n_samples:,} {cohort.noun}, {len(cohort.genes):,} genes{drugs}"
    return " ".join([f"Added {cohort.name}: {counts}.", *order.staging.notes])


def _labelled(cohort: Cohort, sheet: Path, order: Order) -> Cohort:
    if role_of(sheet) == "outcomes":
        return understand_annotations(cohort, outcomes=sheet, answers=order.answers).require()
    return understand_annotations(cohort, sheet, answers=order.answers).require()
