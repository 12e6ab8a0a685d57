"""Every page, tab and main control in Chromium, on 24, 1,097 and 12,000 tumours.

    python -m benchmarks.page_timings [pages] [memory]

A time runs from the click to the last change in the page, so it includes drawing, without a GPU
and on the server's own cores. See sized_library.py for the data.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.sized_library import SOURCE, TARGETS, Target, sized_library
from tests.browser.driver import Dashboard, chromium, serve

WATCH = """
for (const kind of ["pointerdown", "keydown"])
    addEventListener(kind, () => window.acted = performance.now(), true);
new MutationObserver((changes) => {
    if (changes.some((change) => change.target.closest?.("[data-testid=stMain]")))
        window.changed = performance.now();
}).observe(document, {subtree: true, childList: true});
"""
GUIDELINE = {"genes": ["landmarkgenes"], "features": ["pca"], "model": ["linear"]}
TABS = {
    "Data": [],
    "Alignment": ["Variance explained", "Samples before and after", "Compare sources"],
    "Interpolation": [],
    "Biology": ["One vector", "The drug's predictor"],
    "Prediction": ["Biomarkers", "Survival", "Added value", "Methods", "All drugs"],
    "Scan": [],
    "Robustness": [],
    "Patient": ["Similar models and genes", "Every drug"],
    "Overview": [],
}
CHANGES = 500
BARE_APP = "import streamlit as st; st.plotly_chart({'data': [{'y': [1, 2]}]})"
BARE_SERVER = (
    "import runpy, sys; sys.argv[1:] = ['run', sys.argv[1], '--server.port', sys.argv[3], "
    "'--server.address=127.0.0.1', '--server.headless=true', '--browser.gatherUsageStats=false'];"
    "runpy.run_module('streamlit', run_name='__main__')"
)


def link(target: Target) -> str:
    fields = f"?source={SOURCE}&target={target.name}&drug={target.drug}"
    marker = {"column": target.outcome, "responders": ["positive"], "non_responders": ["negative"]}
    outcome = f"&outcome={json.dumps(marker)}" * (target.outcome != "responder")
    return f"{fields}{outcome}&scan={json.dumps(GUIDELINE)}"


def timed(dashboard: Dashboard, act: Callable[[], object]) -> float:
    act()
    dashboard.settle()
    assert not dashboard.crashed
    return dashboard.page.evaluate("window.changed - window.acted") / 1000


def controls(d: Dashboard, again: int) -> dict[str, float]:
    """Each gets a value that it has not had, so that no result is cached."""

    def slide(name: str) -> float:
        return timed(d, lambda: d.page.get_by_role("slider", name=name).press("ArrowLeft"))

    times = {"Control: drug": timed(d, lambda: d.choose("Drug", ["Afatinib", "Cisplatin"][again]))}
    d.go_to("Alignment").click("Alignment settings")
    times |= {"Control: factors": slide("Source factors"), "Control: vectors": slide("Vectors")}
    d.go_to("Interpolation")
    path = d.page.get_by_role("slider").first
    path.press("Home")
    d.settle()
    times["Control: position on the path"] = timed(d, lambda: path.press("PageUp"))
    samples = d.go_to("Patient").page.get_by_role("combobox", name="Sample").first
    samples.click()
    options = d.page.get_by_role("option")
    times["Control: sample"] = timed(d, options.nth(2 + again).click)
    d.go_to("Overview")
    return times


def tour(d: Dashboard) -> dict[str, float]:
    times = {}
    for page, tabs in TABS.items():
        times[page] = timed(d, lambda page=page: d.go_to(page))
        for tab in tabs:
            times[f"{page}: {tab}"] = timed(
                d, d.page.get_by_role("tab", name=tab, exact=True).click
            )
    return times


def first_figure(d: Dashboard, path: str, start: float) -> str:
    d.page.goto(f"{d.url}/{path}")
    d.page.locator(".main-svg").first.wait_for()
    return f"{time.perf_counter() - start:.1f}"


def bare_streamlit(browser: Browser, home: Path) -> str:
    (home / "bare.py").write_text(BARE_APP)
    start = time.perf_counter()
    with serve(home, command=[sys.executable, "-c", BARE_SERVER, home / "bare.py"]) as server:
        visitor = Dashboard(browser, server.url)
        seconds = first_figure(visitor, "", start)
        visitor.context.close()
        return seconds


def pages(home: Path) -> None:
    columns = {}
    with chromium() as browser:
        print(f"A bare Streamlit app's first figure: {bare_streamlit(browser, home)} s\n")
        for size, target in TARGETS.items():
            start = time.perf_counter()
            with serve(home) as server:
                d = Dashboard(browser, server.url)
                d.context.set_default_timeout(300_000)
                d.page.add_init_script(WATCH)
                cells = {"Start to first figure": first_figure(d, link(target), start)}
                d.settle()
                first, second = tour(d), tour(d)
                first, second = first | controls(d, 0), second | controls(d, 1)
                cells |= {name: f"{first[name]:.1f} / {second[name]:.1f}" for name in first}
                memory = psutil.Process(server.pid).memory_info().rss / 1e9
                columns[size] = cells | {"Server memory at the end (GB)": f"{memory:.1f}"}
                d.context.close()
    print(f"| First time / again (s) | {' | '.join(columns)} |\n|---|---|---|---|")
    for name in cells | columns[size]:
        print(f"| {name} | {' | '.join(column[name] for column in columns.values())} |")


def memory(home: Path) -> None:
    """Each change is to a pair of counts that has not been seen."""
    with chromium() as browser, serve(home) as server:
        d = Dashboard(browser, server.url).open(f"interpolation{link(TARGETS['1,097'])}")
        d.click("Alignment settings")
        for change in range(CHANGES + 1):
            if change % 100 == 0:
                held = psutil.Process(server.pid).memory_info().rss / 1e6
                print(f"After {change} changes: {held:.0f} MB", flush=True)
            sweep, step = divmod(change, 26)
            name = "Vectors" if step < 25 else "Source factors"
            key = "ArrowRight" if step < 25 and sweep % 2 else "ArrowLeft"
            before = d.page.url
            d.page.get_by_role("slider", name=name).press(key)
            d.page.wait_for_function("before => location.href != before", arg=before)
            d.page.wait_for_selector("[data-test-script-state=notRunning]")


if __name__ == "__main__":
    with sized_library() as scratch:
        for part in (pages, memory):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(scratch)
