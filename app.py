"""The dashboard's shell: navigation, and the sidebar that every page shares."""

from collections.abc import Callable

import streamlit as st
from streamlit import net_util

from pages.widgets.start_up import load_core, loading_the_core, shell_html
from precise_core.resources import DATA, ROOT

PAGES = (
    "overview",
    "data",
    "alignment",
    "interpolation",
    "biology",
    "prediction",
    "scan",
    "robustness",
    "patient",
)


def main() -> None:
    # A local icon, because Streamlit fetches its own from the internet.
    st.set_page_config("PRECISE Explorer", str(DATA / "brand" / "icon.svg"), layout="wide")
    st.logo(str(DATA / "brand" / "logo.svg"), size="large")
    pages = [
        st.Page(ROOT / "pages" / f"{name}.py", title=name.title(), default=name == PAGES[0])
        for name in PAGES
    ]
    show(st.navigation(pages, position="top").run)


def show(page: Callable[[], object]) -> None:
    controls = st.sidebar.container()
    st.sidebar.html(shell_html(), unsafe_allow_javascript=True)
    load_core()

    from pages.widgets.display import explained
    from pages.widgets.sidebar import sidebar
    from pages.widgets.state import write_link

    sidebar(controls)
    write_link()
    with explained():
        page()


# Streamlit would otherwise ask a web service for this machine's address whenever a foreign site
# tries to connect, and has no option to stop that.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

# With a plain script, a cold link to a page would run that page without this shell.
app = st.App(main, lifespan=loading_the_core)
