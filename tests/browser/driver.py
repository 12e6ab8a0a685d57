"""A real server and a real Chromium, for the tests, the screenshots and the timing table."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
IDLE = """() => document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
    && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(chart => chart.querySelector('.main-svg'))"""


def find_chromium():
    names = [os.environ.get("PRECISE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


@contextmanager
def serve(home, *options, command=(sys.executable, "-m", "precise_core"), env=None, cwd=None):
    """Yield the process of `precise app` on a free port, with its address as `.url`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [*command, "--port", str(port), "--no-browser", *options],
        env={**os.environ, "PRECISE_HOME": str(home), **(env or {})},
        stdout=subprocess.DEVNULL,
        cwd=cwd,
    )
    server.url = f"http://127.0.0.1:{port}"
    try:
        _wait_until_up(server)
        yield server
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(5)
        server.kill()


def _wait_until_up(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(2400):
        assert server.poll() is None, "the server stopped"
        with suppress(OSError), direct.open(f"{server.url}/_stcore/health"):
            return
        time.sleep(0.05)
    raise TimeoutError("the server did not come up")


class Dashboard:
    """One visitor. `.page` is Playwright's, and `.outside` lists requests to any other server."""

    def __init__(self, browser, url, dark=False, width=1280, height=720):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()
        self.outside = []
        self.page.on("request", self._note_request)

    def _note_request(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.netloc != urlsplit(self.url).netloc:
            self.outside.append(request.url)

    def open(self, link=""):
        self.page.goto(f"{self.url}/{link}")
        return self.settle()

    def settle(self):
        """Wait until the page has stayed finished and drawn for a moment."""
        while True:
            self.page.wait_for_function(IDLE)
            self.page.wait_for_timeout(400)
            if self.page.evaluate(f"Boolean(({IDLE})())"):
                return self

    def go_to(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        return self.settle()

    def click(self, text):
        self.page.get_by_text(text, exact=True).first.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option").filter(has_text=option).first.click()
        return self.settle()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def n_charts(self):
        return self.page.get_by_test_id("stPlotlyChart").count()

    @property
    def crashed(self):
        return self.page.get_by_test_id("stException").count() > 0

    def screenshot(self, path):
        """The whole page, which scrolls inside a window-high container."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({**size, "height": max(height, size["height"])})
        self.page.mouse.move(0, 0)
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(size)
