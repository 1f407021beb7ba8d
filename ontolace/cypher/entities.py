"""Entities as the rows that the statements write and read."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ontolace.core.iri import OBO, words_of
from ontolace.core.ontology import Entity, EntityKind, Label, LabelKind, Ontology
from ontolace.core.prefixes import Prefixes
from ontolace.core.text import normalise
from ontolace.cypher.connection import Row
from ontolace.cypher.packing import row_of

Link = tuple[str, str, Row]

_PLAIN_LINKS = {
    "DISJOINT_WITH": "disjoint_with",
    "DOMAIN": "domains",
    "RANGE": "ranges",
    "DOMAIN_INCLUDES": "domain_includes",
    "RANGE_INCLUDES": "range_includes",
    "INVERSE_OF": "inverse_of",
}
_LISTS = ("xrefs", "alt_ids", "replaced_by", "consider", "context")
# OBO ontologies use these two without defining them.
_RELATION_NAMES = {OBO + "BFO_0000050": "part of", OBO + "BFO_0000051": "has part"}


class Nodes:
    """The nodes and links of one ontology. The IRIs that it only links to get nodes too."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self._entities = ontology, {entity.iri: entity for entity in ontology.entities}
        self.links, prefixes = _links_by_type(ontology), Prefixes(ontology.prefixes.items())
        linked = {link[1] for group in self.links.values() for link in group}.difference(self._entities)
        self._curies = {iri: prefixes.curie(iri) for iri in (*self._entities, *sorted(linked))}
        names = defaultdict(list)
        for iri, _, properties in self.links["RELATED_TO"]:
            names[iri].append(properties["property"])
        #: By IRI: a hash of all that a node and its links hold.
        self.digests = {
            iri: _digest([curie, names.get(iri), iri in self._entities and row_of(self._entities[iri])])
            for iri, curie in self._curies.items()
        }

    def rows(self, iris: Iterable[str]) -> Iterator[Row]:
        """Make the rows of some nodes."""
        for iri in iris:
            entity = self._entities.get(iri)
            properties = _properties(entity) if entity else {"kind": "external"}
            labels = [
                [normalise(label.written), label.written, label.kind.value, label.language or None, rank]
                for rank, label in enumerate(entity.labels if entity else ())
            ]
            properties |= {"curie": self._curies[iri], "digest": self.digests[iri]}
            yield {"iri": iri, "properties": properties, "labels": labels}


def _digest(content: object) -> str:
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=9).hexdigest()


def _properties(entity: Entity) -> Row:
    return {
        "kind": entity.kind.value,
        "label": entity.label,
        "definition": entity.definition or None,
        "code": entity.code or None,
        "deprecated": entity.deprecated,
        "use_in_alignment": entity.use_in_alignment,
        **{field: list(getattr(entity, field)) or None for field in _LISTS},
    }


def _links_by_type(ontology: Ontology) -> dict[str, list[Link]]:
    titles = _RELATION_NAMES | {
        e.iri: e.label
        for e in ontology.entities
        if e.kind is not EntityKind.CLASS and e.labels[0].kind is not LabelKind.IRI
    }

    @cache
    def restriction(relation: str) -> Row:
        name = normalise(titles.get(relation) or words_of(relation)).replace(" ", "_")
        # Older OBO-to-OWL converters put UNDEFINED_ before a relation without an ID space.
        return {"property": name.removeprefix("undefined_"), "property_iri": relation}

    links: dict[str, list[Link]] = defaultdict(list)
    for entity in ontology.entities:
        iri = entity.iri
        hierarchy = "SUBCLASS_OF" if entity.kind is EntityKind.CLASS else "SUBPROPERTY_OF"
        links[hierarchy] += [(iri, parent, {"logical": True}) for parent in entity.parents]
        links[hierarchy] += [(iri, parent, {"logical": False}) for parent in entity.broader]
        links["RELATED_TO"] += [(iri, filler, restriction(relation)) for relation, filler in entity.related]
        for group, parts in enumerate(entity.implied_by):
            links["IMPLIED_BY"] += [(iri, part, {"group": group}) for part in parts]
        for kind, field in _PLAIN_LINKS.items():
            links[kind] += [(iri, other, {}) for other in getattr(entity, field)]
    return links


def entity_from(row: Row) -> Entity:
    node = row["entity"]
    links: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for kind, iri, detail in row["links"]:
        links[kind].append((iri, detail))
    hierarchy = sorted(links["SUBCLASS_OF"] + links["SUBPROPERTY_OF"])
    groups = defaultdict(list)
    for iri, group in sorted(links["IMPLIED_BY"]):
        groups[group].append(iri)
    plain: Row = {field: tuple(sorted(iri for iri, _ in links[kind])) for kind, field in _PLAIN_LINKS.items()}
    plain |= {field: tuple(node[field] or ()) for field in _LISTS}
    return Entity(
        iri=node["iri"],
        kind=EntityKind(node["kind"]),
        labels=tuple(Label(text, LabelKind(kind), tag or "") for _, text, kind, tag in sorted(row["labels"])),
        definition=node["definition"] or "",
        code=node["code"] or "",
        deprecated=node["deprecated"],
        use_in_alignment=node["use_in_alignment"],
        parents=tuple(iri for iri, logical in hierarchy if logical),
        broader=tuple(iri for iri, logical in hierarchy if not logical),
        related=tuple(sorted((relation, iri) for iri, relation in links["RELATED_TO"])),
        implied_by=tuple(tuple(groups[group]) for group in sorted(groups)),
        **plain,
    )
