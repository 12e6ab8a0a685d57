import streamlit as st

from pages.widgets.alignment_controls import alignment_controls
from pages.widgets.display import explained, page_header, plain, show_chart
from pages.widgets.enrichment import (
    enrichment_controls,
    one_vector,
    predictor_genes,
    vector_enrichment,
)
from pages.widgets.state import current_cohorts
from precise_core.cohorts.gene_sets import gene_set_names
from precise_core.figures.enrichment import agreement_chart, enrichment_heatmap

page_header("Biology", "What do the shared directions mean?")
source, target = current_cohorts()

row = st.container(horizontal=True, gap="large")
collections = row.pills(
    "Gene sets",
    gene_set_names(),
    selection_mode="multi",
    default=["hallmark"],
    format_func=plain,
    key="biology_collections",
    persist_state="session",
    help="Hallmark has 50 broad processes, Reactome pathways, and CGP published signatures. "
    "Add your own GMT file on the Data page.",
)
in_models = row.segmented_control(
    "Test the source's vectors in",
    [False, True],
    default=False,
    required=True,
    format_func=lambda own: f"Its own {source.noun}" if own else "The target (as in the paper)",
    key="biology_in_models",
    persist_state="session",
    help="In the target, both vectors of a pair find much the same sets. Testing the source in "
    "its own samples shows what the models lack, such as immune cells.",
)
all_vectors, single, predictor = st.tabs(
    ["All vectors", "One vector", "The drug's predictor"], key="biology_tab", on_change="rerun"
)
with st.expander("Enrichment settings", icon=":material/tune:"):
    controls = enrichment_controls(target, in_models)
if not predictor.open:
    alignment_controls()

if all_vectors.open:
    with all_vectors, explained():
        result = vector_enrichment(source, target, collections, controls)
        heatmap = st.container()
        words = st.text_input(
            "Show only sets named",
            placeholder="Show only sets whose name has: interferon, G2M",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        with heatmap, explained():
            show_chart(enrichment_heatmap(result, controls.fdr, controls.n_sets, words))
        show_chart(agreement_chart(result))
elif single.open:
    with single, explained():
        one_vector(vector_enrichment(source, target, collections, controls), controls.fdr)
else:
    with predictor, explained():
        predictor_genes(source, target, collections, controls.options)
