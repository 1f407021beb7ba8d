"""Turns reviewers' answers into better scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ontolace.core.doubt import EQUIVALENT, Doubt
from ontolace.core.mapping import (
    DECIDED,
    SCORED,
    Candidate,
    Claim,
    Mapping,
    Origin,
    Outcome,
    Review,
    Status,
    mapped,
    with_other_relations,
)
from ontolace.matcher.selection import Selection, best_first, equivalence_ends
from ontolace.review.feedback.refit import refit

_ANSWERS: dict[Review, bool] = {Status.ACCEPTED: True, Status.REJECTED: False}


def relearn(
    pairs: Sequence[Candidate], threshold: float, teaches: Callable[[Claim], bool]
) -> list[Candidate]:
    """Score and select reviewed pairs anew. Known pairs, and those that reviewers added, are left out.

    The scores learn only from the answers to claims for which ``teaches`` is true.
    """
    predicted = [c for c in pairs if c.mapping.origin not in (Origin.REVIEW, Origin.KNOWN)]
    equal = {c.mapping.pair: c.mapping.review for c in pairs if equivalence_ends(c.mapping)}
    unscored = [c for c in predicted if _lacks_evidence(c.mapping)]
    scored = [_as_equivalence(c, equal) for c in predicted if not _lacks_evidence(c.mapping)]
    # A score does not know that a pair lost to a rival, so its rejection says nothing against the score.
    answers = [
        _ANSWERS.get(c.mapping.review)
        if c.mapping.review and c.proposed != Outcome.OUTRANKED and teaches(c.mapping.claim)
        else None
        for c in scored
    ]
    # A refitted score never reaches 1, so that threshold would take every mapping out.
    mappings = refit([c.mapping for c in scored], answers if threshold < 1 else [None] * len(scored))
    refitted = [replace(c, mapping=m) for c, m in zip(scored, mappings, strict=True)]
    anew = _reselect(refitted, threshold, mapped(unscored))
    return [*map(_rewritten, with_other_relations(anew)), *map(_unreviewed, unscored)]


def _lacks_evidence(mapping: Mapping) -> bool:
    """No method scored what repair left of an equivalence, or what an update moved to a replacement."""
    return Doubt.REPAIRED in mapping.evidence or mapping.origin == Origin.REPLACEMENT


def _as_equivalence(candidate: Candidate, equal: dict[tuple[str, str], Review]) -> Candidate:
    """Turn a pair with another relation into the equivalence that it was. Any answer to it denies that."""
    mapping = candidate.mapping
    if EQUIVALENT not in mapping.evidence:
        return candidate
    review = equal.get(mapping.pair) or (Status.REJECTED if mapping.review in _ANSWERS else "")
    return Candidate(replace(mapping.as_equivalence(), review=review), Outcome.BELOW_THRESHOLD)


def _rewritten(candidate: Candidate) -> Candidate:
    """Map a pair with another relation again, if --subsumption had mapped it."""
    is_written = candidate.outcome == Outcome.RELATED and candidate.mapping.origin == Origin.SUBSUMPTION
    return replace(candidate, outcome=Outcome.MAPPED) if is_written else candidate


def _unreviewed(candidate: Candidate) -> Candidate:
    outcome = candidate.proposed or candidate.outcome
    mapping = replace(candidate.mapping, review="", warning=None)
    return Candidate(mapping, Outcome.MAPPED if outcome == Outcome.REMOVED else outcome)


def as_scored(pairs: Sequence[Candidate]) -> list[Mapping]:
    """Give the pairs that a method scored, without what selection, repair and learning made of them."""

    def first(mapping: Mapping) -> Mapping:
        return (
            mapping
            if mapping.first_score is None
            else replace(mapping, score=mapping.first_score, first_score=None)
        )

    scored = {c.mapping.pair: c.mapping for c in pairs if c.mapping.origin in SCORED}
    return [first(mapping.as_equivalence()) for mapping in scored.values()]


def _reselect(pairs: Sequence[Candidate], threshold: float, fixed: Sequence[Mapping]) -> list[Candidate]:
    """Decide each open pair by its new score. A candidate is only promoted between unmapped classes."""

    def is_in(c: Candidate) -> bool:
        stays = c.outcome in (Outcome.MAPPED, Outcome.REMOVED) and c.mapping.weight >= threshold
        return c.is_mapped if c.mapping.review in DECIDED else stays

    selection, result = Selection([*fixed, *(c.mapping for c in pairs if is_in(c))]), []
    for candidate in sorted(pairs, key=lambda c: best_first(c.mapping)):
        mapping = candidate.mapping
        outcome = Outcome.OUTRANKED if mapping.weight >= threshold else Outcome.BELOW_THRESHOLD
        if mapping.review in DECIDED:
            outcome = candidate.proposed or candidate.outcome
        elif is_in(candidate) or (outcome == Outcome.OUTRANKED and selection.take(mapping)):
            outcome = Outcome.MAPPED
        conflict = candidate.conflict if outcome == Outcome.REMOVED else None
        result.append(Candidate(replace(mapping, review="", warning=None), outcome, conflict))
    return result
