"""Looks at an alignment code by code: each source code's targets, and one question for each."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ontolace.core.crosswalk import Levels, Links, Placement, Target, code_of, without_false_equivalences
from ontolace.core.iri import OMOP
from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome, Relation, Status
from ontolace.core.review_state import ReviewState
from ontolace.review.results import DISPUTE, Question

_SETTLED = (Status.ACCEPTED, Status.GIVEN)


def by_code(pairs: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    """List each source's pairs, links first and then by their scores. Of one pair's relations, one stays."""
    found = defaultdict[str, dict[str, Candidate]](dict)
    for c in sorted(
        pairs, key=lambda c: (not c.is_mapped, c.outcome == Outcome.REJECTED, -(c.mapping.score or 0))
    ):
        found[c.mapping.subject].setdefault(c.mapping.object, c)
    return {source: list(of_one.values()) for source, of_one in found.items()}


def code_questions(pairs: Sequence[Candidate], review_state: ReviewState) -> list[Question]:
    """Ask about each code that is not settled by its most pressing pair, the least certain codes first."""
    found = []
    for own in by_code(pairs).values():
        links = [c for c in own if c.is_mapped]
        if disputed := next((c for c in own if c.mapping.review == Status.DISPUTED), None):
            found.append(Question(disputed, 1.0, DISPUTE))
        elif waiting := next((c for c in own if c.mapping.is_waiting), None):
            mapping = waiting.mapping
            changed = mapping.warning.text if mapping.warning else "Proposed for a code that replaces another"
            reopened = review_state.reopening(mapping.claim)
            found.append(Question(waiting, 1.0, f"Reopened: {reopened}" if reopened else changed))
        elif unsettled := [c for c in links if c.mapping.status not in _SETTLED]:
            doubt = 1 - min(c.mapping.weight for c in unsettled)
            reason = (
                "Several targets are proposed"
                if links[1:]
                else "A likely target"
                if doubt < 0.1
                else "A doubtful target"
            )
            found.append(Question(unsettled[0], doubt, reason))
        elif not links and not review_state.has_no_target(own[0].mapping.subject):
            is_open = own[0].outcome != Outcome.REJECTED
            reason = "No target is likely" if is_open else "Every candidate has been rejected"
            found.append(Question(own[0], (1 - own[0].mapping.weight) * is_open, reason))
    return sorted(
        found,
        key=lambda q: (q.candidate.mapping.review == Status.UNSURE, -q.doubt, q.candidate.mapping.claim),
    )


def with_further_links(asked: Sequence[Question], pairs: Sequence[Candidate]) -> list[Question]:
    """Put each code's other open links after the pair that stands for it, so that each can get a verdict."""
    own = by_code(c for c in pairs if c.is_mapped and c.mapping.status not in _SETTLED)
    return [
        question._replace(candidate=candidate)
        for question in asked
        for first in [question.candidate]
        for candidate in (
            first,
            *(c for c in own.get(first.mapping.subject, ()) if c.mapping.pair != first.mapping.pair),
        )
    ]


def placements(
    links: Sequence[Mapping],
    pairs: Sequence[Candidate],
    review_state: ReviewState,
    levels: Sequence[Levels],
    order: Sequence[str],
    top: int,
) -> list[Placement]:
    """Give each source code in ``order`` its ``links``, and then the best of its other ``pairs``.

    A group that has no pairs of its own gets the targets of its codes, each with the share that goes there.
    """
    sources, targets = (side.entities for side in levels)
    shapes, linked = Links(m.pair for m in links), {m.pair for m in links}
    others = (c for c in pairs if c.mapping.pair not in linked and c.outcome != Outcome.REJECTED)
    own = by_code(
        [
            *(Candidate(m, Outcome.MAPPED) for m in without_false_equivalences(links)),
            *(replace(c, outcome=Outcome.BELOW_THRESHOLD) for c in others),
        ]
    )
    below = defaultdict[str, list[str]](list)
    for leaf in levels[0].leaves:
        for group in levels[0].paths[leaf][1:]:
            below[group].append(leaf)

    def target(mapping: Mapping, is_link: bool) -> Target:
        status = "proposed" if mapping.status == Status.PREDICTED else str(mapping.status)
        entity, shape = targets[mapping.object], shapes.shape(mapping.pair)
        return Target(
            entity.iri,
            code_of(entity),
            entity.label,
            mapping.relation,
            mapping.score,
            is_link,
            status * is_link,
            shape if is_link else None,
            vocabulary="".join(entity.xrefs[:1]).partition(":")[0] * entity.iri.startswith(OMOP),
        )

    def placement(iri: str) -> Placement:
        found = [c for c in own.get(iri, ()) if c.mapping.object in targets]
        listed = [target(c.mapping, c.is_mapped) for rank, c in enumerate(found) if c.is_mapped or rank < top]
        if listed and listed[0].proposed:
            status = listed[0].status
        elif review_state.has_no_target(iri):
            status = "no target, confirmed"
        elif iri in below and not listed:
            status, listed = (
                "group",
                [target(m, False) for m in _of_group(iri, below[iri], own, targets)[:top]],
            )
        else:
            status = "disputed" if any(c.mapping.review == Status.DISPUTED for c in found) else "no target"
        return Placement(iri, code_of(sources[iri]), sources[iri].label, status, tuple(listed))

    return [placement(iri) for iri in order if iri in sources]


def _of_group(
    group: str, leaves: Sequence[str], own: dict[str, list[Candidate]], targets: Collection[str]
) -> list[Mapping]:
    shares = defaultdict[str, float](float)
    for candidate in (c for leaf in leaves for c in own.get(leaf, ()) if c.mapping.object in targets):
        is_settled = candidate.is_mapped and candidate.mapping.status in _SETTLED
        shares[candidate.mapping.object] += (1 if is_settled else candidate.mapping.weight) / len(leaves)
    return [
        Mapping(group, iri, Relation.RELATED, min(round(share, 4), 1), Origin.MODEL)
        for iri, share in sorted(shares.items(), key=lambda item: (-item[1], item[0]))
    ]
