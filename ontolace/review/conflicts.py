"""Tells a reviewer what accepting a pair would break."""

import threading
from collections.abc import Sequence
from itertools import islice

from ontolace.model.conflict import Conflict
from ontolace.model.mapping import Candidate, Claim, Mapping, mapped
from ontolace.repair.horn import Horn
from ontolace.repair.merge import Merge
from ontolace.workspace.ontology_inputs import Sides

_CONFLICTS_TRIED = 50


class ConflictFinder:
    """Asks the Horn projection. Near misses are projected too, switched off, so that asking costs little."""

    def __init__(self, sides: Sides) -> None:
        self._ontologies, self._lock = (sides[0].ontology, sides[1].ontology), threading.Lock()
        self._numbers: dict[Claim, int] = {}

    def conflict(self, mapping: Mapping, pairs: Sequence[Candidate]) -> Conflict | None:
        """Find a conflict that a mapping has with the mapped ones among ``pairs``."""
        wanted = {m.claim for m in (*mapped(pairs), mapping)}
        with self._lock:
            if not wanted <= self._numbers.keys():
                distinct = [*{m.claim: m for m in (*(c.mapping for c in pairs), mapping)}.values()]
                self._horn = Horn(Merge(*self._ontologies, distinct), [m.weight for m in distinct])
                self._horn.accept(set())
                self._numbers = {m.claim: number for number, m in enumerate(distinct)}
            found = self._horn.conflicts({n for claim, n in self._numbers.items() if claim not in wanted})
            own, tried = self._numbers[mapping.claim], islice(found, _CONFLICTS_TRIED)
            return next((one.explain() for one in tried if own in one.members), None)
