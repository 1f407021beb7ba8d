"""Mappings between the entities of two ontologies."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self

from ontolace.core.conflict import Conflict
from ontolace.core.doubt import BY_RULE, EQUIVALENT, JUDGED, doubts_in
from ontolace.core.ontology import EntityKind
from ontolace.core.rules import LearntRule
from ontolace.core.serialising import as_frame, as_json


class Relation(StrEnum):
    """How the subject relates to the object, in the Alignment format's symbols."""

    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"
    CLOSE = "close"
    RELATED = "related"
    #: In a reference: a pair that counts neither for nor against.
    UNKNOWN = "?"

    @property
    def as_evidence(self) -> str:
        """A pair's evidence holds its score for this relation under this name, such as as_narrower."""
        return f"as_{self.name.lower()}"

    @property
    def turned(self) -> "Relation":
        """How the object relates to the subject."""
        return _TURNED.get(self, self)

    def then(self, further: "Relation") -> "Relation | None":
        """Say what follows from this step and a ``further`` one. From broader and then narrower, nothing."""
        if Relation.UNKNOWN in (self, further):
            return None
        if Relation.EQUIVALENT in (self, further):
            return further if self is Relation.EQUIVALENT else self
        return self if self is further and self in _TURNED else None


class Origin(StrEnum):
    """The step that brought a pair up. docs/graph.md describes each."""

    EXACT = "exact"
    MODEL = "model"
    EXTENSION = "extension"
    SUBSUMPTION = "subsumption"
    KNOWN = "known"
    IMPORTED = "imported"
    REVIEW = "review"
    REPLACEMENT = "replacement"
    JUDGE = "judge"
    #: Only in the queue: a network proposes the pair.
    CHAIN = "chain"


class Status(StrEnum):
    """What a mapping rests on: where it came from until a reviewer speaks, and then the reviewers' word."""

    PREDICTED = "predicted"
    IMPORTED = "imported"
    GIVEN = "given"
    #: Predicted, and accepted by a language model.
    JUDGED = "judged"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNSURE = "unsure"
    DISPUTED = "disputed"
    REOPENED = "reopened"


class Outcome(StrEnum):
    """What became of a pair. Only a ``MAPPED`` one is part of the alignment."""

    MAPPED = "mapped"
    REMOVED = "removed"
    REJECTED = "rejected"
    OUTRANKED = "outranked"
    BELOW_THRESHOLD = "below_threshold"
    #: A candidate that is no equivalence, and is proposed with another relation.
    RELATED = "related"
    UNCONSIDERED = "unconsidered"
    #: It was derived from a pair that is no mapping now.
    UNSUPPORTED = "unsupported"


#: One of ``REVIEWS``, or empty while no reviewer has spoken.
Review = Status | Literal[""]
Claim = tuple[str, str, Relation]
#: With these statuses, the reviewers' word decides whether a pair is a mapping.
DECIDED = (Status.ACCEPTED, Status.REJECTED, Status.REOPENED)
REVIEWS = (Status.ACCEPTED, Status.REJECTED, Status.UNSURE, Status.DISPUTED, Status.REOPENED)
#: The origins of the pairs that a method has scored as equivalences, and of all that it has scored.
SCORED = (Origin.EXACT, Origin.MODEL, Origin.EXTENSION)
PREDICTED = (*SCORED, Origin.SUBSUMPTION)
#: No person has had a hand in a mapping with one of these statuses.
UNVOUCHED = (Status.PREDICTED, Status.JUDGED)
#: The kind of warning on an undecided mapping whose class has changed its meaning, or replaces another.
CHANGED = "changed"
_COLUMNS = ("subject", "subject_label", "relation", "object", "object_label", "score", "status", "origin")
_TURNED = {Relation.NARROWER: Relation.BROADER, Relation.BROADER: Relation.NARROWER}
_UNREVIEWED = {Origin.KNOWN: Status.GIVEN, Origin.IMPORTED: Status.IMPORTED}
_UNSETTLED: dict[Review, str] = {Status.DISPUTED: "Reviewers disagree", Status.UNSURE: "A reviewer is unsure"}
_REASONS: dict[Origin | Outcome, str] = {
    Origin.REPLACEMENT: "It takes the place of a mapping to a class that has gone",
    Origin.REVIEW: "A reviewer proposed it",
    Origin.JUDGE: "Only a language model's verdict brought it up",
    Origin.EXACT: "The two have an equal label",
    Origin.MODEL: "The evidence gives a score above the threshold",
    Origin.EXTENSION: "The pair was reached from a neighbouring mapping, and scores above the threshold",
    Origin.SUBSUMPTION: "The two are not the same, and this relation seems to hold",
    Origin.KNOWN: "The mapping was given",
    Origin.IMPORTED: "The mapping was imported",
    Outcome.BELOW_THRESHOLD: "The score is below the threshold",
    Outcome.OUTRANKED: "One of the two has a better partner",
    Outcome.RELATED: "The two seem related, but not the same",
    Outcome.REMOVED: "LogMap's repair removed it, and gives no reason",
    Outcome.UNSUPPORTED: "It was derived from a mapping that has been rejected, disputed or removed",
    Outcome.UNCONSIDERED: "The pair is not among this run's candidates",
}


class Flag(NamedTuple):
    """A reason for a curator to look at a mapping."""

    kind: str
    text: str


class Unjudged(NamedTuple):
    """What a pair was before a language model's verdicts changed it."""

    score: float | None
    is_mapped: bool


@dataclass(frozen=True, slots=True)
class Mapping:
    """Says how an entity of the source relates to one of the target.

    Attributes:
        subject: The IRI of the source's class or property.
        object: The IRI of the target's.
        relation: How the subject relates to the object.
        score: The probability that this holds, or None if an imported file gave none.
        origin: The step that found the pair.
        evidence: What the score rests on, by the names in docs/evidence.md.
        warning: A reason for a curator to look at it.
        review: What reviewers have said of it, or nothing.
        premise: The equivalence from which it was derived, if any. It goes when that does.
        first_score: The method's own score, if `learn` or a reviewers' rule has changed that.
        unjudged: What the pair was before a language model's verdicts, if they have changed it.
    """

    subject: str
    object: str
    relation: Relation = Relation.EQUIVALENT
    score: float | None = None
    origin: Origin = Origin.IMPORTED
    subject_label: str = ""
    object_label: str = ""
    evidence: dict[str, float] = field(default_factory=dict, hash=False)
    kind: EntityKind = EntityKind.CLASS
    warning: Flag | None = None
    review: Review = ""
    premise: tuple[str, ...] = ()
    first_score: float | None = None
    unjudged: Unjudged | None = None

    def __post_init__(self) -> None:
        if self.score is not None and not 0 <= self.score <= 1:
            raise ValueError(f"a score lies between 0 and 1, not at {self.score}")

    @property
    def pair(self) -> tuple[str, str]:
        return self.subject, self.object

    @property
    def weight(self) -> float:
        """A mapping weighs its score, and one without a score is taken to be certain."""
        return 1.0 if self.score is None else self.score

    @property
    def status(self) -> Status:
        predicted = Status.JUDGED if self.evidence.get(JUDGED, 0) > 0 else Status.PREDICTED
        return self.review or _UNREVIEWED.get(self.origin, predicted)

    @property
    def is_waiting(self) -> bool:
        """Whether an update left this mapping for a reviewer, and none has spoken since."""
        opened = self.origin == Origin.REPLACEMENT or bool(self.warning and self.warning.kind == CHANGED)
        return self.review == Status.REOPENED or (opened and not self.review)

    @property
    def claim(self) -> Claim:
        return self.subject, self.object, self.relation

    @property
    def both_ways(self) -> tuple[Claim, Claim]:
        """The claim as it is made from the subject's side, and from the object's."""
        return self.claim, (self.object, self.subject, self.relation.turned)

    @property
    def was_mapped_unjudged(self) -> bool | None:
        """Whether it was a mapping before a language model's verdicts. None if they have not changed it."""
        return self.unjudged.is_mapped if self.unjudged else None

    @property
    def numbers(self) -> dict[str, float]:
        """The evidence and the earlier scores, by the names that they have on an edge and in JSON."""
        earlier = {"first_score": self.first_score}
        if self.unjudged:
            earlier |= {
                "unjudged_score": self.unjudged.score,
                "unjudged_mapped": float(self.unjudged.is_mapped),
            }
        return self.evidence | {name: value for name, value in earlier.items() if value is not None}

    def with_numbers(self, numbers: dict[str, float]) -> Self:
        """Copy a mapping with stored ``numbers``."""
        evidence = dict(numbers)
        first, score, was_mapped = (
            evidence.pop(name, None) for name in ("first_score", "unjudged_score", "unjudged_mapped")
        )
        unjudged = None if was_mapped is None else Unjudged(score, bool(was_mapped))
        return replace(self, evidence=evidence, first_score=first, unjudged=unjudged)

    def with_likeliest_relation(self) -> Self:
        """Give an equivalence the other relation that the pair model finds likelier, if there is one."""
        for relation in Relation:
            if (
                self.relation is Relation.EQUIVALENT
                and self.evidence.get(relation.as_evidence, 0) > self.weight
            ):
                evidence = self.evidence | {EQUIVALENT: self.weight}
                return replace(
                    self, relation=relation, score=self.evidence[relation.as_evidence], evidence=evidence
                )
        return self

    def as_equivalence(self) -> Self:
        """Turn a pair that is proposed with another relation back into what was scored."""
        if EQUIVALENT not in self.evidence:
            return self
        evidence = {name: value for name, value in self.evidence.items() if name != EQUIVALENT}
        return replace(self, relation=Relation.EQUIVALENT, score=self.evidence[EQUIVALENT], evidence=evidence)

    def reversed(self) -> Self:
        """The same statement, made from the object's side."""
        return replace(
            self,
            subject=self.object,
            object=self.subject,
            relation=self.relation.turned,
            subject_label=self.object_label,
            object_label=self.subject_label,
            premise=self.premise[::-1],
        )


@dataclass(frozen=True, slots=True)
class Candidate:
    """A pair that a run or a reviewer considered, and what became of it.

    ``proposed`` is the outcome before review, where there was any.
    In an explanation, ``weights`` hold what each piece of evidence adds to the log-odds of an equivalence,
    and ``learnt`` the stop words and word synonyms that bear on the two classes' labels.
    """

    mapping: Mapping
    outcome: Outcome
    conflict: Conflict | None = None
    weights: dict[str, float] = field(default_factory=dict, hash=False)
    proposed: Outcome | Literal[""] = ""
    learnt: tuple[LearntRule, ...] = ()

    @property
    def is_mapped(self) -> bool:
        return self.outcome == Outcome.MAPPED

    @property
    def reason(self) -> str:
        if self.mapping.review in (Status.ACCEPTED, Status.REJECTED):
            return f"A reviewer {self.mapping.review} it"
        if self.mapping.review == Status.REOPENED:
            return "A reviewer decided on it, and a class has changed since"
        opinion = _UNSETTLED.get(self.mapping.review, "")
        if opinion and self.outcome == Outcome.UNCONSIDERED:
            return opinion
        return ". ".join(filter(None, (opinion, self._run_reason())))

    def _run_reason(self) -> str:
        if self.conflict:
            return self.conflict.reason
        if BY_RULE in self.mapping.evidence:
            return "A reviewer has made a rule for pairs that differ in these words"
        goes_by_origin = self.is_mapped or self.mapping.origin == Origin.REPLACEMENT
        reason = _REASONS[self.mapping.origin if goes_by_origin else self.outcome]
        if self.mapping.premise:
            reason += f". Its premise is {' = '.join(self.mapping.premise)}"
        if verdict := self.mapping.evidence.get(JUDGED):
            reason += f". The judge has {'accepted' if verdict > 0 else 'rejected'} it, which is in the score"
        return ". ".join([reason, *doubts_in(self.mapping.evidence)])

    def to_json(self) -> dict[str, Any]:
        plain = "subject", "subject_label", "relation", "object", "object_label", "score", "origin", "premise"
        return {
            **{key: getattr(self.mapping, key) for key in plain},
            "evidence": self.mapping.numbers,
            **{
                key: as_json(getattr(self, key))
                for key in ("outcome", "reason", "weights", "conflict", "learnt")
            },
            "warning": self.mapping.warning and self.mapping.warning._asdict(),
        }


class Mappings(tuple[Mapping, ...]):
    """A tuple of mappings that can also become a table."""

    def to_json(self) -> list[dict[str, Any]]:
        return [{name: getattr(mapping, name) for name in _COLUMNS} for mapping in self]

    def to_frame(self) -> Any:
        """Make a pandas DataFrame with a row for each mapping."""
        return as_frame(self.to_json(), _COLUMNS)


def mapped(pairs: Iterable[Candidate]) -> list[Mapping]:
    return [candidate.mapping for candidate in pairs if candidate.is_mapped]


def with_other_relations(pairs: Iterable[Candidate]) -> list[Candidate]:
    """Give each pair that is below the threshold the relation that seems right."""
    return [
        Candidate(other, Outcome.RELATED)
        if c.outcome == Outcome.BELOW_THRESHOLD
        and (other := c.mapping.with_likeliest_relation()) is not c.mapping
        else c
        for c in pairs
    ]


def as_mapped(mappings: Iterable[Mapping]) -> list[Candidate]:
    return [Candidate(mapping, Outcome.MAPPED) for mapping in mappings]


#: Each of these stands between a subject and its object.
RELATION_WORDS = {
    Relation.EQUIVALENT: "=",
    Relation.NARROWER: "is narrower than",
    Relation.BROADER: "is broader than",
    Relation.CLOSE: "is close to",
    Relation.RELATED: "is related to",
    Relation.UNKNOWN: "may match",
}
#: As in SKOS, each word says what the class that was found is.
FITS = {
    Relation.EQUIVALENT: "same",
    Relation.CLOSE: "close",
    Relation.NARROWER: "broader",
    Relation.BROADER: "narrower",
    Relation.RELATED: "related",
}
