"""Where do the two meet?"""

import streamlit as st

from pages.widgets.alignment_controls import alignment_controls
from pages.widgets.display import in_pairs, page_header, plain, show_chart
from pages.widgets.progress import progress_bar
from pages.widgets.state import current_cohorts, current_study
from precise_core.alignment.align import Alignment, align_cohorts
from precise_core.alignment.interpolation import TAU_GRID
from precise_core.cohorts.cohort import Cohort
from precise_core.figures import interpolation as figures


@st.fragment
def walk_the_path(source: Cohort, target: Cohort, alignment: Alignment) -> None:
    pair, position, back = st.columns([3, 5, 2], vertical_alignment="center", gap="medium")
    vector = pair.selectbox(
        "Pair of vectors",
        range(alignment.counts.vectors),
        format_func=lambda n: f"{n + 1} (similarity {alignment.similarities[n]:.2f})",
        # Without a key each alignment would get a new widget, which Streamlit never lets go of.
        key="interpolation_vector",
    )
    consensus = float(alignment.tau[vector])
    # A key of its own for each path, so that the slider starts at that path's consensus.
    key = f"tau_{vector}_{alignment.similarities[vector]}"
    st.session_state.setdefault(key, consensus)
    tau = position.slider(
        "Position, from the source's vector (0) to the target's (1)", 0.0, 1.0, step=0.01, key=key
    )
    step = int(abs(TAU_GRID - tau).argmin())
    back.button(
        "Go to the consensus",
        disabled=bool(TAU_GRID[step] == consensus),
        on_click=lambda: st.session_state.update({key: consensus}),
    )
    traces = figures.traces_chart(alignment, vector, step)
    in_pairs([traces, figures.distributions_chart(source, target, alignment, vector, step)])


page_header("Interpolation", "Where do the models and the tumours meet?")
source, target = current_cohorts()
finding, settings = st.container(), st.container()
with settings:
    alignment_controls()

with finding:
    with progress_bar() as progress:
        alignment = align_cohorts(source, target, current_study(), progress)
    walk_the_path(source, target, alignment)
    show_chart(figures.consensus_chart(alignment))
    if alignment.notes:
        st.info(plain(" ".join(alignment.notes)), icon=":material/info:")
