"""What the queue and the reviewers' decisions return."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ontolace.core.conflict import Conflict
from ontolace.core.decision import Decision
from ontolace.core.mapping import Candidate, Mapping, Relation
from ontolace.core.serialising import Result

#: The reason for which a disputed pair is asked about.
DISPUTE = "Reviewers disagree"


@dataclass(frozen=True)
class Preview:
    """What some decisions would do: the mappings gained and lost, new disputes, and new conflicts."""

    gained: int
    lost: int
    disputed: int
    conflicts: tuple[Conflict, ...]


@dataclass(frozen=True)
class Progress:
    """One reviewer's decisions.

    Of the ``shared`` pairs, which another has decided too, so many were ``agreed``.
    """

    reviewer: str
    accepted: int
    rejected: int
    unsure: int
    shared: int
    agreed: int


class Group(NamedTuple):
    """Open pairs whose labels differ only in one ``wording``, such as "serosa / serosal surface"."""

    wording: str
    mappings: tuple[Mapping, ...]


class Question(NamedTuple):
    """A pair in the queue. Its ``doubt`` estimates the probability that the answer changes the alignment."""

    candidate: Candidate
    doubt: float
    reason: str


@dataclass(frozen=True)
class QueueItem(Result):
    """``doubt`` estimates the probability that an answer changes the alignment."""

    subject: str
    object: str
    relation: Relation
    subject_label: str
    object_label: str
    score: float | None
    mapped: bool
    doubt: float
    reason: str


@dataclass(frozen=True)
class ReviewResult(Result):
    """``unchanged`` counts the decisions that their reviewer had made before."""

    recorded: tuple[Decision, ...]
    unchanged: int
    disputed: int
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"recorded": len(self.recorded)}
