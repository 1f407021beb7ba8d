"""Tells a reviewer what accepting a pair would break, and what the mappings break already."""

import threading
from collections.abc import Iterator, Sequence
from itertools import islice

from ontolace.core.conflict import Conflict
from ontolace.core.mapping import Candidate, Claim, Mapping, mapped
from ontolace.repair.diagnosis import FoundConflict
from ontolace.repair.horn import Horn
from ontolace.repair.merge import Merge
from ontolace.storage.ontology_inputs import LoadedPair

CONFLICTS_TRIED = 50


class ConflictFinder:
    """Asks the Horn projection. Candidates are projected too, switched off, so that asking costs little."""

    def __init__(self, sides: LoadedPair) -> None:
        self._ontologies, self._lock = (sides[0].ontology, sides[1].ontology), threading.Lock()
        self._numbers: dict[Claim, int] = {}
        self._can_clash = Merge(*self._ontologies, ()).can_clash

    def conflict(self, mapping: Mapping, pairs: Sequence[Candidate]) -> Conflict | None:
        """Find a conflict that a mapping has with the mapped ones among ``pairs``."""
        with self._lock:
            found = self._found([*mapped(pairs), mapping], pairs)
            return next((one.explain() for one in found if self._numbers[mapping.claim] in one.members), None)

    def conflicts(self, pairs: Sequence[Candidate]) -> list[Conflict]:
        """Find conflicts among the mapped ones of ``pairs``."""
        with self._lock:
            return [one.explain() for one in self._found(mapped(pairs), pairs)]

    def _found(self, wanted: Sequence[Mapping], pairs: Sequence[Candidate]) -> Iterator[FoundConflict]:
        claims = {mapping.claim for mapping in wanted}
        if not (claims and self._can_clash):
            return iter(())
        if not claims <= self._numbers.keys():
            distinct = [*{m.claim: m for m in (*(c.mapping for c in pairs), *wanted)}.values()]
            self._horn = Horn(Merge(*self._ontologies, distinct), [m.weight for m in distinct])
            self._horn.accept(set())
            self._numbers = {m.claim: number for number, m in enumerate(distinct)}
        off = {number for claim, number in self._numbers.items() if claim not in claims}
        return islice(self._horn.conflicts(off), CONFLICTS_TRIED)
