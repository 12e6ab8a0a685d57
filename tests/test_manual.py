"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import subprocess
import sys
from importlib import import_module

import pytest

from precise_core.resources import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_A_SERVER = ("app", "download", "check-addresses")


def name(page):
    return str(page.relative_to(ROOT))


def commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        line = line.removeprefix("$ ")
        if line.startswith("precise "):
            words = shlex.split(line, comments=True)[1:]
            if words and words[0] not in NEEDS_A_SERVER and not words[0].startswith("-"):
                yield words


def has_examples(page):
    fences = FENCE.findall(page.read_text("utf-8"))
    return any(language == "python" or any(commands(block)) for language, block in fences)


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=name)
def test_examples_run(page, tmp_path):
    """In a process of their own, since some register steps and models."""
    steps = ["from precise_core.cli import cli"]
    for language, block in FENCE.findall(page.read_text("utf-8")):
        if language == "python":
            steps.append(block)
        else:
            steps += [f"assert not cli({c!r}, standalone_mode=False)" for c in commands(block)]
    (tmp_path / "examples.py").write_text("\n".join(steps), "utf-8")
    run = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_command_and_export():
    import precise_core
    from precise_core.cli import cli

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = [f"precise {command.name}" for command in cli.registered_commands]
    names += [name for name in precise_core.__all__ if getattr(precise_core, name)]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []


@pytest.mark.parametrize(
    "path",
    [
        path
        for path in sorted(ROOT.glob("precise_core/**/*.py"))
        if ">>> " in path.read_text("utf-8")
    ],
    ids=name,
)
def test_docstring_examples_hold(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    assert doctest.testmod(module).failed == 0
