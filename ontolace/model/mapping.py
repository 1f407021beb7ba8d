"""Mappings between the entities of two ontologies."""

from dataclasses import dataclass, field
from enum import StrEnum


class Relation(StrEnum):
    """How the subject relates to the object, in the Alignment format's symbols."""

    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"
    CLOSE = "close"
    RELATED = "related"
    #: In a reference: a pair that counts neither for nor against.
    UNKNOWN = "?"


@dataclass(frozen=True, slots=True)
class Mapping:
    """One pair of IRIs. ``origin`` names the step that found it, ``evidence`` what its score rests on."""

    subject: str
    object: str
    relation: Relation = Relation.EQUIVALENT
    score: float | None = None
    origin: str = "imported"
    subject_label: str = ""
    object_label: str = ""
    evidence: dict[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.score is not None and not 0 <= self.score <= 1:
            raise ValueError(f"a score lies between 0 and 1, not at {self.score}")

    @property
    def pair(self) -> tuple[str, str]:
        return self.subject, self.object

    @property
    def weight(self) -> float:
        """The score. A mapping that has none is taken to be certain."""
        return 1.0 if self.score is None else self.score


@dataclass(frozen=True, slots=True)
class Candidate:
    """A pair that was considered and not chosen. ``outcome`` says why."""

    mapping: Mapping
    outcome: str


@dataclass(frozen=True, slots=True)
class MappingSet:
    """Mappings with what a file says about them as a whole."""

    mappings: tuple[Mapping, ...]
    name: str = ""
    source_iri: str = ""
    target_iri: str = ""
    prefixes: tuple[tuple[str, str], ...] = ()
    date: str = ""
    warnings: tuple[str, ...] = ()
