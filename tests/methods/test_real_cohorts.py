import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from precise_core import PreciseError, predict, score, train


@pytest.mark.parametrize(
    ("target", "drug", "column", "carriers", "others", "least"),
    [
        ("tcga-brca", "lapatinib", "HER2_status_2012", "positive", "negative", 0.68),
        ("tcga-skcm", "dabrafenib", "BRAF_class", "V600E", "WT", 0.63),
    ],
)
def test_precise_recovers_known_biomarkers(
    real_library, target, drug, column, carriers, others, least
):
    scores = predict("gdsc", target, drug, "precise").set_index("sample")["sensitivity"]
    labels = real_library.open(target).labels(column)
    labels = labels[labels.isin([carriers, others])]
    assert roc_auc_score(labels == carriers, scores[labels.index]) > least


def test_scarce_tissues_are_found_without_a_tissue_column(real_library):
    def warnings(source, target, drug):
        return " ".join(predict(source, target, drug).attrs["warnings"])

    assert "leukaemia samples, but none" in warnings("pdxe", "tcga-laml", "BKM120")
    assert "leukaemia samples, but none" in warnings("pdxe", "all-chiaretti", "BKM120")
    assert "myeloma samples, but only" in warnings("gdsc", "gse9782", "Bortezomib")
    assert not warnings("gdsc", "gse6434", "Docetaxel")


def test_a_patients_counts_score_alone_and_an_array_is_refused(real_library, shared, tmp_path):
    within = predict("gdsc", "tcga-laml", "Imatinib")
    model = train("gdsc", "tcga-laml", "Imatinib")
    counts = pd.read_csv(shared / "cohorts/tcga-laml/expression.tsv.gz", sep="\t", usecols=[0, 9])
    counts.to_csv(tmp_path / "one.csv", index=False)
    [alone] = score(model, tmp_path / "one.csv").itertuples()
    expected = within.set_index("sample").loc[alone.sample]
    assert alone.sensitivity == pytest.approx(expected["sensitivity"], abs=1e-6)
    assert alone.percentile == expected["percentile"]
    with pytest.raises(PreciseError, match="is refused"):
        score(model, real_library.open("battle-erlotinib"))
