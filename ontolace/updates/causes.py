"""How the mappings of two runs differ, and which change to an ontology is behind each difference."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ontolace.core.change import Change
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import Candidate, Mapping, Status
from ontolace.core.review_state import ReviewState
from ontolace.matcher.selection import End
from ontolace.updates.results import Difference, MappingChange

_CAUSES = 3


class Causes:
    """Finds the change behind a difference: in the pair's classes or conflict, a rival, or a neighbour."""

    def __init__(
        self,
        changes: Sequence[Sequence[Change]],
        present: VersionPair,
        pairs: Iterable[Candidate],
        review_state: ReviewState,
        relearnt: bool = False,
    ) -> None:
        """``relearnt`` says that `learn` has run in between, which can move any score."""
        self._review_state, self._relearnt = review_state, relearnt
        self._changes, self._present = changes, present
        self._about: dict[End, list[Change]] = defaultdict(list)
        self._naming: dict[End, list[Change]] = defaultdict(list)
        self._pairs: dict[End, list[Candidate]] = defaultdict(list)
        for side, of_side in enumerate(changes):
            for change in of_side:
                self._about[side, change.iri].append(change)
                entity = present.sides[side].entities.get(change.iri)
                for iri in {*change.old, *change.new, *(entity.parents + entity.broader if entity else ())}:
                    self._naming[side, iri].append(change)
        for candidate in pairs:
            for end in enumerate(candidate.mapping.pair):
                self._pairs[end].append(candidate)

    def difference(self, before: Sequence[Mapping], after: Sequence[Mapping], by_pair: bool) -> Difference:
        """``by_pair`` is for a crosswalk, where a link that only gets another relation is the same link."""
        old, new = (
            {mapping.claim[: 3 - by_pair]: mapping for mapping in mappings} for mappings in (before, after)
        )
        gone = [mapping for claim, mapping in old.items() if claim not in new]
        left = {(*end, m.relation): m for m in gone for end in enumerate(m.pair)}
        added = []
        for mapping in (mapping for claim, mapping in new.items() if claim not in old):
            keys = ((*end, mapping.relation) for end in enumerate(mapping.pair))
            previous = next((left[key] for key in keys if key in left), None)
            added.append(
                self._reviewed(mapping, Status.ACCEPTED, previous) or self.explained(mapping, previous)
            )
        removed = [self._reviewed(mapping, Status.REJECTED) or self.explained(mapping) for mapping in gone]
        moved = (change for change in added if change.previous)
        source, target = map(tuple, self._changes)
        return Difference(source, target, tuple(added), tuple(removed), tuple(moved))

    def to_review(
        self, opened: Sequence[tuple[Mapping, str]], difference: Difference
    ) -> tuple[MappingChange, ...]:
        """Explain each pair that was ``opened`` for a reason. Those that a reviewer can act on come first."""
        moves = {(change.subject, change.object): change.previous for change in difference.retargeted}
        explained = {
            mapping.claim: self.explained(
                self._present.labelled(mapping),
                Mapping(*was) if (was := moves.get(mapping.pair)) else None,
                reason,
            )
            for mapping, reason in sorted(opened, key=lambda item: not self._present.is_live(item[0].pair))
        }
        return tuple(explained.values())

    def explained(self, mapping: Mapping, previous: Mapping | None = None, lead: str = "") -> MappingChange:
        ends = list(enumerate(mapping.pair))
        near = [candidate for end in ends for candidate in self._pairs[end]]
        conflict = next((c.conflict for c in near if c.mapping.claim == mapping.claim), None)
        steps = [
            (s, iri) for step in (conflict.steps if conflict else ()) for iri in step.iris for s in (0, 1)
        ]
        rivals = [
            end for c in sorted(near, key=lambda c: -c.mapping.weight) for end in enumerate(c.mapping.pair)
        ]
        entities = [(s, e) for s, iri in ends if (e := self._present.sides[s].entities.get(iri))]
        above = [(s, p) for s, e in entities for p in (*e.parents, *e.broader, *(f for _, f in e.related))]
        rings = {
            "": self._of([*enumerate(previous.pair if previous else ()), *ends, *steps]),
            "A rival changed: ": self._of(rivals),
            "A neighbour changed: ": self._of(above) + [c for end in ends for c in self._naming[end]],
        }
        where, causes = next(((where, found[:_CAUSES]) for where, found in rings.items() if found), ("", []))
        told = where + "; ".join(cause.text for cause in causes)
        elsewhere = "Changes elsewhere moved its score" if any(self._changes) else "It was decided anew"
        elsewhere = (
            "Learning from the decisions moved its score" + ", or changes elsewhere did" * any(self._changes)
            if self._relearnt
            else elsewhere
        )
        reason = ". ".join(filter(None, (lead, conflict.reason if conflict else "", told))) or elsewhere
        return _change(mapping, reason, previous, tuple(causes))

    def _reviewed(
        self, mapping: Mapping, status: Status, previous: Mapping | None = None
    ) -> MappingChange | None:
        """Tell a change as the reviewers' own, if it is what they decided."""
        if self._review_state.review(mapping.claim) != status:
            return None
        reason = f"{' and '.join(self._review_state.opinions(mapping.claim))} {status} it"
        return replace(_change(self._present.labelled(mapping), reason, previous), by_review=True)

    def _of(self, ends: Iterable[End]) -> list[Change]:
        return [change for end in dict.fromkeys(ends) for change in self._about.get(end, ())]


def _change(
    mapping: Mapping, reason: str, previous: Mapping | None, causes: tuple[Change, ...] = ()
) -> MappingChange:
    labels = mapping.subject_label, mapping.object_label
    return MappingChange(*mapping.claim, *labels, reason, causes, previous.pair if previous else None)
