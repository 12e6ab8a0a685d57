"""Installed outside the checkout, `precise` opens the same dashboard."""

import subprocess
import sys
import sysconfig
import venv

import pytest

from precise_core.resources import ROOT
from tests.browser.driver import serve

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


@pytest.mark.skipif(sys.platform == "win32", reason="expects the POSIX layout of an environment")
@pytest.mark.parametrize("origin", ["checkout", "git"])
def test_an_installed_wheel_opens_the_dashboard(origin, tmp_path, home, visit, unavailable):
    if origin == "git" and not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    project = f"git+{ROOT.as_uri()}" if origin == "git" else ROOT
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, project], check=True)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env" / "bin" / "python"
    (wheel,) = tmp_path.glob("precise_explorer-*.whl")
    subprocess.run([*PIP, "--python", python, "install", *OFFLINE, wheel], check=True)
    # Borrow the dependencies. The checkout's own path file is not read from there.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    where = "from precise_core.resources import ROOT; print(ROOT)"
    root = subprocess.check_output([python, "-c", where], cwd=tmp_path, text=True).strip()
    assert root == str(packages / "precise_explorer")
    assert (packages / "precise_explorer" / ".streamlit" / "config.toml").is_file()
    with serve(home, command=[python.with_name("precise")], cwd=tmp_path) as server:
        visitor = visit(server).open("alignment")
        assert visitor.n_charts >= 1
        assert "Simulated data" in visitor.text
