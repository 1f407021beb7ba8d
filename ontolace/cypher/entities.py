"""Entities as the rows that the statements write and read."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import islice
from typing import Any

from ontolace.cypher.connection import Row
from ontolace.model.iri import OBO, words_of
from ontolace.model.ontology import Entity, EntityKind, Label, LabelKind, Ontology
from ontolace.model.prefixes import Prefixes
from ontolace.model.text import normalise

Link = tuple[str, str, Row]

_PLAIN_LINKS = {
    "DISJOINT_WITH": "disjoint_with",
    "DOMAIN": "domains",
    "RANGE": "ranges",
    "DOMAIN_INCLUDES": "domain_includes",
    "RANGE_INCLUDES": "range_includes",
    "INVERSE_OF": "inverse_of",
}
_LISTS = ("xrefs", "alt_ids", "replaced_by", "consider")
# OBO ontologies use these two without defining them.
_RELATION_NAMES = {OBO + "BFO_0000050": "part of", OBO + "BFO_0000051": "has part"}


def links_by_type(ontology: Ontology) -> dict[str, list[Link]]:
    names = _RELATION_NAMES | {
        e.iri: e.label
        for e in ontology.entities
        if e.kind is not EntityKind.CLASS and e.labels[0].kind is not LabelKind.IRI
    }
    links: dict[str, list[Link]] = defaultdict(list)
    for entity in ontology.entities:
        iri = entity.iri
        hierarchy = "SUBCLASS_OF" if entity.kind is EntityKind.CLASS else "SUBPROPERTY_OF"
        links[hierarchy] += [(iri, parent, {"logical": True}) for parent in entity.parents]
        links[hierarchy] += [(iri, parent, {"logical": False}) for parent in entity.broader]
        for relation, filler in entity.related:
            name = normalise(names.get(relation) or words_of(relation)).replace(" ", "_")
            # Older OBO-to-OWL converters put UNDEFINED_ before a relation without an ID space.
            properties = {"property": name.removeprefix("undefined_"), "property_iri": relation}
            links["RELATED_TO"].append((iri, filler, properties))
        for group, parts in enumerate(entity.implied_by):
            links["IMPLIED_BY"] += [(iri, part, {"group": group}) for part in parts]
        for kind, field in _PLAIN_LINKS.items():
            links[kind] += [(iri, other, {}) for other in getattr(entity, field)]
    return links


def curies_of(ontology: Ontology, links: dict[str, list[Link]]) -> dict[str, str]:
    """Give each node its CURIE: the entities, and then the IRIs that are only linked to."""
    prefixes, own = Prefixes(ontology.prefixes.items()), [entity.iri for entity in ontology.entities]
    linked = {link[1] for group in links.values() for link in group}.difference(own)
    return {iri: prefixes.curie(iri) for iri in (*own, *sorted(linked))}


def node_rows(ontology: Ontology, curies: dict[str, str], only: Container[str]) -> Iterator[Row]:
    """Make the rows of some nodes."""
    for entity in (entity for entity in ontology.entities if entity.iri in only):
        properties = {
            "kind": entity.kind.value,
            "curie": curies[entity.iri],
            "label": entity.label,
            "definition": entity.definition or None,
            "deprecated": entity.deprecated,
            "use_in_alignment": entity.use_in_alignment,
            **{field: list(getattr(entity, field)) or None for field in _LISTS},
        }
        labels = [
            [normalise(label.written), label.written, label.kind.value, label.language or None, rank]
            for rank, label in enumerate(entity.labels)
        ]
        yield {"iri": entity.iri, "properties": properties, "labels": labels}
    for iri in (iri for iri in islice(curies, len(ontology.entities), None) if iri in only):
        yield {"iri": iri, "properties": {"kind": "external", "curie": curies[iri]}, "labels": []}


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
        deprecated=node["deprecated"],
        use_in_alignment=node["use_in_alignment"],
        parents=tuple(iri for iri, logical in hierarchy if logical),
        broader=tuple(iri for iri, logical in hierarchy if not logical),
        related=tuple(sorted((relation, iri) for iri, relation in links["RELATED_TO"])),
        implied_by=tuple(tuple(groups[group]) for group in sorted(groups)),
        **plain,
    )
