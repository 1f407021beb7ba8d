"""Applies the rules for wordings that reviewers have made by deciding a whole group."""

from collections.abc import Sequence
from dataclasses import replace

from ontolace.core.decision import Verdict
from ontolace.core.doubt import BY_RULE
from ontolace.core.mapping import SCORED, Candidate, Outcome, Status, mapped
from ontolace.core.review_state import ReviewState
from ontolace.matcher.selection import Selection, best_first, equivalence_ends
from ontolace.review.groups import wording_of

#: The score of a pair that a rule accepts. One that a rule rejects gets what is left of 1.
RULED = 0.9


def rules_in(review_state: ReviewState) -> dict[str, bool]:
    """Say, for each wording that was kept as a rule, whether such pairs are the same.

    The last word counts. A rule ends once one of the decisions that made it is reversed or disputed.
    """
    made = [decision for decision in review_state.live if decision.rule]
    said = {Verdict.ACCEPT: Status.ACCEPTED, Verdict.REJECT: Status.REJECTED}
    broken = {
        d.batch for d in made if review_state.review(d.claim) not in (said.get(d.verdict), Status.REOPENED)
    }
    return {d.rule: d.verdict is Verdict.ACCEPT for d in made if d.batch not in broken}


def with_rules(
    pairs: Sequence[Candidate], review_state: ReviewState, threshold: float | None
) -> list[Candidate]:
    """Map the open pairs that a rule accepts, if their classes are free. Unmap those that one rejects."""
    rules = rules_in(review_state)
    if threshold is None or not (rules or any(BY_RULE in c.mapping.evidence for c in pairs)):
        return list(pairs)
    selection = Selection(mapped(review_state.apply(pairs)))

    def ruled(candidate: Candidate) -> Candidate:
        mapping = candidate.mapping.as_equivalence()
        is_same = (
            rules.get(wording_of(mapping)) if mapping.origin in SCORED and equivalence_ends(mapping) else None
        )
        if is_same is None:
            evidence = {name: value for name, value in candidate.mapping.evidence.items() if name != BY_RULE}
            return replace(candidate, mapping=replace(candidate.mapping, evidence=evidence))
        is_settled = is_same == candidate.is_mapped or review_state.is_answered(mapping.claim)
        if is_settled or (is_same and not selection.take(mapping)):
            return candidate
        changed = replace(
            mapping,
            score=max(RULED, threshold) if is_same else round(min(1 - RULED, threshold / 2), 4),
            evidence=mapping.evidence | {BY_RULE: 1.0 if is_same else -1.0},
            first_score=mapping.weight if mapping.first_score is None else mapping.first_score,
        )
        return Candidate(changed, Outcome.MAPPED if is_same else Outcome.BELOW_THRESHOLD)

    return list(map(ruled, sorted(pairs, key=lambda c: best_first(c.mapping.as_equivalence()))))
