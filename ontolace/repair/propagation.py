"""Unit propagation over the projection: for all classes at once, and step by step for one."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterator, Set
from dataclasses import dataclass

from ontolace.repair.projection import Justification, Projection

_ALL = -1


def unsatisfiable(projection: Projection, off: Container[int], broken: Set[int]) -> list[int]:
    """The nodes that reach a contradiction or a ``broken`` node without the mappings ``off``, in order.

    Each class that a clause tests has a bit. A node's mask holds the bits of its ancestors and, above those,
    the bits that they exclude. Masks flow downwards, so a deep hierarchy costs no more than a flat one.
    """
    clauses = {clause for intersections in projection.intersections.values() for clause in intersections}
    tested = sorted({*projection.disjoint, *projection.intersections, *(whole for _, whole in clauses)})
    bit, width = {node: 1 << place for place, node in enumerate(tested)}, len(tested)
    masks = [0] * len(projection.keys)
    for node in tested:
        masks[node] = bit[node] | sum(bit[other] for other in projection.disjoint.get(node, ())) << width
    for node in broken:
        masks[node] = _ALL
    leading = sum({bit[parts[0]] for parts, _ in clauses})
    implied: dict[int, list[tuple[int, int]]] = defaultdict(list)
    waiting = {*tested, *broken}
    queue = sorted(waiting)

    def inherit(node: int, mask: int) -> None:
        masks[node] |= mask
        if node not in waiting:
            waiting.add(node)
            heapq.heappush(queue, node)

    while queue:
        node = heapq.heappop(queue)
        waiting.remove(node)
        mask = masks[node]
        if mask & (mask >> width):
            mask = masks[node] = _ALL
        elif mask & leading:
            for place in _bits(mask & leading):
                for parts, whole in projection.intersections[tested[place]]:
                    if not masks[node] & bit[whole] and all(mask & bit[part] for part in parts):
                        implied[whole].append((node, Justification.INTERSECTION))
                        inherit(node, masks[whole])
        edges = projection.below[node]
        for child, why in edges + implied[node] if node in implied else edges:
            if mask & ~masks[child] and why not in off:
                inherit(child, mask)
    return [node for node, mask in enumerate(masks) if mask == _ALL]


def _bits(mask: int) -> Iterator[int]:
    while mask:
        place = mask.bit_length() - 1
        yield place
        mask ^= 1 << place


@dataclass(frozen=True)
class Derivation:
    """``steps`` are (premises, conclusion, why), each after those that it builds on.

    ``clash`` is two disjoint nodes, or one that is broken.
    """

    start: int
    steps: list[tuple[tuple[int, ...], int, int]]
    clash: tuple[int, ...]

    @property
    def mappings(self) -> set[int]:
        return {why for _, _, why in self.steps if why >= 0}


def derive(
    projection: Projection, start: int, usable: Callable[[int], bool], broken: Container[int]
) -> tuple[Derivation | None, int]:
    """A contradiction by way of few mappings, if there is one, and how many nodes were visited."""
    reached: dict[int, tuple[tuple[int, ...], int]] = {}
    # Steps inside an ontology are all taken before the next mapping is.
    plain: deque[tuple[int, tuple[int, ...], int]] = deque([(start, (), Justification.SUBCLASS)])
    mapped: deque[tuple[int, tuple[int, ...], int]] = deque()
    while plain or mapped:
        node, premises, why = (plain or mapped).popleft()
        if node in reached:
            continue
        reached[node] = premises, why
        if node in broken:
            return _trace(start, reached, (node,)), len(reached)
        if node in projection.disjoint and (others := reached.keys() & projection.disjoint[node]):
            return _trace(start, reached, (min(others), node)), len(reached)
        for broad, why in projection.above[node]:
            if broad not in reached and (why < 0 or usable(why)):
                (plain if why < 0 else mapped).append((broad, (node,), why))
        for parts, whole in projection.intersections.get(node, ()):
            if all(part in reached for part in parts):
                plain.append((whole, parts, Justification.INTERSECTION))
    return None, len(reached)


def _trace(start: int, reached: dict[int, tuple[tuple[int, ...], int]], clash: tuple[int, ...]) -> Derivation:
    """Trace one chain for each side of the clash, so that it reads from the class upwards."""
    order, told = {node: place for place, node in enumerate(reached)}, {start}
    steps = []
    for end in clash:
        chain, pending = [], [end]
        while pending:
            if (node := pending.pop()) not in told:
                told.add(node)
                chain.append(node)
                pending += reached[node][0]
        steps += [(reached[node][0], node, reached[node][1]) for node in sorted(chain, key=order.__getitem__)]
    return Derivation(start, steps, clash)
