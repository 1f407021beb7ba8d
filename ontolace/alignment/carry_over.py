"""What one run hands on to the next version: proposals for replaced classes, and what needs a new look."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from ontolace.core.doubt import Doubt
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import (
    CHANGED,
    UNVOUCHED,
    Candidate,
    Claim,
    Flag,
    Mapping,
    Origin,
    Outcome,
    Relation,
    Status,
    mapped,
)
from ontolace.core.review_state import ReviewState


def still_there(pairs: Sequence[Candidate], present: VersionPair) -> list[Candidate]:
    """Keep the pairs of live classes, with today's labels and without what repair made of them."""
    return [
        Candidate(_labelled(c.mapping, c.mapping.pair, present), Outcome.MAPPED if c.conflict else c.outcome)
        for c in pairs
        if present.is_live(c.mapping.pair)
    ]


def with_replacements(
    pairs: Sequence[Candidate], earlier: Sequence[Candidate], before: Sequence[Mapping], present: VersionPair
) -> list[Candidate]:
    """Adds a proposal for each mapping ``before`` whose class was replaced, and the ``earlier`` proposals.

    One that nobody had vouched for is only a candidate if either class has another partner now. So are all
    those for a class that was split, since it is the same as none of its parts.
    """
    kept = mapped(pairs)
    held = {end for m in kept if m.relation is Relation.EQUIVALENT for end in enumerate(m.pair)}
    new = held - {end for m in before if m.origin != Origin.REPLACEMENT for end in enumerate(m.pair)}
    proposals = [
        c if new.isdisjoint(enumerate(c.mapping.pair)) else Candidate(c.mapping, Outcome.OUTRANKED)
        for c in still_there([c for c in earlier if c.mapping.origin == Origin.REPLACEMENT], present)
    ]
    moves = list(_moves(before, present))
    parts = Counter(mapping.claim for mapping, _ in moves)
    for mapping, moved in moves:
        weak = mapping.status in UNVOUCHED and not held.isdisjoint(enumerate(moved.pair))
        is_split = parts[mapping.claim] > 1
        proposals.append(Candidate(moved, Outcome.OUTRANKED if weak or is_split else Outcome.MAPPED))
    found = {mapping.claim for mapping in kept}
    fresh = {c.mapping.claim: c for c in proposals if c.mapping.claim not in found}
    return [*(candidate for candidate in pairs if candidate.mapping.claim not in fresh), *fresh.values()]


def with_weakened(
    pairs: Sequence[Candidate], carried: Sequence[Candidate], reviewed: Sequence[Candidate]
) -> list[Candidate]:
    """Keep what repair left of an equivalence that was then rejected, since repair will not see it again."""
    refused = {c.mapping.pair for c in reviewed if c.outcome == Outcome.REJECTED}
    left = [c for c in carried if Doubt.REPAIRED in c.mapping.evidence and c.mapping.pair in refused]
    claims = {candidate.mapping.claim for candidate in left}
    return [*(candidate for candidate in pairs if candidate.mapping.claim not in claims), *left]


def to_review(
    before: Sequence[Mapping], review_states: Sequence[ReviewState], versions: Sequence[VersionPair]
) -> Iterator[tuple[Mapping, str]]:
    """Yield the pairs that need a look after the step from the old to the new ``versions``, with reasons."""
    old, new = versions
    reopened = defaultdict(list)
    for decision in review_states[1].current():
        if decision.reopened and decision.id not in review_states[0].reopened:
            reopened[decision.claim].append(decision)
    for decisions in reopened.values():
        mapping, names = decisions[0].mapping, " and ".join(decision.reviewer for decision in decisions)
        is_gone = mapping.object and not new.is_live(mapping.pair)
        gone = ", but with a class gone it is not in the queue" if is_gone else ""
        yield mapping, f"The decision of {names} is reopened{gone}"
    claims = {mapping.claim for mapping in before}
    for _, moved in _moves(before, new):
        if moved.claim not in claims and not review_states[1].review(moved.claim):
            yield moved, "It is proposed in place of a mapping to a class that has gone"
    for mapping in before:
        if mapping.status in (Status.IMPORTED, Status.GIVEN):
            ends = zip(old.sides, new.sides, mapping.pair, strict=True)
            if any(now.drift(iri, then.fingerprint(iri), "") for then, now, iri in ends if then.is_live(iri)):
                yield (
                    mapping,
                    f"A class of this {mapping.status} mapping has changed its meaning, or has gone",
                )


def change_flags(
    earlier: Sequence[Candidate], opened: Sequence[tuple[Mapping, str]] = ()
) -> dict[Claim, Flag]:
    """Collect the warnings that keep a changed mapping waiting, where there is no decision to reopen."""
    flags = {m.claim: m.warning for c in earlier if (m := c.mapping).warning and m.warning.kind == CHANGED}
    return flags | {m.claim: Flag(CHANGED, reason) for m, reason in opened if m.origin != Origin.REVIEW}


def _moves(mappings: Sequence[Mapping], present: VersionPair) -> Iterator[tuple[Mapping, Mapping]]:
    for mapping in mappings:
        if not present.is_live(mapping.pair):
            ends = zip(present.sides, mapping.pair, strict=True)
            for pair in product(
                *([iri] if side.is_live(iri) else side.successors(iri) for side, iri in ends)
            ):
                moved = _labelled(mapping, pair, present).with_numbers({})
                yield mapping, replace(moved, origin=Origin.REPLACEMENT, premise=())


def _labelled(mapping: Mapping, pair: Sequence[str], present: VersionPair) -> Mapping:
    return present.labelled(replace(mapping, subject=pair[0], object=pair[1], review="", warning=None))
