"""What each reviewer has decided, how far they agree, and what is left for a second opinion."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ontolace.core.decision import Verdict
from ontolace.core.mapping import Candidate, Claim, Status
from ontolace.core.review_state import ReviewState
from ontolace.review.results import Progress, Question


def progress_of(review_state: ReviewState) -> list[Progress]:
    """Agreement is of what reviewers said themselves, whoever has settled a dispute since."""
    personal = ReviewState(d for d in review_state.live if not (d.file or d.settles))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    claims: dict[frozenset[str], Claim] = {}
    for decision in personal.current():
        counts[decision.reviewer][
            Verdict.REJECT if decision.verdict is Verdict.NO_MATCH else decision.verdict
        ] += 1
        if decision.object:
            claims[decision.ends] = decision.claim
    for claim in claims.values():
        said = {
            who: verdict
            for who, (verdict, _) in personal.opinions(claim).items()
            if verdict is not Verdict.UNSURE
        }
        for who in said if len(said) > 1 else ():
            counts[who].update(shared=1, agreed=len(set(said.values())) == 1)
    keys = Verdict.ACCEPT, Verdict.REJECT, Verdict.UNSURE, "shared", "agreed"
    return [Progress(who, *(int(count[key]) for key in keys)) for who, count in sorted(counts.items())]


def second_opinions(pairs: Sequence[Candidate], review_state: ReviewState, reviewer: str) -> list[Question]:
    """List the pairs that others have decided, and this reviewer has not. A settled one stays settled."""
    theirs = {d.claim for d in review_state.current() if not d.file}
    done = {d.ends for d in review_state.live if d.settles or d.reviewer == reviewer}
    return [
        Question(candidate, 0, "Another reviewer has decided this pair. You see how once you have")
        for candidate in pairs
        if candidate.mapping.claim in theirs and candidate.mapping.review != Status.DISPUTED
        if reviewer not in review_state.opinions(candidate.mapping.claim)
        if frozenset(candidate.mapping.pair) not in done
    ]
