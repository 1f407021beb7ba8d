"""A machine's verdicts.

Each has the form of a decision, with the model as its reviewer, but is only evidence.
"""

from collections.abc import Iterable

from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import FITS, Claim, Relation
from ontolace.core.review_state import ReviewState

_SUBSUMPTIONS = (Relation.NARROWER, Relation.BROADER)


class Verdicts:
    """The verdicts that count: not those that were taken back, nor those on a class that has
    changed since.
    """

    def __init__(self, history: Iterable[Decision] = (), present: VersionPair | None = None) -> None:
        self.live = [verdict for verdict in ReviewState(history, present).live if not verdict.reopened]
        self._review_state, self._order = (
            ReviewState(self.live),
            {verdict.id: n for n, verdict in enumerate(self.live)},
        )
        self._ends = {end for verdict in self.live for end in verdict.ends}

    def of_each(self, claim: Claim) -> dict[str, tuple[Verdict, Decision]]:
        """Give each machine's verdict on a claim, and the answer that it follows from."""
        if self._ends.isdisjoint(claim[:2]):
            return {}
        found = self._review_state.opinions(claim)
        # Whoever says that two classes are not the same, and offers no other relation, rejects those too.
        same = (
            self._review_state.opinions((*claim[:2], Relation.EQUIVALENT))
            if claim[2] in _SUBSUMPTIONS
            else {}
        )
        return {who: opinion for who, opinion in same.items() if opinion[1].verdict is Verdict.REJECT} | found

    def holds(self, claim: Claim) -> bool | None:
        """Say whether the last machine that was sure of a claim accepted it."""
        sure = [
            (self._order[verdict.id], said)
            for said, verdict in self.of_each(claim).values()
            if said is not Verdict.UNSURE
        ]
        return max(sure)[1] is Verdict.ACCEPT if sure else None

    def agreement(self, people: ReviewState) -> dict[str, tuple[int, int]]:
        """Count, for each machine, the pairs that people have decided too, and those on which it agrees."""
        found: dict[str, tuple[int, int]] = {}
        for verdict in self._review_state.current():
            shared, agreed = found.setdefault(verdict.reviewer, (0, 0))
            theirs = {said for said, _ in people.opinions(verdict.claim).values()} - {Verdict.UNSURE}
            if verdict.object and verdict.verdict is not Verdict.UNSURE and len(theirs) == 1:
                found[verdict.reviewer] = shared + 1, agreed + (verdict.verdict in theirs)
        return found


def told(verdict: Decision) -> str:
    """Put a machine's answer into a sentence."""
    said = str(verdict.verdict).replace("_", " ")
    if verdict.verdict is Verdict.ACCEPT and verdict.predicate is not Relation.EQUIVALENT:
        said = f"that the object is {FITS[verdict.predicate]}"
    return f"The language model {verdict.reviewer} says {said}" + f": {verdict.comment}" * bool(
        verdict.comment
    )


def agreement_told(shared: int, agreed: int) -> str:
    if not shared:
        return "No person has decided any of its pairs yet"
    return f"It agrees with people on {agreed:,} of {shared:,} pair(s) so far ({agreed / shared:.0%})"
