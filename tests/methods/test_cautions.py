import numpy as np
import pandas as pd
import pytest

from precise_core import predict
from precise_core.cohorts.tissues import standard_tissue


def warnings(source, target, method="recommended"):
    return " ".join(predict(source, target, "D1", method).attrs["warnings"])


@pytest.mark.parametrize(
    ("label", "tissue"),
    [
        ("lung_NSCLC", "lung"),
        ("tcga-skcm", "skin"),
        ("COAD/READ", "bowel"),
        ("Multiple Myeloma", "myeloma"),
        ("acute_myeloid_leukaemia", "leukaemia"),
        ("haematopoietic_and_lymphoid_tissue", "blood"),
        ("adrenal gland", "adrenal gland"),
        ("ALL", "leukaemia"),
        ("all-patients", None),
        ("urogenital_system", None),
        ("gse6434", None),
    ],
)
def test_tissue_names(label, tissue):
    assert standard_tissue(label) == tissue


def test_a_scarce_tissue_is_named_under_every_method(world, method):
    tissues = pd.DataFrame({"tissue": ["skin"] * 4 + ["lung_NSCLC"] * 86}, world.lines.index)
    source = world.source(samples=tissues)
    melanomas = world.target(samples=pd.DataFrame({"cancer": "melanoma"}, world.tumours.index))
    screens = ["big", "small"] if method == "recommended" else ["big"]
    tested = world.table[(world.table["drug"] == "D1") & world.table["screen"].isin(screens)]
    n_skin = tissues.index[:4].isin(tested["sample"]).sum()
    assert f"skin samples, but only {n_skin} of" in warnings(source, melanomas, method)
    assert "breast samples, but none of" in warnings(source, world.target(name="tcga-brca"), method)
    assert "samples, but" not in warnings(source, world.target(name="tcga-luad"), method)


def test_ic50s_beyond_the_dose_are_named_under_every_method(world, method):
    low, high = (world.source(world.table.assign(max_dose=np.exp(top))) for top in (1, 4))
    assert "beyond the top tested dose" in warnings(low, world.target(), method)
    assert "dose" not in warnings(high, world.target(), method)


def test_few_lines_are_named_and_replicates_count_once(world):
    patients = pd.DataFrame({"patient": np.arange(90) // 3}, world.lines.index)
    assert "Only 30 cell lines" in warnings(world.source(samples=patients), world.target())
    assert not warnings(world.source(), world.target())
