"""The public sources: what each costs and allows, its Job, and the way in by hand."""

import time
from contextlib import suppress
from typing import Any, get_args

import pandas as pd
import streamlit as st

from pages.widgets.display import explained, plain
from pages.widgets.jobs import show_job
from pages.widgets.preview import show_facts
from pages.widgets.state import update_study
from precise_core.cohorts.cohort import SAMPLE_NOUNS
from precise_core.cohorts.library import Library
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.scales import Scale
from precise_core.cohorts.showcase import showcase
from precise_core.errors import PreciseError
from precise_core.evidence.outcomes import outcome_for
from precise_core.formats.downloads.catalogue import (
    ANY_GEO,
    GROUPS,
    REAL_COHORTS,
    PublicSource,
    catalogue,
    distinct_files,
    find_sources,
    size_text,
)
from precise_core.formats.downloads.download import download_job, download_jobs, in_library
from precise_core.formats.downloads.staging import BY_HAND, hand_over
from precise_core.jobs import Job

ERBB2 = Outcome(column="ERBB2_cn_class", responders=("gain",))
BRAF = Outcome(column="BRAF_class", responders=("V600E",), non_responders=("WT",))
EXAMPLES: dict[str, dict[str, Any]] = {
    "Lapatinib in breast cancer": {"target": "tcga-brca", "drug": "Lapatinib", "marker": ERBB2},
    "Dabrafenib in melanoma": {"target": "tcga-skcm", "drug": "Dabrafenib", "marker": BRAF},
    "Docetaxel in a trial": {"target": "gse6434", "drug": "Docetaxel"},
}
EXAMPLE_SOURCE = "gdsc"
RECENT_SECONDS = 1800


def real_cohorts_offer() -> None:
    """One click for the two papers' main examples, then a button to open each."""
    if showcase():
        return
    missing = [source for source in find_sources([REAL_COHORTS]) if not in_library(source)]
    with st.container(border=True, key="real-cohorts"):
        if missing:
            _offer(missing)
        _example_buttons()


def downloads_panel() -> None:
    real_cohorts_offer()
    group = st.segmented_control(
        "Public sources", GROUPS, default=GROUPS[0], required=True, key="download_group"
    )
    source = None
    with explained():
        source = _pick_source(group)
    if source:
        _source_card(source)
    shown_above = ((REAL_COHORTS,), (source and source.name,))
    _recent([job for names, job in download_jobs().items() if names not in shown_above])
    st.caption(
        "Nothing is fetched until you ask, and none of your data is sent. These addresses have "
        "not been tried live; `precise check-addresses` tries them."
    )


def _recent(jobs: list[Job]) -> None:
    """So that a download is still in sight after a refresh, or after choosing another."""
    since = time.time() - RECENT_SECONDS
    recent = [job for job in jobs if _busy(job) or job.folder.stat().st_mtime > since]
    if recent:
        st.markdown("**Recent downloads**")
    for job in recent:
        _follow(job)


def _offer(missing: list[PublicSource]) -> None:
    job = download_jobs().get((REAL_COHORTS,))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(
            "**Try it on real data**  \nThe main examples of the PRECISE and FORESEE papers: "
            + plain(f"{'; '.join(source.title for source in missing)}.")
            + f" The download is {size_text(distinct_files(missing))}.",
            width="stretch",
        )
        if st.button(
            "Get the real cohorts", type="primary", icon=":material/download:", disabled=_busy(job)
        ):
            _start(REAL_COHORTS, "Real cohorts")
    st.caption(
        "Each source's terms apply. GDSC is for internal research and teaching, and may not be "
        "passed on."
    )
    with st.expander("Sizes, terms and citations", type="compact"):
        rows = [(s.title, size_text(s.files), s.terms, s.citation) for s in missing]
        table = pd.DataFrame(rows, columns=["Source", "Size", "Terms", "Cite"])
        table = table.map(plain).assign(Size=table["Size"].str.replace(" ", "\xa0"))
        st.table(table, border="horizontal", hide_index=True)
    if job and job.status().state != "done" and _follow(job) == "failed":
        st.caption(
            "To bring the files by hand, choose that source on the Data page, under Download. "
            "It lists each file with its address."
        )


def _example_buttons() -> None:
    names = Library().names()
    ready = {label: fields for label, fields in EXAMPLES.items() if fields["target"] in names}
    if EXAMPLE_SOURCE not in names or not ready:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Open a real example**", width="content")
        for label, fields in ready.items():
            st.button(label, on_click=_open_example, kwargs=fields)


def _open_example(target: str, drug: str, marker: Outcome | None = None) -> None:
    """The marker is left out where the cohort lacks it."""
    outcome = None
    with suppress(PreciseError):
        outcome = marker and outcome_for(Library().open(target), marker)
    subsets = {"source_subset": None, "target_subset": None}
    update_study(source=EXAMPLE_SOURCE, target=target, drug=drug, outcome=outcome, **subsets)


def _pick_source(group: str) -> PublicSource | None:
    if group == ANY_GEO:
        accession = st.text_input(
            "Accession",
            placeholder="GSE42872, GDS360, or GSE9782-GPL96 for one platform of a series",
            max_chars=40,
        )
        sources = find_sources([accession]) if accession.strip() else []
    else:
        sources = [source for source in catalogue().values() if source.group == group]
    if len(sources) < 2:
        return next(iter(sources), None)
    by_label = {f"{source.name}: {source.title}": source for source in sources}
    return by_label[st.selectbox("Data set", list(by_label), key=f"download_choice_{group}")]


def _source_card(source: PublicSource) -> None:
    job, present = download_jobs().get((source.name,)), in_library(source)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(source.title)}**  \n{plain(source.summary)}", width="stretch")
            if present:
                st.badge("In the library", icon=":material/check:", color="green")
        size = size_text(source.files)
        show_facts({"Size": size, "Terms": source.terms, "Cite": source.citation})
        if source.caveat:
            st.info(plain(source.caveat), icon=":material/info:")
        choices = _geo_choices() if source.group == ANY_GEO else {}
        with st.container(horizontal=True, vertical_alignment="center"):
            wanted = st.button(
                "Download again and replace" if present else "Download and import",
                type="secondary" if present else "primary",
                icon=":material/download:",
                disabled=_busy(job),
            )
            any_version = st.checkbox(
                "Accept any version",
                key=f"any_version_{source.name}",
                help="Take files whose size or hash is not the recorded one, as happens when a "
                "provider revises them. The cohort's notes will say so.",
            )
        options = {"replace": present, "any_version": any_version, **choices}
        if wanted:
            _start(source.name, source.name, **options)
        state = _follow(job, in_full=source.group == ANY_GEO) if job else "absent"
        _by_hand(source, state == "failed", _busy(job), options)


def _geo_choices() -> dict[str, Any]:
    """What a GEO record does not say. The Import tab has a control for everything else."""
    with st.container(horizontal=True):
        kind = st.selectbox(
            "The samples are", list(SAMPLE_NOUNS)[::-1], format_func=SAMPLE_NOUNS.__getitem__
        )
        scale = st.selectbox("Scale", get_args(Scale), None, placeholder="Found from the values")
    return {"kind": kind, "answers": {"scale": scale} if scale else {}}


def _by_hand(source: PublicSource, failed: bool, busy: bool, options: dict[str, Any]) -> None:
    with st.expander("Bring the files by hand", expanded=failed):
        st.caption("Save each file from its link and drop it here. Any you leave out is fetched.")
        if source.group == ANY_GEO:
            st.caption("With a platform annotation as well, drop both files on the Import tab.")
        uploads = [
            (file, upload)
            for file in source.files
            if (
                upload := st.file_uploader(
                    f"[{plain(file.file_name)}]({file.url}) :gray[{size_text([file])}]",
                    key=f"by_hand_{source.name}_{file.role}",
                )
            )
        ]
        if st.button("Import these files", disabled=busy or not uploads):
            with explained(), st.spinner("Checking the files"):
                for file, upload in uploads:
                    hand_over(file, upload.getbuffer(), options["any_version"])
                _start(source.name, source.name, **options)


def _start(name: str, title: str, **options: Any) -> None:
    with explained():
        Job.start(download_job, title, names=[name], **options)
        st.rerun()


def _busy(job: Job | None) -> bool:
    return job is not None and job.status().state == "running"


def _follow(job: Job, in_full: bool = False) -> str:
    status = job.status()
    if status.state == "done":
        for name, sentence in status.result.items():
            if in_library(*find_sources([name])):
                st.success(plain(sentence), icon=":material/check_circle:")
    if status.state != "failed":
        return show_job(job).state
    lines = [
        line for line in status.message.splitlines() if in_full or not line.startswith(BY_HAND)
    ]
    st.error("  \n".join(map(plain, lines)), icon=":material/error:")
    return status.state
