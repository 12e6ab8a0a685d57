"""The options that say what an outcome means."""

from typing import Annotated, Any

import typer

from precise_core.commands.option_groups import option_group

OutcomeColumn = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="The annotation to judge by [default: the recorded response]."
    ),
]


def _values(explanation: str) -> Any:
    return typer.Option(metavar="A,B", help=explanation)


def _choices(
    outcome_kind: Annotated[
        str | None, typer.Option(help="response, survival or biomarker [default: inferred].")
    ] = None,
    drug_given: Annotated[
        str | None, typer.Option(help="What the patients had [default: the drug column].")
    ] = None,
    responders: Annotated[str | None, _values("The categories that responded.")] = None,
    non_responders: Annotated[str | None, _values("Those to compare [default: the rest].")] = None,
    cut: Annotated[
        float | None, typer.Option(help="Splits a number; a value at the cut counts as higher.")
    ] = None,
    higher_is_better: Annotated[
        bool | None,
        typer.Option("--higher-is-better/--lower-is-better", help="The direction of a number."),
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="For survival: 1 = event, 0 = censored.")
    ] = None,
    arm: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Names each patient's treatment.")
    ] = None,
    treated: Annotated[str | None, _values("The arms that had the drug.")] = None,
    control: Annotated[str | None, _values("The control arms.")] = None,
) -> dict[str, Any]:
    lists = {
        "responders": responders,
        "non_responders": non_responders,
        "treated": treated,
        "control": control,
    }
    choices = {
        "kind": outcome_kind,
        "drug": drug_given,
        "cut": cut,
        "higher_is_better": higher_is_better,
        "event": event,
        "arm": arm,
        **{name: tuple(v.strip() for v in text.split(",")) for name, text in lists.items() if text},
    }
    return {name: value for name, value in choices.items() if value is not None}


with_outcome_options = option_group("outcome_choices", _choices)
"""Gives a command these options; its `outcome_choices` receives keywords for `choose_outcome`."""
