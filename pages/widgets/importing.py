"""The user's own files: drop them, check what was understood, and save."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.display import explained, plain, show_chart
from pages.widgets.dropped_files import ROLES, drop_zone, dropped_name, empty_drop_zone, save_upload
from pages.widgets.preview import forget_preview, preview_form, show_facts, show_notes
from pages.widgets.state import update_study
from precise_core.cohorts.cohort import SAMPLE_NOUNS, Cohort
from precise_core.cohorts.gene_sets import gene_set_names, housekeeping_genes, stored_gene_list
from precise_core.cohorts.library import Library
from precise_core.errors import PreciseError
from precise_core.figures.cohorts import expression_chart
from precise_core.formats.gene_files import import_genes
from precise_core.formats.importer import understand

IMPORT = "import"
GENERIC_WORDS = {"expression", "series", "matrix", "samples", "response", "drugs", "data"}
ROWS_SHOWN = 200
GENES_SHOWN = 12
GENE_PURPOSES = {
    "A collection of gene sets": None,
    "The landmark list": "landmark",
    "The housekeeping list": "housekeeping",
}


def import_panel() -> None:
    _offer_saved()
    files = drop_zone(
        "Drop an expression table, with any clinical sheet, responses, mutations or copy number",
        IMPORT,
        list(ROLES),
    )
    if not files:
        forget_preview(IMPORT)
        st.caption(
            "CSV, TSV, Excel, Parquet, AnnData, GCT, GEO series matrices and DataSets, GDC, HTSeq "
            "and featureCounts files, Xena matrices and cBioPortal studies, packed or not. You "
            "see what was understood before anything is saved, and the files stay on this machine."
        )
        return
    st.session_state.pop("just_saved", None)
    if "expression" not in files:
        raise PreciseError(
            "None of these files is set to Expression. Add an expression table, or change a "
            "file's role. To annotate a cohort that you already have, use the Library tab."
        )
    kinds = list(SAMPLE_NOUNS)
    kind: Any = st.segmented_control(
        "The samples are",
        kinds,
        default="cell-line" if "response" in files else "tumour",
        required=True,
        format_func=lambda kind: SAMPLE_NOUNS[kind][0].upper() + SAMPLE_NOUNS[kind][1:],
    )
    preview = preview_form(
        IMPORT,
        files,
        lambda answers, progress: understand(
            "the upload", kind, **files, answers=answers, progress=progress
        ),
        kind,
    )
    if preview:
        cohort = preview.require()
        drugs = f", {len(cohort.responses.drugs):,} drugs" if cohort.responses else ""
        counts = f"{cohort.n_samples:,} {cohort.noun}, {len(cohort.genes):,} genes{drugs}"
        st.subheader(counts, anchor=False)
        show_notes(cohort.notes)
        with explained():
            _save_controls(cohort, _suggested_name(files["expression"].name, dropped_name(IMPORT)))
        _show_cohort(cohort, preview.matches)


def show_matches(matches: pd.DataFrame) -> None:
    """Each sample beside its id in the other files, the unmatched ones first."""
    order = matches.isna().sum(axis=1).sort_values(ascending=False, kind="stable").index
    st.dataframe(matches.loc[order].head(ROWS_SHOWN), height=260, placeholder="not found")


def gene_sets_panel() -> None:
    summary = st.container(border=True)
    purpose = st.segmented_control(
        "Add", list(GENE_PURPOSES), default=next(iter(GENE_PURPOSES)), required=True
    )
    upload = st.file_uploader("A GMT file, or a list of gene symbols or ids", key="gene_file")
    if upload:
        name = GENE_PURPOSES[purpose] or st.text_input("Name", _suggested_name(upload.name))
        taken = (
            stored_gene_list(name)
            if GENE_PURPOSES[purpose]
            else name.casefold() in gene_set_names()
        )
        if st.button("Replace" if taken else "Add to the library", type="primary"):
            with explained(), TemporaryDirectory() as folder:
                st.success(plain(import_genes(name, save_upload(upload, Path(folder)))))
    landmarks = stored_gene_list("landmark")
    with summary:
        show_facts(
            {
                "Gene sets": ", ".join(gene_set_names()),
                "Landmarks": f"{len(landmarks):,} genes"
                if landmarks
                else "None yet. Get the list under Download, or add your own here.",
                "Housekeeping": f"{len(housekeeping_genes()):,} genes",
            }
        )


def _show_cohort(cohort: Cohort, matches: pd.DataFrame) -> None:
    left, right = st.columns(2)
    with left:
        sides = (cohort, None) if cohort.responses else (None, cohort)
        show_chart(expression_chart(*sides), simulated=cohort.simulated)
    tables = {
        "Expression": cohort.expression.iloc[:ROWS_SHOWN, :GENES_SHOWN].astype(float).round(2)
    }
    if not cohort.samples.columns.empty:
        tables["Annotations"] = cohort.samples.head(ROWS_SHOWN)
    if cohort.responses:
        tables["Responses"] = cohort.responses.table.head(ROWS_SHOWN).set_index("sample")
    tabs = right.tabs([*tables, *([] if matches.empty else ["Matched ids"])])
    for tab, table in zip(tabs, tables.values(), strict=False):
        tab.dataframe(table, height=420, placeholder="")
    if not matches.empty:
        with tabs[-1]:
            show_matches(matches)


def _save_controls(cohort: Cohort, suggestion: str) -> None:
    library = Library()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name in the library", suggestion, max_chars=60, width=320).strip()
        taken = name.casefold() in (own.casefold() for own in library.names())
        save = st.button("Save to the library", type="primary", icon=":material/save:")
        overwrite = taken and st.checkbox(plain(f"Replace the existing {name}"))
    if save:
        if taken and not overwrite:
            raise PreciseError(
                f"{name} is taken. Choose another name, or tick the box to replace it."
            )
        with st.spinner("Saving"):
            st.session_state.just_saved = library.save(replace(cohort, name=name), overwrite).name
        empty_drop_zone(IMPORT)
        st.rerun()


def _offer_saved() -> None:
    name = st.session_state.get("just_saved")
    if name not in Library().names():
        return
    st.success(plain(f"Saved {name} to the library."), icon=":material/check_circle:")
    with st.container(horizontal=True):
        for side in ("target", "source"):
            choice = {side: name} | ({"drug": None} if side == "source" else {})
            st.button(f"Use as the {side}", on_click=update_study, kwargs=choice)


def _suggested_name(*file_names: str) -> str:
    for file_name in file_names:
        words = re.findall(r"[^\W_]+", file_name.partition(".")[0].casefold())
        if telling := [word for word in words if word not in GENERIC_WORDS]:
            return "-".join(telling)[:40].strip("-")
    return "my-data"
