"""Options that several commands take together, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def option_group(name: str, group: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator that swaps a command's parameter `name` for the parameters of `group`.

    The command receives, as `name`, whatever `group` makes of their values.
    """
    members = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            values = {member: arguments.pop(member) for member in members}
            command(**arguments, **{name: group(**values)})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        every = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *members.values())]
        run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return run

    return decorate
