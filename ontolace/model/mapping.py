"""Mappings between the entities of two ontologies."""

import hashlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, Self

from ontolace.model.conflict import Conflict
from ontolace.model.ontology import EntityKind

if TYPE_CHECKING:
    from ontolace.model.decision import Decision


class Relation(StrEnum):
    """How the subject relates to the object, in the Alignment format's symbols."""

    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"
    CLOSE = "close"
    RELATED = "related"
    #: In a reference: a pair that counts neither for nor against.
    UNKNOWN = "?"


#: The origin of a mapping that followed an obsolete class to its replacement.
REPLACEMENT = "replacement"
#: The kind of warning on an undecided mapping whose class has changed its meaning, or replaces another.
CHANGED = "changed"
#: With these reviews, the reviewers' word decides whether a pair is a mapping.
DECIDED = ("accepted", "rejected", "reopened")

_REASONS = {
    REPLACEMENT: "It takes the place of a mapping to a class that has gone",
    "review": "A reviewer proposed it",
    "exact": "The two have an equal label",
    "model": "The evidence gives a score above the threshold",
    "extension": "The pair was reached from a neighbouring mapping, and scores above the threshold",
    "subsumption": "One class has no equivalent, and the other is the nearest above it",
    "known": "The mapping was given",
    "imported": "The mapping was imported",
    "below_threshold": "The score is below the threshold",
    "outranked": "One of the two has a better partner",
    "removed": "LogMap's repair removed it, and gives no reason",
    "unconsidered": "The pair was not among the near misses of either class",
}


class Flag(NamedTuple):
    """A reason for a curator to look at a mapping."""

    kind: str
    text: str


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
    kind: EntityKind = EntityKind.CLASS
    warning: Flag | None = None
    #: accepted, rejected, disputed, unsure or reopened, once a reviewer has spoken.
    review: str = ""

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

    @property
    def status(self) -> str:
        return self.review or {"known": "given", "imported": "imported"}.get(self.origin, "predicted")

    @property
    def is_waiting(self) -> bool:
        """Whether an update left it for a reviewer, and none has spoken since."""
        opened = self.origin == REPLACEMENT or bool(self.warning and self.warning.kind == CHANGED)
        return self.review == "reopened" or (opened and not self.review)

    @property
    def claim(self) -> tuple[str, str, Relation]:
        return self.subject, self.object, self.relation

    def reversed(self) -> Self:
        """The same statement, made from the object's side."""
        turned = {Relation.NARROWER: Relation.BROADER, Relation.BROADER: Relation.NARROWER}
        return replace(
            self,
            subject=self.object,
            object=self.subject,
            relation=turned.get(self.relation, self.relation),
            subject_label=self.object_label,
            object_label=self.subject_label,
        )


@dataclass(frozen=True, slots=True)
class Candidate:
    """A pair and its ``outcome``: mapped, removed, rejected, outranked, below_threshold or unconsidered.

    ``proposed`` is the outcome before review, where there was any.
    In an explanation, ``weights`` hold what each piece of evidence adds to the score's log-odds.
    """

    mapping: Mapping
    outcome: str
    conflict: Conflict | None = None
    weights: dict[str, float] = field(default_factory=dict, hash=False)
    proposed: str = ""

    @property
    def reason(self) -> str:
        if self.mapping.review in ("accepted", "rejected"):
            return f"A reviewer {self.mapping.review} it"
        if self.mapping.review == "reopened":
            return "A reviewer decided on it, and a class has changed since"
        if self.conflict:
            return self.conflict.reason
        return _REASONS[self.mapping.origin if self.outcome == "mapped" else self.outcome]


@dataclass(frozen=True, slots=True)
class Refusal:
    """A row of a file that is no mapping. ``place`` is as in ``line 7``."""

    place: str
    reason: str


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
    refused: tuple[Refusal, ...] = ()
    #: Whether any CURIE was expanded with no ground but OBO's convention.
    guessed: bool = False
    decisions: "tuple[Decision, ...]" = ()
    #: Of an SSSOM file: its text in parts, each with the mapping that it states, if any.
    verbatim: tuple[tuple[str, Mapping | None], ...] = ()

    @property
    def iri(self) -> str:
        """An identifier that changes with the mappings."""
        content = repr([(*mapping.claim, mapping.score) for mapping in self.mappings])
        return "https://w3id.org/sssom/mappings/" + hashlib.sha256(content.encode()).hexdigest()[:32]
