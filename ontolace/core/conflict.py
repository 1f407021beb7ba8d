"""Why some mappings cannot all be kept."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Step:
    """One statement of a derivation: its kind, a sentence with labels, and the IRIs that it is about."""

    kind: str
    text: str
    iris: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Conflict:
    """``steps`` make the class ``unsatisfiable``, and need all of ``mappings``, given as (subject, object).

    The class is owl:Thing where the merge as a whole fails.
    """

    unsatisfiable: str
    reason: str
    mappings: tuple[tuple[str, str], ...]
    steps: tuple[Step, ...]
    found_by: str

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        steps = tuple(Step(step["kind"], step["text"], tuple(step["iris"])) for step in saved["steps"])
        mappings = tuple((subject, other) for subject, other in saved["mappings"])
        return cls(saved["unsatisfiable"], saved["reason"], mappings, steps, saved["found_by"])
