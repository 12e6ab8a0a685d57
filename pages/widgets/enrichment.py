"""The Biology page's controls and panels."""

from dataclasses import dataclass

import streamlit as st

from pages.widgets.display import download_table, explained, plain, show_chart, showing_simulated
from pages.widgets.method_controls import method_controls
from pages.widgets.progress import progress_bar
from pages.widgets.state import current_study, showing
from precise_core.alignment.counts import requested_counts
from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.showcase import showcase
from precise_core.evidence.enrichment_weights import WeightTest
from precise_core.figures.enrichment_genes import running_sum_chart, top_genes_chart
from precise_core.figures.enrichment_weights import gene_weights_chart, weight_enrichment_chart
from precise_core.figures.gene_set_labels import set_title
from precise_core.study import Recipe
from precise_core.workflows.enrichment import (
    SIDES,
    USUAL_FDR,
    Enrichment,
    EnrichmentOptions,
    Side,
    enrich_vectors,
    is_quick_on_raw_scores,
)
from precise_core.workflows.enrichment_weights import enrich_weights
from precise_core.workflows.prediction import gene_weights, predict_drug

SCORES = {False: "As they are (the paper)", True: "By rank (quick)"}
WEIGHT_TESTS: dict[WeightTest, str] = {"overlap": "Heaviest genes", "prerank": "All genes, ranked"}


@dataclass(frozen=True)
class Controls:
    options: EnrichmentOptions
    sides: tuple[Side, ...]
    fdr: float
    n_sets: int


def enrichment_controls(target: Cohort, source_in_models: bool) -> Controls:
    """Scores are taken by rank where the paper's way would keep the visitor waiting."""
    left, middle, right = st.columns(3, gap="medium")
    fdr = left.select_slider(
        "False discovery rate",
        [0.01, 0.05, 0.1, USUAL_FDR, 0.5, 1.0],
        USUAL_FDR,
        key="biology_fdr",
        persist_state="session",
        help="Permuting samples is a strict test, so GSEA's usual limit is 0.25.",
    )
    n_sets = middle.slider("Sets shown", 10, 60, 24, key="biology_rows", persist_state="session")
    permutations = right.select_slider(
        "Permutations",
        [100, 250, 1000] if showcase() else [100, 250, 1000, 5000],
        1000,
        key="biology_permutations",
        persist_state="session",
    )
    with_consensus = left.toggle("Consensus too", key="biology_consensus", persist_state="session")
    sides = SIDES if with_consensus else SIDES[:2]
    n_vectors = min(requested_counts(current_study()).vectors, target.n_samples)
    slow = not is_quick_on_raw_scores(target, n_vectors * len(sides), permutations)
    chosen = st.session_state.setdefault("biology_by_rank", {})
    by_rank = middle.radio(
        "Tumour scores",
        list(SCORES),
        format_func=SCORES.get,
        disabled=slow and showcase(),
        help="Scores taken by rank are less swayed by outliers, and let all vectors share one "
        "set of permutations. As they are, each vector needs its own.",
        **showing(
            "biology_scores",
            (slow and showcase()) or chosen.get(target.content_hash, slow),
            lambda new: chosen.update({target.content_hash: new}),
        ),
    )
    smallest = right.number_input(
        "Smallest set (genes)", 3, 200, 15, key="biology_smallest", persist_state="session"
    )
    options = EnrichmentOptions.of(
        permutations=permutations,
        by_rank=by_rank,
        source_in_models=source_in_models,
        min_size=smallest,
    )
    return Controls(options, sides, fdr, n_sets)


def vector_enrichment(
    source: Cohort, target: Cohort, collections: list[str], controls: Controls
) -> Enrichment:
    """Under a progress bar. Any click interrupts it, and finished vectors are kept."""
    with progress_bar() as progress:
        return enrich_vectors(
            source, target, current_study(), controls.options, collections, controls.sides, progress
        )


def one_vector(result: Enrichment, fdr: float) -> None:
    """A vector's running sums, top genes and table of sets."""
    first, second, third = st.columns([1, 2, 3], vertical_alignment="bottom")
    vector = first.selectbox("Vector", range(1, result.n_vectors + 1), key="biology_vector")
    sides = list(result.tests)
    side = second.segmented_control(
        "Side", sides, default="target", format_func=str.title, required=True
    )
    rows = result.table[(result.table["vector"] == vector) & (result.table["side"] == side)]
    rows = rows.assign(strength=-rows["nes"].abs()).sort_values(["fdr", "strength"])
    rows = rows.drop(columns="strength")
    labels = {
        (row.gene_set, row.collection): f"{set_title(row.gene_set)} ({row.nes:+.2f})"
        for row in rows.itertuples()
    }
    gene_set, collection = third.selectbox("Gene set", list(labels), format_func=labels.__getitem__)
    left, right = st.columns([3, 2])
    with left:
        show_chart(running_sum_chart(result, vector, side, gene_set, collection, fdr))
        walk = result.running_sum(vector, side, gene_set, collection)
        leading = walk.loc[walk["leading_edge"], "metric"].abs().sort_values(ascending=False)
        st.caption(f"**Leading edge, strongest first:** {plain(', '.join(leading.index))}")
    with right:
        card = st.container()
        measures = ["correlation", "weight"][: 1 + result.alignment.is_linear]
        by = st.radio("Rank genes by", measures, format_func=str.title, horizontal=True)
        with card:
            show_chart(top_genes_chart(result, vector, side, by))
    numbers = {
        "nes": st.column_config.NumberColumn("Normalised score", format="%.2f"),
        "fdr": st.column_config.NumberColumn("FDR", format="%.2g"),
        "p": st.column_config.NumberColumn("p", format="%.2g"),
    }
    names = {"gene_set": "Gene set", "size": "Genes", "collection": "Collection"}
    shown = rows[["gene_set", *numbers, "size", "collection"]]
    st.dataframe(shown, hide_index=True, height=250, column_config={**numbers, **names})
    download_table("This vector's sets", rows, f"vector-{vector}-{side}", showing_simulated())


def predictor_genes(
    source: Cohort, target: Cohort, collections: list[str], options: EnrichmentOptions
) -> None:
    """The gene weights of the selected drug's predictor, and their enrichment."""
    method_controls()
    recipe = current_study().part(Recipe)
    with st.spinner("Training the predictor", show_time=True):
        prediction = predict_drug(source, target, recipe)
        weights = gene_weights(source, target, recipe)
    approximate = (
        " It is not linear in the genes, so these are the weights of the linear predictor that "
        "comes nearest to its scores."
    )
    st.caption(plain(prediction.description + ("" if weights.attrs["exact"] else approximate)))
    left, right = st.columns([4, 5])
    with left:
        show_chart(gene_weights_chart(weights, prediction.drug))
    with right, explained():
        card = st.container()
        test = st.radio(
            "Test", list(WEIGHT_TESTS), format_func=WEIGHT_TESTS.__getitem__, horizontal=True
        )
        with card:
            with st.spinner("Testing the gene sets", show_time=True):
                result = enrich_weights(source, target, recipe, options, collections, test)
            show_chart(weight_enrichment_chart(result))
