"""Each format of expression, from small files in its layout."""

import shutil

import h5py
import numpy as np
import pytest
from scipy import sparse

from precise_core.errors import PreciseError
from precise_core.formats.importer import read_expression, understand

ENSEMBL = {"TP53": "ENSG00000141510.18", "MYC": "ENSG00000136997.21", "EGFR": "ENSG00000146648.20"}
COUNTS = {"TP53": [100, 400], "MYC": [200, 0], "EGFR": [300, 600]}

SERIES = """!Series_title|"A trial"
!Series_geo_accession|"GSE1"

!Sample_title|"first"|"second"
!Sample_characteristics_ch1|"response: R"|"age = 61"
!Sample_characteristics_ch1|"age = 50"|"response: NR"
!Sample_platform_id|"GPL9"|"GPL9"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"
{}!series_matrix_table_end
"""
PROBES = "7157|1.5|2.5\n2064|3.5|4.5\n4609|5.5|6.5\n1956|7.5|8.5\n3845|9.5|9.5\n"
PLATFORM = """^Annotation
#ID = ID from Platform data table
!platform_table_begin
ID|Gene title|Gene symbol|GO:Function|GO:Function
7157|a|KRAS||
2064|b|BRAF||
4609|c|BRAF||
1956|d|MLLT4||
3845|e|EGFR///ERBB2||
!platform_table_end
"""


@pytest.fixture
def tabbed(write):
    return lambda name, text: write(name, text.replace("|", "\t"))


def test_geo_series_with_its_platform(tabbed):
    series = tabbed("series.txt", SERIES.format(PROBES))
    cohort = understand("x", "tumour", series, probes=tabbed("p.annot", PLATFORM)).require()
    assert cohort.expression.loc["GSM1"].to_dict() == {"KRAS": 1.5, "BRAF": 4.5, "AFDN": 7.5}
    assert cohort.samples[["response", "age"]].to_numpy().tolist() == [["R", 50], ["NR", 61]]
    assert cohort.origin == "GEO GSE1: A trial"


def test_numbered_probes_are_not_taken_for_entrez_ids(tabbed):
    series = tabbed("series.txt", SERIES.format(PROBES))
    with pytest.raises(PreciseError, match=r"GPL9\.annot\.gz"):
        understand("x", "tumour", series)
    assert read_expression(series, answers={"identifiers": "entrez"}).genes[0] == "TP53"


def test_an_empty_series_is_refused_but_serves_as_a_sheet(tabbed, logged):
    series = tabbed("series.txt", SERIES.format(""))
    with pytest.raises(PreciseError, match="expression table is empty"):
        understand("x", "tumour", series)
    cohort = understand("x", "tumour", logged(["second", "first"]), series).require()
    assert cohort.samples["response"].tolist() == ["NR", "R"]


def test_geo_dataset(tabbed):
    subsets = "".join(
        f"^SUBSET = {n}\n!subset_description = {state}\n!subset_sample_id = GSM{n}\n"
        "!subset_type = disease state\n"
        for n, state in enumerate(["resistant", "sensitive"], 1)
    )
    rows = "".join(f"{gene}_at|{gene}|{a}|{b}\n" for gene, (a, b) in COUNTS.items())
    text = (
        f"^DATASET = GDS1\n!dataset_platform = GPL9\n{subsets}!dataset_table_begin\n"
        f"ID_REF|IDENTIFIER|GSM2|GSM1\n{rows}!dataset_table_end\n"
    )
    read = read_expression(tabbed("GDS1.soft", text))
    assert read.samples["disease state"].to_dict() == {"GSM2": "sensitive", "GSM1": "resistant"}
    assert (read.table.to_dict("list"), read.scale) == (COUNTS, "linear")


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("#1.2\n3|2\nNAME|Description|a|b", "{id}|na|{a}|{b}"),
        ("#1.3\n3|2|1|2\nid|title|a|b\ndose|na|10|20\nsite|na|x|y", "{gene}|na|{a}|{b}"),
        (
            '# Program:featureCounts; Command:"x"\nGeneid|Chr|Start|End|Strand|Length|d/a.bam|'
            "d/b.sorted.bam",
            "{id}|1|10|20|+|11|{a}|{b}",
        ),
        ("model_id|||a|b\nmodel_name|||MCF7|HeLa\nsource|||lab|lab", "{gene}|{id}|x|{a}|{b}"),
        ("#gene|a|b", "{gene}|{a}|{b}"),
    ],
    ids=["gct 1.2", "gct 1.3", "featureCounts", "further headers", "commented header"],
)
def test_tables_with_a_preamble(tabbed, head, row):
    rows = [row.format(id=ENSEMBL[g], gene=g, a=a, b=b) for g, (a, b) in COUNTS.items()]
    read = read_expression(tabbed("t.txt", "\n".join([head, *rows])))
    assert (read.table.to_dict("list"), read.samples.index.tolist()) == (COUNTS, ["a", "b"])


def test_a_long_table(write):
    rows = [f"{s},{gene},{n[at]}" for gene, n in COUNTS.items() for at, s in enumerate("ab")]
    read = read_expression(write("t.csv", "\n".join(["sample,gene,count", *rows])))
    assert (read.table.to_dict("list"), read.samples.index.tolist()) == (COUNTS, ["a", "b"])


def test_a_gct_that_is_cut_short(tabbed):
    with pytest.raises(PreciseError, match="declares 9 rows"):
        read_expression(tabbed("t.gct", "#1.2\n9|2\nNAME|Description|a|b\nTP53|x|1|2\n"))


def star(sample):
    rows = [f"{ENSEMBL[g]}|{g}|coding|{n[sample]}|1|{n[sample] / 8}" for g, n in COUNTS.items()]
    header = "gene_id|gene_name|gene_type|unstranded|stranded_first|tpm_unstranded"
    return "\n".join(["# gene-model: GENCODE v36", header, "N_unmapped|||9999|9999|", *rows])


def htseq(sample):
    rows = [f"{ENSEMBL[gene]}|{n[sample]}" for gene, n in COUNTS.items()]
    return "\n".join([*rows[:: -1 if sample else 1], "__no_feature|9999"])


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
@pytest.mark.parametrize("layout", [star, htseq])
def test_a_file_for_each_sample(tabbed, tmp_path, layout, archive):
    for sample, name in enumerate("ab"):
        tabbed(f"gdc/uuid-{name}/{name}.htseq.counts", layout(sample))
    tabbed("gdc/MANIFEST.txt", "id|filename\n1|a")
    place = tmp_path / "gdc"
    read = read_expression(shutil.make_archive(place, archive, place) if archive else place)
    assert (read.table.to_dict("list"), read.samples.index.tolist()) == (COUNTS, ["a", "b"])


def test_the_gdc_sample_sheet_names_samples_and_finds_normals(tabbed, tmp_path):
    for sample, name in enumerate("ab"):
        tabbed(f"gdc/{name}.tsv", star(sample))
    sheet = "File Name|Sample ID\na.tsv|TCGA-A1-0001-11A\nb.tsv|TCGA-A1-0001-01A"
    tabbed("gdc/gdc_sample_sheet.tsv", sheet)
    clinical = tabbed("clinical.tsv", "patient|age\nTCGA-A1-0001|50")
    cohort = understand("x", "tumour", tmp_path / "gdc", clinical).require()
    assert cohort.samples["age"].to_dict() == {"TCGA-A1-0001-01A": 50}
    tpm = read_expression(tmp_path / "gdc", "linear", answers={"column": "tpm_unstranded"})
    assert tpm.table["TP53"].tolist() == [12.5, 50]


def test_files_of_different_genes_are_refused(tabbed, tmp_path):
    tabbed("gdc/a.counts", htseq(0))
    tabbed("gdc/b.counts", htseq(0).rpartition("\nENSG")[0])
    with pytest.raises(PreciseError, match="same genes"):
        read_expression(tmp_path / "gdc")


@pytest.mark.parametrize("layout", [None, "csr", "csc"])
def test_anndata(tmp_path, layout):
    values = np.array(list(COUNTS.values())).T
    with h5py.File(tmp_path / "t.h5ad", "w") as file:
        if layout:
            matrix = sparse.coo_array(values).asformat(layout)
            for part in ("data", "indices", "indptr"):
                file[f"X/{part}"] = getattr(matrix, part)
            file["X"].attrs.update({"shape": values.shape, "encoding-type": f"{layout}_matrix"})
        else:
            file["X"] = values
        file["layers/halved"] = values / 2
        file["var/_index"], file["obs/_index"] = list(ENSEMBL.values()), ["a", "b"]
        file["obs/site/categories"], file["obs/site/codes"] = ["lung"], [-1, 0]
        file["obs/age/values"], file["obs/age/mask"] = [50, 0], [False, True]
        file["var"].attrs["_index"] = "_index"
        file["obs"].attrs.update({"_index": "_index", "column-order": ["site", "age"]})
    read = read_expression(tmp_path / "t.h5ad")
    assert read.table.to_dict("list") == COUNTS
    assert read.samples["site"].dropna().to_dict() == {"b": "lung"}
    assert read.samples["age"].dropna().to_dict() == {"a": 50}
    assert (
        read_expression(tmp_path / "t.h5ad", answers={"layer": "layers/halved"}).values.max() == 300
    )


def test_cbioportal_study(tabbed, tmp_path):
    parts = {
        ("MRNA_EXPRESSION", "Z-SCORE"): "Hugo_Symbol|a|b|c\nTP53|-1.1|0.1|1.1",
        ("MRNA_EXPRESSION", "CONTINUOUS"): "Hugo_Symbol|Entrez_Gene_Id|a|b|c\n"
        "TP53|7157|1.5|2.5|3.5\n|4609|4.5|5.5|6.5\nEGFR||7.5|8.5|9.5",
        ("CLINICAL", "PATIENT_ATTRIBUTES"): "#Patient|Status\n#STRING|STRING\n#1|1\n"
        "PATIENT_ID|OS_STATUS\np1|1:DECEASED\np2|0:LIVING",
        ("CLINICAL", "SAMPLE_ATTRIBUTES"): "PATIENT_ID|SAMPLE_ID\np1|a\np1|b\np2|c",
        ("MUTATION_EXTENDED", "MAF"): "Hugo_Symbol|Tumor_Sample_Barcode|HGVSp_Short\nKRAS|a|p.G12D",
    }
    for (kind, datatype), text in parts.items():
        name = tabbed(f"study/data_{datatype}.txt", text).name
        meta = f"genetic_alteration_type: {kind}\ndatatype: {datatype}\ndata_filename: {name}"
        tabbed(f"study/meta_{datatype}.txt", f"cancer_study_identifier: s\n{meta}")
    tabbed("study/case_lists/cases_sequenced.txt", "case_list_ids: a|b")
    cohort = understand("x", "tumour", tmp_path / "study").require()
    assert cohort.expression.loc["a"].to_dict() == {"TP53": 1.5, "MYC": 4.5, "EGFR": 7.5}
    assert cohort.patients.tolist() == ["p1", "p1", "p2"]
    assert cohort.samples["OS_EVENT"].tolist() == [1, 1, 0]
    assert cohort.samples["KRAS_protein_change"].fillna("").tolist() == ["G12D", "WT", ""]
