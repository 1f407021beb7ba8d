"""Chooses the mappings to remove: a hitting set of the conflicts, of least weight.

Conflicts can be too many to list. So a removal is chosen for the known ones, what is left is searched for
more, and the choice is made again. A choice that leaves no conflict is as light as one made from all.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from ontolace.core.conflict import Conflict

Members = frozenset[int]

#: A group of conflicts that share mappings is solved exactly up to this size, and greedily above it.
EXACT_CONFLICTS = 2000
# Counted in search nodes and not in seconds, so that the result does not depend on the machine.
EXACT_NODES = 200
#: After this many rounds each choice builds on the last, which ends a search that would wander.
FRESH_ROUNDS = 40


@dataclass(frozen=True)
class FoundConflict:
    """Mappings that cannot all stay. Few conflicts are ever shown, so the explanation is made on demand."""

    members: Members
    explain: Callable[[], Conflict]


#: Gives conflicts among the mappings that are not removed; at least one, if it knows of any.
Finder = Callable[[Set[int]], Iterable[FoundConflict]]


def diagnose(weights: Sequence[float], finders: Sequence[Finder]) -> dict[int, FoundConflict]:
    """The mappings to remove, each with a conflict that putting it back would bring about.

    A finder is only asked when those before it find nothing, so list the cheap ones first.
    """
    known: dict[Members, FoundConflict] = {}
    solved: dict[frozenset[Members], set[int]] = {}
    removed: set[int] = set()
    rounds = 0
    while fresh := next(filter(None, (list(find(removed)) for find in finders)), None):
        known |= {found.members: found for found in fresh}
        rounds += 1
        if rounds > FRESH_ROUNDS:
            removed = _greedy(list(known), weights, removed)
            continue
        groups = {frozenset(group): group for group in _groups(list(known), len(weights))}
        solved = {key: solved.get(key) or hitting_set(group, weights) for key, group in groups.items()}
        removed = set().union(*solved.values())
    reasons: dict[int, FoundConflict] = {}
    for members in sorted(known, key=len):
        if len(hit := members & removed) == 1:
            reasons.setdefault(min(hit), known[members])
    return dict(sorted(reasons.items()))


def hitting_set(conflicts: list[Members], weights: Sequence[float]) -> set[int]:
    """Mappings among which each conflict has a member, and none of which could be spared."""
    chosen: set[int] = set()
    if 1 < len(conflicts) <= EXACT_CONFLICTS:
        columns = sorted(set().union(*conflicts))
        result = optimize.milp(
            [weights[number] for number in columns],
            constraints=optimize.LinearConstraint(_incidence(conflicts, len(weights))[:, columns], lb=1),
            integrality=1,
            bounds=(0, 1),
            options={"node_limit": EXACT_NODES, "mip_rel_gap": 0},
        )
        if result.x is not None:
            chosen = {number for number, value in zip(columns, result.x, strict=True) if value > 0.5}
    return _greedy(conflicts, weights, chosen)


def _greedy(conflicts: list[Members], weights: Sequence[float], start: Set[int]) -> set[int]:
    """Add the mapping that settles most for its weight until all is settled, then drop the needless."""
    holding = defaultdict(list)
    for row, members in enumerate(conflicts):
        for number in members:
            holding[number].append(row)
    chosen, hits = set(start), [len(members & start) for members in conflicts]
    queue = sorted((weights[number] / len(rows), number) for number, rows in holding.items())
    while queue:
        price, number = heapq.heappop(queue)
        unsettled = sum(not hits[row] for row in holding[number])
        if unsettled and weights[number] / unsettled > price:
            heapq.heappush(queue, (weights[number] / unsettled, number))
        elif unsettled:
            chosen.add(number)
            for row in holding[number]:
                hits[row] += 1
    for number in sorted(chosen, key=lambda number: (-weights[number], number)):
        if all(hits[row] > 1 for row in holding[number]):
            chosen.remove(number)
            for row in holding[number]:
                hits[row] -= 1
    return chosen


def _groups(conflicts: list[Members], mappings: int) -> Iterator[list[Members]]:
    matrix = _incidence(conflicts, mappings)
    _, labels = connected_components(matrix.T @ matrix, directed=False)
    groups = defaultdict(list)
    for members in conflicts:
        groups[labels[min(members)]].append(members)
    yield from groups.values()


def _incidence(conflicts: list[Members], mappings: int) -> sparse.csc_array:
    rows, columns = np.array([(row, n) for row, members in enumerate(conflicts) for n in members], np.int32).T
    return sparse.csc_array((np.ones(len(rows)), (rows, columns)), shape=(len(conflicts), mappings))
