import os
import shutil

import pytest

from tests.browser.driver import Dashboard, chromium, find_chromium, serve


@pytest.fixture(scope="session")
def browser(unavailable):
    if not find_chromium():
        unavailable("needs Chromium on PATH, or its path in PRECISE_CHROMIUM")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Open a new visitor's browser on a server. Each must end with no crash or outside request."""
    visitors = []

    def new_visitor(server, **options):
        visitors.append(Dashboard(browser, server.url, **options))
        return visitors[-1]

    yield new_visitor
    faults = [(v.crashed, v.outside) for v in visitors if v.crashed or v.outside]
    for visitor in visitors:
        visitor.context.close()
    assert not faults


@pytest.fixture(scope="session")
def demo_server(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("demo-server")) as server:
        yield server


@pytest.fixture(scope="session")
def real_server(browser, real_home, tmp_path_factory):
    home = tmp_path_factory.mktemp("real-server")
    shutil.copytree(real_home, home, copy_function=os.link, dirs_exist_ok=True)
    with serve(home) as server:
        yield server


@pytest.fixture
def dashboard(visit, demo_server):
    """A visitor to a server with only the simulated study."""
    return visit(demo_server)


@pytest.fixture
def real_dashboard(visit, real_server):
    """A visitor to a server that also has the real cohorts."""
    return visit(real_server)
