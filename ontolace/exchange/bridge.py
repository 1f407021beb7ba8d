"""Writes mappings as OWL axioms, which join the two ontologies when loaded beside them."""

from typing import IO

from ontolace.core.iri import XSD
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import EntityKind
from ontolace.core.prefixes import OBO_ONLY, STANDARD_PREFIXES
from ontolace.exchange.alignment_rdf import xml_attribute, xml_text
from ontolace.exchange.relations import SKOS_PREDICATES

OWL_TYPES = {
    EntityKind.CLASS: "owl:Class",
    EntityKind.OBJECT_PROPERTY: "owl:ObjectProperty",
    EntityKind.DATA_PROPERTY: "owl:DatatypeProperty",
}
_CONFIDENCE = "sssom:confidence"


def write_bridge(mappings: MappingSet, out: IO[str]) -> None:
    """It imports neither ontology, since opening it would then try to download them."""
    spaces = "".join(
        f'\n  xmlns:{p}="{STANDARD_PREFIXES[p]}"' for p in ("rdf", "rdfs", "owl", "skos", "sssom")
    )
    out.write(f'<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF{spaces}>\n')
    out.write(f'<owl:Ontology rdf:about="{mappings.iri}">\n')
    for iri in filter(None, (mappings.source_iri, mappings.target_iri)):
        out.write(f"  <rdfs:seeAlso rdf:resource={xml_attribute(iri)}/>\n")
    out.write("</owl:Ontology>\n")
    statements = [_statement(mapping) for mapping in mappings.mappings]
    for curie in sorted({_CONFIDENCE, *(p for _, p, _ in statements if p.startswith("skos:"))}):
        out.write(f'<owl:AnnotationProperty rdf:about="{OBO_ONLY.expand(curie)}"/>\n')
    ends = {
        iri: (OWL_TYPES[m.kind], label)
        for m in mappings.mappings
        for iri, label in zip(m.pair, (m.subject_label, m.object_label), strict=True)
    }
    for iri, (tag, label) in sorted(ends.items()):
        labelled = f"<rdfs:label>{xml_text(label)}</rdfs:label>" if label else ""
        out.write(f"<{tag} rdf:about={xml_attribute(iri)}>{labelled}</{tag}>\n")
    for mapping, (subject, predicate, other) in zip(mappings.mappings, statements, strict=True):
        start, end = xml_attribute(subject), xml_attribute(other)
        out.write(f"<rdf:Description rdf:about={start}><{predicate} rdf:resource={end}/></rdf:Description>\n")
        if mapping.score is not None:
            out.write(
                f"<owl:Axiom>\n  <owl:annotatedSource rdf:resource={start}/>\n"
                f'  <owl:annotatedProperty rdf:resource="{OBO_ONLY.expand(predicate)}"/>\n'
                f"  <owl:annotatedTarget rdf:resource={end}/>\n"
                f'  <{_CONFIDENCE} rdf:datatype="{XSD}double">{mapping.score}</{_CONFIDENCE}>\n</owl:Axiom>\n'
            )
    out.write("</rdf:RDF>\n")


def _statement(mapping: Mapping) -> tuple[str, str, str]:
    """Relations without logical meaning become SKOS annotations."""
    mapping = mapping.reversed() if mapping.relation is Relation.BROADER else mapping
    noun = "Class" if mapping.kind is EntityKind.CLASS else "Property"
    logical = {Relation.EQUIVALENT: f"owl:equivalent{noun}", Relation.NARROWER: f"rdfs:sub{noun}Of"}
    return mapping.subject, (SKOS_PREDICATES | logical)[mapping.relation], mapping.object
