import numpy as np

from precise_core import Library, simulated_study
from precise_core.cohorts.gene_sets import gene_sets, housekeeping_genes, landmark_genes


def test_the_study_is_seeded_and_labelled():
    again = simulated_study.__wrapped__()
    for name, cohort in again.cohorts.items():
        assert cohort == Library().open(name)
        assert cohort.simulated
        assert cohort.samples.index.str.startswith("SIM-").all()
    assert simulated_study(1).cohorts["demo-lines"] != again.cohorts["demo-lines"]


def test_immune_genes_vary_together_in_tumours_only():
    study = simulated_study()
    immune = study.loadings.columns[study.loadings.loc["immune cells"] > 0]
    assert set(immune) <= set(gene_sets("hallmark")["HALLMARK_ALLOGRAFT_REJECTION"])
    together = {
        name: c.expression[immune].corr().mean().mean() for name, c in study.cohorts.items()
    }
    assert together["demo-tumours"] > 0.4
    assert together["demo-lines"] < 0.05


def test_drugs_follow_their_programmes_and_the_noise_drug_none():
    study = simulated_study()
    responses, activity = study.cohorts["demo-lines"].responses, study.activities["demo-lines"]
    activity = activity.loc[:, activity.any()]
    transferable = activity.corrwith(responses.select("Transferin").values)
    assert transferable.idxmin() == "receptor signalling"
    assert transferable.min() < -0.7
    assert np.abs(activity.corrwith(responses.select("Noisomab").values)).max() < 0.16


def test_it_has_its_own_landmarks_and_enough_control_genes():
    lines = Library().open("demo-lines")
    assert len(lines.genes.intersection(landmark_genes(lines))) == 300
    assert len(lines.genes.intersection(housekeeping_genes())) > 200
