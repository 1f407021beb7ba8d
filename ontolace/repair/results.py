"""What repair and the reasoner's check return."""

from dataclasses import dataclass
from typing import Any

from ontolace.core.conflict import Conflict
from ontolace.core.mapping import Candidate, Mapping
from ontolace.core.serialising import Result


@dataclass(frozen=True)
class Repair(Result):
    """``checked_by`` is the strongest check that ended. ``complete`` says that it can miss no conflict.

    ``unresolved`` are conflicts among mappings that may not be removed. ``weakened`` are those of ``kept``
    that LogMap cut down to one direction.
    """

    kept: tuple[Mapping, ...]
    removed: tuple[Candidate, ...] = ()
    checked_by: str | None = None
    complete: bool = False
    already_unsatisfiable: tuple[str, ...] = ()
    unresolved: tuple[Conflict, ...] = ()
    weakened: tuple[Mapping, ...] = ()
    warnings: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        def ends(mapping: Mapping, **more: str) -> dict[str, str]:
            return {"subject": mapping.subject, "object": mapping.object, **more}

        return super().to_json() | {
            "kept": len(self.kept),
            "weakened": [ends(m, relation=m.relation) for m in self.weakened],
            "flagged": [
                ends(m, warning=m.warning.kind, reason=m.warning.text) for m in self.kept if m.warning
            ],
        }


@dataclass(frozen=True)
class Coherence(Result):
    """``status`` is coherent, incoherent, inconsistent or unknown. Values that are not known are None.

    Only a ``complete`` check can prove coherence. ``new`` counts the unsatisfiable classes that are
    satisfiable without the mappings.
    """

    status: str
    reasoner: str
    complete: bool
    consistent: bool | None = None
    unsatisfiable: int | None = None
    new: int | None = None
    classes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
