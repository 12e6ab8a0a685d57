"""Whatever a host does, the library stays as it was and the user learns what to fetch by hand."""

import threading
from dataclasses import replace

import pytest
from filelock import FileLock

from precise_core import Library, PreciseError, check_addresses, download
from precise_core.formats.downloads.catalogue import bundles, catalogue, find_sources, size_text
from precise_core.formats.downloads.staging import downloads_folder
from tests.downloads.published import LAYOUTS, published

CAUSES = {
    403: "403",
    404: "404",
    202: "202",
    "page": "web page",
    "cut": "connection was cut",
    "altered": "hash",
}


def stored(home):
    """Every byte of the library proper. Transfers wait in a folder of their own."""
    files = (path for path in home.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.parent != downloads_folder()}


@pytest.fixture
def own_cohort():
    return replace(Library().open("demo-trial-b"), simulated=False)


@pytest.mark.parametrize("fault", CAUSES)
@pytest.mark.parametrize("name", [name for name in LAYOUTS if name in catalogue()])
def test_a_fault_in_any_file_leaves_the_library_unchanged(
    name, fault, publish, mirror, home, own_cohort
):
    files = publish(name).values()
    Library().save(replace(own_cohort, name=name))
    before = stored(home)
    for file in files:
        if file.optional and fault in (403, 404):
            continue
        mirror.faults.clear()
        # Each resumed request gets half of the rest, so this many cuts never finish a file.
        mirror.break_for_good(file.url, fault)
        with pytest.raises(PreciseError, match=CAUSES[fault]) as refusal:
            download(name, replace=True)
        assert f"{file.file_name} from {file.url}" in str(refusal.value)
        assert stored(home) == before


@pytest.mark.parametrize("fault", [403, 404, 202, "page", "cut", "altered"])
def test_any_accession_survives_the_same_faults_with_no_recorded_hash(fault, mirror, home):
    mirror.files |= published("gse123")
    for url in mirror.files:
        mirror.faults.clear()
        mirror.break_for_good(url, fault)
        with pytest.raises(PreciseError, match="gse123 was not added"):
            download("gse123")
        assert not stored(home)
    mirror.faults.clear()
    assert download("gse123")["gse123"].startswith("Added")


def test_a_missing_series_hints_at_its_platforms(mirror):
    with pytest.raises(PreciseError, match="several platforms"):
        download("GSE55")


def test_the_shipped_hash_turns_down_other_content(mirror):
    mirror.files |= published("landmark")
    with pytest.raises(PreciseError, match="--any-version"):
        download("landmark")
    assert "not the version" in download("landmark", any_version=True)["landmark"]


def test_files_brought_by_hand_need_no_host_and_are_left_alone(publish, mirror, tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    for file in publish("tcga-brca").values():
        (folder / file.url.rpartition("/")[2]).write_bytes(mirror.files[file.url])
    download("tcga-brca", files=folder)
    assert not mirror.requests and len(list(folder.iterdir())) == 5
    assert Library().open("tcga-brca").n_samples == 13


def test_a_saved_captcha_page_is_named_as_such(publish, tmp_path):
    page = tmp_path / publish("landmark")["genes"].file_name
    page.write_text("<html>Are you human?</html>")
    with pytest.raises(PreciseError, match=r"gene_info.* cannot be used: it is a web page"):
        download("landmark", files=page)


def test_a_second_attempt_fetches_only_what_is_missing_and_then_tidies_up(publish, mirror):
    files = publish("gse6434")
    mirror.faults[files["platform"].url] = [404]
    with pytest.raises(PreciseError):
        download("gse6434")
    mirror.requests.clear()
    download("gse6434")
    assert [url for url, _ in mirror.requests] == [files["platform"].url]
    assert not list(downloads_folder().glob("G*"))


def test_one_failed_source_does_not_hold_up_the_others(publish, mirror):
    mirror.break_for_good(publish("gse6434")["expression"].url, 403)
    publish("landmark")
    with pytest.raises(PreciseError, match=r"(?s)gse6434 was not added.*landmark list"):
        download("gse6434", "landmark")


def test_a_cohort_of_the_same_name_is_never_overwritten_unasked(publish, mirror, own_cohort):
    publish("gse6434")
    mine = Library().save(replace(own_cohort, name="GSE6434"))
    assert "already" in download("gse6434")["gse6434"]
    assert Library().open("gse6434") == mine and not mirror.requests


def test_a_changed_layout_is_refused(publish, home):
    publish("gdsc", GDSC2=b"DATASET,SANGER_MODEL_ID,DRUG_ID,LN_IC50\nGDSC2,SIDM1,1,2.5\n")
    with pytest.raises(PreciseError, match="no column 'COSMIC_ID'"):
        download("gdsc")
    assert not stored(home)


def test_progress_rises_through_a_bundle(publish):
    publish("real-cohorts")
    shares = []
    report = download("real-cohorts", progress=lambda share, message: shares.append(share))
    assert list(report) == bundles()["real-cohorts"]
    assert shares[0] == 0 and shares[-1] == pytest.approx(1)
    assert shares == sorted(shares) and len(set(shares)) > 20


def test_a_second_download_waits_for_the_first(publish, mirror):
    publish("landmark")
    downloads_folder().mkdir(parents=True)
    waiting = threading.Event()
    options = {"progress": lambda share, message: "aiting" in message and waiting.set()}
    second = threading.Thread(target=download, args=["landmark"], kwargs=options)
    with FileLock(downloads_folder() / ".lock"):
        second.start()
        assert waiting.wait(30) and not mirror.requests
    second.join()
    assert len(mirror.requests) == 1


@pytest.mark.parametrize("name", ["gdcs", "GSE1/../x", "GSE", "https://example.invalid/x"])
def test_an_unknown_name_is_refused_before_anything_is_fetched(name, mirror):
    with pytest.raises(PreciseError, match="neither in the catalogue"):
        download("landmark", name)
    assert not mirror.requests


def test_a_showcase_fetches_nothing(mirror, monkeypatch):
    monkeypatch.setenv("PRECISE_SHOWCASE", "demo-lines")
    for action in (download, check_addresses):
        with pytest.raises(PreciseError, match="showcase"):
            action("landmark")
    assert not mirror.requests


def test_the_catalogue_covers_the_sources_and_says_what_each_costs_and_allows():
    sources = find_sources([*catalogue(), *bundles()])
    assert sum(source.layout == "tcga" for source in sources) == 33
    assert sum(source.trial is not None for source in sources) == 7
    for source in sources:
        assert source.terms and source.citation and size_text(source.files).endswith("B")
        assert all(file.url.startswith("https://") for file in source.files)
    names = {(file.file_name, file.url) for source in sources for file in source.files}
    assert len(dict(names)) == len(names)


def test_the_command_shows_size_terms_and_citation_before_it_fetches(precise, publish, mirror):
    publish("gse6434")
    assert "tcga-luad" in precise("download").out
    shown = precise("download", "depmap", "--dry-run").out
    assert all(text in shown for text in ("802 MB", "CC BY 4.0", "Corsello", "Model.csv from"))
    assert not mirror.requests
    out = precise("download", "gse6434").out
    assert out.index("Terms:") < out.index("Cite:") < out.index("Added gse6434: 24 tumours")


def test_the_command_names_the_file_to_fetch_by_hand(precise, mirror):
    run = precise("download", "pdxe")
    assert run.code == 1 and "MOESM10_ESM.xlsx from https://static-content" in run.err


def test_the_address_check_reports_each_file_and_stores_nothing(precise, publish, mirror, home):
    files = publish("tcga-laml")
    assert precise("check-addresses", "tcga-laml").code == 0
    mirror.break_for_good(files["mutations"].url, 403)
    mirror.break_for_good(files["samples"].url, "page")
    mirror.files[files["survival"].url] += b"\n"
    assert check_addresses("tcga-laml")["status"].tolist() == [
        "ok", "failed", "failed", "ok", "absent",
    ]  # fmt: skip
    run = precise("check-addresses", "tcga-laml")
    assert run.code == 1 and "2 of 5" in run.err and "web page" in run.out
    assert not home.exists()
