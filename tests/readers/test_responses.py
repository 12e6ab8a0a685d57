"""Response tables: layouts, units and directions."""

import numpy as np
import pytest

from precise_core.errors import PreciseError


@pytest.fixture
def screen(preview):
    def read(text, **options):
        return preview(kind="organoid", response=text, **options).require().responses

    return read


@pytest.mark.parametrize(
    "text",
    [
        "sample,drug,auc\na,Lap,0.1\nb,Lap,0.2\na,Doc,0.3\nb,Doc,0.4",
        "Compound,Organoid,AUC,R2\nLap,A,0.1,1\nlap,B,0.2,1\nLap,B,0.2,1\nDoc,A,0.3,1\nDoc,B,0.4,1",
        "model,Lap_AUC,Doc_AUC,operator\na,0.1,0.3,me\nb,0.2,0.4,me",
        "model,AUC Lap,AUC Doc\na,0.1,0.3\nb,0.2,0.4",
        "id,drug,measure,value\na,Lap,AUC,0.1\nb,Lap,AUC,0.2\na,Doc,AUC,0.3\nb,Doc,AUC,0.4",
    ],
    ids=["long", "replicates", "suffix", "prefix", "tidy"],
)
def test_layouts_that_name_their_measure(screen, text):
    wide = screen(text).wide("auc").droplevel("screen", axis=1)
    assert wide.to_dict("list") == {"Doc": [0.3, 0.4], "Lap": [0.1, 0.2]}


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("sample,Lap,Doc\na,0.1,0.3\nb,0.2,0.4", "measure.response"),
        ("drug,a,b\nLap,0.1,0.2\nDoc,0.3,0.4", "measure.response"),
        ("sample,drug,score\na,Lap,0.1\nb,Lap,0.2", "measure.score"),
    ],
    ids=["drugs in columns", "drugs in rows", "long"],
)
def test_an_unknown_measure_has_no_default_direction(preview, screen, text, key):
    shown = preview(kind="organoid", response=text)
    assert shown.cohort is None
    assert [question.key for question in shown.questions] == [key]
    response = screen(text, answers={key: "higher-is-sensitive"}).select("Lap")
    assert response.measure.higher_is_sensitive
    assert response.values.to_dict() == {"a": 0.1, "b": 0.2}


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("LN_IC50", np.log(0.1)),
        ("IC50 (µM)", 0.1),
        ("ic50_nM", 100),
        ("IC50 [M]", 1e-7),
        ("log10 IC50 (M)", -7),
        ("pIC50", 7),
    ],
)
def test_every_ic50_becomes_ln_micromolar(screen, header, value):
    response = screen(f"sample,drug,{header}\na,Lap,{value}\nb,Lap,{value}").select("Lap")
    assert (response.measure.name, response.measure.higher_is_sensitive) == ("ln_ic50", False)
    np.testing.assert_allclose(response.values, np.log(0.1))


@pytest.mark.parametrize(
    ("header", "value", "cause"),
    [("IC50", 5, "no unit"), ("IC50 (uM)", -1, "negative"), ("logIC50 (uM)", 1, "base")],
)
def test_an_unclear_ic50_is_asked_about(screen, header, value, cause):
    with pytest.raises(PreciseError, match=cause):
        screen(f"sample,drug,{header}\na,Lap,{value}\nb,Lap,2")


def test_an_activity_area_is_not_read_as_an_ic50(screen):
    responses = screen("sample,drug,IC50 (uM),ActArea\na,Lap,8,0.5\nb,Lap,1,4.5")
    area = responses.select("Lap", measure="act_area")
    assert area.measure.higher_is_sensitive
    assert area.values.tolist() == [0.5, 4.5]
    assert responses.select("Lap").values.tolist() == [np.log(8), 0]


def test_an_infinite_ic50_is_left_out_and_counted(preview):
    cohort = preview(response="sample,drug,IC50 (uM)\na,D,Inf\nb,D,1\nc,D,0").require()
    assert cohort.responses.select("D").values.to_dict() == {"b": 0}
    assert any("infinite" in note and note.endswith(": 2.") for note in cohort.notes)


def test_bounds_and_the_top_dose(screen):
    text = "sample,drug,IC50 (nM),MAX_CONC\na,D,>1000,1000\nb,D,10,1000"
    assert screen(text).select("D").share_beyond_dose == 0.5
    assert screen(text).table["max_dose"].tolist() == [1, 1]
    assert len(screen(text, answers={"bounds.IC50 (nM)": "leave-out"}).select("D").values) == 1


def test_a_drug_name_with_two_ids_stays_two_screens(screen):
    responses = screen(
        "DATASET,COSMIC_ID,DRUG_ID,DRUG_NAME,PUTATIVE_TARGET,LN_IC50,RMSE\n"
        "GDSC2,a,1007,Doc,tubulin,1,0.1\nGDSC2,b,1007,Doc,tubulin,2,0.1\nGDSC2,a,1819,Doc,,9,0.1"
    )
    assert responses.screens("Doc").to_dict() == {"GDSC2 #1007": 2, "GDSC2 #1819": 1}
    assert responses.select("Doc").values.tolist() == [1, 2]
    assert [measure.name for measure in responses.measures] == ["ln_ic50"]
    assert responses.drugs.loc["Doc", "targets"] == "tubulin"


def test_numbered_drugs_are_named_by_the_drug_list(screen):
    responses = screen(
        "COSMIC_ID,Drug_1_IC50,Drug_7_IC50\na,-1.5,\nb,2.5,3.5",
        drugs='DRUG_ID,DRUG_NAME,SYNONYMS\n1,Erlotinib,"Tarceva, OSI-774"\n2,Other,',
    )
    assert responses.select("tarceva").values.tolist() == [-1.5, 2.5]
    assert responses.drugs.index.tolist() == ["Drug 7", "Erlotinib"]


def test_responses_are_matched_through_the_sample_sheet(screen):
    responses = screen(
        "cell line,drug,auc\nMCF7,D,0.1\nHeLa,D,0.2\nK562,D,0.3",
        samples="sample,name\na,MCF-7\nb,HELA\nc,T47D",
    )
    assert responses.select("D").values.to_dict() == {"a": 0.1, "b": 0.2, "K562": 0.3}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample,drug,auc\na,D,failed\nb,D,1", "'failed' in auc"),
        ("sample,auc\na,1\nb,2", "names no drug"),
        ("sample,drug,note\na,D,fine\nb,D,good", "no column of responses"),
        ("sample,drug,IC50,unit\na,D,1,nM\nb,D,1,uM", "mixes units"),
    ],
)
def test_unusable_tables_name_the_cause(screen, text, cause):
    with pytest.raises(PreciseError, match=cause):
        screen(text)
