"""Each downloader, against a loopback mirror with invented files in its source's layout."""

import gzip

import numpy as np
import pandas as pd
import pytest

from precise_core import Library, PreciseError, download
from precise_core.cohorts.gene_sets import gene_sets, stored_gene_list
from precise_core.evidence.outcomes import default_outcome
from precise_core.formats.downloads.catalogue import catalogue, platform_file
from tests.downloads import published as files


@pytest.fixture
def fetched(publish):
    def run(name, served=None, **options):
        publish(name, **served or {})
        download(name, **options)
        return Library().open(name)

    return run


def test_gdsc_has_both_screens_under_cosmic_ids_and_symbols(fetched):
    gdsc = fetched("gdsc")
    expected = files.log_values([*files.GDSC_LINES, files.GDSC_LINES[0]]).T
    np.testing.assert_allclose(gdsc.expression[expected.columns], expected, atol=1e-5)
    assert gdsc.kind == "cell-line" and gdsc.patients.nunique() == 30 == gdsc.n_samples - 1
    assert gdsc.samples.loc["900001", ["tissue", "tcga_type"]].tolist() == ["skin", "SKCM"]
    responses = gdsc.responses
    assert [measure.name for measure in responses.measures] == ["ln_ic50", "auc"]
    assert set(responses.screens("Taxotere").index) == {"GDSC1", "GDSC2 #1007", "GDSC2 #1819"}
    lapatinib = responses.select("Lapatinib")
    assert lapatinib.values["900005"] == pytest.approx(-1) and lapatinib.share_beyond_dose > 0
    assert "Iorio" in gdsc.origin and "research and teaching" in gdsc.origin


def test_gdsc_reads_the_real_workbook_and_compound_list(fetched, shared):
    folder = shared / "formats" / "gdsc"
    lines = pd.read_excel(folder / "Cell_Lines_Details.xlsx", engine="calamine").head(30)
    real = {role: files.gdsc()[role] for role in ("GDSC1", "GDSC2")}
    real["expression"] = gzip.decompress(files.gdsc()["expression"])
    for invented, cosmic in zip(files.GDSC_LINES, lines["COSMIC identifier"], strict=True):
        real = {k: v.replace(invented.encode(), b"%d" % cosmic) for k, v in real.items()}
    real["expression"] = gzip.compress(real["expression"])
    real["samples"] = (folder / "Cell_Lines_Details.xlsx").read_bytes()
    real["drugs"] = (folder / "screened_compounds_rel_8.4.csv").read_bytes()
    gdsc = fetched("gdsc", real)
    assert gdsc.samples["name"].head(30).tolist() == lines["Sample Name"].astype(str).tolist()
    assert {"tissue", "subtissue", "tcga_type", "msi", "medium"} <= set(gdsc.samples)
    assert gdsc.responses.find_drug("Tykerb") == "Lapatinib"


def test_depmap_prefers_the_repeat_screen_and_drops_wild_fits(fetched):
    depmap = fetched("depmap")
    assert depmap.scale == "log2" and set(depmap.genes) == set(files.genes()["symbol"])
    assert depmap.samples["tissue"].head(2).tolist() == ["Breast", "Skin"]
    assert depmap.patients.nunique() == 11
    assert depmap.samples["BRAF_mutation"].head(5).fillna("?").tolist() == [
        "WT", "mutant", "mutant", "WT", "?",
    ]  # fmt: skip
    auc = depmap.responses.select("lapatinib", measure="auc")
    assert auc.screen == "MTS010" and set(auc.values) == {0.4}
    assert list(auc.values.index) == files.DEPMAP_MODELS[:11]
    assert depmap.responses.select("erlotinib").values.tolist() == pytest.approx([1, 1, 1])
    assert any("only an AUC: 16 of 22." in note for note in depmap.notes)


def test_pdxe_names_its_drugs_and_leaves_untreated_models_without_a_tissue(fetched):
    pdxe = fetched("pdxe")
    expected = files.log_values(files.PDX_MODELS).T
    np.testing.assert_allclose(pdxe.expression[expected.columns], expected, atol=0.01)
    drugs = {"alpelisib", "fluorouracil", "figitumumab", "alpelisib + ribociclib"}
    assert set(pdxe.responses.drugs.index) == drugs
    response = pdxe.responses.select("BYL719")
    assert (response.measure.name, response.measure.sign) == ("best_avg_response", -1)
    assert response.values["X-1001"] == -10
    assert set(pdxe.responses.select("5FU", measure="response_category").values) == {3}
    assert pdxe.samples["tissue"].iloc[[1, 6]].fillna("?").tolist() == ["skin", "?"]


def test_a_gene_turned_into_an_ambiguous_date_is_left_out_and_counted(fetched):
    table = files.log_values(files.TUMOURS).rename(index={files.genes()["symbol"].iloc[0]: "1-Mar"})
    packed = gzip.compress(table.rename_axis("sample").to_csv(sep="\t").encode())
    cohort = fetched("tcga-laml", {"expression": packed})
    assert len(cohort.genes) == files.N_GENES - 1
    assert any("either of two genes" in note for note in cohort.notes)


def test_tcga_keeps_metastases_drops_normals_and_never_calls_the_unsequenced_wild_type(fetched):
    skcm = fetched("tcga-skcm")
    assert list(skcm.samples.index) == files.TUMOURS and skcm.patients.nunique() == 12
    assert skcm.scale == "log2" and set(skcm.samples["tissue"]) == {"skin"}
    assert skcm.samples["BRAF_class"].fillna("?").tolist() == [
        *["V600E"] * 3, "other", *["WT"] * 5, *["?"] * 4,
    ]  # fmt: skip
    assert skcm.samples.loc[files.TUMOURS[1], ["os_days", "os_event"]].tolist() == [200, 1]
    assert default_outcome(skcm).column == "BRAF_class"
    assert not skcm.samples.columns.str.startswith("_GENOMIC").any()


def test_breast_cancer_is_judged_by_erbb2_and_takes_more_genes(fetched):
    brca = fetched("tcga-brca", genes=["TTN"])
    assert default_outcome(brca).column == "ERBB2_cn_class"
    assert brca.samples["ERBB2_cn"].head(4).tolist() == [2, 2, 2, 1]
    assert brca.samples["ERBB2_cn"].tail(3).isna().all()
    assert (brca.samples["TTN_mutation"] == "mutant").sum() == 4 and "BRAF_class" in brca.samples


def test_a_tcga_cohort_does_without_a_file_that_xena_lacks(publish, mirror):
    mirror.break_for_good(publish("tcga-laml")["mutations"].url, 403)
    assert "without mc3_LAML_mc3.txt.gz" in download("tcga-laml")["tcga-laml"]
    assert "BRAF_class" not in Library().open("tcga-laml").samples


def test_tcga_takes_drug_responses_from_a_long_table(fetched, tmp_path):
    words = ["Complete Response", "Clinical Progressive Disease"] * 4
    drugs = ["Paclitaxel"] * 6 + ["Tamoxifen"] * 2
    records = {"bcr_patient_barcode": files.PATIENTS[1:9], "drug_name": drugs}
    pd.DataFrame({**records, "measure_of_response": words}).to_csv(tmp_path / "s2.csv", index=False)
    brca = fetched("tcga-brca", labels=tmp_path / "s2.csv")
    assert brca.samples["Paclitaxel_response"].count() == 6
    assert "Paclitaxel" in [outcome.drug for outcome in brca.outcomes]


def test_gse6434_is_logged_once_and_labelled(fetched):
    trial = fetched("gse6434")
    assert trial.scale == "linear" and 3 < np.median(trial.values) < 11
    assert trial.samples["responder"].value_counts().to_dict() == {0: 14, 1: 10}
    outcome = default_outcome(trial)
    assert (outcome.column, outcome.kind, outcome.drug) == ("responder", "response", "Docetaxel")
    assert set(trial.samples["tissue"]) == {"breast"}


def test_the_catalogues_labels_for_gse6434_are_those_in_geo(shared):
    from precise_core.formats.geo import read_geo_record

    states = read_geo_record(shared / "formats" / "geo" / "GDS360.soft.gz").fields["disease state"]
    trial = catalogue()["gse6434"].trial
    assert set(trial.keep["sample"]) == set(states.index)
    assert set(trial.responders["sample"]) == set(states.index[states.str.contains("sensitive")])


def test_both_battle_arms_come_from_one_transfer_each_with_its_own_median(publish, mirror):
    publish("gse33072")
    download("gse33072")
    assert len(mirror.requests) == 2
    erlotinib, sorafenib = (Library().open(f"gse33072-{arm}") for arm in ("erlotinib", "sorafenib"))
    assert erlotinib.scale == "log2"
    assert erlotinib.samples["responder"].tolist() == [0, 0, 1, 1, 1]
    assert sorafenib.samples["responder"].fillna(-1).tolist() == [0, 0, 1, 1, -1]
    assert sorafenib.samples["disease_control"].tolist() == [0, 1, 1, 1, 1]
    assert [(o.column, o.kind, o.drug) for o in erlotinib.outcomes] == [
        ("responder", "response", "Erlotinib"),
        ("pfs_months", "survival", "Erlotinib"),
    ]


@pytest.mark.parametrize("name", ["gse9782-gpl96", "gse9782-gpl97"])
def test_gse9782_keeps_evaluable_bortezomib_patients_although_its_fields_shift(fetched, name):
    trial = fetched(name)
    assert trial.samples["responder"].tolist() == [1, 1, 1, 0, 0, 0, 0]
    assert trial.samples["pfs_days"].tolist() == list(range(50, 57))
    assert trial.scale == "linear"


@pytest.mark.parametrize(("name", "size"), [("gse18864", 24), ("gse51373", 6)])
def test_labels_that_are_not_in_geo_are_not_invented(publish, name, size):
    publish(name)
    assert "add them as a sheet" in download(name)[name]
    trial = Library().open(name)
    assert trial.n_samples == size and "responder" not in trial.samples
    assert not any(outcome.responders or outcome.cut for outcome in trial.outcomes)


def test_a_sheet_supplies_the_missing_labels(fetched, tmp_path):
    sheet = tmp_path / "labels.csv"
    sheet.write_text("sample,responder\n" + "".join(f"GSM50{n},{n % 2}\n" for n in range(6)))
    outcome = default_outcome(fetched("gse51373", labels=sheet))
    assert (outcome.column, outcome.kind, outcome.drug) == ("responder", "response", "Paclitaxel")


def test_a_trial_whose_label_field_is_gone_is_refused(fetched):
    fields = {f"GSM40{n}": ["treatment = PS341"] for n in range(5)}
    with pytest.raises(PreciseError, match="no field 'PGx_Responder'"):
        fetched("gse9782-gpl96", {"expression": files.series_matrix(fields, "GPL96")})


def test_the_platform_that_a_matrix_names_wins_over_the_catalogues(fetched, mirror):
    mirror.files[platform_file("GPL91").url] = files.annotation("GPL91")
    matrix = files.series_matrix({f"GSM{4901 + n}": ["x"] for n in range(24)}, "GPL91")
    assert fetched("gse6434", {"expression": matrix}).n_samples == 24
    assert mirror.requests[-1][0].endswith("/platforms/GPLnnn/GPL91/annot/GPL91.annot.gz")


def test_any_accession_finds_its_platform(mirror):
    mirror.files |= files.published("gse123")
    download(" GSE123", kind="organoid")
    cohort = Library().open("gse123")
    assert (cohort.kind, cohort.outcomes, len(cohort.genes)) == ("organoid", (), files.N_GENES)
    assert set(cohort.samples["tissue"]) == {"liver"}
    assert [url.partition("/geo/")[2] for url, _ in mirror.requests] == [
        "series/GSEnnn/GSE123/matrix/GSE123_series_matrix.txt.gz",
        "platforms/GPL1nnn/GPL1234/annot/GPL1234.annot.gz",
    ]


def test_a_real_series_and_a_real_dataset_are_imported_by_accession(mirror, shared):
    geo, base = shared / "formats" / "geo", "https://ftp.ncbi.nlm.nih.gov/geo"
    series = f"{base}/series/GSE42nnn/GSE42872/matrix/GSE42872_series_matrix.txt.gz"
    mirror.files = {
        series: (geo / "GSE42872_series_matrix.txt.gz").read_bytes(),
        platform_file("GPL6244").url: gzip.compress(
            (geo / "GPL6244_probe_to_symbol.tsv").read_bytes()
        ),
        f"{base}/datasets/GDSnnn/GDS360/soft/GDS360.soft.gz": (geo / "GDS360.soft.gz").read_bytes(),
    }
    download("GSE42872", "GDS360")
    assert Library().open("gse42872").values.shape > (6, 10_000)
    assert Library().open("gds360").samples["disease state"].nunique() == 2


def test_an_rna_seq_series_with_no_table_says_so(mirror):
    mirror.files |= files.published("gse123")
    url = next(url for url in mirror.files if "matrix" in url)
    mirror.files[url] = files.series_matrix({"GSM1": ["a: b"]}, "GPL16791", empty=True)
    with pytest.raises(PreciseError, match="supplementary"):
        download("gse123")


def test_the_landmark_list_and_a_collection_are_stored(publish):
    publish("landmark"), publish("msigdb-hallmark")
    download("landmark", "msigdb-hallmark")
    assert set(stored_gene_list("landmark")) == set(files.genes()["symbol"].head(100))
    assert [len(genes) for genes in gene_sets("msigdb-hallmark").values()] == [30, 40]


def test_the_real_xena_clinical_matrix_and_copy_number_are_read(fetched, shared):
    xena = shared / "formats" / "xena"
    clinical = pd.read_csv(xena / "BRCA_clinicalMatrix", sep="\t", index_col=0, dtype=str).head(60)
    ids = list(clinical.index)
    served = {
        "expression": gzip.compress(files.log_values(ids).to_csv(sep="\t").encode()),
        "samples": (xena / "BRCA_clinicalMatrix").read_bytes(),
        "survival": f"sample\tOS\tOS.time\n{ids[0]}\t1\t10\n".encode(),
        "copy number": (xena / "Gistic2_CopyNumber_Gistic2_all_data_by_genes.gz").read_bytes(),
        "mutations": gzip.compress(f"sample\tgene\teffect\n{ids[0]}\tTP53\tNonsense\n".encode()),
    }
    brca = fetched("tcga-brca", served)
    tumours = clinical[~clinical.index.str.endswith("-11")]
    assert (
        brca.samples["subtype"].dropna().to_dict() == tumours["PAM50Call_RNAseq"].dropna().to_dict()
    )
    assert brca.samples["ERBB2_cn_class"].count() > 40 and len(brca.samples.columns) < 180
