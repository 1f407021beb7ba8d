"""What reviewers decided, and what follows from all of it together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from ontolace.model.mapping import DECIDED, Candidate, Mapping, Relation

Claim = tuple[str, str, Relation]


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNSURE = "unsure"
    #: The subject has no equivalent in the other ontology. There is no object.
    NO_MATCH = "no_match"
    UNDO = "undo"


@dataclass(frozen=True, slots=True)
class Decision:
    """The fields from ``id`` on are filled in when it is stored.

    The hashes are of the two classes as the reviewer saw them. A ``batch`` is undone as one.
    ``reopened`` says how a class has changed since. The decision holds until someone looks again.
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

    @property
    def claim(self) -> Claim:
        return self.subject, self.object, self.predicate

    @property
    def mapping(self) -> Mapping:
        return Mapping(*self.claim, None, "review", self.subject_label, self.object_label)


class Standing:
    """The decisions that count: each reviewer's last word on each question, unless it was undone."""

    def __init__(self, history: Iterable[Decision] = ()) -> None:
        decisions = list(history)
        undone = {decision.supersedes for decision in decisions if decision.verdict is Verdict.UNDO}
        #: All that were not undone, oldest first.
        self.live = [d for d in decisions if d.verdict is not Verdict.UNDO and d.id not in undone]
        self._about: dict[frozenset[str], list[Decision]] = defaultdict(list)
        for decision in self.live:
            self._about[frozenset({decision.subject, decision.object} - {""})].append(decision)
        self._order = {decision.id: number for number, decision in enumerate(self.live)}

    def opinions(self, claim: Claim) -> dict[str, tuple[Verdict, Decision]]:
        """By reviewer: their verdict on a claim, and the decision that it follows from."""
        ends = {frozenset(claim[:2]), *(frozenset([end]) for end in claim[:2])}
        related = [decision for key in ends for decision in self._about.get(key, ())]
        found = {}
        for decision in sorted(related, key=lambda d: self._order[d.id]):
            if decision.verdict is Verdict.NO_MATCH:
                if claim[2] is Relation.EQUIVALENT:
                    found[decision.reviewer] = Verdict.REJECT, decision
            elif claim in (decision.claim, decision.mapping.reversed().claim):
                found[decision.reviewer] = decision.verdict, decision
            elif decision.verdict is Verdict.ACCEPT and {*claim[:2]} == {decision.subject, decision.object}:
                # Accepting one relation for a pair rejects the others.
                found[decision.reviewer] = Verdict.REJECT, decision
        fresh = {reviewer: opinion for reviewer, opinion in found.items() if not opinion[1].reopened}
        return fresh if any(verdict is not Verdict.UNSURE for verdict, _ in fresh.values()) else found

    def review(self, claim: Claim) -> str:
        """accepted, rejected, disputed, unsure or reopened; empty if nobody has spoken."""
        agreed = self._agreed(claim)
        return "reopened" if agreed in DECIDED and self.reopening(claim) else agreed

    def unrejected(self, mappings: Iterable[Mapping]) -> tuple[Mapping, ...]:
        return tuple(mapping for mapping in mappings if self._agreed(mapping.claim) != "rejected")

    def reopening(self, claim: Claim) -> str:
        return next(
            (decision.reopened for _, decision in self.opinions(claim).values() if decision.reopened), ""
        )

    def _agreed(self, claim: Claim) -> str:
        verdicts = {verdict for verdict, _ in self.opinions(claim).values()} if self.live else set()
        if Verdict.ACCEPT in verdicts:
            return "disputed" if Verdict.REJECT in verdicts else "accepted"
        return "rejected" if Verdict.REJECT in verdicts else "unsure" if verdicts else ""

    def current(self) -> list[Decision]:
        """Without those that the same reviewer has since contradicted or repeated."""
        last = {(d.reviewer, d.claim): d for d in self.live}.values()
        held = [d for d in last if d.object and any(own is d for _, own in self.opinions(d.claim).values())]
        matched = {
            (d.reviewer, end)
            for d in held
            if d.verdict is Verdict.ACCEPT and d.predicate is Relation.EQUIVALENT
            for end in d.claim[:2]
        }
        alone = [d for d in last if not d.object and (d.reviewer, d.subject) not in matched]
        return sorted(held + alone, key=lambda d: self._order[d.id])

    def apply(self, proposed: Iterable[Candidate]) -> list[Candidate]:
        """A run's pairs as review leaves them, and then the pairs that only reviewers brought up."""
        pairs = list(proposed)
        if not self.live:
            return pairs
        claims = {candidate.mapping.claim for candidate in pairs}
        added = {d.claim: d.mapping for d in self.live if d.object and d.claim not in claims}
        touched = {end for key in self._about for end in key}
        pairs += [Candidate(mapping, "unconsidered") for mapping in added.values()]
        return [c if touched.isdisjoint(c.mapping.pair) else self._reviewed(c) for c in pairs]

    def _reviewed(self, candidate: Candidate) -> Candidate:
        claim = candidate.mapping.claim
        outcome = {"accepted": "mapped", "rejected": "rejected"}.get(self._agreed(claim), candidate.outcome)
        mapping = replace(candidate.mapping, review=self.review(claim))
        return replace(
            candidate, mapping=mapping, outcome=outcome, proposed=candidate.outcome * bool(mapping.review)
        )
