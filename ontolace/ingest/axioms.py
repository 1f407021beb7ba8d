"""The logical statements between named classes that follow directly from an ontology's axioms."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from ontolace.core.errors import ContentError
from ontolace.core.iri import OWL
from ontolace.ingest import triples as t
from ontolace.ingest.index import TripleIndex

_COMPLEMENT_OF, _DISJOINT_UNION_OF = OWL + "complementOf", OWL + "disjointUnionOf"
_MEMBERS, _ON_CLASS = OWL + "members", OWL + "onClass"
_AT_LEAST = (OWL + "minQualifiedCardinality", OWL + "qualifiedCardinality")

PREDICATES = {
    *(t.SUBCLASS_OF, t.EQUIVALENT_CLASS, t.DISJOINT_WITH, t.INTERSECTION_OF, t.UNION_OF, t.FIRST, t.REST),
    *(t.ON_PROPERTY, t.SOME_VALUES_FROM, _COMPLEMENT_OF, _DISJOINT_UNION_OF, _MEMBERS, _ON_CLASS, *_AT_LEAST),
}

# A disjoint set is stored pair by pair, so its cost is quadratic.
MAX_DISJOINT_SET = 2000


class Axioms:
    """Parents, disjointness, existential restrictions and sufficient conditions, by class."""

    def __init__(self, index: TripleIndex) -> None:
        self._index = index
        self.parents: dict[str, set[str]] = defaultdict(set)
        self.disjoint: dict[str, set[str]] = defaultdict(set)
        self.related: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.implied_by: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for narrow, broad in index.links(t.SUBCLASS_OF):
            self._include(narrow, broad)
        for one, other in index.links(t.EQUIVALENT_CLASS):
            self._include(one, other)
            self._include(other, one)
        # OWL 1 puts a definition straight on the named class.
        for operator in (t.INTERSECTION_OF, t.UNION_OF, _COMPLEMENT_OF):
            for named in _named(index.subjects(operator)):
                self._include(named, named)
        for pair in index.links(t.DISJOINT_WITH):
            self._separate(pair)
        for group in index.instances(OWL + "AllDisjointClasses"):
            self._separate(index.members(group, _MEMBERS))
        for whole in index.subjects(_DISJOINT_UNION_OF):
            parts = index.members(whole, _DISJOINT_UNION_OF)
            self._separate(parts)
            for part in parts:
                self._define([part], [whole])

    def _include(self, narrow: str, broad: str) -> None:
        """Record what ``narrow`` ⊑ ``broad`` says, for any two class expressions."""
        conjuncts = self._operands(broad, t.INTERSECTION_OF, narrow == broad)
        named = [iri for iri in _named(conjuncts) if iri != t.THING]
        for part in self._operands(narrow, t.UNION_OF, narrow == broad):
            if part == narrow and not t.is_blank(part):
                self.parents[part].update(iri for iri in named if iri != part)
                for conjunct in conjuncts:
                    self._restrict(part, conjunct)
            elif not t.is_blank(part):
                self._define([part], [broad] if narrow == broad else named)
            if t.is_blank(part) or part == broad:
                self._define(
                    self._index.members(part, t.INTERSECTION_OF), [broad] if narrow == broad else named
                )

    def _restrict(self, subject: str, expression: str) -> None:
        index = self._index
        for excluded in index.nodes(expression, _COMPLEMENT_OF):
            self._separate([subject, excluded])
        fillers = index.nodes(expression, t.SOME_VALUES_FROM)
        counts = [value for predicate in _AT_LEAST for value in index.values(expression, predicate)]
        if any(isinstance(count, t.Literal) and count.value.strip("0 ") for count in counts):
            fillers += index.nodes(expression, _ON_CLASS)
        for property_iri in _named(index.nodes(expression, t.ON_PROPERTY)):
            for filler in fillers:
                named = _named(self._operands(filler, t.INTERSECTION_OF))
                self.related[subject].update((property_iri, iri) for iri in named if iri != t.THING)

    def _define(self, members: list[str], wholes: list[str]) -> None:
        # With an anonymous member left out, the rest would not be sufficient.
        if not members or any(map(t.is_blank, members)):
            return
        parts = tuple(sorted(set(members) - {t.THING}))
        for whole in wholes:
            if whole == t.NOTHING and len(parts) == 2:
                self._separate(parts)
            elif parts and whole not in parts and not t.is_blank(whole):
                self.implied_by[whole].add(parts)

    def _separate(self, expressions: Iterable[str]) -> None:
        groups = [_named(self._operands(expression, t.UNION_OF)) for expression in expressions]
        if sum(map(len, groups)) > MAX_DISJOINT_SET:
            raise ContentError(f"one disjointness axiom names more than {MAX_DISJOINT_SET:,} classes")
        for ones, others in combinations(groups, 2):
            for one in ones:
                for other in others:
                    self.disjoint[one].add(other)
                    self.disjoint[other].add(one)

    def _operands(self, expression: str, operator: str, unfold_name: bool = False) -> list[str]:
        """An expression with the operands of its nested intersections, or unions."""
        found = [expression]
        seen = {expression}
        for node in found:
            if t.is_blank(node) or (unfold_name and node == expression):
                fresh = [member for member in self._index.members(node, operator) if member not in seen]
                seen.update(fresh)
                found += fresh
        return found


def _named(nodes: Iterable[str]) -> list[str]:
    return [node for node in nodes if not t.is_blank(node)]
