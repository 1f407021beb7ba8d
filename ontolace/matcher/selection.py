"""Chooses the mappings among scored pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from ontolace.core.mapping import Candidate, Claim, Mapping, Outcome, Relation, Status, as_mapped

#: A class keeps so many candidates beside its mappings.
KEPT_CANDIDATES = 3

#: One end of a pair: 0 for the source or 1 for the target, and an IRI.
End = tuple[int, str]


class Selection:
    """The greedy rule by which every score becomes a mapping, be it a method's, a refit's or a verdict's.

    Offer it pairs best first. It takes one while the pair's classes have no equivalent yet.

    Args:
        fixed: The mappings that hold their classes from the start.
    """

    def __init__(self, fixed: Iterable[Mapping] = ()) -> None:
        self._holders: dict[End, list[Mapping]] = defaultdict(list)
        #: The mappings that gave way to a later pair.
        self.displaced: set[Claim] = set()
        for mapping in fixed:
            self._hold(mapping)

    def take(
        self,
        mapping: Mapping,
        may_share: bool = False,
        displaces: Callable[[Mapping], bool] = lambda _: False,
    ) -> bool:
        """Take a pair if there is room for it, and say whether there was.

        Args:
            mapping: The pair.
            may_share: Whether one of its two classes may have another partner.
            displaces: Says of a mapping in its way whether that gives way to it.
        """
        contested = [holders for end in claimed_ends(mapping) if (holders := self._holders[end])]
        rivals = [] if may_share and len(contested) == 1 else [*chain.from_iterable(contested)]
        if not all(map(displaces, rivals)):
            return False
        for rival in rivals:
            self.displaced.add(rival.claim)
            for end in equivalence_ends(rival):
                self._holders[end] = [holder for holder in self._holders[end] if holder is not rival]
        self._hold(mapping)
        return True

    def _hold(self, mapping: Mapping) -> None:
        for end in equivalence_ends(mapping):
            self._holders[end].append(mapping)


def select(
    scored: Iterable[Mapping],
    threshold: float,
    may_share: Callable[[Mapping], bool],
    known: Iterable[Mapping] = (),
) -> list[Candidate]:
    """Choose the mappings among a method's pairs, and keep each class's best other pairs as candidates.

    Args:
        scored: The pairs, in any order.
        threshold: The least score of a mapping.
        may_share: Says whether a pair may give a class a second partner, which would have none otherwise.
        known: Given mappings. A class that has a known equivalent gets no other.
    """
    selection, closed, kept = Selection(), _held_by(known), Counter[End]()
    mappings, candidates = [], []
    for mapping in sorted(scored, key=lambda m: (-(m.score or 0), -m.evidence.get("similarity", 0), m.pair)):
        ends, is_confident = list(enumerate(mapping.pair)), (mapping.score or 0) >= threshold
        if is_confident and closed.isdisjoint(ends) and selection.take(mapping, may_share(mapping)):
            mappings.append(mapping)
        elif min(kept[end] for end in ends) < KEPT_CANDIDATES:
            candidates.append(
                Candidate(mapping, Outcome.OUTRANKED if is_confident else Outcome.BELOW_THRESHOLD)
            )
            kept.update(ends)
    return as_mapped(mappings) + candidates


def best_first(mapping: Mapping) -> tuple[float, Claim]:
    """The key by which pairs are sorted for a ``Selection``."""
    return -mapping.weight, mapping.claim


def claimed_ends(mapping: Mapping) -> list[End]:
    """List the ends that a mapping finds a partner for. A broader class may have many narrower ones."""
    ends = list(enumerate(mapping.pair))
    return {Relation.NARROWER: ends[:1], Relation.BROADER: ends[1:]}.get(mapping.relation, ends)


def equivalence_ends(mapping: Mapping) -> list[End]:
    """List the two ends of an equivalence, and none of any other mapping."""
    return list(enumerate(mapping.pair)) if mapping.relation is Relation.EQUIVALENT else []


def supported(mappings: Sequence[Mapping]) -> tuple[list[Mapping], list[Mapping]]:
    """Split mappings into those that hold, none surer than its premise, and those whose premise has gone.

    One that a person or a machine has accepted holds by that.
    """
    premises = {m.pair: m.weight for m in mappings if equivalence_ends(m) and m.review != Status.DISPUTED}
    kept, fallen = [], []
    for mapping in mappings:
        if not mapping.premise or mapping.status != Status.PREDICTED:
            kept.append(mapping)
        elif (most := premises.get((mapping.premise[0], mapping.premise[1]))) is None:
            fallen.append(mapping)
        else:
            kept.append(replace(mapping, score=min(mapping.weight, most)))
    return kept, fallen


def _held_by(known: Iterable[Mapping]) -> set[End]:
    return {end for mapping in known for end in equivalence_ends(mapping)}


def give_way(pairs: Iterable[Candidate], known: Sequence[Mapping]) -> list[Candidate]:
    """Leave out the ``known`` pairs, and outrank any other mapping of a class with a known equivalent."""
    given, held = {mapping.pair for mapping in known}, _held_by(known)
    return [
        Candidate(c.mapping, Outcome.OUTRANKED)
        if c.is_mapped and held.intersection(claimed_ends(c.mapping))
        else c
        for c in pairs
        if c.mapping.pair not in given
    ]
