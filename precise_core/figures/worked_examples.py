"""The guided demo: three stories on the simulated study, told in a few figures each."""

from collections.abc import Callable
from dataclasses import dataclass

from precise_core.cohorts.simulated_truth import CULTURE_ONLY, TRANSFERABLE
from precise_core.evidence.endpoints import endpoint_for
from precise_core.figures.alignment import similarity_chart
from precise_core.figures.all_drugs import drug_ranking_chart
from precise_core.figures.outcomes import roc_chart, thirds_chart
from precise_core.figures.patient import reliability_chart
from precise_core.figures.scan import auc_violins, best_against_chance
from precise_core.figures.theme import Chart
from precise_core.scan.scoring import ScanScores
from precise_core.study import ScanGrid, Study
from precise_core.workflows.alignment import diagnose
from precise_core.workflows.attempts import with_attempt
from precise_core.workflows.comparisons import drug_ranking
from precise_core.workflows.evaluation import required_outcome
from precise_core.workflows.inputs import open_cohorts
from precise_core.workflows.patient import profile_of
from precise_core.workflows.prediction import predict_drug
from precise_core.workflows.scan import run_scan, score_scan

SMALL_SCAN = ScanGrid(genes=("landmarkgenes",), model=("linear", "ridge"))


@dataclass(frozen=True)
class Step:
    title: str
    words: str
    chart: Callable[[Study], Chart]


@dataclass(frozen=True)
class Example:
    setting: Study
    steps: tuple[Step, ...]

    @property
    def study(self) -> Study:
        """What the story ends on. After a scan, that is its winner, with the scan on record."""
        if self.setting.scan is None:
            return self.setting
        scores = _scan(self.setting)
        winner = self.setting.change(
            method="pipeline", pipeline=scores.scan.pipeline(scores.best.name)
        )
        return with_attempt(winner, scores.endpoint.outcome, self.setting.scan)


def _shared(study: Study) -> Chart:
    return similarity_chart(diagnose(*open_cohorts(study), study))


def _in_the_laboratory(study: Study) -> Chart:
    source, target = open_cohorts(study)
    profile = profile_of(source, target, study, target.samples.index[0])
    return reliability_chart(profile, source)


def _in_patients(study: Study) -> Chart:
    source, target = open_cohorts(study)
    endpoint = endpoint_for(target, required_outcome(study, target))
    scores = endpoint.scores(predict_drug(source, target, study).sensitivity)
    return thirds_chart(scores, endpoint.responders)


def _among_drugs(study: Study) -> Chart:
    source, target = open_cohorts(study)
    return drug_ranking_chart(drug_ranking(source, target, study, required_outcome(study, target)))


def _scan(study: Study) -> ScanScores:
    source, target = open_cohorts(study)
    scan = run_scan(source, target, study, SMALL_SCAN, workers=1)
    return score_scan(scan, target, required_outcome(study, target))


def _winner(study: Study) -> Chart:
    scores = _scan(study)
    return roc_chart(scores.by_patient.loc[scores.best.name], scores.endpoint.responders)


EXAMPLES = {
    "A drug that transfers": Example(
        Study(target="demo-trial-a", drug=TRANSFERABLE),
        (
            Step(
                "Do the models resemble the tumours?",
                "Cell lines grow in a dish, and tumours in a body. Only what the two have in "
                "common can carry a prediction across. Filled dots are patterns of gene activity "
                "that they share more than chance would.",
                _shared,
            ),
            Step(
                "Learn from the cell lines",
                "Each cell line was treated with the drug. We learn which genes go with its "
                "response, and test that on lines that were kept aside. No patient is involved.",
                _in_the_laboratory,
            ),
            Step(
                "Test on treated patients",
                "The predictor now scores each patient's tumour, without knowing who responded. "
                "If it works, more of those with a high score respond.",
                _in_patients,
            ),
            Step(
                "Is it this drug?",
                "Some tumours respond to almost anything. So every other drug's predictor gets "
                "the same test, and the drug that was given should come out on top.",
                _among_drugs,
            ),
        ),
    ),
    "A drug that does not": Example(
        Study(target="demo-trial-b", drug=CULTURE_ONLY),
        (
            Step(
                "It works in the laboratory",
                f"{CULTURE_ONLY} was invented to act on the stress of life in a dish. Its "
                "predictor does well on cell lines that were kept aside.",
                _in_the_laboratory,
            ),
            Step(
                "It does not in patients",
                "Tumours have no such stress, so the score says nothing about them. With so few "
                "patients the bars differ by luck: see how far their lines overlap.",
                _in_patients,
            ),
            Step(
                "Other drugs do as well",
                "Predictors of drugs that these patients never had match their responses just as "
                "well. Success in cell lines is no evidence about patients.",
                _among_drugs,
            ),
        ),
    ),
    "A lucky scan": Example(
        Study(target="demo-trial-b", drug=CULTURE_ONLY, scan=SMALL_SCAN),
        (
            Step(
                "Try many recipes",
                f"We know that {CULTURE_ONLY} cannot be predicted in these patients. Still, there "
                "are hundreds of reasonable ways to build a predictor, so let us try them all. "
                "An AUC of 0.5 is a coin toss, and 1 is perfect.",
                lambda study: auc_violins(_scan(study)),
            ),
            Step(
                "Keep the best",
                "Shown alone, the winner looks like a discovery. Its interval does not know that "
                "it was picked from hundreds.",
                _winner,
            ),
            Step(
                "Ask what luck would give",
                "Shuffle who responded, so that there is nothing to find, and pick the best recipe "
                "again. Luck often does as well as our winner, and the verdict allows for that.",
                lambda study: best_against_chance(_scan(study)),
            ),
        ),
    ),
}
