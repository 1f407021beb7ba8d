"""Writes OWL class expressions as triples, for the syntaxes that are not RDF."""

from collections.abc import Iterator, Sequence

from ontolace.core.iri import OWL, XSD
from ontolace.ingest import triples as t


class Expressions:
    """Each method returns the blank node of an expression. ``drain`` yields the triples made so far."""

    def __init__(self) -> None:
        self._count = 0
        self._triples: list[t.Triple] = []

    def some(self, property_iri: str, filler: str) -> str:
        return self._restriction(property_iri, (t.SOME_VALUES_FROM, filler))

    def only(self, property_iri: str, filler: str) -> str:
        return self._restriction(property_iri, (OWL + "allValuesFrom", filler))

    def counted(self, property_iri: str, filler: str, bound: str, number: int) -> str:
        """``bound`` is qualifiedCardinality, or the same for a minimum or a maximum."""
        count = t.Literal(str(number), datatype=XSD + "nonNegativeInteger")
        return self._restriction(property_iri, (OWL + bound, count), (OWL + "onClass", filler))

    def complement(self, expression: str) -> str:
        return self._node((t.TYPE, t.CLASS), (OWL + "complementOf", expression))

    def combination(self, operator: str, members: Sequence[str]) -> str:
        """An intersection or a union."""
        if len(members) == 1:
            return members[0]
        return self._node((t.TYPE, t.CLASS), (operator, self.sequence(members)))

    def sequence(self, members: Sequence[str]) -> str:
        rest = t.NIL
        for member in reversed(members):
            rest = self._node((t.FIRST, member), (t.REST, rest))
        return rest

    def drain(self) -> Iterator[t.Triple]:
        made, self._triples = self._triples, []
        yield from made

    def _restriction(self, property_iri: str, *statements: tuple[str, t.Term]) -> str:
        return self._node((t.TYPE, t.RESTRICTION), (t.ON_PROPERTY, property_iri), *statements)

    def _node(self, *statements: tuple[str, t.Term]) -> str:
        self._count += 1
        node = f"_:e{self._count}"
        self._triples.extend((node, predicate, value) for predicate, value in statements)
        return node
