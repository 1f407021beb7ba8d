"""Says which pair a reviewer should look at next."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ontolace.core.doubt import EQUIVALENT, doubts_in
from ontolace.core.mapping import UNVOUCHED, Candidate, Claim, Mapping, Origin, Outcome, Relation, Status
from ontolace.core.network import Finding, FindingKind
from ontolace.core.review_state import ReviewState
from ontolace.matcher.arrays import log_odds
from ontolace.matcher.selection import equivalence_ends
from ontolace.review.results import DISPUTE, Question

#: About this share of the mappings that have a side effect is wrong, whatever their score.
FLAGGED_DOUBT = 0.2
#: A candidate is this much less likely for each of its classes that has a partner.
TAKEN = 0.45
#: Where a larger share of the mapped classes has several partners, rivals do not exclude each other.
SEVERAL_SHARE = 0.02
#: Rivals lower a pair's odds by no more than this factor.
MOST_RIVALRY = 20
#: Another relation than equivalence matters this much less to an alignment.
OTHER_RELATION = 0.25
#: The probability that a link which was cut is wrong, and that the pair of a faultless chain is right.
CUT_DOUBT, PROPOSED_DOUBT = 0.6, 0.8
_OTHER_RELATIONS = {
    Relation.NARROWER: "The object seems broader",
    Relation.BROADER: "The object seems narrower",
    Relation.CLOSE: "The two seem close, but not the same",
    Relation.RELATED: "The two seem related, but not the same",
}


def questions(
    pairs: Sequence[Candidate],
    threshold: float,
    review_state: ReviewState,
    suggests: bool = False,
    findings: dict[tuple[str, str], list[Finding]] | None = None,
) -> list[Question]:
    """Order the open pairs: disputes and what an update opened, the rest by doubt, the unsure ones last.

    If the run ``suggests`` rows for a curated set, only an acceptance changes that, so likely pairs lead.
    """
    partners = Counter(end for c in pairs if c.is_mapped for end in equivalence_ends(c.mapping))
    answered = {c.mapping.pair for c in pairs if c.mapping.review}
    # A rejected pair is no question and no rival, and a long review leaves thousands.
    pairs = [c for c in pairs if c.mapping.review != Status.REJECTED]
    pairs = [c for c in pairs if c.mapping.review or c.outcome != Outcome.UNSUPPORTED]
    odds = log_odds([c.mapping.evidence.get(EQUIVALENT, c.mapping.weight) for c in pairs])
    if sum(count > 1 for count in partners.values()) <= SEVERAL_SHARE * len(partners):
        odds -= _rivalry(pairs, np.exp(odds).tolist(), partners)
    probabilities = expit(odds - log_odds([threshold])).tolist()
    found = []
    for candidate, probability in zip(pairs, probabilities, strict=True):
        mapping = candidate.mapping
        if mapping.status in (Status.ACCEPTED, Status.GIVEN) and not mapping.is_waiting:
            continue
        if (
            EQUIVALENT in mapping.evidence
            and not (mapping.review or candidate.is_mapped)
            and mapping.pair in answered
        ):
            continue
        if mapping.review == Status.DISPUTED:
            doubt, reason = 1.0, DISPUTE
        elif mapping.review == Status.REOPENED:
            doubt, reason = 1.0, f"Reopened: {review_state.reopening(mapping.claim)}"
        elif mapping.origin == Origin.REPLACEMENT:
            doubt, reason = 0.9, "Proposed for a class that replaces an obsolete one"
        elif mapping.is_waiting and mapping.warning:
            doubt, reason = 0.9, mapping.warning.text
        elif candidate.outcome == Outcome.RELATED:
            taken = sum(partners[end] > 0 for end in enumerate(mapping.pair))
            as_same = probability if EQUIVALENT in mapping.evidence else 0
            doubt, reason = (
                max(as_same, OTHER_RELATION * mapping.weight) * TAKEN**taken,
                _OTHER_RELATIONS[mapping.relation],
            )
        elif candidate.is_mapped and suggests and mapping.status in UNVOUCHED:
            doubt, reason = (
                probability,
                "Suggested for the set" + (f". {mapping.warning.text}" if mapping.warning else ""),
            )
        elif candidate.is_mapped and mapping.warning:
            doubt, reason = max(1 - probability, FLAGGED_DOUBT), mapping.warning.text
        elif candidate.is_mapped:
            doubt, reason = 1 - probability, "A doubtful mapping" if probability < 0.9 else "A likely mapping"
        elif candidate.outcome == Outcome.REMOVED:
            doubt, reason = probability / 2, f"Left out to keep the alignment coherent. {candidate.reason}"
        else:
            taken = sum(partners[end] > 0 for end in enumerate(mapping.pair))
            doubt = probability * TAKEN**taken
            reason = "A rival of a mapping" if taken else "A candidate between two unmapped classes"
        if candidate.outcome != Outcome.REMOVED:
            reason = ". ".join([reason, *doubts_in(mapping.evidence)])
        found.append(Question(candidate, doubt, reason))
    return sorted(
        _with_findings(found, [of_pair[0] for of_pair in (findings or {}).values()], review_state),
        key=lambda q: (q.candidate.mapping.review == Status.UNSURE, -q.doubt, q.candidate.mapping.claim),
    )


def needing_attention(queue: Sequence[Question]) -> dict[str, set[Claim]]:
    """Sort the questions that stand out by the first reason that they have."""
    found = defaultdict(set)
    for candidate, doubt, _ in queue:
        mapping = candidate.mapping
        reasons = {
            "disputed": mapping.review == Status.DISPUTED,
            "changed": mapping.is_waiting,
            "unsure": mapping.review == Status.UNSURE,
            "flagged": candidate.is_mapped and mapping.warning,
            "doubtful": doubt >= FLAGGED_DOUBT,
        }
        if reason := next(filter(reasons.get, reasons), None):
            found[reason].add(mapping.claim)
    return dict(found)


def _with_findings(
    found: list[Question], findings: Sequence[Finding], review_state: ReviewState
) -> list[Question]:
    """Move up the links that a network has cut, and add the pairs that it proposes."""
    by_claim = {question.candidate.mapping.claim: question for question in found}
    for finding in findings:
        asked = by_claim.get(claim := (finding.subject, finding.object, Relation.EQUIVALENT))
        if finding.kind is FindingKind.PROPOSED and not (asked or review_state.review(claim)):
            mapping = Mapping(
                *claim, finding.score, Origin.CHAIN, finding.subject_label, finding.object_label
            )
            asked = Question(Candidate(mapping, Outcome.UNCONSIDERED), 0, "")
        if asked and finding.kind is not FindingKind.CONTRADICTION:
            doubt = CUT_DOUBT if finding.kind is FindingKind.CUT else PROPOSED_DOUBT * finding.score
            reason = f"{asked.reason}. {finding.reason}" if asked.doubt >= 0.9 else finding.reason
            by_claim[claim] = Question(asked.candidate, max(asked.doubt, doubt), reason)
    return list(by_claim.values())


def _rivalry(pairs: Sequence[Candidate], odds: list[float], partners: Counter[tuple[int, str]]) -> np.ndarray:
    """If a class has one partner at most, a pair's odds are divided by one plus those of its rivals.

    A candidate is no rival if its other class has a partner. What ``TAKEN`` covers is left out here.
    """
    claims: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
    for place, candidate in enumerate(pairs):
        competes = candidate.outcome != Outcome.REJECTED and candidate.mapping.score is not None
        ends = equivalence_ends(candidate.mapping) if competes else []
        for end, other in zip(ends, ends[::-1], strict=True):
            if candidate.is_mapped or not partners[other]:
                claims[end][place] = odds[place]
    factors = np.ones(len(pairs))
    for claimants in claims.values():
        total = sum(claimants.values())
        for place, share in claimants.items():
            factors[place] *= 1 + total - share
    taken = [not c.is_mapped and any(partners[end] for end in equivalence_ends(c.mapping)) for c in pairs]
    return np.log(np.where(taken, 1, factors.clip(1, MOST_RIVALRY)))
