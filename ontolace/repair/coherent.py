"""Ontolace's own repair: the Horn projection first, and then a reasoner for what that misses."""

from collections.abc import Iterable, Set

from ontolace.core.mapping import Candidate, Outcome
from ontolace.repair.child import JavaFailure
from ontolace.repair.diagnosis import FoundConflict, diagnose
from ontolace.repair.horn import Horn
from ontolace.repair.merge import Merge
from ontolace.repair.reasoner import TITLES, Reasoner
from ontolace.repair.results import Repair
from ontolace.repair.weights import removal_weights

_SHOWN = 3


def make_coherent(merge: Merge, pinned: Set[int], reasoner: Reasoner | None) -> Repair:
    """Remove mappings until no class is unsatisfiable that was not so with the ``pinned`` ones alone."""
    if not (reasoner or merge.can_clash):
        return Repair(tuple(merge.mappings), checked_by="horn")
    weights, free = removal_weights(merge), set(range(len(merge.mappings))) - pinned
    horn, second = Horn(merge, weights), _SecondOpinion(reasoner, weights)
    broken = exempt = horn.accept(set(), second.unsatisfiable(set(), "The ontologies alone"))
    unresolved = []
    if pinned:
        clashes = list(horn.conflicts(free))
        clashes += second.conflicts(pinned, set(), horn.accept(pinned))
        unresolved = [found.explain() for found in {found.members: found for found in clashes}.values()]
        exempt = horn.accept(pinned, second.unsatisfiable(pinned, "The given mappings"))
    removed = diagnose(weights, [horn.conflicts, lambda gone: second.conflicts(free - gone, pinned, exempt)])
    warnings = [
        f"Given mappings conflict, and were all kept. {conflict.reason}" for conflict in unresolved[:_SHOWN]
    ]
    if unresolved[_SHOWN:]:
        warnings.append(f"The given mappings have {len(unresolved) - _SHOWN} more conflict(s)")
    if broken:
        names = ", ".join(map(merge.name, sorted(broken)[:_SHOWN])) + " …" * (len(broken) > _SHOWN)
        warnings.append(f"{len(broken):,} class(es) are unsatisfiable without any mapping: {names}")
    return Repair(
        kept=tuple(mapping for number, mapping in enumerate(merge.mappings) if number not in removed),
        removed=tuple(
            Candidate(merge.mappings[n], Outcome.REMOVED, found.explain()) for n, found in removed.items()
        ),
        checked_by=second.reasoner.name if second.reasoner else "horn",
        complete=second.reasoner is not None and second.complete,
        already_unsatisfiable=tuple(sorted(broken)),
        unresolved=tuple(unresolved),
        warnings=(*warnings, *second.warnings),
    )


class _SecondOpinion:
    """A reasoner that may be absent or give up. Then it knows of no conflict, and a warning says so."""

    def __init__(self, reasoner: Reasoner | None, weights: list[float]) -> None:
        self.reasoner, self._weights = reasoner, weights
        self.complete = True
        self.warnings: list[str] = []

    def unsatisfiable(self, on: Set[int], what: str) -> Iterable[str]:
        if self.reasoner:
            try:
                verdict = self.reasoner.verdict(on)
            except JavaFailure as failure:
                self._give_up(str(failure))
                return ()
            if verdict.consistent:
                return verdict.unsatisfiable
            problem = f"are not OWL 2 DL ({verdict.refusal})" if verdict.refusal else "are inconsistent"
            self._give_up(f"found that {what.lower()} {problem}")
        return ()

    def conflicts(self, on: Set[int], fixed: Set[int], broken: Set[str]) -> list[FoundConflict]:
        if self.reasoner:
            try:
                verdict = self.reasoner.verdict(on | fixed)
                self.complete = verdict.complete
                return list(self.reasoner.conflicts(verdict, on, fixed, broken, self._weights))
            except JavaFailure as failure:
                self._give_up(str(failure))
        return []

    def _give_up(self, cause: str) -> None:
        assert self.reasoner
        self.warnings.append(
            f"{TITLES[self.reasoner.name]} {cause}. The conflicts that were found are repaired, "
            "but whether the result is coherent is unknown"
        )
        self.reasoner = None
