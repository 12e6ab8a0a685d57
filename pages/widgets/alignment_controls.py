"""The alignment's settings, in an expander that every page built on it shares."""

import streamlit as st

from pages.widgets.state import bound, current_cohorts, current_study, showing, update_study
from precise_core.alignment.counts import factor_stock, requested_counts, scales_genes
from precise_core.study import AlignmentOptions

KERNELS = {
    "linear": "Linear (PRECISE)",
    "rbf": "RBF (TRANSACT)",
    "laplacian": "Laplacian",
    "polynomial": "Cubic polynomial",
    "cosine": "Cosine",
}
FACTORISATIONS = {"pca": "PCA", "ica": "ICA", "nmf": "NMF (slower)"}
DEFAULTS = {name: value for name, value in AlignmentOptions.of() if name != "seed"}


def alignment_controls(options: AlignmentOptions | None = None) -> None:
    """`options` are the settings in force, where a method overrides some of the Study's."""
    study = current_study()
    options = options or study
    with st.expander("Alignment settings", icon=":material/tune:", key="alignment_settings"):
        _count_sliders(options)
        _variants(options)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.toggle(
                "Give every gene the same variance",
                help="Off in PRECISE, so that variable genes count for more. On in TRANSACT.",
                **bound("scale_genes", scales_genes(options)),
            )
            st.space("stretch")
            st.button(
                "Back to the published settings",
                type="tertiary",
                icon=":material/undo:",
                disabled=all(getattr(study, name) == value for name, value in DEFAULTS.items()),
                on_click=_restore_defaults,
            )


def _restore_defaults() -> None:
    update_study(**DEFAULTS)


def _count_sliders(options: AlignmentOptions) -> None:
    asked = requested_counts(options)
    most = max(factor_stock(options.kernel), *asked)
    source_room, target_room = (
        max(min(cohort.n_samples - 1, most), 2) for cohort in current_cohorts()
    )
    used = asked.within(source_room, target_room)

    def set_source_factors(count: int) -> None:
        """The target's count follows only while the two are the same."""
        follows = asked.source_factors == asked.target_factors
        update_study(n_factors=count, n_target_factors=None if follows else asked.target_factors)

    left, middle, right = st.columns(3)
    left.slider(
        "Source factors",
        1,
        source_room,
        help="A factor is a pattern of genes that rise and fall together, found in one cohort.",
        **showing("study_n_factors", used.source_factors, set_source_factors),
    )
    middle.slider(
        "Target factors",
        1,
        target_room,
        help="A cohort has at most one factor fewer than it has samples.",
        **bound("n_target_factors", used.target_factors),
    )
    right.slider(
        "Vectors",
        1,
        max(min(used.source_factors, used.target_factors), 2),
        help="A vector pairs a blend of source factors with the most similar blend of target "
        "factors. Predictors use this many of the best pairs.",
        **bound("n_vectors", used.vectors),
    )


def _variants(options: AlignmentOptions) -> None:
    def set_kernel(kernel: str) -> None:
        unfit = kernel != "linear" and options.factorisation == "nmf"
        factorisation = "pca" if unfit else options.factorisation
        update_study(kernel=kernel, gamma=None, factorisation=factorisation)

    left, middle, right = st.columns(3)
    left.selectbox(
        "Kernel",
        list(KERNELS),
        format_func=KERNELS.__getitem__,
        help="How alike two samples are. Any but the linear one also finds curved patterns.",
        **showing("study_kernel", options.kernel, set_kernel),
    )
    usable = ("pca", "ica", options.factorisation)
    middle.selectbox(
        "Factors from",
        [name for name in FACTORISATIONS if options.kernel == "linear" or name in usable],
        format_func=FACTORISATIONS.__getitem__,
        help="ICA turns the principal components within their own space: the factors change, "
        "while the vectors and the predictions do not.",
        **bound("factorisation", options.factorisation),
    )
    right.number_input(
        "Gamma",
        min_value=0.0,
        value=None,
        step=1e-5,
        format="%g",
        placeholder="Suited to the genes",
        disabled=options.kernel in ("linear", "cosine"),
        help="The kernel's sharpness. Leave it empty for the published value, rescaled.",
        **bound("gamma", options.gamma, lambda gamma: gamma or None),
    )
