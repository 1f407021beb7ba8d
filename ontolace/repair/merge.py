"""Two ontologies and the mappings between them, as one set of statements."""

from collections.abc import Iterator, Sequence

from ontolace.core.conflict import Step
from ontolace.core.iri import OWL
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.ontology import EntityKind, Ontology
from ontolace.core.prefixes import Prefixes

_NOTHING = OWL + "Nothing"
_VERBS = {
    Relation.EQUIVALENT: "is equivalent to",
    Relation.NARROWER: "is narrower than",
    Relation.BROADER: "is broader than",
}


class Merge:
    """A mapping is known by its place in ``mappings``."""

    def __init__(self, source: Ontology, target: Ontology, mappings: Sequence[Mapping]) -> None:
        self.ontologies, self.mappings = (source, target), mappings
        self.entities = {entity.iri: entity for entity in (*target.entities, *source.entities)}
        self._prefixes = Prefixes((*target.prefixes.items(), *source.prefixes.items()))

    @property
    def can_clash(self) -> bool:
        """Whether the Horn projection has any clause that leads to a contradiction."""
        return any(
            e.disjoint_with or _NOTHING in (*e.parents, *e.domains, *e.ranges, *(f for _, f in e.related))
            for ontology in self.ontologies
            for e in ontology.entities
        )

    def kind(self, number: int) -> EntityKind | None:
        """What a mapping is an axiom about. None for one without logical meaning."""
        mapping = self.mappings[number]
        one, other = (self.entities.get(iri) for iri in mapping.pair)
        return one.kind if one and other and one.kind is other.kind and mapping.relation in _VERBS else None

    def inclusions(self) -> Iterator[tuple[str, str, int]]:
        """(narrower class, broader class, mapping), for each direction of each mapping."""
        for number, mapping in enumerate(self.mappings):
            if self.kind(number) is EntityKind.CLASS and mapping.subject != mapping.object:
                if mapping.relation is not Relation.BROADER:
                    yield mapping.subject, mapping.object, number
                if mapping.relation is not Relation.NARROWER:
                    yield mapping.object, mapping.subject, number

    def name(self, iri: str) -> str:
        """The label and the CURIE, since mapped classes often have the same label."""
        curie = self._prefixes.curie(iri)
        return f"{self.entities[iri].label} ({curie})" if iri in self.entities else curie

    def mapping_step(self, number: int, start: str = "") -> Step:
        """A mapping as a sentence that begins with ``start``, if that is one of its ends."""
        mapping = self.mappings[number]
        shown = mapping.reversed() if start == mapping.object else mapping
        text = f"{self.name(shown.subject)} {_VERBS[shown.relation]} {self.name(shown.object)}"
        return Step("mapping", f"{text}, by a mapping", mapping.pair)
