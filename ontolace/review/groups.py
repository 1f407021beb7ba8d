"""Pairs whose labels differ in the same words, which a reviewer can decide together and keep as a rule."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from ontolace.matcher.relearning import FIRST_SCORE
from ontolace.matcher.selection import equated
from ontolace.matcher.words import words
from ontolace.model.decision import Verdict
from ontolace.model.doubt import BY_RULE
from ontolace.model.mapping import SCORED, Candidate, Mapping, Outcome, Relation, Status
from ontolace.model.results import Group, Question
from ontolace.model.standing import Standing
from ontolace.model.text import normalise

#: A pair is only in a group if an answer is at least this likely to change it.
LEAST_DOUBT = 0.05
#: Labels that differ in more words than this have little in common.
MOST_WORDS = 3
#: The score of a pair that a rule accepts. One that a rule rejects gets what is left of 1.
RULED = 0.9


def wording_of(mapping: Mapping) -> str:
    """Name the words that only the subject's label has, and only the object's.

    Empty if there is no such pattern.
    """
    return _wording(mapping.subject_label, mapping.object_label)


def groups_in(queue: Iterable[Question]) -> dict[str, Group]:
    """Gather the doubtful pairs by their wording. No class is in one group twice."""
    members: dict[str, list[Mapping]] = defaultdict(list)
    taken: set[tuple[str, int, str]] = set()
    for question in queue:
        mapping = question.candidate.mapping.as_equivalence()
        is_open = not (mapping.review or mapping.is_waiting) and equated(mapping)
        if is_open and question.doubt >= LEAST_DOUBT and question.candidate.outcome != Outcome.REMOVED:
            ends = {(wording := wording_of(mapping), *end) for end in enumerate(mapping.pair)}
            if wording and taken.isdisjoint(ends):
                taken |= ends
                members[wording].append(mapping)
    return {wording: Group(wording, tuple(own)) for wording, own in members.items() if len(own) > 1}


def rules_in(standing: Standing) -> dict[str, bool]:
    """Say, for each wording that was kept as a rule, whether such pairs are the same.

    The last word counts. A rule ends once one of the decisions that made it is reversed or disputed.
    """
    made = [decision for decision in standing.live if decision.rule]
    said = {Verdict.ACCEPT: Status.ACCEPTED, Verdict.REJECT: Status.REJECTED}
    broken = {d.batch for d in made if standing.review(d.claim) not in (said.get(d.verdict), Status.REOPENED)}
    return {d.rule: d.verdict is Verdict.ACCEPT for d in made if d.batch not in broken}


def with_rules(pairs: Sequence[Candidate], standing: Standing, threshold: float | None) -> list[Candidate]:
    """Map the open pairs that a rule accepts, if neither class has a partner, and unmap those that
    one rejects.
    """
    rules, found = rules_in(standing), []
    if threshold is None or not (rules or any(BY_RULE in c.mapping.evidence for c in pairs)):
        return list(pairs)
    held = {end for c in standing.apply(pairs) if c.is_mapped for end in equated(c.mapping)}
    for candidate in sorted(pairs, key=lambda c: (-c.mapping.as_equivalence().weight, c.mapping.claim)):
        mapping = candidate.mapping.as_equivalence()
        is_same = (
            rules.get(wording_of(mapping))
            if mapping.origin in SCORED and mapping.relation is Relation.EQUIVALENT
            else None
        )
        is_free = held.isdisjoint(enumerate(mapping.pair))
        if (
            is_same is None
            or is_same == candidate.is_mapped
            or (is_same and not is_free)
            or standing.is_answered(mapping.claim)
        ):
            found.append(candidate if is_same is not None else _unruled(candidate))
            continue
        evidence = {FIRST_SCORE: mapping.weight} | mapping.evidence | {BY_RULE: 1.0 if is_same else -1.0}
        score = max(RULED, threshold) if is_same else round(min(1 - RULED, threshold / 2), 4)
        found.append(
            Candidate(
                replace(mapping, score=score, evidence=evidence),
                Outcome.MAPPED if is_same else Outcome.BELOW_THRESHOLD,
            )
        )
        held.update(enumerate(mapping.pair) if is_same else ())
    return found


def _unruled(candidate: Candidate) -> Candidate:
    evidence = {name: value for name, value in candidate.mapping.evidence.items() if name != BY_RULE}
    return replace(candidate, mapping=replace(candidate.mapping, evidence=evidence))


@lru_cache(maxsize=1 << 17)
def _wording(one: str, other: str) -> str:
    ones, others = (words(normalise(label)) for label in (one, other))
    lost, gained = ([word for word in a if word not in b] for a, b in ((ones, others), (others, ones)))
    if not (lost or gained) or len(lost) == len(ones) or max(len(lost), len(gained)) > MOST_WORDS:
        return ""
    return " / ".join(" ".join(own) or "(nothing)" for own in (lost, gained))
