"""The built-in simulated study: real gene symbols, invented samples and drugs, a known truth."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from cachetools.func import lru_cache

from precise_core.cohorts.cohort import Cohort, Kind
from precise_core.cohorts.gmt import shipped_sets
from precise_core.cohorts.outcome import Outcome
from precise_core.cohorts.responses import LN_IC50, MAX_DOSE, Measure, Responses
from precise_core.cohorts.simulated_truth import (
    CULTURE_ONLY,
    DRUGS,
    EVERYWHERE,
    NOISE,
    PROGRAMMES,
    TRANSFERABLE,
    Drug,
    Setting,
    programmes_in,
)

SIMULATED_NAMES = ("demo-lines", "demo-pdx", "demo-tumours", "demo-trial-a", "demo-trial-b")
TISSUES = ("breast", "lung", "colon", "skin", "ovary", "pancreas")
GENES_PER_PROGRAMME = 130
N_GENES = 2400
N_BACKGROUND_FACTORS = 12
GENE_NOISE = 0.55


@dataclass(frozen=True, eq=False)
class SimulatedStudy:
    """The cohorts, and the truth behind them."""

    cohorts: dict[str, Cohort]
    activities: dict[str, pd.DataFrame]
    """By cohort: samples x programmes, zero where a programme is not active."""
    loadings: pd.DataFrame
    """Programmes x genes, before each setting's drift."""
    landmarks: tuple[str, ...]


@lru_cache(maxsize=2)
def simulated_study(seed: int = 0) -> SimulatedStudy:
    """Cell lines, PDX models, breast tumours and two trials. The library serves seed 0."""
    simulator = _Simulator(np.random.default_rng(seed))
    cohorts = [
        simulator.cell_lines(),
        simulator.pdx_models(),
        simulator.tumours(),
        simulator.trial("demo-trial-a", 60, TRANSFERABLE, "receptor signalling"),
        simulator.trial("demo-trial-b", 24, CULTURE_ONLY, "hypoxia"),
    ]
    landmarks = tuple(sorted(simulator.rng.choice(simulator.loadings.columns, 300, replace=False)))
    by_name = {cohort.name: cohort for cohort in cohorts}
    return SimulatedStudy(by_name, simulator.activities, simulator.loadings, landmarks)


def _programme_loadings(rng: np.random.Generator) -> pd.DataFrame:
    """Each programme gets genes of its own from its gene sets; the other genes carry none."""
    hallmark = shipped_sets("hallmark")
    sets = {**shipped_sets("reactome"), **hallmark}
    weights: dict[str, pd.Series] = {}
    used: set[str] = set()
    for programme in PROGRAMMES:
        free = sorted({gene for name in programme.gene_sets for gene in sets[name]} - used)
        members = rng.permutation(free)[:GENES_PER_PROGRAMME].tolist()
        used.update(members)
        weights[programme.name] = pd.Series(
            programme.strength * rng.uniform(0.4, 1.3, len(members)), members
        )
    planted = {gene for p in PROGRAMMES for name in p.gene_sets for gene in sets[name]}
    others = sorted({gene for members in hallmark.values() for gene in members} - planted)
    genes = sorted([*used, *rng.permutation(others)[: N_GENES - len(used)].tolist()])
    return pd.DataFrame(weights).reindex(genes).fillna(0).T


class _Simulator:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.loadings = _programme_loadings(rng)
        self.activities: dict[str, pd.DataFrame] = {}
        baseline = rng.normal(8, 1.3, N_GENES)
        drift = np.array([[programme.drift] for programme in PROGRAMMES])
        planted = self.loadings.to_numpy()
        fading = 0.1 * 0.85 ** np.arange(N_BACKGROUND_FACTORS)[:, None]
        self.baselines = {s: baseline + rng.normal(0, 0.6, N_GENES) for s in EVERYWHERE}
        self.drifted = {s: planted * rng.normal(1, drift, planted.shape) for s in EVERYWHERE}
        self.backgrounds = {s: rng.normal(0, fading, (len(fading), N_GENES)) for s in EVERYWHERE}
        self.tissue_shifts = pd.DataFrame(
            rng.normal(0, 0.35, (len(TISSUES), len(PROGRAMMES))), TISSUES, self.loadings.index
        )

    def cell_lines(self) -> Cohort:
        tissues = np.repeat(TISSUES, [100, 90, 70, 60, 50, 50])
        cohort, activity = self._cohort("demo-lines", "cell-line", "culture", "LINE", tissues)
        general = 0.3 * activity["cell cycle"] + self._noise(activity, 0.35)
        screens = []
        for drug in DRUGS:
            for screen, share in (("screen 1", 0.92), ("screen 2", 0.5)):
                sensitivity = self._sensitivity(drug, activity) + (drug.name != NOISE) * general
                area = 1 / (1 + np.exp(sensitivity - 1 + self._noise(activity, 0.4)))
                measured = pd.DataFrame(
                    {"drug": drug.name, "screen": screen, LN_IC50: 0.5 - sensitivity, "auc": area}
                ).assign(**{MAX_DOSE: drug.top_dose})
                screens.append(measured[self.rng.random(len(measured)) < share])
        measures = [
            Measure(name=LN_IC50, label="ln IC50", unit="ln µM", higher_is_sensitive=False),
            Measure(name="auc", label="area under the dose curve", higher_is_sensitive=False),
        ]
        return self._screened(cohort, screens, measures)

    def pdx_models(self) -> Cohort:
        tissues = np.repeat(TISSUES[:3], [70, 30, 30])
        cohort, activity = self._cohort("demo-pdx", "pdx", "pdx", "PDX", tissues)
        arms = [
            (20 - 25 * self._sensitivity(drug, activity))
            .clip(lower=-100)
            .to_frame("best_avg_response")
            .assign(drug=drug.name)
            for drug in DRUGS[:8]
        ]
        volume = Measure(
            name="best_avg_response", label="volume change", unit="%", higher_is_sensitive=False
        )
        return self._screened(cohort, arms, [volume])

    def tumours(self) -> Cohort:
        cohort, activity = self._patients("demo-tumours", "TUMOUR", 300)
        receptor, cycling = activity["receptor signalling"], activity["cell cycle"]
        copy_number = 0.5 * receptor + self._noise(activity, 0.4)
        hormonal = activity["oestrogen response"] + self._noise(activity, 0.5) > -0.4
        amplified = copy_number > copy_number.quantile(0.75)
        treated = self.rng.random(len(activity)) < 0.5
        months, died = self._survival(0.4 * cycling - treated * (0.3 + 0.6 * receptor), 60)
        samples = cohort.samples.assign(
            receptor_status=np.where(amplified, "amplified", "normal"),
            receptor_copy_number=copy_number.round(2),
            hormone_status=np.where(hormonal, "positive", "negative"),
            subtype=np.select([amplified, hormonal], ["receptor", "luminal"], "basal"),
            purity=(1 / (1 + np.exp(0.5 * activity[["immune cells", "stroma"]].sum(axis=1) - 1))),
            age=self.rng.integers(35, 85, len(activity)),
            treatment=np.where(treated, TRANSFERABLE, "standard care"),
            os_months=months,
            os_event=died,
        ).round({"purity": 2})
        outcomes = (
            Outcome(column="receptor_status", responders=("amplified",)),
            Outcome(
                column="os_months",
                kind="survival",
                event="os_event",
                drug=TRANSFERABLE,
                arm="treatment",
                treated=(TRANSFERABLE,),
                control=("standard care",),
            ),
        )
        return replace(cohort, samples=samples, outcomes=outcomes)

    def trial(self, name: str, size: int, drug: str, decisive_programme: str) -> Cohort:
        cohort, activity = self._patients(name, f"PATIENT-{name[-1].upper()}", size)
        benefit = activity[decisive_programme] + self._noise(activity, 0.7)
        category = pd.qcut(benefit, [0, 0.3, 0.55, 0.88, 1], ["PD", "SD", "PR", "CR"]).astype(str)
        months, progressed = self._survival(-0.7 * benefit, 9)
        samples = cohort.samples.assign(
            drug=drug,
            responder=category.isin(["CR", "PR"]).astype(int),
            best_response=category,
            pfs_months=months,
            pfs_event=progressed,
        )
        outcomes = (
            Outcome(column="responder", kind="response", drug=drug, responders=("1",)),
            Outcome(column="best_response", kind="response", drug=drug, responders=("CR", "PR")),
            Outcome(column="pfs_months", kind="survival", drug=drug, event="pfs_event"),
        )
        return replace(cohort, samples=samples, outcomes=outcomes)

    def _patients(self, name: str, prefix: str, size: int) -> tuple[Cohort, pd.DataFrame]:
        return self._cohort(name, "tumour", "tumour", prefix, np.repeat("breast", size))

    def _cohort(
        self, name: str, kind: Kind, setting: Setting, prefix: str, tissues: np.ndarray
    ) -> tuple[Cohort, pd.DataFrame]:
        size = len(tissues)
        ids = pd.Index([f"SIM-{prefix}-{number + 1:03}" for number in range(size)], name="sample")
        activity = self.tissue_shifts.loc[tissues].set_axis(ids)
        activity += self.rng.standard_normal(activity.shape)
        activity *= activity.columns.isin(programmes_in(setting))
        background = self.rng.standard_normal((size, N_BACKGROUND_FACTORS))
        values = GENE_NOISE * self.rng.standard_normal((size, N_GENES)) + self.baselines[setting]
        values += activity.to_numpy() @ self.drifted[setting]
        values += background @ self.backgrounds[setting]
        # Rounding hides the last bits, which differ between BLAS builds, from the content hash.
        expression = values.clip(min=0).round(3).astype(np.float32)
        self.activities[name] = activity
        cohort = Cohort.from_frame(
            pd.DataFrame(expression, ids, self.loadings.columns),
            name,
            kind,
            samples=pd.DataFrame({"tissue": tissues}, ids),
            origin="Simulated: the samples, drugs and outcomes are invented",
            simulated=True,
        )
        return cohort, activity

    def _screened(
        self, cohort: Cohort, rows: list[pd.DataFrame], measures: list[Measure]
    ) -> Cohort:
        table = pd.concat(rows).round(4).reset_index()
        drugs = pd.DataFrame(
            [(d.name, f"SIM-{n + 101}", d.target, d.target) for n, d in enumerate(DRUGS)],
            columns=["drug", "synonyms", "targets", "pathway"],
        )
        return replace(cohort, responses=Responses.from_table(table, measures, drugs))

    def _sensitivity(self, drug: Drug, activity: pd.DataFrame) -> pd.Series:
        signal = sum(weight * activity[name] for name, weight in drug.acts_through.items())
        return self._noise(activity, drug.noise) + signal

    def _noise(self, like: pd.DataFrame, spread: float) -> pd.Series:
        return pd.Series(self.rng.normal(0, spread, len(like)), like.index)

    def _survival(self, log_hazard: pd.Series, typical: float) -> tuple[np.ndarray, np.ndarray]:
        """Months observed, and whether they ended in an event."""
        event = self.rng.exponential(typical * np.exp(-log_hazard.to_numpy()))
        follow_up = self.rng.uniform(0.5 * typical, 2.5 * typical, len(event))
        return np.minimum(event, follow_up).round(1) + 0.1, (event <= follow_up).astype(int)
