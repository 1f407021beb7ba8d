"""The one rule by which reviewers' decisions change the pairs of a run."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import DECIDED, Candidate, Claim, Mapping, Outcome, Relation, Review, Status

_OUTCOMES: dict[Review, Outcome] = {Status.ACCEPTED: Outcome.MAPPED, Status.REJECTED: Outcome.REJECTED}


class ReviewState:
    """The decisions that count: each reviewer's last word on each question, unless it was undone.

    Given the ``present`` versions, a decision is reopened if one of its classes has changed its meaning.
    """

    def __init__(self, history: Iterable[Decision] = (), present: VersionPair | None = None) -> None:
        self._present, decisions = present, list(map(present.checked, history) if present else history)
        #: By the id of a decision: why it is reopened.
        self.reopened = {decision.id: decision.reopened for decision in decisions if decision.reopened}
        undone = {decision.supersedes for decision in decisions if decision.verdict is Verdict.UNDO}
        review_state = [d for d in decisions if d.verdict is not Verdict.UNDO and d.id not in undone]
        #: All that were not undone and that count in this run, oldest first.
        self.live = [decision for decision in review_state if not decision.held_back]
        self.held_back = [decision for decision in review_state if decision.held_back]
        self._about: dict[frozenset[str], list[Decision]] = defaultdict(list)
        for decision in self.live:
            self._about[decision.ends].append(decision)
        self._order = {decision.id: number for number, decision in enumerate(self.live)}

    @property
    def made_here(self) -> list[Decision]:
        """The live decisions that reviewers have made, and no imported file. `learn` counts these."""
        return [decision for decision in self.live if not decision.file]

    def opinions(self, claim: Claim) -> dict[str, tuple[Verdict, Decision]]:
        """Give each reviewer's verdict on a claim, and the decision that it follows from."""
        ends = {frozenset(claim[:2]), *(frozenset([end]) for end in claim[:2])}
        related = [decision for key in ends for decision in self._about.get(key, ())]
        found: dict[str, tuple[Verdict, Decision]] = {}
        for decision in sorted(related, key=lambda d: self._order[d.id]):
            if verdict := _verdict_on(claim, decision):
                if not decision.file and verdict is not Verdict.UNSURE:
                    # Whoever decides against a file's row has seen it, and corrects it.
                    found = {
                        who: opinion
                        for who, opinion in found.items()
                        if opinion[0] is verdict or not (opinion[1].file or decision.settles)
                    }
                found[decision.reviewer] = verdict, decision
        fresh = {reviewer: opinion for reviewer, opinion in found.items() if not opinion[1].reopened}
        return fresh if any(verdict is not Verdict.UNSURE for verdict, _ in fresh.values()) else found

    def review(self, claim: Claim) -> Review:
        """Give the status that the decisions lend a claim, or nothing if nobody has spoken."""
        agreed = self._agreed(claim)
        return Status.REOPENED if agreed in DECIDED and self.reopening(claim) else agreed

    def is_answered(self, claim: Claim) -> bool:
        """Say whether a reviewer has decided on a claim's pair here, and not just a file.

        A file's rejections come without its mappings, and would teach `learn` that nothing is right.
        """
        ends = frozenset(claim[:2]), *(frozenset([end]) for end in claim[:2])
        return any(not decision.file for key in ends for decision in self._about.get(key, ()))

    def is_contested(self, decision: Decision) -> bool:
        """Say whether someone else's word stands against a decision."""
        if decision.object:
            return self._agreed(decision.claim) == Status.DISPUTED
        return any(
            self._agreed(claim) in (Status.ACCEPTED, Status.DISPUTED)
            for claim in self._equated.get(decision.subject, ())
        )

    def has_no_target(self, iri: str) -> bool:
        """Say whether a reviewer has said so of a class, and nobody has accepted a link for it since."""
        return iri in self._unplaced

    @cached_property
    def _unplaced(self) -> set[str]:
        return {d.subject for d in self.current() if not (d.object or d.reopened or self.is_contested(d))}

    def denials(self) -> list[Claim]:
        """List the claims that are rejected. One with no object says that its subject has no equivalent."""
        current = self.current()
        claims = {
            claim for d in current if d.object for claim in (d.claim, (*d.claim[:2], Relation.EQUIVALENT))
        }
        alone = (d.claim for d in current if not (d.object or self.is_contested(d)))
        return sorted({*(claim for claim in claims if self._agreed(claim) == Status.REJECTED), *alone})

    def unrejected(self, mappings: Iterable[Mapping]) -> tuple[Mapping, ...]:
        return tuple(mapping for mapping in mappings if self._agreed(mapping.claim) != Status.REJECTED)

    def reopening(self, claim: Claim) -> str:
        return next(
            (decision.reopened for _, decision in self.opinions(claim).values() if decision.reopened), ""
        )

    def _agreed(self, claim: Claim) -> Review:
        verdicts = {verdict for verdict, _ in self.opinions(claim).values()} if self.live else set()
        if Verdict.ACCEPT in verdicts:
            return Status.DISPUTED if Verdict.REJECT in verdicts else Status.ACCEPTED
        return Status.REJECTED if Verdict.REJECT in verdicts else Status.UNSURE if verdicts else ""

    @cached_property
    def _equated(self) -> dict[str, list[Claim]]:
        """Lists, for each class, the equivalences that anyone has ever accepted for it."""
        found = defaultdict(list)
        for decision in self.live:
            if decision.verdict is Verdict.ACCEPT:
                for end in _matched_by(decision):
                    found[end].append(decision.claim)
        return found

    def current(self) -> list[Decision]:
        """List the decisions, without those that the same reviewer has since contradicted or repeated."""
        last = {(d.reviewer, d.claim): d for d in self.live}.values()
        held = [d for d in last if d.object and any(said is d for _, said in self.opinions(d.claim).values())]
        matched = {(d.reviewer, end) for d in held if d.verdict is Verdict.ACCEPT for end in _matched_by(d)}
        alone = [d for d in last if not d.object and (d.reviewer, d.subject) not in matched]
        alone = [d for d in alone if not self._is_overruled(d)]
        return sorted(held + alone, key=lambda d: self._order[d.id])

    def _is_overruled(self, no_match: Decision) -> bool:
        claims = self._equated.get(no_match.subject, ())
        return any(self._agreed(claim) == Status.ACCEPTED for claim in claims)

    def apply(
        self, proposed: Iterable[Candidate], unchanged: dict[Claim, Candidate] | None = None
    ) -> list[Candidate]:
        """Give a run's pairs as review leaves them, and then the pairs that only reviewers brought up.

        ``unchanged`` holds earlier results for pairs on whose classes nothing has been decided since.
        """
        pairs, known = list(proposed), unchanged or {}
        if not self.live:
            return pairs
        claims, touched = {c.mapping.claim for c in pairs}, {end for key in self._about for end in key}
        added = {d.claim: d for d in self.live if d.object and not d.any_relation and d.claim not in claims}
        listed = {claim[:2] for claim in (*claims, *added)}
        by_pair = {
            d.claim[:2]: d for d in self.live if d.object and d.any_relation and d.claim[:2] not in listed
        }
        added |= {decision.claim: decision for decision in by_pair.values()}
        found = [
            c if touched.isdisjoint(c.mapping.pair) else known.get(c.mapping.claim) or self._reviewed(c)
            for c in pairs
        ]
        # A derived mapping also changes with decisions on other classes than its own.
        found = [
            self._concluded(c) if c.mapping.premise else reviewed
            for c, reviewed in zip(pairs, found, strict=True)
        ]
        brought_up = (
            known.get(claim) or self._brought_up(decision.mapping) for claim, decision in added.items()
        )
        return [*found, *filter(None, brought_up)]

    def undermines(self, mapping: Mapping) -> bool:
        """Say whether reviewers reject or dispute the equivalence that a mapping was derived from."""
        premise = mapping.premise
        said = self._agreed((premise[0], premise[1], Relation.EQUIVALENT)) if premise else ""
        return said in (Status.REJECTED, Status.DISPUTED)

    def _concluded(self, candidate: Candidate) -> Candidate:
        reviewed = self._reviewed(candidate)
        if (
            reviewed.is_mapped
            and reviewed.mapping.review not in DECIDED
            and self.undermines(reviewed.mapping)
        ):
            return replace(reviewed, outcome=Outcome.UNSUPPORTED, proposed=candidate.outcome)
        return reviewed

    def _brought_up(self, mapping: Mapping) -> Candidate | None:
        if present := self._present:
            # A decision outlives its classes and their labels, but its pair does not.
            if not present.is_live(mapping.pair):
                return None
            mapping = present.labelled(mapping)
        return self._reviewed(Candidate(mapping, Outcome.UNCONSIDERED))

    def _reviewed(self, candidate: Candidate) -> Candidate:
        claim, before = candidate.mapping.claim, candidate.outcome
        outcome, review = _OUTCOMES.get(self._agreed(claim), before), self.review(claim)
        mapping = replace(candidate.mapping, review=review)
        return replace(candidate, mapping=mapping, outcome=outcome, proposed=before if review else "")


def _matched_by(accepted: Decision) -> frozenset[str]:
    """Name the classes of which "no match" cannot be said any more."""
    if accepted.any_relation:
        return frozenset([accepted.subject])
    return accepted.ends if accepted.predicate is Relation.EQUIVALENT else frozenset()


def _verdict_on(claim: Claim, decision: Decision) -> Verdict | None:
    """Say what a decision on a claim's pair, or on one of its classes, means for that claim."""
    if decision.any_relation:
        # Two editions may share their IRIs, so only the direction tells a source from a target.
        if decision.verdict is Verdict.NO_MATCH:
            return Verdict.REJECT if claim[0] == decision.subject else None
        return decision.verdict if claim[:2] == decision.claim[:2] else None
    if decision.verdict is Verdict.NO_MATCH:
        return Verdict.REJECT if claim[2] is Relation.EQUIVALENT else None
    if claim in decision.mapping.both_ways:
        return decision.verdict
    # Accepting one relation for a pair rejects the others.
    return Verdict.REJECT if decision.verdict is Verdict.ACCEPT and {*claim[:2]} == decision.ends else None
