"""What besides the data decides a stored prediction: the code and the gene lists of its steps."""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import cloudpickle

from precise_core.cohorts.hashing import content_hash
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.steps import BUILT_IN, STAGES, find_choice
from precise_core.scan.checkpoints import Key
from precise_core.study import Pipeline

REVISION = 1
"""Raise it with any change to the results of a built-in step or model."""


def keys_for(problem: Problem, pipelines: Sequence[Pipeline]) -> list[Key]:
    @cache
    def edition(stage: str, name: str) -> str:
        choice = find_choice(stage, name)
        if name not in BUILT_IN[stage]:
            return _code_hash(choice.predict if stage == "model" else choice.function, choice)
        needs = getattr(choice, "needs", None)
        return f"+{content_hash(getattr(problem, needs))[:16]}" if needs else ""

    rows = ([getattr(pipeline, stage) for stage in STAGES] for pipeline in pipelines)
    return [Key._make([*row, f"{REVISION}{''.join(map(edition, STAGES, row))}"]) for row in rows]


def _code_hash(wrapper: Any, choice: Any) -> str:
    """A pickle holds code from a script or notebook, but only the name of code from a module."""
    own_code, source = wrapper.args[0], ""
    module = inspect.getmodule(own_code)
    if module and module.__name__ != "__main__":
        with suppress(OSError, TypeError):
            source = inspect.getsource(module)
    return f"+{content_hash(cloudpickle.dumps(choice), source)[:16]}"
