"""Reads OBO Graphs JSON."""

from collections.abc import Iterator
from typing import Any

from ontolace.core.errors import ContentError
from ontolace.core.iri import OBO_IN_OWL
from ontolace.core.prefixes import OBO_ONLY
from ontolace.ingest import triples as t
from ontolace.ingest.expressions import Expressions

Json = dict[str, Any]

_EDGES = {"is_a": t.SUBCLASS_OF, "subPropertyOf": t.SUBPROPERTY_OF, "inverseOf": t.INVERSE_OF, "type": t.TYPE}
_PROPERTY_TYPES = {"ANNOTATION": t.ANNOTATION_PROPERTY, "DATA": t.DATA_PROPERTY}


def read_obographs(document: Json, base: str) -> Iterator[t.Triple]:
    try:
        make = Expressions()
        for number, graph in enumerate(document.get("graphs", [document])):
            # The first graph is the ontology, and the others are what it imports.
            yield from _graph(graph | {"id": None} if number else graph, base, make)
    except KeyError as error:
        raise ContentError(f"not valid OBO Graphs: an entry lacks {error}") from error
    except (TypeError, AttributeError) as error:
        raise ContentError(f"not valid OBO Graphs: a value has the wrong type ({error})") from error


def _graph(graph: Json, base: str, make: Expressions) -> Iterator[t.Triple]:
    def iri(identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if not colon:
            return f"{base}#{identifier}"
        if local.startswith("//") or prefix in ("urn", "_"):
            return identifier
        return OBO_ONLY.expand(identifier)

    if graph.get("id"):
        yield iri(graph["id"]), t.TYPE, t.ONTOLOGY
        if release := (graph.get("meta") or {}).get("version"):
            yield iri(graph["id"]), t.VERSION_INFO, t.Literal(str(release))
    individuals = set()
    for node in _items(graph, "nodes"):
        subject, kind = iri(node["id"]), (node.get("type") or "").upper()
        if kind == "PROPERTY":
            yield subject, t.TYPE, _PROPERTY_TYPES.get(node.get("propertyType"), t.OBJECT_PROPERTY)
        elif kind == "INDIVIDUAL":
            individuals.add(node["id"])
        elif kind == "CLASS" or node.get("lbl"):
            yield subject, t.TYPE, t.CLASS
        for predicate, value in _annotations(node):
            yield subject, predicate, t.Literal(value.strip())
    for edge in _items(graph, "edges"):
        subject, value = iri(edge["sub"]), iri(edge["obj"])
        predicate = _EDGES.get(edge["pred"]) or iri(edge["pred"])
        if predicate in _EDGES.values() or edge["sub"] in individuals:
            yield subject, predicate, value
        else:
            yield subject, t.SUBCLASS_OF, make.some(predicate, value)
    for axiom in _items(graph, "logicalDefinitionAxioms"):
        members = [iri(genus) for genus in _items(axiom, "genusIds")]
        restrictions = _items(axiom, "restrictions")
        members += [make.some(iri(r["propertyId"]), iri(r["fillerId"])) for r in restrictions if r]
        # Exporters write null for a part that the format cannot hold. What is left is only necessary.
        predicate = t.EQUIVALENT_CLASS if all(restrictions) and len(members) > 1 else t.SUBCLASS_OF
        if members:
            yield iri(axiom["definedClassId"]), predicate, make.combination(t.INTERSECTION_OF, members)
    for group in _items(graph, "equivalentNodesSets"):
        nodes = [iri(node) for node in _items(group, "nodeIds")]
        yield from ((nodes[0], t.EQUIVALENT_CLASS, other) for other in nodes[1:])
    for axiom in _items(graph, "domainRangeAxioms"):
        for key, predicate in (("domainClassIds", t.DOMAIN), ("rangeClassIds", t.RANGE)):
            yield from ((iri(axiom["predicateId"]), predicate, iri(value)) for value in _items(axiom, key))
    for axiom in _items(graph, "propertyChainAxioms"):
        chain = make.sequence([iri(link) for link in _items(axiom, "chainPredicateIds")])
        yield iri(axiom["predicateId"]), t.PROPERTY_CHAIN, chain
    yield from make.drain()


def _annotations(node: Json) -> Iterator[tuple[str, str]]:
    meta = node.get("meta") or {}
    values = [(t.LABEL, node.get("lbl")), (t.DEFINITION, (meta.get("definition") or {}).get("val"))]
    values += [(t.DEPRECATED, str(meta.get("deprecated", "")))]
    for synonym in _items(meta, "synonyms"):
        scope = (synonym.get("pred") or "hasSynonym").replace(":", "#").rpartition("#")[2]
        values.append((OBO_IN_OWL + scope, synonym.get("val")))
    values += [(t.XREF, xref.get("val")) for xref in _items(meta, "xrefs")]
    values += [(value["pred"], value.get("val")) for value in _items(meta, "basicPropertyValues")]
    return ((predicate, value) for predicate, value in values if value)


def _items(holder: Json, key: str) -> list[Any]:
    return holder.get(key) or []
