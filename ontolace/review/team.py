"""What each reviewer has decided, how far they agree, and what is left for a second opinion."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ontolace.model.decision import Verdict
from ontolace.model.mapping import Candidate, Claim, Status
from ontolace.model.results import Progress, Question
from ontolace.model.standing import Standing


def progress_of(standing: Standing) -> list[Progress]:
    """Agreement is of what reviewers said themselves, whoever has settled a dispute since."""
    own = Standing(d for d in standing.live if not (d.file or d.settles))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    claims: dict[frozenset[str], Claim] = {}
    for decision in own.current():
        counts[decision.reviewer][
            Verdict.REJECT if decision.verdict is Verdict.NO_MATCH else decision.verdict
        ] += 1
        if decision.object:
            claims[decision.ends] = decision.claim
    for claim in claims.values():
        said = {
            who: verdict for who, (verdict, _) in own.opinions(claim).items() if verdict is not Verdict.UNSURE
        }
        for who in said if len(said) > 1 else ():
            counts[who].update(shared=1, agreed=len(set(said.values())) == 1)
    keys = Verdict.ACCEPT, Verdict.REJECT, Verdict.UNSURE, "shared", "agreed"
    return [Progress(who, *(int(count[key]) for key in keys)) for who, count in sorted(counts.items())]


def second_opinions(pairs: Sequence[Candidate], standing: Standing, reviewer: str) -> list[Question]:
    """List the pairs that others have decided, and this reviewer has not. A settled one stays settled."""
    theirs = {d.claim for d in standing.current() if not d.file}
    done = {d.ends for d in standing.live if d.settles or d.reviewer == reviewer}
    return [
        Question(candidate, 0, "Another reviewer has decided this pair. You see how once you have")
        for candidate in pairs
        if candidate.mapping.claim in theirs and candidate.mapping.review != Status.DISPUTED
        if reviewer not in standing.opinions(candidate.mapping.claim)
        if frozenset(candidate.mapping.pair) not in done
    ]
