"""Copy number, mutations and long tables of patients' outcomes."""

import pytest

from precise_core.errors import PreciseError

MAF = """#version 2.4
Hugo_Symbol,Tumor_Sample_Barcode,Variant_Classification,HGVSp_Short
BRAF,a,Missense_Mutation,p.V600E
BRAF,b,Missense_Mutation,p.V600E
BRAF,b,Missense_Mutation,p.V600M
BRAF,c,Silent,p.L597L
TTN,d,Missense_Mutation,p.A1T
BRAF,f,Missense_Mutation,p.Val600Glu
BRAF,f,Missense_Mutation,p.K601N
BRAF,g,Splice_Site,
"""


def test_an_unsequenced_tumour_is_not_wild_type(preview):
    samples = preview("abcdefg", mutations=MAF).require().samples
    expected = ["mutant", "mutant", "WT", "WT", "", "mutant", "mutant"]
    assert samples["BRAF_mutation"].fillna("").tolist() == expected
    assert samples.loc["e"].isna().all()


def test_v600k_written_as_two_substitutions_is_not_v600e(preview):
    samples = preview("abcdefg", mutations=MAF).require().samples.drop("e")
    assert samples["BRAF_class"].tolist() == ["V600E", "other", "WT", "WT", "V600E", "other"]
    assert samples.loc[["b", "f"], "BRAF_protein_change"].tolist() == ["V600K", "K601N;V600E"]


def test_a_matrix_of_mutations(preview):
    matrix = "sample,a,b\nTP53,1,0\nKRAS,0,0"
    samples = preview(mutations=matrix, genes=["tp53"]).require().samples
    assert samples.fillna("").to_dict("list") == {"TP53_mutation": ["mutant", "WT", ""]}


@pytest.mark.parametrize(
    "text",
    [
        "Gene Symbol,Locus ID,Cytoband,a,b,c\nERBB2,2064,17q12,2,0,-1\nMYC,4609,8q24,0,0,0",
        "gene,a,b,c\nHER2,0.8,0.1,-0.4\nMYC,0.0,0.0,0.0",
        "model,ERBB2 (2064),MYC (4609)\na,9,2\nb,2,2\nc,1,2",
        "Hugo_Symbol,Sample_Id,Value\nERBB2,a,1\nERBB2,b,0\nERBB2,c,-2",
    ],
    ids=["calls", "log ratios", "copies", "long"],
)
def test_copy_number(preview, text):
    samples = preview("abcd", copy_number=text, genes=["ERBB2"]).require().samples
    assert samples["ERBB2_cn_class"].fillna("").tolist() == ["gain", "neutral", "loss", ""]
    assert samples.columns.tolist() == ["ERBB2_cn", "ERBB2_cn_class"]


def test_a_metastasis_does_not_borrow_its_primarys_data(preview):
    ids = ["TCGA-A1-0001-01", "TCGA-A1-0001-06"]
    samples = preview(ids, copy_number=f"gene,{ids[0]}\nERBB2,2\nMYC,0\nMET,0").require().samples
    assert samples["ERBB2_cn"].notna().tolist() == [True, False]


def test_a_gene_that_no_table_has_is_named(preview):
    with pytest.raises(PreciseError, match="has PTEN"):
        preview(mutations=MAF, genes=["PTEN"])


DING = """Table S2. Clinical drug responses

Cancer,bcr_patient_barcode,drug_name,measure_of_response
,CDE_ID:2003301,CDE_ID:2975232,CDE_ID:2857291
Breast,TCGA-A1-0001,Paclitaxel,Complete Response
Breast,TCGA-A1-0001,Paclitaxel,Partial Response
Breast,TCGA-A1-0002,paclitaxel,Clinical Progressive Disease
Breast,TCGA-A1-0003,Paclitaxel,Stable Disease
Breast,TCGA-A1-0003,Paclitaxel,Complete Response
Breast,TCGA-A1-0003,Cisplatin,Stable Disease
Lung,TCGA-B2-0009,Erlotinib,Partial Response
"""
PATIENTS = [f"TCGA-A1-000{n}-01" for n in range(1, 5)]


@pytest.mark.parametrize("role", ["outcomes", "response"])
def test_a_long_table_of_outcomes(preview, role):
    cohort = preview(PATIENTS, **{role: DING}).require()
    first, second = cohort.outcomes
    assert (first.drug, second.drug, first.kind) == ("Paclitaxel", "Cisplatin", "response")
    given = cohort.samples[first.column]
    assert given.isin(first.responders).tolist() == [True, False, False, False]
    assert given.isin(first.non_responders).tolist() == [False, True, False, False]
    assert "TCGA-A1-0003 on Paclitaxel" in " ".join(cohort.notes)
    assert cohort.responses is None


def test_an_unknown_category_is_asked_about(preview):
    table = "patient,drug,response\na,D,CR\nb,D,MR\nc,D,PD"
    assert [question.key for question in preview(outcomes=table).questions] == ["category.MR"]
    cohort = preview(outcomes=table, answers={"category.MR": "responder"}).require()
    assert cohort.outcomes[0].responders == ("CR", "MR")
