"""What repair and the reasoner's check return."""

from dataclasses import dataclass

from ontolace.model.conflict import Conflict
from ontolace.model.mapping import Candidate, Mapping


@dataclass(frozen=True)
class Repair:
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

    @property
    def record(self) -> dict[str, object]:
        """What a run's settings keep of it."""
        return {"coherence": {"checked_by": self.checked_by, "complete": self.complete}}


@dataclass(frozen=True)
class Coherence:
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
