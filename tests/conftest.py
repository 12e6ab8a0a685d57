import os
import shutil
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from precise_core.cli import main
from precise_core.jobs import running_jobs
from precise_core.study import Study

TESTS = Path(__file__).parent
REAL_KINDS = {"gdsc": "cell-line", "ccle": "cell-line", "pdxe": "pdx"}


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of something, except in CI, where everything must be there."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip


@pytest.fixture(scope="session", autouse=True)
def never_the_users_library_or_a_real_host(tmp_path_factory):
    os.environ["PRECISE_HOME"] = str(tmp_path_factory.mktemp("home"))
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        os.environ["PRECISE_MIRROR"] = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty library for each test."""
    monkeypatch.setenv("PRECISE_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    for job in running_jobs():
        job.cancel()


@pytest.fixture(scope="session")
def oracle():
    return lambda name, index_col=0: pd.read_csv(
        TESTS / "oracles" / f"{name}.csv.gz", index_col=index_col
    )


@pytest.fixture(scope="session")
def shared(unavailable):
    folder = os.environ.get("PRECISE_TEST_DATA")
    if not folder or not Path(folder, "cohorts").is_dir():
        unavailable("needs the real cohorts, which cannot be shipped: set PRECISE_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_home(shared, tmp_path_factory):
    """A library with every real cohort, imported once for all workers. Copy it before writing."""
    from precise_core.formats.importer import import_cohort, import_genes

    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "real-home"
    with FileLock(f"{home}.lock"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRECISE_HOME", str(home))
        if not (home / "genes").exists():
            for folder in sorted(path.parent for path in shared.glob("cohorts/*/samples.csv")):
                import_cohort(
                    folder.name,
                    REAL_KINDS.get(folder.name, "tumour"),
                    folder / "expression.tsv.gz",
                    samples=folder / "samples.csv",
                    response=next(folder.glob("response.*"), None),
                    drugs=next(folder.glob("drugs.*"), None),
                    scale="as-is" if folder.name == "gse9782" else None,
                )
            import_genes("landmark", shared / "cohorts" / "l1000_landmarks.txt")
    return home


@pytest.fixture
def real_library(real_home, home):
    """This test's library, holding the real cohorts under their folder names."""
    from precise_core.cohorts.library import Library

    shutil.copytree(real_home, home, copy_function=os.link, dirs_exist_ok=True)
    return Library()


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def precise(capsys):
    """Run the command line in this process: `precise("list").out`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run


def _one_page(name):
    import runpy

    from app import show
    from precise_core.resources import ROOT

    show(lambda: runpy.run_path(str(ROOT / "pages" / f"{name}.py")))


@pytest.fixture
def open_page(monkeypatch):
    """A page with the sidebar, without a browser: `open_page("scan", target="demo-trial-a")`."""
    from streamlit.testing.v1 import AppTest

    # AppTest leaves its script as `__main__`, which later worker processes would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # There is no navigation.

    def run(name, **study_fields):
        page = AppTest.from_function(_one_page, args=(name,), default_timeout=120)
        page.session_state["study"] = Study.of(**study_fields)
        page.run()
        assert not page.exception, page.exception[0]
        return page

    return run


@pytest.fixture
def hostile():
    """A stored source and trial whose drug, samples and groups are named in markup and formulas."""
    from dataclasses import replace

    from precise_core import Library, Responses

    library, drug = Library(), '=1+1 <img src=x onerror="window.hacked=1"> **b** {{7*7}}'
    lines, trial = library.open("demo-lines"), library.open("demo-trial-a")
    table = lines.responses.table.astype({"drug": str}).replace({"drug": {"Transferin": drug}})
    responses = Responses.from_table(table, lines.responses.measures)
    library.save(replace(lines, name="lines", responses=responses))
    ids = [f"@SUM({n})</script><script>window.hacked=1</script>" for n in range(trial.n_samples)]
    samples = trial.samples.assign(drug=drug).set_axis(pd.Index(ids, name="sample"))
    library.save(replace(trial, name="trial", samples=samples, outcomes=()))
    return Study(source="lines", target="trial", drug=drug)
