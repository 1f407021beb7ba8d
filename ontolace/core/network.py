"""Several alignments as one network: its links, the clusters that they form, and what is left to review."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

DEFAULT_NETWORK = "network"
REMOVED, STATED = "removed", "stated"


class Link(NamedTuple):
    """A mapping as a network needs it. There may be millions, so it is a tuple of plain values.

    The ``status`` is ``removed`` for a pair that repair took out, and ``stated`` where an ontology itself
    calls two of its classes equivalent. Such a link has no ``alignment``.
    """

    subject: str
    object: str
    relation: str
    score: float
    status: str
    alignment: str

    @property
    def equates(self) -> bool:
        return self.relation == "=" and self.status != REMOVED


class Member(NamedTuple):
    """A class or a property, in the version with the id ``version``."""

    iri: str
    curie: str
    label: str
    kind: str
    ontology: str
    version: str

    def __str__(self) -> str:
        return f"{self.label} ({self.curie})"


@dataclass(frozen=True, slots=True)
class Cluster:
    """Entities that are the same. The canonical one comes first. One IRI may be in several ontologies."""

    entities: tuple[Member, ...]

    @property
    def canonical(self) -> str:
        return self.entities[0].iri

    @property
    def label(self) -> str:
        return self.entities[0].label

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(entity.iri for entity in self.entities))

    def to_json(self) -> dict[str, Any]:
        kind = self.entities[0].kind
        return {"canonical": self.canonical, "label": self.label, "kind": kind, "members": self.members}


class FindingKind(StrEnum):
    #: A mapping that the clusters do without, since it would break a rule.
    CUT = "cut"
    #: A pair in one cluster that its own alignment does not map.
    PROPOSED = "proposed"
    #: Accepted mappings join a pair that another decision keeps apart.
    CONTRADICTION = "contradiction"


@dataclass(frozen=True, slots=True)
class Finding:
    """What a network says of a pair in one ``alignment``. The ``path`` of IRIs is the chain behind it."""

    kind: FindingKind
    alignment: str
    subject: str
    object: str
    subject_label: str
    object_label: str
    score: float
    reason: str
    path: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Network:
    """A named set of alignments. Its ``ontologies`` are in order of preference.

    Each change of an alignment raises the ``revision``. Until the clusters have followed, ``pending`` has the
    IRIs that the change touched, or ``is_all_pending`` is true.
    """

    name: str
    alignments: tuple[str, ...]
    ontologies: tuple[str, ...]
    revision: int = 0
    pending: tuple[str, ...] = ()
    is_all_pending: bool = False

    @property
    def is_current(self) -> bool:
        return not (self.pending or self.is_all_pending)
