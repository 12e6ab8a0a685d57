"""The library as a table, and what can be done with one of its cohorts."""

import io

import pandas as pd
import streamlit as st

from pages.widgets.display import explained, plain
from pages.widgets.dropped_files import drop_zone, empty_drop_zone
from pages.widgets.importing import show_matches
from pages.widgets.preview import forget_preview, preview_form, show_facts, show_notes
from pages.widgets.state import current_study, update_study
from precise_core.cohorts.cohort import SAMPLE_NOUNS, Cohort
from precise_core.cohorts.library import Library
from precise_core.cohorts.showcase import showcase
from precise_core.cohorts.simulated import SIMULATED_NAMES
from precise_core.errors import PreciseError
from precise_core.formats.annotate import understand_annotations
from precise_core.formats.cohort_archive import write_archive
from precise_core.study import Setting

SIDES = ("source", "target")
ANNOTATE = "annotate"
ANNOTATION_ROLES = ["samples", "copy_number", "mutations", "outcomes"]
ROWS_SHOWN = 20
MAX_EXPORTED_VALUES = 50_000_000


def library_table() -> None:
    summaries, study = Library().summaries(), current_study()
    table = pd.DataFrame(
        {
            "In use": [
                ", ".join(s for s in SIDES if getattr(study, s).casefold() == name.casefold())
                for name in summaries.index
            ],
            "Kind": summaries["kind"].map(SAMPLE_NOUNS),
            "Samples": summaries["samples"],
            "Genes": summaries["genes"],
            "Drugs": summaries["drugs"].mask(summaries["drugs"].fillna(0) == 0),
            "Came as": summaries["scale"],
            "Origin": summaries["origin"]
            .astype(str)
            .str.partition(" Cite:")[0]
            .mask(summaries["problem"] != "", "Damaged: choose it below to see why"),
        }
    ).rename_axis("Cohort")
    st.dataframe(
        table,
        height=min(len(table), ROWS_SHOWN) * 33 + 36,
        row_height=33,
        placeholder="",
        column_config={
            name: st.column_config.NumberColumn(format="localized")
            for name in ("Samples", "Genes", "Drugs")
        },
        alt="The cohorts in the library",
    )


def manage_cohort() -> None:
    library = Library()
    names = library.names()
    if st.session_state.get("managed") not in names:
        own = [n for n in names if n not in SIMULATED_NAMES] or names
        target = current_study().target
        st.session_state.managed = target if target in own else own[0]
    with st.container(border=True):
        actions = st.container(horizontal=True, vertical_alignment="bottom")
        name = actions.selectbox("Look at or change a cohort", names, key="managed", width=280)
        changeable = name not in SIMULATED_NAMES and not showcase()
        if changeable:
            with actions:
                _rename_menu(name)
                _delete_menu(name)
        if message := st.session_state.pop("library_fault", None):
            st.error(plain(message), icon=":material/error:")
        with explained():
            cohort = library.open(name)
            if not showcase():
                with actions:
                    _export_button(cohort)
            _describe(cohort)
            if changeable:
                _annotations(cohort)


def _describe(cohort: Cohort) -> None:
    columns = list(cohort.samples.columns)
    more = f" and {len(columns) - 20} more" if len(columns) > 20 else ""
    facts = {
        "Origin": cohort.origin,
        "Annotations": ", ".join(columns[:20]) + more or "None",
        "Outcomes": "; ".join(
            f"{o.column} ({o.kind}{f', {o.drug}' if o.drug else ''})" for o in cohort.outcomes
        ),
        "Measures": "; ".join(
            f"{m.title}, {'higher' if m.higher_is_sensitive else 'lower'} is more sensitive"
            for m in (cohort.responses.measures if cohort.responses else ())
        ),
    }
    show_facts(facts)
    if cohort.notes and not showcase():  # Notes name samples.
        with st.expander("What was done on import"):
            show_notes(cohort.notes)


def _rename_menu(name: str) -> None:
    with (
        st.popover("Rename", icon=":material/edit:", key=f"rename_menu_{name}"),
        st.form(f"rename_{name}", border=False),
    ):
        st.text_input("New name", name, max_chars=60, key=f"new_name_{name}")
        st.form_submit_button("Change the name", type="primary", on_click=_rename, args=[name])


def _rename(old: str) -> None:
    new = st.session_state[f"new_name_{old}"].strip()
    try:
        Library().rename(old, new)
    except PreciseError as error:
        st.session_state.library_fault = str(error).replace(", or replace it (--replace)", "")
        return
    st.session_state.managed = new

    def moved(setting: Setting) -> dict[str, str]:
        return {side: new for side in SIDES if getattr(setting, side).casefold() == old.casefold()}

    # It is the same cohort, so subsets, the outcome and the record of what was tried all stay.
    study = current_study()
    tried = [one.change(setting=one.setting.change(**moved(one.setting))) for one in study.tried]
    update_study(**{**dict(study), **moved(study), "tried": tried})


def _delete_menu(name: str) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete_menu_{name}"):
        st.markdown(
            f"Delete **{plain(name)}** from the library? This cannot be undone.  \n"
            "The files that it was imported from are not touched."
        )
        st.button("Yes, delete it", type="primary", on_click=_delete, args=[name])


def _delete(name: str) -> None:
    try:
        Library().delete(name)
    except PreciseError as error:
        st.session_state.library_fault = str(error)
        return
    study = current_study()
    for side in SIDES:
        if getattr(study, side).casefold() == name.casefold():
            default = {side: Setting.model_fields[side].default}
            update_study(**default, **({"drug": None} if side == "source" else {}))
    st.toast(plain(f"Deleted {name}."))


def _export_button(cohort: Cohort) -> None:
    def archive() -> io.BytesIO:
        content = io.BytesIO()
        write_archive(cohort, content)
        return content

    too_large = cohort.values.size > MAX_EXPORTED_VALUES
    st.download_button(
        "Export",
        archive,
        f"{cohort.name}{'-simulated' if cohort.simulated else ''}.zip",
        "application/zip",
        on_click="ignore",
        icon=":material/download:",
        disabled=too_large,
        help="Too large for a browser: use `precise export`."
        if too_large
        else "A zip of CSV tables. A large cohort takes some seconds to pack.",
    )


def _annotations(cohort: Cohort) -> None:
    panel = st.expander("Add annotations", key="annotations_open", on_change="rerun")
    if not panel.open:
        return
    with panel, explained():
        if done := st.session_state.pop("annotated", None):
            st.success(plain(done), icon=":material/check_circle:")
        files = drop_zone(
            "Drop a clinical sheet, responder labels, a copy-number matrix or a mutation table",
            ANNOTATE,
            ANNOTATION_ROLES,
        )
        if not files:
            forget_preview(ANNOTATE)
            return
        preview = preview_form(
            ANNOTATE,
            (cohort.name, cohort.content_hash, files),
            lambda answers, _: understand_annotations(cohort, **files, answers=answers),
        )
        if preview:
            annotated = preview.require()
            changed = [
                column
                for column, values in annotated.samples.items()
                if column not in cohort.samples or not values.equals(cohort.samples[column])
            ]
            show_notes(preview.notes)
            columns_tab, matches_tab = st.tabs(["New and changed columns", "Matched ids"])
            columns_tab.dataframe(annotated.samples[changed].head(200), height=260, placeholder="")
            with matches_tab:
                show_matches(preview.matches)
            if st.button("Save the annotations", type="primary", disabled=not changed):
                Library().save(annotated, replace=True)
                st.session_state.annotated = f"Saved to {cohort.name}: {', '.join(changed[:12])}."
                empty_drop_zone(ANNOTATE)
                st.rerun()
