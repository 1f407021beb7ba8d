"""What a language model's verdicts do to the pairs of a run.

Each pair that they change keeps what it was in ``Mapping.unjudged``. So they can be taken off exactly: for
`learn`, for an update, and when a pass is taken back.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from scipy.special import expit

from ontolace.core.decision import Verdict
from ontolace.core.doubt import BY_RULE, EQUIVALENT, JUDGED
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import (
    SCORED,
    Candidate,
    Claim,
    Mapping,
    Origin,
    Outcome,
    Relation,
    Status,
    Unjudged,
    as_mapped,
    mapped,
)
from ontolace.core.review_state import ReviewState
from ontolace.matcher.arrays import log_odds
from ontolace.matcher.selection import Selection, best_first, equivalence_ends
from ontolace.review.feedback.refit import refit
from ontolace.review.feedback.rules import rules_in
from ontolace.review.feedback.verdicts import Verdicts
from ontolace.review.groups import wording_of

#: A verdict multiplies or divides a pair's odds by 55. So it turns all but the surest pairs.
WEIGHT = 4.0
#: Many tools give every mapping the score 1, so an imported one counts as no surer than this.
SUREST_IMPORTED = 0.95
#: Before its verdict, a pair that only a machine brought up is as likely as this.
UNSCORED = 0.2
_ANSWERS: dict[str, bool] = {Status.ACCEPTED: True, Status.REJECTED: False}


def without_verdicts(pairs: Iterable[Candidate], threshold: float | None) -> list[Candidate]:
    """Give the pairs as they were before any verdict."""

    def before(candidate: Candidate) -> Candidate:
        if not (unjudged := candidate.mapping.unjudged):
            return candidate
        evidence = {name: value for name, value in candidate.mapping.evidence.items() if name != JUDGED}
        mapping = replace(candidate.mapping, score=unjudged.score, evidence=evidence, unjudged=None)
        return Candidate(mapping, Outcome.MAPPED if unjudged.is_mapped else _missed(mapping, threshold or 0))

    return [before(candidate) for candidate in pairs if candidate.mapping.origin != Origin.JUDGE]


def with_verdicts(
    pairs: Sequence[Candidate],
    verdicts: Verdicts,
    people: ReviewState,
    present: VersionPair,
    threshold: float | None,
) -> list[Candidate]:
    """Learn from the verdicts as `learn` does from decisions, add each to its own pair, and select anew."""
    if not verdicts.live:
        return list(pairs)
    pairs = [*pairs, *_brought_up(pairs, verdicts, people, present)]
    rules = rules_in(people)
    # A person's rule for a wording, and a person's decision, are not for a machine to change.
    said = {
        m.claim: verdicts.holds(m.claim)
        for m in (candidate.mapping for candidate in pairs)
        if not (rules and wording_of(m) in rules)
    }
    learnt = _learnt(pairs, said, people) if threshold and threshold < 1 else {}
    scored = {}
    for mapping in (candidate.mapping for candidate in pairs):
        holds, evidence = said.get(mapping.claim), mapping.evidence
        if holds is not None and people.review(mapping.claim) in ("", Status.UNSURE):
            prior = (
                min(mapping.weight, SUREST_IMPORTED) if mapping.origin == Origin.IMPORTED else mapping.weight
            )
            shift = WEIGHT if holds else -WEIGHT
            score = round(float(expit(log_odds([prior])[0] + shift)), 4)
            scored[mapping.claim] = replace(mapping, score=score, evidence=evidence | {JUDGED: shift})
        elif holds is None and mapping.claim in learnt:
            scored[mapping.claim] = replace(mapping, score=learnt[mapping.claim])
    least = min(threshold or 0.5, SUREST_IMPORTED)
    chosen = _selected(pairs, scored, people, least)

    def after(candidate: Candidate) -> Candidate:
        old, is_in = candidate.mapping, candidate.mapping.claim in chosen
        if old.claim not in scored and is_in == candidate.is_mapped:
            return candidate
        new = replace(scored.get(old.claim, old), unjudged=Unjudged(old.score, candidate.is_mapped))
        return Candidate(new, Outcome.MAPPED if is_in else _missed(new, least))

    return list(map(after, pairs))


def _missed(mapping: Mapping, threshold: float) -> Outcome:
    if mapping.relation is not Relation.EQUIVALENT:
        return Outcome.RELATED
    return Outcome.OUTRANKED if mapping.weight >= threshold else Outcome.BELOW_THRESHOLD


def _brought_up(
    pairs: Sequence[Candidate], verdicts: Verdicts, people: ReviewState, present: VersionPair
) -> Iterator[Candidate]:
    """Make a candidate of each accepted claim that the run does not have."""
    claims = {candidate.mapping.claim for candidate in pairs}
    as_equivalences = {
        c.mapping.pair: c.mapping.evidence[EQUIVALENT] for c in pairs if EQUIVALENT in c.mapping.evidence
    }
    for verdict in {
        answer.claim: answer for answer in verdicts.live if answer.verdict is Verdict.ACCEPT
    }.values():
        is_open = people.review(verdict.claim) in ("", Status.UNSURE) and present.is_live(
            verdict.mapping.pair
        )
        is_listed = (
            *verdict.claim[:2],
            Relation.CLOSE if verdict.any_relation else verdict.predicate,
        ) in claims
        if not is_listed and verdicts.holds(verdict.claim) and is_open:
            score = (
                as_equivalences.get(verdict.mapping.pair, UNSCORED)
                if verdict.predicate is Relation.EQUIVALENT
                else UNSCORED
            )
            kind = present.sides[0].entities[verdict.subject].kind
            mapping = present.labelled(Mapping(*verdict.claim, score, Origin.JUDGE, kind=kind))
            mapping = replace(mapping, relation=Relation.CLOSE) if verdict.any_relation else mapping
            yield Candidate(mapping, Outcome.BELOW_THRESHOLD)


def _learnt(
    pairs: Sequence[Candidate], said: dict[Claim, bool | None], people: ReviewState
) -> dict[Claim, float]:
    """Refit the matcher's scores to the answers. Where a person has answered too, the person teaches."""
    scored = [
        c
        for c in pairs
        if c.mapping.origin in SCORED and equivalence_ends(c.mapping) and c.mapping.claim in said
    ]
    answers = [
        # A score does not know that a pair lost to a rival, so its rejection says nothing against the score.
        None
        if c.outcome == Outcome.OUTRANKED
        else _ANSWERS.get(people.review(c.mapping.claim))
        if people.is_answered(c.mapping.claim)
        else said[c.mapping.claim]
        for c in scored
    ]
    if all(holds is None for holds in said.values()):
        return {}
    return {m.claim: m.weight for m in refit([c.mapping for c in scored], answers) if m.score is not None}


def _selected(
    pairs: Sequence[Candidate], scored: dict[Claim, Mapping], people: ReviewState, least: float
) -> set[Claim]:
    """Keep the mappings that still score enough, and add the pairs that now do if their classes are free.

    A pair that a machine has accepted also takes the place of weaker predictions.
    """
    staying = [
        now
        for before in mapped(pairs)
        if (now := scored.get(before.claim, before)).weight >= min(least, before.weight)
        or now.evidence.get(JUDGED, 0) > 0
    ]
    kept, added = {mapping.claim for mapping in staying}, set[Claim]()
    selection = Selection(mapped(people.apply(as_mapped(staying))))
    for mapping in sorted(scored.values(), key=best_first):
        is_wanted = mapping.evidence.get(JUDGED, 0) >= 0 and people.review(mapping.claim) != Status.REJECTED
        is_hopeful = is_wanted and mapping.claim not in kept and mapping.weight >= least
        if is_hopeful and selection.take(mapping, displaces=partial(_displaces, mapping)):
            added.add(mapping.claim)
    return (kept - selection.displaced) | added


def _displaces(mapping: Mapping, rival: Mapping) -> bool:
    """Only a weaker prediction gives way, and only to an equivalence that a machine has accepted."""
    is_accepted = mapping.status == Status.JUDGED and bool(equivalence_ends(mapping))
    is_weaker = rival.status == Status.PREDICTED and rival.weight < mapping.weight
    return rival.claim == mapping.claim or (is_accepted and is_weaker and BY_RULE not in rival.evidence)
