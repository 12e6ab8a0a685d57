"""What is planted in the simulated study: gene programmes, and drugs that act through them."""

from dataclasses import dataclass
from typing import Literal

Setting = Literal["culture", "pdx", "tumour"]

EVERYWHERE: tuple[Setting, ...] = ("culture", "pdx", "tumour")


@dataclass(frozen=True)
class Programme:
    """Genes that rise and fall together, in some settings only."""

    name: str
    gene_sets: tuple[str, ...]
    active_in: tuple[Setting, ...]
    strength: float
    drift: float = 0.3
    """How much its gene weights differ between settings."""


@dataclass(frozen=True)
class Drug:
    """A fictional drug. Sensitivity in the models is a weighted sum of programmes, plus noise."""

    name: str
    target: str
    acts_through: dict[str, float]
    noise: float = 0.6
    top_dose: float = 30.0


PROGRAMMES = (
    Programme(
        "cell cycle", ("HALLMARK_E2F_TARGETS", "HALLMARK_G2M_CHECKPOINT"), EVERYWHERE, 0.8, 0.15
    ),
    Programme(
        "receptor signalling",
        ("REACTOME_SIGNALING_BY_ERBB2", "HALLMARK_KRAS_SIGNALING_UP"),
        EVERYWHERE,
        0.75,
        0.2,
    ),
    Programme("oestrogen response", ("HALLMARK_ESTROGEN_RESPONSE_EARLY",), EVERYWHERE, 0.7, 0.25),
    Programme("MYC targets", ("HALLMARK_MYC_TARGETS_V1",), EVERYWHERE, 0.55, 0.3),
    Programme("respiration", ("HALLMARK_OXIDATIVE_PHOSPHORYLATION",), EVERYWHERE, 0.5, 0.35),
    Programme("p53 response", ("HALLMARK_P53_PATHWAY",), EVERYWHERE, 0.45, 0.4),
    Programme("growth signalling", ("HALLMARK_PI3K_AKT_MTOR_SIGNALING",), EVERYWHERE, 0.5, 0.45),
    Programme("DNA repair", ("HALLMARK_DNA_REPAIR",), EVERYWHERE, 0.45, 0.5),
    Programme("hypoxia", ("HALLMARK_HYPOXIA",), ("pdx", "tumour"), 0.55),
    Programme("immune cells", ("HALLMARK_ALLOGRAFT_REJECTION",), ("tumour",), 0.95),
    Programme("stroma", ("HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION",), ("tumour",), 0.85),
    Programme("culture stress", ("HALLMARK_UNFOLDED_PROTEIN_RESPONSE",), ("culture",), 0.7),
    Programme("serum lipids", ("HALLMARK_CHOLESTEROL_HOMEOSTASIS",), ("culture",), 0.7),
)

TRANSFERABLE, CULTURE_ONLY, NOISE = "Transferin", "Culturex", "Noisomab"

DRUGS = (
    Drug(TRANSFERABLE, "receptor signalling", {"receptor signalling": 1.2}),
    Drug(CULTURE_ONLY, "culture stress", {"culture stress": 1.2}),
    Drug(NOISE, "none", {}, noise=1.2),
    Drug("Cyclostop", "cell cycle", {"cell cycle": 1.1}),
    Drug("Spindlefix", "cell cycle", {"cell cycle": 0.8, "MYC targets": 0.4}),
    Drug("Hormonix", "oestrogen response", {"oestrogen response": 1.1}),
    Drug("Mycfade", "MYC targets", {"MYC targets": 1.0}),
    Drug("Breathblock", "respiration", {"respiration": 0.9}),
    Drug("Guardianib", "p53 response", {"p53 response": 1.0, "cell cycle": -0.3}),
    Drug("Growthalt", "growth signalling", {"growth signalling": 0.9}),
    Drug("Repairstop", "DNA repair", {"DNA repair": -1.0}),
    Drug("Duoplex", "two programmes", {"respiration": 0.6, "oestrogen response": -0.6}),
    Drug("Dishmycin", "serum lipids", {"serum lipids": 0.9, "MYC targets": 0.3}),
    Drug("Feeblinib", "growth signalling", {"growth signalling": 0.4}, noise=0.9, top_dose=0.3),
)


def programmes_in(*settings: Setting) -> list[str]:
    """The programmes active in all of these settings."""
    return [p.name for p in PROGRAMMES if set(settings) <= set(p.active_in)]
