"""Builds an ontology's classes and properties from its triples."""

from collections import defaultdict
from collections.abc import Iterable

from ontolace.core.errors import ContentError
from ontolace.core.iri import OBO_IN_OWL, OWL, RDF, RDFS, SKOS, XSD
from ontolace.core.ontology import Entity, EntityKind, Ontology
from ontolace.ingest import annotations, axioms
from ontolace.ingest import triples as t
from ontolace.ingest.index import TripleIndex
from ontolace.ingest.obsolete import with_unflagged

_BROADER, _NARROWER = SKOS + "broader", SKOS + "narrower"
_TOP_OF, _HAS_TOP = SKOS + "topConceptOf", SKOS + "hasTopConcept"
_DEPRECATED_CLASS, _DEPRECATED_PROPERTY = OWL + "DeprecatedClass", OWL + "DeprecatedProperty"
_OBJECT_PROPERTIES = (
    t.OBJECT_PROPERTY,
    RDF + "Property",
    *(f"{OWL}{kind}Property" for kind in ("Transitive", "Symmetric", "InverseFunctional")),
)
_REPORTED = 10
_ABOUT_IMPORTS = "Put its imports into the same folder, or store it with `ontolace ingest --fetch-imports`"
_INCLUDES = {
    end: [f"{scheme}://schema.org/{name}Includes" for scheme in ("http", "https")]
    for end, name in ((t.DOMAIN, "domain"), (t.RANGE, "range"))
}
_WANTED = {
    *_INCLUDES[t.DOMAIN],
    *_INCLUDES[t.RANGE],
    *annotations.PREDICATES,
    *axioms.PREDICATES,
    *(_TOP_OF, _HAS_TOP, t.VERSION_IRI, t.VERSION_INFO),
    *(_BROADER, _NARROWER, t.SUBPROPERTY_OF, t.DOMAIN, t.RANGE, t.INVERSE_OF, t.IMPORTS),
}


def interpret(triples: Iterable[t.Triple], notes: t.Notes) -> Ontology:
    choice = notes.choice
    index = TripleIndex(triples, {*_WANTED, *choice.labels, *choice.synonyms})
    if absent := [iri for iri in (*choice.labels, *choice.synonyms) if not index.subjects(iri)]:
        others = ", ".join(iri for iri, _ in index.unread.most_common(5)) or "no others"
        raise ContentError(
            f"nothing in it has the property {absent[0]}; beside the usual ones, it has {others}"
        )
    kinds = _kinds(index)
    imports = sorted({value for _, value in index.links(t.IMPORTS)})
    if EntityKind.CLASS not in kinds.values():
        missing = f", and imports {' and '.join(imports[:3])}{' …' * (len(imports) > 3)}. {_ABOUT_IMPORTS}"
        raise ContentError("it defines no classes or SKOS concepts" + missing * bool(imports))
    logic, annotated = axioms.Axioms(index), annotations.Annotations(index, choice, notes.prefixes, kinds)
    broader = _both_ways(index.links(_BROADER), index.links(_NARROWER))
    inverses = _both_ways(index.links(t.INVERSE_OF), index.links(t.INVERSE_OF))
    retired = index.instances(_DEPRECATED_CLASS, _DEPRECATED_PROPERTY)

    def entity(iri: str, kind: EntityKind) -> Entity:
        is_class = kind is EntityKind.CLASS
        parents = _iris(logic.parents.get(iri, ()) if is_class else index.nodes(iri, t.SUBPROPERTY_OF))
        return Entity(
            iri=iri,
            kind=kind,
            labels=annotated.labels(iri),
            definition=annotated.definition(iri),
            deprecated=annotated.is_deprecated(iri)
            or iri in retired
            or OBO_IN_OWL + "ObsoleteClass" in parents,
            use_in_alignment=annotated.use_in_alignment(iri),
            xrefs=annotated.xrefs(iri),
            alt_ids=annotated.identifiers(iri, t.ALT_ID),
            replaced_by=annotated.replacements(iri),
            consider=annotated.considered(iri),
            code=next(iter(annotated.identifiers(iri, t.NOTATION)), ""),
            context=annotated.context(iri),
            parents=parents,
            broader=_iris(broader.get(iri, set()) - {iri, *parents}),
            disjoint_with=_iris(logic.disjoint.get(iri, ())),
            related=tuple(sorted(logic.related.get(iri, ()))),
            implied_by=tuple(sorted(logic.implied_by.get(iri, ()))),
            domains=() if is_class else _iris(index.nodes(iri, t.DOMAIN)),
            ranges=() if is_class else _iris(index.nodes(iri, t.RANGE)),
            domain_includes=() if is_class else _includes(index, iri, t.DOMAIN),
            range_includes=() if is_class else _includes(index, iri, t.RANGE),
            inverse_of=_iris(inverses.get(iri, ())),
        )

    # A merged file may declare the ontologies that it imports as well as itself.
    declared = sorted(iri for iri in index.instances(t.ONTOLOGY) - set(imports) if not t.is_blank(iri))
    skipped = [f"Skipped the import of {iri}. {_ABOUT_IMPORTS}" for iri in imports]
    entities, unflagged = with_unflagged(
        [entity(iri, kinds[iri]) for iri in sorted(kinds)],
        lambda iri: bool(annotated.identifiers(iri, t.DEPRECATED)),
    )
    passed_over = {
        "imports": len(imports),
        "individuals": len(index.instances(OWL + "NamedIndividual") - kinds.keys()),
        "labels in other languages": annotated.foreign,
        **{f"values of {predicate}": count for predicate, count in index.unread.most_common(_REPORTED)},
    }
    report = {
        "labels": dict(annotated.counts.most_common()),
        "obsolete": sum(entity.deprecated for entity in entities),
        "imports": notes.imports,
        **({"columns": notes.columns} if notes.columns else {}),
        "skipped": {what: count for what, count in passed_over.items() if count},
    }
    iri = next(iter(declared or _iris(index.instances(SKOS + "ConceptScheme"))), "")
    stated = (*index.nodes(iri, t.VERSION_IRI), *annotated.identifiers(iri, t.VERSION_INFO))
    return Ontology(
        iri=iri,
        release=next(iter(stated), "")[:300],
        entities=entities,
        report=report,
        prefixes=notes.prefixes,
        warnings=(*notes.warnings, *skipped, *unflagged),
    )


def _kinds(index: TripleIndex) -> dict[str, EntityKind]:
    """What each IRI is. One that is both a class and a property counts as a class."""
    kinds = {}
    for iri in index.instances(*_OBJECT_PROPERTIES) - index.instances(t.ANNOTATION_PROPERTY):
        literal = any(r.startswith((XSD, RDFS + "Literal")) for r in index.nodes(iri, t.RANGE))
        kinds[iri] = EntityKind.DATA_PROPERTY if literal else EntityKind.OBJECT_PROPERTY
    kinds.update(dict.fromkeys(index.instances(t.DATA_PROPERTY), EntityKind.DATA_PROPERTY))
    classes = index.instances(t.CLASS, RDFS + "Class", _DEPRECATED_CLASS) | set(index.subjects(t.SUBCLASS_OF))
    classes.update(iri for _, iri in index.links(t.SUBCLASS_OF) if index.values(iri, t.LABEL))
    concepts, types = _concepts(index)
    classes = (classes - types if concepts else classes) | concepts
    kinds.update(dict.fromkeys(classes, EntityKind.CLASS))
    return {iri: kind for iri, kind in kinds.items() if not iri.startswith(("_:", OWL, RDF, RDFS, XSD))}


def _concepts(index: TripleIndex) -> tuple[set[str], set[str]]:
    """Find the SKOS concepts, by their type or their links, and the subclasses that serve as their types."""
    kinds, below = {SKOS + "Concept"}, {SKOS + "Concept"}
    while below := {iri for iri, parent in index.links(t.SUBCLASS_OF) if parent in below} - kinds:
        kinds |= below
    # An instance of a subclass may also be mere data, but that has no SKOS label.
    typed = {iri for iri in index.instances(*kinds) if index.values(iri, SKOS + "prefLabel")}
    concepts = (index.instances(SKOS + "Concept") | typed).union(
        *map(index.subjects, (_BROADER, _NARROWER, _TOP_OF))
    )
    concepts.update(iri for link in (_NARROWER, _HAS_TOP) for _, iri in index.links(link))
    concepts.update(iri for _, iri in index.links(_BROADER) if index.values(iri, SKOS + "prefLabel"))
    return concepts, {
        kind for kind in kinds if index.instances(kind) & typed and not index.values(kind, t.LABEL)
    }


def _includes(index: TripleIndex, iri: str, end: str) -> tuple[str, ...]:
    members = [
        member
        for node in index.nodes(iri, end)
        if t.is_blank(node)
        for member in index.members(node, t.UNION_OF)
    ]
    return _iris([*members, *(node for predicate in _INCLUDES[end] for node in index.nodes(iri, predicate))])


def _both_ways(
    forward: Iterable[tuple[str, str]], backward: Iterable[tuple[str, str]]
) -> dict[str, set[str]]:
    linked = defaultdict(set)
    for subject, value in forward:
        linked[subject].add(value)
    for subject, value in backward:
        linked[value].add(subject)
    return linked


def _iris(nodes: Iterable[str]) -> tuple[str, ...]:
    """The named nodes in order, without owl:Thing, which says nothing."""
    return tuple(sorted({node for node in nodes if not t.is_blank(node) and node != t.THING}))
