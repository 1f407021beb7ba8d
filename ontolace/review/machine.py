"""What machines' verdicts do to the pairs of a run.

They are a layer on top. Each pair that it changes remembers how it was, so the layer comes off exactly: for
`learn`, for an update, and when a pass is taken back.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scipy.special import expit

from ontolace.matcher.arrays import log_odds
from ontolace.matcher.relearning import refit
from ontolace.matcher.selection import equated, seekers
from ontolace.model.decision import Verdict
from ontolace.model.doubt import BY_RULE, EQUIVALENT, JUDGED, UNJUDGED_MAPPED, UNJUDGED_SCORE
from ontolace.model.judgement import Verdicts
from ontolace.model.mapping import SCORED, Candidate, Claim, Mapping, Origin, Outcome, Relation, Status
from ontolace.model.meaning import Present
from ontolace.model.standing import Standing
from ontolace.review.groups import rules_in, wording_of

#: A verdict multiplies or divides a pair's odds by 55. So it turns all but the surest pairs.
WEIGHT = 4.0
#: Many tools give every mapping the score 1, so an imported one counts as no surer than this.
SUREST_IMPORTED = 0.95
#: Before its verdict, a pair that only a machine brought up is as likely as this.
UNSCORED = 0.2
_ANSWERS: dict[str, bool] = {Status.ACCEPTED: True, Status.REJECTED: False}


def without_verdicts(pairs: Iterable[Candidate], threshold: float | None) -> list[Candidate]:
    """Take the layer off."""

    def before(candidate: Candidate) -> Candidate:
        evidence = dict(candidate.mapping.evidence)
        was_mapped, score = evidence.pop(UNJUDGED_MAPPED), evidence.pop(UNJUDGED_SCORE, None)
        evidence.pop(JUDGED, None)
        mapping = replace(candidate.mapping, score=score, evidence=evidence)
        return Candidate(mapping, Outcome.MAPPED if was_mapped else _missed(mapping, threshold or 0))

    own = (candidate for candidate in pairs if candidate.mapping.origin != Origin.JUDGE)
    return [before(c) if UNJUDGED_MAPPED in c.mapping.evidence else c for c in own]


def with_verdicts(
    pairs: Sequence[Candidate],
    verdicts: Verdicts,
    people: Standing,
    present: Present,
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
        memory = {UNJUDGED_MAPPED: float(candidate.is_mapped)} | (
            {} if old.score is None else {UNJUDGED_SCORE: old.score}
        )
        new = scored.get(old.claim, old)
        return Candidate(
            replace(new, evidence=new.evidence | memory), Outcome.MAPPED if is_in else _missed(new, least)
        )

    return list(map(after, pairs))


def _missed(mapping: Mapping, threshold: float) -> Outcome:
    if mapping.relation is not Relation.EQUIVALENT:
        return Outcome.RELATED
    return Outcome.OUTRANKED if mapping.weight >= threshold else Outcome.BELOW_THRESHOLD


def _brought_up(
    pairs: Sequence[Candidate], verdicts: Verdicts, people: Standing, present: Present
) -> Iterator[Candidate]:
    """Make a candidate of each accepted claim that the run does not have."""
    claims = {candidate.mapping.claim for candidate in pairs}
    offers = {
        c.mapping.pair: c.mapping.evidence[EQUIVALENT] for c in pairs if EQUIVALENT in c.mapping.evidence
    }
    for own in {own.claim: own for own in verdicts.live if own.verdict is Verdict.ACCEPT}.values():
        is_open = people.review(own.claim) in ("", Status.UNSURE) and present.is_live(own.mapping.pair)
        if own.claim not in claims and verdicts.holds(own.claim) and is_open:
            score = (
                offers.get(own.mapping.pair, UNSCORED) if own.predicate is Relation.EQUIVALENT else UNSCORED
            )
            kind = present.sides[0].entities[own.subject].kind
            mapping = present.labelled(Mapping(*own.claim, score, Origin.JUDGE, kind=kind))
            yield Candidate(mapping, Outcome.BELOW_THRESHOLD)


def _learnt(
    pairs: Sequence[Candidate], said: dict[Claim, bool | None], people: Standing
) -> dict[Claim, float]:
    """Refit the matcher's scores to the answers. Where a person has answered too, the person teaches."""
    own = [c for c in pairs if c.mapping.origin in SCORED and equated(c.mapping) and c.mapping.claim in said]
    answers = [
        # A score does not know that a pair lost to a rival, so its rejection says nothing against the score.
        None
        if c.outcome == Outcome.OUTRANKED
        else _ANSWERS.get(people.review(c.mapping.claim))
        if people.is_answered(c.mapping.claim)
        else said[c.mapping.claim]
        for c in own
    ]
    if all(holds is None for holds in said.values()):
        return {}
    return {m.claim: m.weight for m in refit([c.mapping for c in own], answers) if m.score is not None}


def _selected(
    pairs: Sequence[Candidate], scored: dict[Claim, Mapping], people: Standing, least: float
) -> set[Claim]:
    """Keep the mappings that still score enough, and promote the pairs that now do, if their classes are
    free.

    A pair that a machine has accepted also takes the place of weaker predictions.
    """
    now = {c.mapping.claim: scored.get(c.mapping.claim, c.mapping) for c in pairs}
    chosen = {
        claim
        for c in pairs
        if c.is_mapped
        if (m := now[claim := c.mapping.claim]).weight >= min(least, c.mapping.weight)
        or m.evidence.get(JUDGED, 0) > 0
    }
    holders: dict[tuple[int, str], set[Claim]] = defaultdict(set)
    for candidate in people.apply(Candidate(now[claim], Outcome.MAPPED) for claim in sorted(chosen)):
        for end in equated(candidate.mapping) if candidate.is_mapped else ():
            holders[end].add(candidate.mapping.claim)

    def gives_way(claim: Claim, mapping: Mapping) -> bool:
        is_weaker = (
            claim in now and now[claim].status == Status.PREDICTED and now[claim].weight < mapping.weight
        )
        is_meant = mapping.status == Status.JUDGED and bool(equated(mapping))
        return is_meant and is_weaker and not (people.review(claim) or BY_RULE in now[claim].evidence)

    hopeful = (m for m in scored.values() if m.claim not in chosen and m.weight >= least)
    for mapping in sorted(hopeful, key=lambda m: (-m.weight, m.claim)):
        rivals = {claim for end in seekers(mapping) for claim in holders[end]} - {mapping.claim}
        is_wanted = mapping.evidence.get(JUDGED, 0) >= 0 and people.review(mapping.claim) != Status.REJECTED
        if is_wanted and all(gives_way(claim, mapping) for claim in rivals):
            chosen.difference_update(rivals)
            chosen.add(mapping.claim)
            for claim in rivals:
                for end in enumerate(claim[:2]):
                    holders[end].discard(claim)
            for end in equated(mapping):
                holders[end].add(mapping.claim)
    return chosen
