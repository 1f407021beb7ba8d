"""Turns reviewers' answers into better scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from ontolace.matcher.arrays import log_odds
from ontolace.matcher.selection import equated, seekers
from ontolace.matcher.words import words
from ontolace.model.doubt import EQUIVALENT, Doubt
from ontolace.model.mapping import (
    DECIDED,
    SCORED,
    Candidate,
    Claim,
    Mapping,
    Origin,
    Outcome,
    Review,
    Status,
    with_offers,
)

#: The evidence that keeps a pair's score from before any learning.
FIRST_SCORE = "first_score"
# How far answers may move the weight of standardised evidence, of a differing word, and of a constant.
EVIDENCE_SPREAD, WORD_SPREAD, BIAS_SPREAD = 0.12, 1.4, 0.12
#: Beyond so many spreads a weight's cost grows only linearly, so that answers which agree can move it far.
KNEE = 1.0
_ANSWERS: dict[Review, bool] = {Status.ACCEPTED: True, Status.REJECTED: False}


def relearn(
    pairs: Sequence[Candidate], threshold: float, teaches: Callable[[Claim], bool]
) -> list[Candidate]:
    """Score and select reviewed pairs anew. Known pairs, and those that reviewers added, are left out.

    The scores learn only from the answers to claims for which ``teaches`` is true.
    """
    own = [c for c in pairs if c.mapping.origin not in (Origin.REVIEW, Origin.KNOWN)]
    equal = {c.mapping.pair: c.mapping.review for c in pairs if equated(c.mapping)}
    # What repair left of an equivalence has no evidence to learn from.
    weakened = [_unreviewed(c) for c in own if Doubt.REPAIRED in c.mapping.evidence]
    scored = [_as_equivalence(c, equal) for c in own if Doubt.REPAIRED not in c.mapping.evidence]
    # A score does not know that a pair lost to a rival, so its rejection says nothing against the score.
    answers = [
        _ANSWERS.get(c.mapping.review)
        if c.mapping.review and c.proposed != Outcome.OUTRANKED and teaches(c.mapping.claim)
        else None
        for c in scored
    ]
    # A refitted score never reaches 1, so that threshold would take every mapping out.
    mappings = refit([c.mapping for c in scored], answers if threshold < 1 else [None] * len(scored))
    anew = reselect([replace(c, mapping=m) for c, m in zip(scored, mappings, strict=True)], threshold)
    return [*map(_rewritten, with_offers(anew)), *weakened]


def _as_equivalence(candidate: Candidate, equal: dict[tuple[str, str], Review]) -> Candidate:
    """Turn an offer into the equivalence that it was. Any answer to the offer denies that."""
    mapping = candidate.mapping
    if EQUIVALENT not in mapping.evidence:
        return candidate
    review = equal.get(mapping.pair) or (Status.REJECTED if mapping.review in _ANSWERS else "")
    return Candidate(replace(mapping.as_equivalence(), review=review), Outcome.BELOW_THRESHOLD)


def _rewritten(candidate: Candidate) -> Candidate:
    """Map an offer again if --subsumption had mapped it."""
    is_written = candidate.outcome == Outcome.RELATED and candidate.mapping.origin == Origin.SUBSUMPTION
    return replace(candidate, outcome=Outcome.MAPPED) if is_written else candidate


def _unreviewed(candidate: Candidate) -> Candidate:
    outcome = candidate.proposed or candidate.outcome
    mapping = replace(candidate.mapping, review="", warning=None)
    return Candidate(mapping, Outcome.MAPPED if outcome == Outcome.REMOVED else outcome)


def as_scored(pairs: Sequence[Candidate]) -> list[Mapping]:
    """Give the pairs that a method scored, without what selection, repair and learning made of them."""

    def first(mapping: Mapping) -> Mapping:
        if FIRST_SCORE not in mapping.evidence:
            return mapping
        evidence = dict(mapping.evidence)
        return replace(mapping, score=evidence.pop(FIRST_SCORE), evidence=evidence)

    scored = {c.mapping.pair: c.mapping for c in pairs if c.mapping.origin in SCORED}
    return [first(mapping.as_equivalence()) for mapping in scored.values()]


def refit(mappings: Sequence[Mapping], answers: Sequence[bool | None]) -> list[Mapping]:
    """Correct the first scores by a logistic model of the answered pairs' evidence and words."""
    first = [m.evidence.get(FIRST_SCORE, m.weight) for m in mappings]
    answered = np.array([answer is not None for answer in answers], dtype=bool)
    if not answered.any():
        return [replace(m, score=m.evidence.get(FIRST_SCORE, m.score)) for m in mappings]
    names = sorted({name for m in mappings for name in m.evidence} - {FIRST_SCORE})
    odds, right = log_odds(first), np.array([answer is True for answer in answers])[answered]
    values = np.column_stack([np.array([[m.evidence.get(n, 0) for n in names] for m in mappings]), odds])
    # Scaled by all pairs, and kept within the answered ones' range: answers say nothing beyond it.
    values = values.clip(values[answered].min(axis=0), values[answered].max(axis=0))
    values = (values - values[answered].mean(axis=0)) / np.maximum(values.std(axis=0), 0.05)
    dense = np.column_stack([values * EVIDENCE_SPREAD, np.full(len(values), BIAS_SPREAD)])
    # Words that no answer is about are left out.
    wording = differences(mappings)[0]
    wording = wording[:, np.flatnonzero(wording[answered].sum(axis=0))]
    features = sparse.hstack([dense, wording * WORD_SPREAD], format="csr")
    examples = features[answered]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        fitted, bends = odds[answered] + examples @ weights, np.hypot(1, weights / KNEE)
        value = np.logaddexp(0, fitted).sum() - fitted[right].sum() + KNEE**2 * bends.sum()
        return value, examples.T @ (expit(fitted) - right) + weights / bends

    fit = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B")
    scores = expit(odds + features @ fit.x).round(4).tolist()
    return [
        m if m.score is None else replace(m, score=score, evidence=m.evidence | {FIRST_SCORE: float(old)})
        for m, score, old in zip(mappings, scores, first, strict=True)
    ]


def reselect(pairs: Sequence[Candidate], threshold: float) -> list[Candidate]:
    """Decide each open pair by its new score. A near miss is only promoted between unmapped classes."""

    def is_in(c: Candidate) -> bool:
        stays = c.outcome in (Outcome.MAPPED, Outcome.REMOVED) and c.mapping.weight >= threshold
        return c.is_mapped if c.mapping.review in DECIDED else stays

    held, result = {end for c in pairs if is_in(c) for end in equated(c.mapping)}, []
    for candidate in sorted(pairs, key=lambda c: (-c.mapping.weight, c.mapping.claim)):
        mapping, ends = candidate.mapping, seekers(candidate.mapping)
        outcome = Outcome.OUTRANKED if mapping.weight >= threshold else Outcome.BELOW_THRESHOLD
        if mapping.review in DECIDED:
            outcome = candidate.proposed or candidate.outcome
        elif is_in(candidate) or (outcome == Outcome.OUTRANKED and held.isdisjoint(ends)):
            outcome = Outcome.MAPPED
            held.update(equated(mapping))
        conflict = candidate.conflict if outcome == Outcome.REMOVED else None
        result.append(Candidate(replace(mapping, review="", warning=None), outcome, conflict))
    return result


def differing_words(mapping: Mapping) -> list[str]:
    """List the words that only one label has, with a minus if that is the subject's and else with a plus."""
    one, other = (set(words(label.lower())) for label in (mapping.subject_label, mapping.object_label))
    return [f"{'-' if word in one else '+'}{word}" for word in sorted(one ^ other)]


def differences(mappings: Sequence[Mapping]) -> tuple[sparse.csr_array, list[str]]:
    """Make a matrix of pairs by differing words, and name its columns."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(word, len(columns)))
        for row, m in enumerate(mappings)
        for word in differing_words(m)
    ]
    places = np.array(cells, dtype=np.int64).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(cells)), tuple(places)), shape=(len(mappings), len(columns))), list(
        columns
    )
