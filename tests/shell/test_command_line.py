import subprocess
import sys

import pytest


def test_help_loads_no_numerical_library():
    script = "import sys, precise_core.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_list_labels_the_simulated_cohorts(precise):
    rows = [line for line in precise("list").out.splitlines() if "demo-" in line]
    assert len(rows) == 5
    assert all("simulated" in row for row in rows)
    assert "Transferin" in precise("list", "demo-lines").out


@pytest.mark.parametrize("address", ["0.0.0.0", "::"])
def test_the_library_is_not_served_beyond_loopback(precise, monkeypatch, address):
    monkeypatch.setattr("streamlit.web.cli.main", lambda: pytest.fail("it began to serve"))
    run = precise("app", "--address", address)
    assert run.code == 1
    assert "ssh -L" in run.err


def test_an_error_is_one_line_with_a_remedy(precise):
    run = precise("list", "demo-line")
    assert run.code == 1
    assert run.err.count("\n") == 1
    assert "Did you mean demo-lines" in run.err
