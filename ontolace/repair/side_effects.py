"""Mappings that leave a merge coherent, but change what one ontology says about its own classes.

Both kinds close a cycle of subclass steps and mappings, which makes all classes on it equivalent.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ontolace.core.mapping import Flag
from ontolace.repair.merge import Merge

#: The search for a mapping's cycle gives up after this many classes.
MAX_SEARCH = 2000
_SUBCLASS = -1

Link = tuple[str, str, int]


def side_effects(merge: Merge) -> dict[int, Flag]:
    """Flag each mapping that has a side effect, by its number."""
    sides = [{entity.iri for entity in ontology.classes} for ontology in merge.ontologies]
    stated = [(e.iri, parent, _SUBCLASS) for o in merge.ontologies for e in o.classes for parent in e.parents]
    inclusions = list(merge.inclusions())
    before, after = _components(stated), _components(stated + inclusions)
    above = defaultdict(list)
    for narrow, broad, number in inclusions + stated:
        if after[narrow] == after[broad]:
            above[narrow].append((broad, number))

    def differ(one: str, other: str) -> bool:
        together = any(one in side and other in side for side in sides)
        return together and before.get(one, one) != before.get(other, other)

    flags: dict[int, Flag] = {}
    for one, other, numbers in _shared_partners(inclusions):
        if differ(one, other):
            flags |= dict.fromkeys(numbers, _equates(merge, one, other))
    for narrow, broad, number in inclusions:
        if number not in flags and after[narrow] == after[broad]:
            cycle = _path(above, broad, narrow, number)
            if turned := next(
                ((a, b) for (a, _), (b, why) in pairwise(cycle) if why < 0 and differ(a, b)), None
            ):
                child, parent = map(merge.name, turned)
                flags[number] = Flag("reversal", f"Puts {parent} under its own subclass {child}")
            elif joined := next(((a, b) for (a, _), (b, _) in combinations(cycle, 2) if differ(a, b)), None):
                flags[number] = _equates(merge, *joined)
    return flags


def _equates(merge: Merge, one: str, other: str) -> Flag:
    return Flag(
        "equivalence", f"Makes {merge.name(one)} equivalent to {merge.name(other)} of the same ontology"
    )


def _shared_partners(inclusions: list[Link]) -> Iterator[tuple[str, str, tuple[int, int]]]:
    """Two classes that are equivalent to the same third, and the two mappings."""
    present, partners = set(inclusions), defaultdict(list)
    for narrow, broad, number in inclusions:
        if (broad, narrow, number) in present:
            partners[narrow].append((broad, number))
    for group in partners.values():
        for (one, first), (other, second) in pairwise(group):
            yield one, other, (first, second)


def _components(links: list[Link]) -> dict[str, int]:
    """The same number for classes that are each other's ancestors."""
    place: dict[str, int] = {}
    ends = [place.setdefault(iri, len(place)) for link in links for iri in link[:2]]
    graph = sparse.csr_array((np.ones(len(links)), (ends[::2], ends[1::2])), shape=(len(place) + 1,) * 2)
    return dict(zip(place, connected_components(graph, connection="strong")[1].tolist(), strict=False))


def _path(
    above: dict[str, list[tuple[str, int]]], start: str, goal: str, without: int
) -> list[tuple[str, int]]:
    """The shortest way up, as each class with the link that led to it. Empty if none is found."""
    came, queue = {start: (start, without)}, deque([start])
    while queue and goal not in came and len(came) < MAX_SEARCH:
        node = queue.popleft()
        for broad, why in above[node]:
            if broad not in came and why != without:
                came[broad] = node, why
                queue.append(broad)
    if goal not in came:
        return []
    path = [(goal, came[goal][1])]
    while path[-1][0] != start:
        node = came[path[-1][0]][0]
        path.append((node, came[node][1]))
    return path[::-1]
