"""A Study as the query of a link, and back. It names groups of samples, never a patient."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

from precise_core.errors import PreciseError
from precise_core.study import Study

ALWAYS_WRITTEN = {"source", "target", "method"}
AS_JSON = {"source_subset", "target_subset", "pipeline", "outcome", "covariates", "scan"}
MAX_TRIED_BYTES = 5_000_000


def to_query(study: Study) -> dict[str, str]:
    fields = study.model_dump(mode="json", include=ALWAYS_WRITTEN)
    fields |= study.model_dump(mode="json", exclude_defaults=True)
    return {name: _encode(name, value) for name, value in fields.items()}


def from_query(query: Mapping[str, str]) -> tuple[Study, list[str]]:
    """The Study, and the names of the fields that could not be read."""
    study, unreadable = Study(), []
    for name in Study.model_fields:
        if name in query:
            try:
                study = study.change(**{name: _decode(name, query[name])})
            except (PreciseError, ValueError, zlib.error):
                unreadable.append(name)
    return study, unreadable


def _encode(name: str, value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    if name == "tried":
        return base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode()
    return text


def _decode(name: str, text: str) -> Any:
    if name == "tried":
        packed = base64.urlsafe_b64decode(text)
        return json.loads(zlib.decompressobj().decompress(packed, MAX_TRIED_BYTES))
    return json.loads(text) if name in AS_JSON else text
