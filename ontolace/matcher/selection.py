"""Chooses the mappings among scored pairs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ontolace.model.mapping import Candidate, Mapping, Outcome, Relation, Status, as_mapped

NEAR_MISSES = 3


def select(
    scored: Iterable[Mapping],
    threshold: float,
    may_share: Callable[[Mapping], bool],
    known: Iterable[Mapping] = (),
) -> list[Candidate]:
    """Choose the mappings, best first, and after them each class's nearest misses.

    A class gets one partner. It gets a further one only by a pair that ``may_share``, and only if that
    partner would have none otherwise. A class with a ``known`` equivalent gets none.
    """
    mappings, misses = [], []
    partners, missed = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    closed = _held_by(known)
    for mapping in sorted(scored, key=lambda m: (-(m.score or 0), -m.evidence.get("similarity", 0), m.pair)):
        ends = list(enumerate(mapping.pair))
        held = sum(partners[end] > 0 for end in ends)
        confident = (mapping.score or 0) >= threshold
        if confident and closed.isdisjoint(ends) and (held == 0 or (held == 1 and may_share(mapping))):
            mappings.append(mapping)
            partners.update(ends)
        elif min(missed[end] for end in ends) < NEAR_MISSES:
            misses.append(Candidate(mapping, Outcome.OUTRANKED if confident else Outcome.BELOW_THRESHOLD))
            missed.update(ends)
    return as_mapped(mappings) + misses


def seekers(mapping: Mapping) -> list[tuple[int, str]]:
    """List the ends that a mapping finds a partner for. A broader class may have many narrower ones."""
    ends = list(enumerate(mapping.pair))
    return {Relation.NARROWER: ends[:1], Relation.BROADER: ends[1:]}.get(mapping.relation, ends)


def equated(mapping: Mapping) -> list[tuple[int, str]]:
    """List the two ends of an equivalence, and none of any other mapping."""
    return list(enumerate(mapping.pair)) if mapping.relation is Relation.EQUIVALENT else []


def supported(mappings: Sequence[Mapping]) -> tuple[list[Mapping], list[Mapping]]:
    """Split mappings into those that hold, none surer than its premise, and those whose premise has gone.

    One that a person or a machine has accepted holds by that.
    """
    premises = {m.pair: m.weight for m in mappings if equated(m) and m.review != Status.DISPUTED}
    kept, fallen = [], []
    for mapping in mappings:
        if not mapping.premise or mapping.status != Status.PREDICTED:
            kept.append(mapping)
        elif (most := premises.get((mapping.premise[0], mapping.premise[1]))) is None:
            fallen.append(mapping)
        else:
            kept.append(replace(mapping, score=min(mapping.weight, most)))
    return kept, fallen


def _held_by(known: Iterable[Mapping]) -> set[tuple[int, str]]:
    return {end for mapping in known for end in equated(mapping)}


def give_way(pairs: Iterable[Candidate], known: Sequence[Mapping]) -> list[Candidate]:
    """Leave out the ``known`` pairs, and outrank any other mapping of a class with a known equivalent."""
    given, held = {mapping.pair for mapping in known}, _held_by(known)
    return [
        Candidate(c.mapping, Outcome.OUTRANKED)
        if c.is_mapped and held.intersection(seekers(c.mapping))
        else c
        for c in pairs
        if c.mapping.pair not in given
    ]
