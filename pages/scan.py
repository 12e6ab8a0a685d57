"""Does the result depend on the pipeline?"""

import streamlit as st

from pages.widgets.display import explained, page_header, plain
from pages.widgets.outcome_picker import outcome_picker, record_attempt
from pages.widgets.scan_grid import grid_controls
from pages.widgets.scan_results import show_results
from pages.widgets.scan_run import follow_scan, study_scan
from pages.widgets.state import current_cohorts
from precise_core.workflows.scan import find_scan, other_drug_warning

REFRESH_SECONDS = 2

page_header("Scan", "Does the result depend on the pipeline?")
outcome = outcome_picker(needs_responders=True)
grid_controls()
scan = study_scan()
if outcome is None:
    st.info("A scan scores every pipeline by its AUC, so it needs responders and non-responders.")
else:
    source, target = current_cohorts()
    if warning := other_drug_warning(source, scan, outcome):
        st.warning(plain(warning), icon=":material/error:")
    shown, is_filling = follow_scan(scan)

    @st.fragment(run_every=REFRESH_SECONDS if is_filling else None)
    def results() -> None:
        with explained():
            if shown and outcome:
                result = find_scan(source, target, scan.about.setting, shown)
                if result.has_predictions.any():
                    record_attempt(scan=shown, outcome=outcome)
                show_results(result, target, outcome)

    results()
