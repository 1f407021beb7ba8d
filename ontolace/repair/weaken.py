"""Finds out what is left of an equivalence that repair had to remove."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ontolace.core.doubt import Doubt
from ontolace.core.mapping import Mapping, Origin, Relation
from ontolace.core.ontology import EntityKind
from ontolace.repair.coherent import make_coherent
from ontolace.repair.merge import Merge

#: That a relation causes no conflict does not show that it holds.
MOST_SCORE = 0.5


def weaker_relations(kept: Merge, removed: Sequence[Mapping]) -> list[Mapping]:
    """Give each removed equivalence the one direction that causes no conflict with the ``kept`` mappings.

    Both directions are put back, and repaired again. Where both stay, only a reasoner saw the conflict,
    and nothing tells which direction is at fault.
    """
    halves = [
        replace(
            m.with_numbers({Doubt.REPAIRED.value: 1.0}),
            relation=relation,
            score=min(m.weight, MOST_SCORE),
            origin=Origin.SUBSUMPTION,
            warning=None,
        )
        for m in removed
        for relation in (Relation.NARROWER, Relation.BROADER)
        if m.relation is Relation.EQUIVALENT and m.kind is EntityKind.CLASS
    ]
    if not halves:
        return []
    count = len(kept.mappings)
    left = make_coherent(Merge(*kept.ontologies, [*kept.mappings, *halves]), set(range(count)), None).kept[
        count:
    ]
    directions = Counter(half.pair for half in left)
    return [half for half in left if directions[half.pair] == 1]
