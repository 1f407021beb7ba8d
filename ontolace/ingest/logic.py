"""Writes an ontology's logical axioms for a reasoner: no annotations, and no import that it could fetch."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyoxigraph as ox

from ontolace.core.files import reading
from ontolace.core.iri import OWL, RDF, RDFS, XSD
from ontolace.core.logic import Logic
from ontolace.core.ontology import EntityKind, LabelChoice, Ontology
from ontolace.ingest import triples as t
from ontolace.ingest.annotations import PREDICATES as ANNOTATIONS
from ontolace.ingest.reader import read_triples


def _owl(names: str) -> set[str]:
    return {OWL + name for name in names.split()}


# Without one of these, every class has a model, whatever is mapped.
_NEGATIVE = _owl(
    "disjointWith disjointUnionOf complementOf datatypeComplementOf members distinctMembers differentFrom "
    "propertyDisjointWith cardinality maxCardinality qualifiedCardinality maxQualifiedCardinality oneOf "
    "sourceIndividual onDatatype Nothing IrreflexiveProperty AsymmetricProperty bottomObjectProperty "
    "bottomDataProperty DatatypeProperty"
)
_LOGICAL = {
    *(t.TYPE, t.FIRST, t.REST, t.SUBCLASS_OF, t.SUBPROPERTY_OF, t.DOMAIN, t.RANGE),
    *_NEGATIVE,
    *_owl(
        "equivalentClass equivalentProperty inverseOf propertyChainAxiom intersectionOf unionOf onProperty "
        "someValuesFrom allValuesFrom hasValue hasSelf minCardinality minQualifiedCardinality onClass "
        "onDataRange withRestrictions hasKey sameAs assertionProperty targetIndividual targetValue"
    ),
}
_DECLARATIONS = {
    EntityKind.CLASS: t.CLASS,
    EntityKind.OBJECT_PROPERTY: t.OBJECT_PROPERTY,
    EntityKind.DATA_PROPERTY: t.DATA_PROPERTY,
}
_RULE = "http://www.w3.org/2003/11/swrl#Imp"
_NOT_LOGICAL = {t.ONTOLOGY, t.ANNOTATION_PROPERTY, OWL + "Axiom", OWL + "Annotation", _RULE}


def write_logic(
    path: Path, name: str, ontology: Ontology, out: Path, logic: Logic, choice: LabelChoice | None = None
) -> None:
    """Add to ``logic`` the file ``path``, which was read as ``ontology``."""
    by_predicate = defaultdict(list)
    with reading(name):
        for triple in read_triples(path, name, t.Notes(choice or LabelChoice())):
            if triple[1] not in ANNOTATIONS:
                by_predicate[triple[1]].append(triple)
    if by_predicate[t.IMPORTS]:
        logic.omitted.append(f"the imports of {name}")
    if by_predicate[t.OWL_AXIOMS]:
        logic.omitted.append(f"the owl-axioms in the header of {name}")
    if any(kind == _RULE for _, _, kind in by_predicate[t.TYPE]):
        logic.omitted.append(f"the SWRL rules of {name}")
    kinds = {entity.iri: entity.kind for entity in ontology.entities}
    ignored = {s for s, _, kind in by_predicate.get(t.TYPE, ()) if kind in _NOT_LOGICAL} - kinds.keys()
    # The old parser reads a triple by what it knows of its terms so far, so declarations go first.
    kept: list[t.Triple] = [(iri, t.TYPE, _DECLARATIONS[kind]) for iri, kind in kinds.items()]
    kept += [
        (subject, t.TYPE, kind)
        for subject, _, kind in by_predicate.pop(t.TYPE)
        if isinstance(kind, str) and subject not in ignored and _is_logical_type(kind, kinds)
    ]
    for predicate, triples in by_predicate.items():
        if predicate in _LOGICAL or predicate.startswith(XSD):
            kept += (triple for triple in triples if triple[0] not in ignored)
        elif kinds.get(predicate, EntityKind.CLASS) is not EntityKind.CLASS:
            # Said of a class or a property, it is a remark.
            kept += (triple for triple in triples if triple[0] not in kinds and triple[0] not in ignored)
    logic.can_clash |= any(predicate in _NEGATIVE or value in _NEGATIVE for _, predicate, value in kept)
    header = (f"ontology {len(logic.files)}", t.TYPE, t.ONTOLOGY)
    ox.serialize(_aliased([header, *kept], logic), out, ox.RdfFormat.RDF_XML)
    logic.files.append(out)


def _is_logical_type(kind: str, kinds: dict[str, EntityKind]) -> bool:
    return (
        kind in kinds
        or (kind.startswith(("_:", OWL)) and "Deprecated" not in kind)
        or kind
        in (
            RDFS + "Datatype",
            RDF + "List",
        )
    )


def _aliased(triples: Iterable[t.Triple], logic: Logic) -> Iterable[ox.Triple]:
    blanks: dict[str, ox.BlankNode] = {}

    def node(term: str) -> ox.NamedNode | ox.BlankNode:
        if t.is_blank(term):
            return blanks.setdefault(term, ox.BlankNode(f"b{len(blanks)}"))
        return ox.NamedNode(logic.alias(term))

    def literal(term: t.Literal) -> ox.Literal:
        text = "".join(character if character.isprintable() else ascii(character) for character in term.value)
        if term.language or not term.datatype:
            return ox.Literal(f"{text}@{term.language}" if term.language else text)
        return ox.Literal(text, datatype=ox.NamedNode(logic.alias(term.datatype)))

    for subject, predicate, value in triples:
        yield ox.Triple(
            node(subject),
            ox.NamedNode(logic.alias(predicate)),
            node(value) if isinstance(value, str) else literal(value),
        )
