"""The part of a mapping set that an export asks for."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from warnings import warn

from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError, OntolaceWarning
from ontolace.core.mapping import Status
from ontolace.core.mapping_set import MappingSet
from ontolace.core.review_state import ReviewState


def check_filters(statuses: Collection[str], min_score: float) -> None:
    if wrong := set(statuses) - set(Status):
        raise InputError(f"There is no status {min(wrong)!r}; there are {', '.join(Status)}")
    if not 0 <= min_score <= 1:
        raise InputError("A score lies between 0 and 1")


def filtered(found: MappingSet, statuses: Collection[str], min_score: float) -> MappingSet:
    """Keep the mappings and decisions with one of the ``statuses``, or with any if none is named."""
    check_filters(statuses, min_score)
    wanted = statuses or set(Status)
    kept = [
        m
        for m in found.mappings
        if m.status in wanted and (m.weight >= min_score or m.review == Status.ACCEPTED)
    ]
    claims, mapped = ({mapping.claim for mapping in mappings} for mappings in (kept, found.mappings))
    review_state = ReviewState(found.decisions)

    def status_of(decision: Decision) -> Status:
        is_disputed = decision.verdict is Verdict.ACCEPT or review_state.is_contested(decision)
        return Status.DISPUTED if is_disputed else Status.REJECTED

    decisions = [
        d for d in found.decisions if d.claim in claims or (d.claim not in mapped and status_of(d) in wanted)
    ]
    return replace(found, mappings=tuple(kept), decisions=tuple(decisions))


def undisputed(found: MappingSet, path: Path) -> MappingSet:
    """Leave out all that reviewers disagree on, and warn of it. A reader of ``path`` would pick a side."""
    review_state = ReviewState(found.decisions)
    contested = {decision.id: decision for decision in found.decisions if review_state.is_contested(decision)}
    pairs = {d.ends for d in contested.values() if d.object}
    pairs |= {frozenset(m.pair) for m in found.mappings if m.review == Status.DISPUTED}
    if pairs:
        warn(
            f"{path}: left out {len(pairs):,} disputed pair(s). They head the queue until they are settled",
            OntolaceWarning,
            stacklevel=1,
        )
    return replace(
        found,
        mappings=tuple(m for m in found.mappings if m.review != Status.DISPUTED),
        decisions=tuple(d for d in found.decisions if d.id not in contested),
    )
