"""Files from public sources, held against a plain reading of each by pandas."""

import numpy as np
import pandas as pd
import pytest

from precise_core.errors import PreciseError
from precise_core.formats.identifiers import load_probe_map
from precise_core.formats.importer import read_expression, understand
from precise_core.formats.reading import Reading
from precise_core.formats.roles import role_of


@pytest.fixture
def real(shared):
    return lambda pattern: next((shared / "formats").glob(pattern))


def tsv(path, **options):
    return pd.read_csv(path, sep="\t", index_col=0, **options)


@pytest.mark.parametrize(
    ("data", "platform", "options", "scale"),
    [
        ("geo/GSE42872*", "geo/GPL6244*", {"comment": "!"}, "log2"),
        ("gct/*", "geo/GPL8300*", {"skiprows": 2}, "as-is"),
    ],
)
def test_arrays_with_a_probe_map(real, data, platform, options, scale):
    read = read_expression(real(data), probes=real(platform))
    probes = tsv(real(platform)).query("symbol == 'STAT1'").index
    expected = tsv(real(data), **options).loc[probes].mean(numeric_only=True)
    assert (read.scale, read.samples.index.tolist()) == (scale, expected.index.tolist())
    np.testing.assert_allclose(read.table["STAT1"], expected, rtol=1e-5)


def test_platform_annotation(real):
    with Reading() as reading:
        probes = load_probe_map(real("geo/GPL97*"), reading)
    assert probes["200000_S_AT"] == "PRPF8"
    assert not probes.str.contains("/").any()


def test_geo_dataset_with_its_labels(real, shared):
    cohort = understand("x", "tumour", real("geo/GDS360*")).require()
    trial = pd.read_csv(shared / "cohorts/gse6434/samples.csv", index_col=0)
    sensitive = cohort.samples["disease state"].str.contains("sensitive")
    assert sensitive.to_dict() == (trial["responder"] == 1).to_dict()
    assert (cohort.scale, len(cohort.genes) > 8000) == ("linear", True)


@pytest.mark.parametrize(
    ("folder", "options", "column"),
    [("gdc_star", {"comment": "#"}, "unstranded"), ("gdc_htseq", {"header": None}, 1)],
)
def test_gdc_files(real, folder, options, column):
    read = read_expression(real(folder))
    counts = tsv(real(f"{folder}/*"), **options)[column].filter(like="ENSG")
    assert (read.scale, len(read.samples)) == ("counts", 1)
    assert read.table["TSPAN6"].item() == counts.iloc[0]
    assert 0.9 < read.values.sum(dtype=float) / counts.sum() <= 1


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("geo/GSE99709*", "table is empty"),
        ("featurecounts/yeast*", "too few human genes"),
        ("featurecounts/human*", "too few human genes"),
    ],
)
def test_files_that_are_turned_down(real, pattern, cause):
    with pytest.raises(PreciseError, match=cause):
        understand("x", "tumour", real(pattern))


def test_cbioportal_study(real):
    study = real("cbioportal/*")
    cohort = understand("x", "tumour", study).require()
    expected = tsv(study / "data_expression_median.txt").drop(columns="Entrez_Gene_Id").T
    np.testing.assert_allclose(cohort.expression, expected.fillna(expected.median()), atol=1e-6)
    calls = tsv(study / "data_cna_discrete.txt").loc["AGRN"].set_index("Sample_Id")["Value"]
    np.testing.assert_array_equal(cohort.samples["AGRN_cn"], calls.reindex(expected.index))
    sample = cohort.samples.loc["TCGA-A1-A0SK-01"]
    assert sample[["OS_MONTHS", "OS_EVENT", "BRCA2_mutation"]].tolist() == [31.77, 1, "mutant"]
    assert pd.isna(cohort.samples.loc["TCGA-A1-A0SD-01", "BRCA2_mutation"])
    assert read_expression(study / "data_expression_median_Zscores.txt").scale == "as-is"


def test_xena_matrices(real, shared, logged):
    known = pd.read_csv(shared / "cohorts/tcga-brca/samples.csv", index_col=0)
    clinical = real("xena/BRCA*")
    shown = understand("x", "tumour", logged(known.index), clinical, copy_number=real("xena/Gis*"))
    samples, age = shown.require().samples, "age_at_initial_pathologic_diagnosis"
    np.testing.assert_array_equal(
        samples[age], tsv(clinical, low_memory=False).loc[known.index, age]
    )
    np.testing.assert_allclose(samples["ERBB2_cn"], known["ERBB2_cn"], atol=1e-6)


def test_gdsc_files(real, logged):
    ic50 = pd.read_csv(real("gdsc/IC50*"), index_col=0).rename(index=str)
    tables = (real("gdsc/Cell*"), real("gdsc/IC50*"), real("gdsc/screened*"))
    cohort = understand("x", "cell-line", logged(ic50.index), *tables).require()
    assert cohort.samples.loc["683665", ["Sample Name", "tissue"]].tolist() == ["MC-CAR", "myeloma"]
    assert len(cohort.responses.table) == ic50.count().sum()
    found = cohort.responses.select("Tarceva").values
    np.testing.assert_allclose(found, ic50["Drug_1_IC50"][found.index])


@pytest.mark.parametrize(
    ("pattern", "role"),
    [
        ("geo/GPL97*", "probes"),
        ("geo/GSE42872*", "expression"),
        ("gdsc/IC50*", "response"),
        ("gdsc/screened*", "drugs"),
        ("xena/BRCA*", "samples"),
        ("xena/Gistic*", "copy_number"),
        ("cbioportal/*/*.maf", "mutations"),
    ],
)
def test_what_each_file_is_for(real, pattern, role):
    assert role_of(real(pattern)) == role


def test_the_screens_import_with_their_directions(real_library):
    directions = {
        name: {m.name: m.sign for m in real_library.open(name).responses.measures}
        for name in ("gdsc", "ccle", "pdxe")
    }
    assert directions == {
        "gdsc": {"ln_ic50": -1, "auc": -1},
        "ccle": {"ln_ic50": -1, "act_area": 1},
        "pdxe": {"best_avg_response": -1},
    }
    assert real_library.open("tcga-skcm").n_samples == 471
