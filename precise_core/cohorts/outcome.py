"""What a column of sample annotations means as evidence about a drug."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

OutcomeKind = Literal["response", "survival", "biomarker"]


class Outcome(BaseModel):
    """An annotation to hold predictions against, and who counts as a responder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    column: str
    kind: OutcomeKind = "biomarker"
    drug: str | None = None
    """The drug that these patients were given, if any."""
    responders: tuple[str, ...] = ()
    """Categories that responded or, for a biomarker, are expected to be sensitive."""
    non_responders: tuple[str, ...] = ()
    """Categories to compare them with. Empty means all the others."""
    cut: float | None = None
    """Splits a continuous column. Values equal to the cut go with the higher ones."""
    higher_is_better: bool | None = None
    """The direction of a continuous column. Never guessed."""
    event: str | None = None
    """For survival, the column that holds 1 for an event and 0 for censoring."""
    arm: str | None = None
    """The column that names each patient's treatment, where not all had `drug`."""
    treated: tuple[str, ...] = ()
    """Values of `arm` that had `drug`."""
    control: tuple[str, ...] = ()
    """Values of `arm` that form a control arm."""
