"""What one reviewer decided about one pair of classes."""

from dataclasses import dataclass
from enum import StrEnum

from ontolace.core.mapping import Claim, Mapping, Origin, Relation


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNSURE = "unsure"
    #: The subject has no equivalent in the other ontology. There is no object.
    NO_MATCH = "no_match"
    UNDO = "undo"


@dataclass(frozen=True, slots=True)
class Decision:
    """A reviewer's verdict on a pair. Give the first three fields at least.

    Attributes:
        subject: The IRI of a class or a property.
        object: The IRI of the other one. It is empty for the verdict ``NO_MATCH``.
        verdict: What the reviewer says.
        predicate: The relation that is accepted or rejected.
        at: When it was made. This and the fields below are filled in when it is stored.
        batch: Decisions of one batch are undone together.
        supersedes: In an undo: the ``id`` of the decision that it takes back.
        subject_hash: The subject as the reviewer saw it, so that a change of meaning can be noticed.
        reopened: How a class has changed since. The decision holds until someone looks again.
        reviewer_id: The reviewer's ORCID.
        file: The name of the mapping file, if an import found the decision there.
        settles: Whether it overrules all that was said before.
        rule: The difference in wording for which it is to hold in other pairs too.
        run: The number of the run that the reviewer saw.
        held_back: Whether it was made on other versions than a restored run uses, and so does not count.
        any_relation: Whether it holds for the pair under whatever relation, as decisions on a crosswalk do.
            With ``NO_MATCH``, the subject then has no target at all.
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
    any_relation: bool = False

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
