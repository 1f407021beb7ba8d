"""A machine's verdicts.

Each has the form of a decision, with the model as its reviewer, but is only evidence.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ontolace.model.decision import Decision, Verdict
from ontolace.model.mapping import Claim, Relation
from ontolace.model.meaning import Present
from ontolace.model.serialising import Result
from ontolace.model.standing import Standing
from ontolace.model.translation import FITS

#: The environment variables that hold a key, and the address of the endpoint that it is for.
KEY_VARIABLE, ENDPOINT_VARIABLE = "ONTOLACE_API_KEY", "ONTOLACE_JUDGE_ENDPOINT"

_SUBSUMPTIONS = (Relation.NARROWER, Relation.BROADER)


class Verdicts:
    """The verdicts that count: not those that were taken back, nor those on a class that has
    changed since.
    """

    def __init__(self, history: Iterable[Decision] = (), present: Present | None = None) -> None:
        self.live = [own for own in Standing(history, present).live if not own.reopened]
        self._standing, self._order = Standing(self.live), {own.id: n for n, own in enumerate(self.live)}
        self._ends = {end for own in self.live for end in own.ends}

    def of_each(self, claim: Claim) -> dict[str, tuple[Verdict, Decision]]:
        """Give each machine's verdict on a claim, and the answer that it follows from."""
        if self._ends.isdisjoint(claim[:2]):
            return {}
        found = self._standing.opinions(claim)
        # Whoever says that two classes are not the same, and offers no other relation, rejects those too.
        same = self._standing.opinions((*claim[:2], Relation.EQUIVALENT)) if claim[2] in _SUBSUMPTIONS else {}
        return {who: own for who, own in same.items() if own[1].verdict is Verdict.REJECT} | found

    def holds(self, claim: Claim) -> bool | None:
        """Say whether the last machine that was sure of a claim accepted it."""
        sure = [
            (self._order[own.id], said)
            for said, own in self.of_each(claim).values()
            if said is not Verdict.UNSURE
        ]
        return max(sure)[1] is Verdict.ACCEPT if sure else None

    def agreement(self, people: Standing) -> dict[str, tuple[int, int]]:
        """Count, for each machine, the pairs that people have decided too, and those on which it agrees."""
        found: dict[str, tuple[int, int]] = {}
        for own in self._standing.current():
            shared, agreed = found.setdefault(own.reviewer, (0, 0))
            theirs = {said for said, _ in people.opinions(own.claim).values()} - {Verdict.UNSURE}
            if own.object and own.verdict is not Verdict.UNSURE and len(theirs) == 1:
                found[own.reviewer] = shared + 1, agreed + (own.verdict in theirs)
        return found


def told(verdict: Decision) -> str:
    """Put a machine's answer into a sentence."""
    said = str(verdict.verdict).replace("_", " ")
    if verdict.verdict is Verdict.ACCEPT and verdict.predicate is not Relation.EQUIVALENT:
        said = f"that the object is {FITS[verdict.predicate]}"
    return f"The machine {verdict.reviewer} says {said}" + f": {verdict.comment}" * bool(verdict.comment)


def agreement_told(shared: int, agreed: int) -> str:
    if not shared:
        return "No person has decided any of its pairs yet"
    return f"It agrees with people on {agreed:,} of {shared:,} pair(s) so far ({agreed / shared:.0%})"


@dataclass(frozen=True)
class JudgeResult(Result):
    """``asked`` counts a pass's answers, which are ``accepted``, ``rejected`` or ``unsure``.

    The accepted include those with another relation. A pair ``failed`` if it got no answer, and is asked
    again next time. That includes those whose reply was ``unreadable``. Only the ``calls`` reached the model.
    A dry run has only ``prompts``, and the ``characters`` in them.
    """

    alignment: str
    model: str
    run: int
    asked: int = 0
    accepted: int = 0
    rejected: int = 0
    unsure: int = 0
    unreadable: int = 0
    calls: int = 0
    failed: int = 0
    tokens: int = 0
    added: int = 0
    removed: int = 0
    prompts: tuple[Any, ...] = ()
    characters: int = 0
    warnings: tuple[str, ...] = ()

    @property
    def cost(self) -> str:
        """Say how much a dry run would send. A token has about four characters."""
        return (
            f"{len(self.prompts):,} call(s) would send {self.characters:,} characters, or about "
            f"{self.characters // 4:,} tokens. Nothing was sent."
        )

    @property
    def summary(self) -> str:
        return (
            f"{self.model} answered {self.asked:,} pair(s): {self.accepted:,} accepted, {self.rejected:,} "
            f"rejected, {self.unsure:,} unsure. Mappings: {self.added:,} added, {self.removed:,} removed."
        )
