"""Which part of the grid to scan."""

from functools import partial

import streamlit as st

from pages.widgets.display import explained
from pages.widgets.method_controls import response_controls
from pages.widgets.scan_run import study_grid
from pages.widgets.state import bound, current_cohorts, current_study, showing, update_study
from precise_core.pipelines.steps import CHOICES, PAPER_CHOICES, STAGES, label_of
from precise_core.scan.grid import PRESETS, pipelines_of
from precise_core.study import ScanGrid

PRESET_LABELS = {
    "guideline": "Guideline",
    "quick": "Quick look",
    "no-forests": "All but forests",
    "everything": "Everything",
}
PRESETS_HELP = (
    "Guideline: landmark genes, PCA and linear regression, as the FORESEE paper recommends. "
    "Quick look: every step, with linear and ridge regression. Everything: the paper's whole grid."
)


def grid_controls() -> None:
    grid = study_grid()
    presets = {
        name: preset.change(with_precise=grid.with_precise) for name, preset in PRESETS.items()
    }
    current = next((name for name, preset in presets.items() if preset == grid), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Pipelines",
            list(presets),
            format_func=lambda name: (
                f"{PRESET_LABELS[name]} ({len(pipelines_of(presets[name])):,})"
            ),
            help=PRESETS_HELP,
            **showing(
                "scan_preset", current, lambda name: update_study(scan=presets.get(name, grid))
            ),
        )
        with st.popover("Choose steps", icon=":material/tune:"), st.container(width=560):
            _steps(grid)
            with explained():
                response_controls(current_study().change(method="pipeline"), current_cohorts()[0])
            st.caption("To learn from one tissue, subset the source in the sidebar.")


def _steps(grid: ScanGrid) -> None:
    for stage, title in STAGES.items():
        chosen = list(getattr(grid, stage))
        st.multiselect(
            title,
            list(dict.fromkeys([*CHOICES[stage], *chosen])),
            format_func=partial(label_of, stage),
            placeholder=f"All {len(PAPER_CHOICES[stage])} of the paper's",
            **showing(f"scan_{stage}", chosen, partial(_choose, stage)),
        )
    st.toggle(
        "Add PRECISE as a feature preprocessor",
        help="Its consensus features, beside the paper's four choices.",
        **bound("scan", grid.with_precise, lambda on: study_grid().change(with_precise=on)),
    )


def _choose(stage: str, names: list[str]) -> None:
    update_study(scan=study_grid().change(**{stage: names}))
