"""Which models resemble the target: the source's tissues, or several cohorts."""

import streamlit as st

from pages.widgets.display import plain, show_chart
from pages.widgets.state import current_study
from precise_core.cohorts.cohort import TISSUE, Cohort
from precise_core.cohorts.library import Library
from precise_core.cohorts.tissues import tissues_of
from precise_core.errors import PreciseError
from precise_core.figures.resemblance import curves_chart, ranking_chart
from precise_core.workflows.inputs import as_cohort
from precise_core.workflows.resemblance import compare_sources, in_tissue

WITHIN, BETWEEN = "Groups of this source", "Several sources"


def source_comparison(target: Cohort) -> None:
    study = current_study()
    source = as_cohort(study.source)
    columns = sorted(source.grouping_columns, key=lambda column: column != TISSUE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        modes = [WITHIN, BETWEEN] if columns else [BETWEEN]
        mode = st.segmented_control("Compare", modes, default=modes[0], required=True)
        by = st.selectbox("Split by", columns, width=220) if mode == WITHIN else None
        sources = [source] if by else _pick_sources(source, target)
        equal_sizes = st.toggle(
            "Equal sizes",
            True,
            help="A larger source looks more similar for its size alone, so draw as many samples "
            "from each.",
        )
    if not sources:
        raise PreciseError("Choose at least one source to compare.")
    with st.spinner("Comparing the sources", show_time=True):
        result = compare_sources(sources, target, by=by, equal_sizes=equal_sizes, seed=study.seed)
    left, right = st.columns(2)
    with left:
        show_chart(ranking_chart(result), result.simulated)
    with right:
        show_chart(curves_chart(result), result.simulated)
    st.caption(plain(f"{result.terms} Always linear PCA, whatever the settings above."))


def _pick_sources(source: Cohort, target: Cohort) -> list[Cohort]:
    """Start with the models that would not cost the comparison most of its genes."""
    library = Library()
    summaries = library.summaries()
    alike = summaries[
        (summaries["kind"] != "tumour")
        & (summaries["simulated"] == source.simulated)
        & (summaries["genes"] >= len(source.genes) / 2)
    ]
    default = list(dict.fromkeys([source.name, *alike.index[:3]]))
    names = st.multiselect("Sources", library.names(), default, width=300)
    sources = [library.open(name) for name in names]
    tissues = [set(tissues_of(cohort).dropna()) for cohort in sources]
    common = sorted(set.intersection(*tissues)) if tissues else []
    own = tissues_of(target).mode()
    index = next((common.index(tissue) for tissue in own if tissue in common), None)
    tissue = st.selectbox("Tissue", common, index, placeholder="All", width=150)
    return [in_tissue(cohort, tissue) for cohort in sources] if tissue else sources
