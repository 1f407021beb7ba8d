"""Pairs whose labels differ in the same words, which a reviewer can decide together and keep as a rule."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ontolace.core.decision import Verdict
from ontolace.core.mapping import Mapping, Outcome, Relation, Status
from ontolace.core.review_state import ReviewState
from ontolace.core.text import normalise
from ontolace.matcher.selection import equivalence_ends
from ontolace.matcher.words import words
from ontolace.review.results import Group, Question

#: A pair is only in a group if an answer is at least this likely to change it.
LEAST_DOUBT = 0.05
#: Labels that differ in more words than this have little in common.
MOST_WORDS = 3


def wording_of(mapping: Mapping) -> str:
    """Name the words that only the subject's label has, and only the object's.

    Empty if there is no such pattern.
    """
    return _wording(mapping.subject_label, mapping.object_label)


def exception_to(wording: str, verdict: Verdict, review_state: ReviewState) -> Mapping | None:
    """Find a pair with this wording that has been decided against a verdict, or is disputed."""
    contrary = Status.REJECTED if verdict is Verdict.ACCEPT else Status.ACCEPTED
    alike = (d.mapping for d in review_state.live if d.object and wording_of(d.mapping) == wording)
    return next(
        (
            m
            for m in alike
            if review_state.review((*m.pair, Relation.EQUIVALENT)) in (contrary, Status.DISPUTED)
        ),
        None,
    )


def groups_in(queue: Iterable[Question]) -> dict[str, Group]:
    """Gather the doubtful pairs by their wording. No class is in one group twice."""
    members: dict[str, list[Mapping]] = defaultdict(list)
    taken: set[tuple[str, int, str]] = set()
    for question in queue:
        mapping = question.candidate.mapping.as_equivalence()
        is_open = not (mapping.review or mapping.is_waiting) and equivalence_ends(mapping)
        if is_open and question.doubt >= LEAST_DOUBT and question.candidate.outcome != Outcome.REMOVED:
            ends = {(wording := wording_of(mapping), *end) for end in enumerate(mapping.pair)}
            if wording and taken.isdisjoint(ends):
                taken |= ends
                members[wording].append(mapping)
    return {wording: Group(wording, tuple(pairs)) for wording, pairs in members.items() if len(pairs) > 1}


@lru_cache(maxsize=1 << 17)
def _wording(one: str, other: str) -> str:
    ones, others = (words(normalise(label)) for label in (one, other))
    lost, gained = ([word for word in a if word not in b] for a, b in ((ones, others), (others, ones)))
    if not (lost or gained) or len(lost) == len(ones) or max(len(lost), len(gained)) > MOST_WORDS:
        return ""
    return " / ".join(" ".join(differing) or "(nothing)" for differing in (lost, gained))
