"""What one reviewer decided about one pair of classes."""

from dataclasses import dataclass
from enum import StrEnum

from ontolace.model.mapping import Claim, Mapping, Origin, Relation


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNSURE = "unsure"
    #: The subject has no equivalent in the other ontology. There is no object.
    NO_MATCH = "no_match"
    UNDO = "undo"


@dataclass(frozen=True, slots=True)
class Decision:
    """A reviewer's verdict on a pair. The fields from ``id`` on are filled in when it is stored.

    The hashes are of the two classes as the reviewer saw them. A ``batch`` is undone as one.
    ``reopened`` says how a class has changed since. The decision holds until someone looks again.
    ``reviewer_id`` is the reviewer's ORCID. ``file`` names the mapping file, if an import found it there.
    One that ``settles`` a dispute overrules all that was said before. A ``rule`` is the difference in wording
    for which it is to hold in other pairs too. ``run`` is the run that the reviewer saw. One that is
    ``held_back`` was made on other versions than a restored run stands on, and does not count in that run.
    """

    subject: str
    object: str
    verdict: Verdict
    predicate: Relation = Relation.EQUIVALENT
    reviewer: str = ""
    comment: str = ""
    at: str = ""
    id: str = ""
    batch: str = ""
    supersedes: str = ""
    subject_label: str = ""
    object_label: str = ""
    subject_hash: str = ""
    object_hash: str = ""
    reopened: str = ""
    reviewer_id: str = ""
    file: str = ""
    settles: bool = False
    rule: str = ""
    run: int = 0
    held_back: bool = False

    @property
    def claim(self) -> Claim:
        return self.subject, self.object, self.predicate

    @property
    def ends(self) -> frozenset[str]:
        """The two classes in either order, or the one that has no match."""
        return frozenset({self.subject, self.object} - {""})

    @property
    def mapping(self) -> Mapping:
        return Mapping(*self.claim, None, Origin.REVIEW, self.subject_label, self.object_label)
