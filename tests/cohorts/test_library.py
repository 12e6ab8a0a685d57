import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from precise_core import Library, PreciseError
from precise_core.cohorts.gene_sets import gene_sets, stored_gene_list

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "library"

# Dies without any clean-up at the nth file that a save has written.
KILLED_SAVE = """
import os, sys
from dataclasses import replace
from precise_core import Library
remaining = iter(range(int(sys.argv[2]), -1, -1))
os.fsync = lambda descriptor: next(remaining) or os._exit(9)
Library().save(replace(Library().open("demo-lines"), name=sys.argv[1]), replace=True)
"""


def named(name, original="demo-pdx"):
    return replace(Library().open(original), name=name)


def test_a_cohort_comes_back_whole_and_memory_mapped():
    Library().save(named("Mine", "demo-lines"))
    opened = Library().open("mine")
    assert opened == named("Mine", "demo-lines")
    assert isinstance(opened.values.base, np.memmap)


def test_a_library_in_format_1_opens(home):
    shutil.copytree(FORMAT_1, home)
    tiny = Library().open("tiny")
    assert (tiny.kind, tiny.scale, tiny.notes) == ("cell-line", "counts", ("A note.",))
    assert list(tiny.genes) == ["EGFR", "ERBB2", "MYC", "TP53"]
    assert tiny.values[0, 1] - tiny.values[0, 0] == pytest.approx(1, abs=1e-4)
    assert tiny.samples["age"].dropna().to_dict() == {"SIM-1": 50.5, "SIM-3": 61}
    assert tiny.count_reference.counts.sum() in (100, 200)
    assert tiny.outcomes[0].drug == "Transferin"
    response = tiny.responses.select("SIM-101")
    assert (response.values.tolist(), response.share_beyond_dose) == ([-1, 0.5, 2], 1 / 3)
    assert gene_sets("mine") == {"PAIR": ("EGFR", "ERBB2")}
    assert stored_gene_list("landmark") == ("EGFR", "MYC")


def test_replace_rename_and_delete():
    library = Library()
    library.save(named("a"))
    library.save(named("b"))
    with pytest.raises(PreciseError, match="already has"):
        library.rename("a", "B")
    library.open("a")
    library.save(named("A", "demo-trial-b"), replace=True)
    assert library.open("a").n_samples == 24
    library.rename("a", "c")
    library.delete("b")
    assert [name for name in library.names() if "demo" not in name] == ["c"]
    with pytest.raises(PreciseError, match="no cohort called 'b'"):
        library.open("b")


@pytest.mark.parametrize("name", ["../up", "", "a/b", ".hidden", "NUL", "demo-lines", "x" * 99])
def test_unsafe_names_are_refused(name, home):
    with pytest.raises(PreciseError, match="name"):
        Library().save(named(name), replace=True)
    assert not list(home.parent.rglob("*.npy"))


def test_of_two_imports_of_one_name_exactly_one_wins():
    rivals = [named("same"), named("same", "demo-lines")]
    with ThreadPoolExecutor() as pool:
        saves = [pool.submit(Library().save, cohort) for cohort in rivals]
    (winner,) = [save.result() for save in saves if not save.exception()]
    (refusal,) = [save.exception() for save in saves if save.exception()]
    assert "already has" in str(refusal)
    assert Library().open("same") == winner


@pytest.mark.parametrize(("name", "nth_file"), [("kept", 1), ("kept", 6), ("new", 3)])
def test_a_killed_save_loses_nothing_and_can_be_repeated(name, nth_file, home):
    Library().save(named("kept"))
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, name, str(nth_file)]).returncode == 9
    assert Library().open("kept") == named("kept")
    assert "new" not in Library().names()
    assert Library().save(named(name, "demo-lines"), replace=True) == named(name, "demo-lines")
    assert len(list((home / "cohorts" / name).iterdir())) == 7


def test_a_full_disk_changes_nothing(home, monkeypatch):
    Library().save(named("kept"))
    before = set(home.rglob("*"))

    def full_after_a_little(descriptor):
        if os.fstat(descriptor).st_size > 100_000:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_after_a_little)
    with pytest.raises(PreciseError, match=r"No space left.*free space"):
        Library().save(named("kept", "demo-lines"), replace=True)
    assert set(home.rglob("*")) == before
    assert Library().open("kept") == named("kept")


@pytest.mark.parametrize("part", ["expression", "samples", "responses", "description", "manifest"])
def test_damage_is_reported_even_after_the_cohort_was_open(part, home):
    Library().save(named("hurt"))
    (path,) = (home / "cohorts" / "hurt").glob(f"{part}*")
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xff\x00\xff")
    os.utime(path, (0, 0))
    with pytest.raises(PreciseError, match=r"damaged.*import it again"):
        Library().open("hurt")
    assert "hurt" in Library().summaries().index
    Library().delete("hurt")


def test_a_newer_format_asks_for_an_upgrade(home):
    Library().save(named("future"))
    (home / "cohorts/future/manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(PreciseError, match="Upgrade"):
        Library().open("future")


def test_a_showcase_shows_only_its_cohorts_and_changes_nothing(monkeypatch):
    Library().save(named("private"))
    public = Library().save(named("public"))
    monkeypatch.setenv("PRECISE_SHOWCASE", "public")
    assert Library().names() == ["public"]
    with pytest.raises(PreciseError, match="no cohort called") as refusal:
        Library().open("privat")
    assert "private" not in str(refusal.value)
    for change in (lambda: Library().delete("public"), lambda: Library().save(public, True)):
        with pytest.raises(PreciseError, match="switched off"):
            change()
