"""Walks the hierarchies of two versions in the graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ontolace.core.ontology import Entity, EntityKind, Version
from ontolace.cypher.comparisons import VersionDiff
from ontolace.cypher.connection import Connection, Row

IriPair = tuple[str, str]


class Traversal:
    """A side is a stored version, or a release that is not stored yet.

    For a release, the queries walk the old version's nodes, and are told which classes have other parents.
    """

    def __init__(self, connection: Connection, sides: Sequence[Version | VersionDiff]) -> None:
        self._connection, self._sides = connection, list(map(_parameters, sides))
        self.versions = [side if isinstance(side, Version) else side.base for side in sides]

    def expand(self, frontier: Sequence[IriPair], mapped: Sequence[IriPair], limit: int) -> list[IriPair]:
        """Pair up the parents, and the children, of each pair in the frontier, up to ``limit`` for each."""
        source, target = (
            side | {"mapped": {pair[number]: True for pair in mapped}}
            for number, side in enumerate(self._sides)
        )
        rows = self._connection.read(
            "expand_frontier", source=source, target=target, frontier=list(frontier), limit=limit
        )
        return [(row["subject"], other) for row in rows for other in row["objects"]]

    def neighbours(self, side: int, iris: Iterable[str]) -> set[str]:
        """Find the classes up to two steps below some others, by parents and restrictions.

        The old version's links cannot say where a class that the release has moved belongs. So those classes
        count too, with all that is below them.
        """
        starts = {*iris, *self._sides[side]["parents"]}
        (row,) = self._connection.read("read_below", id=self._sides[side]["id"], iris=sorted(starts))
        return {*starts, *row["iris"]}


def _parameters(side: Version | VersionDiff) -> Row:
    """Name a side's nodes, the ``parents`` of each class with other links, and those classes by parent."""
    if isinstance(side, Version):
        return {"id": side.id, "parents": {}, "children": {}}
    before, after = (_links(entities) for entities in (side.before, side.after))
    moved = (iri for iri in before.keys() | after.keys() if before.get(iri) != after.get(iri))
    parents, children = {iri: after[iri][0] if iri in after else () for iri in moved}, defaultdict(list)
    for iri, above in parents.items():
        for parent in above:
            children[parent].append(iri)
    return {"id": side.base.id, "parents": parents, "children": children}


def _links(entities: Iterable[Entity]) -> dict[str, tuple[tuple[str, ...], object]]:
    return {e.iri: (e.parents + e.broader, e.related) for e in entities if e.kind is EntityKind.CLASS}
