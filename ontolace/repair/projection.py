"""The part of a merge that Horn clauses can express: A → B, A ∧ B → C and A ∧ B → ⊥.

Domains and ranges are projected too. A class with the restriction "p some F" lies in p's domain, and needs
a *value* that lies in both F and p's range. Each such value is a node of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from ontolace.core.iri import OWL
from ontolace.core.ontology import Entity, EntityKind
from ontolace.repair.merge import Merge

#: A class's IRI, or the (property, filler) of a value.
Key = str | tuple[str, str]
#: Where an edge leads, and why: the number of a mapping, or a ``Justification``.
Edge = tuple[int, int]


class Justification(IntEnum):
    SUBCLASS = -1
    INTERSECTION = -2
    DOMAIN = -3
    RANGE = -4
    FILLER = -5


class Projection:
    """Nodes are numbered so that, cycles apart, a class comes after its parents."""

    def __init__(self, merge: Merge) -> None:
        self.merge = merge
        classes = [entity for ontology in merge.ontologies for entity in ontology.classes]
        self.keys: list[Key] = []
        self.node: dict[Key, int] = {}
        self.above: list[list[Edge]] = []
        self.below: list[list[Edge]] = []
        self.disjoint: dict[int, set[int]] = defaultdict(set)
        #: By each of its parts: (parts, whole).
        self.intersections: dict[int, list[tuple[tuple[int, ...], int]]] = defaultdict(list)
        #: By filler or value: the classes whose restrictions need an instance of it.
        self.needed_by: dict[int, list[int]] = defaultdict(list)
        #: By (class, domain): the property that leads from one to the other.
        self.through: dict[tuple[int, int], str] = {}
        self._limits: dict[str, tuple[list[str], list[str]]] = {}
        for iri in _parents_first(classes):
            self._add(iri)
        for entity in classes:
            self._project(entity)
        if (nothing := self.node.get(OWL + "Nothing")) is not None:
            self.disjoint[nothing].add(nothing)
        for narrow, broad, number in merge.inclusions():
            self._link(self.node[narrow], self.node[broad], number)

    def _add(self, key: Key) -> int:
        if key not in self.node:
            self.node[key] = len(self.keys)
            self.keys.append(key)
            self.above.append([])
            self.below.append([])
        return self.node[key]

    def _link(self, narrow: int, broad: int, why: int) -> None:
        self.above[narrow].append((broad, why))
        self.below[broad].append((narrow, why))

    def _project(self, entity: Entity) -> None:
        node = self.node[entity.iri]
        for parent in entity.parents:
            self._link(node, self.node[parent], Justification.SUBCLASS)
        for other in map(self._add, entity.disjoint_with):
            self.disjoint[node].add(other)
            self.disjoint[other].add(node)
        for parts in (tuple(map(self._add, group)) for group in entity.implied_by):
            if len(parts) == 1:
                self._link(parts[0], node, Justification.SUBCLASS)
            else:
                for part in parts:
                    self.intersections[part].append((parts, node))
        for relation, filler in entity.related:
            domains, ranges = self._domains_and_ranges(relation)
            for domain in map(self._add, domains):
                if (node, domain) not in self.through:
                    self.through[node, domain] = relation
                    self._link(node, domain, Justification.DOMAIN)
            self.needed_by[self._value(relation, filler, ranges) if ranges else self._add(filler)].append(
                node
            )

    def _value(self, relation: str, filler: str, ranges: list[str]) -> int:
        if (relation, filler) not in self.node:
            classes = [self._add(iri) for iri in (filler, *ranges)]
            value = self._add((relation, filler))
            for place, broad in enumerate(classes):
                self._link(value, broad, Justification.RANGE if place else Justification.FILLER)
        return self.node[relation, filler]

    def _domains_and_ranges(self, relation: str) -> tuple[list[str], list[str]]:
        """With those that a property has from its ancestors and its inverses."""
        if relation not in self._limits:
            found: tuple[list[str], list[str]] = ([], [])
            pending = [(relation, False)]
            for iri, inverted in pending:
                entity = self.merge.entities.get(iri)
                if entity and entity.kind is not EntityKind.CLASS:
                    found[inverted].extend(entity.domains)
                    if entity.kind is EntityKind.OBJECT_PROPERTY:
                        found[not inverted].extend(entity.ranges)
                    linked = [(parent, inverted) for parent in entity.parents]
                    linked += [(inverse, not inverted) for inverse in entity.inverse_of]
                    pending += [link for link in linked if link not in pending]
            self._limits[relation] = found
        return self._limits[relation]


def _parents_first(classes: list[Entity]) -> Iterator[str]:
    parents: dict[str, list[str]] = defaultdict(list)
    for entity in classes:
        parents[entity.iri] += entity.parents
    seen = set()
    stack = [(entity.iri, False) for entity in reversed(classes)]
    while stack:
        iri, ready = stack.pop()
        if ready:
            yield iri
        elif iri not in seen:
            seen.add(iri)
            stack += [(iri, True), *((parent, False) for parent in parents[iri])]
