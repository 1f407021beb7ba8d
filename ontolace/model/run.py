"""One execution of the matcher for an alignment."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Run:
    """``source`` and ``target`` are versions, as ``NAME@NUMBER``. ``learnt`` is a file in the workspace."""

    alignment: str
    number: int
    current: bool
    source: str
    target: str
    mappings: int
    finished_at: str
    settings: dict[str, Any]
    timings: dict[str, float]
    learnt: str
