"""The typed changes between two versions. There are none exactly if the two have the same entities."""

from collections.abc import Iterable, Iterator

from ontolace.core.change import KINDS, Change
from ontolace.core.entity_index import EntityIndex
from ontolace.core.ontology import Entity, EntityKind, Ontology
from ontolace.core.prefixes import Prefixes

#: A change's kind, predicate, old values and new values.
_Found = tuple[str, str, Iterable[str], Iterable[str]]

_CREATIONS = {EntityKind.CLASS: "ClassCreation", EntityKind.OBJECT_PROPERTY: "ObjectPropertyCreation"}
_EDGES = {
    "disjoint_with": "owl:disjointWith",
    "domains": "rdfs:domain",
    "ranges": "rdfs:range",
    "domain_includes": "schema:domainIncludes",
    "range_includes": "schema:rangeIncludes",
    "inverse_of": "owl:inverseOf",
}


def diff(old: Ontology, new: Ontology) -> list[Change]:
    before, after = EntityIndex(old), EntityIndex(new)
    known, prefixes = before.entities | after.entities, Prefixes(new.prefixes.items())

    def name(value: str) -> str:
        return f"{known[value].label} ({prefixes.curie(value)})" if value in known else f"“{value}”"

    changes = []
    for iri in sorted(known):
        for kind, predicate, lost, gained in _changes(iri, before, after):
            values = tuple(sorted(lost)), tuple(sorted(gained))
            ones, others = (", ".join(map(name, side)) or "none" for side in values)
            relation = known[predicate].label if predicate in known else predicate
            # Obsolete classes often lose their labels.
            label = (known if after.is_live(iri) or iri not in before.entities else before.entities)[
                iri
            ].label
            told = KINDS[kind].format(predicate=relation, old=ones, new=others)
            changes.append(Change(kind, iri, f"{label} ({prefixes.curie(iri)}) {told}", predicate, *values))
    return changes


def _changes(iri: str, before: EntityIndex, after: EntityIndex) -> Iterator[_Found]:
    old, new = before.entities.get(iri), after.entities.get(iri)
    if old == new:
        return
    if old is None:
        assert new
        yield _CREATIONS.get(new.kind, "NodeCreation"), "", (), ()
    elif new is None or (new.deprecated and not old.deprecated):
        # What an obsolete class loses with its status is no news.
        successors = after.successors(iri)
        if successors and iri in after.merged:
            yield "NodeDirectMerge", "", (), successors
        elif new is None:
            yield "NodeDeletion", "", (), ()
        else:
            named = successors or new.replaced_by
            yield f"NodeObsoletionWith{'' if named else 'No'}DirectReplacement", "", (), named
    else:
        if old.deprecated and not new.deprecated:
            yield "NodeUnobsoletion", "", (), ()
        yield from _texts(old, new)
        yield from _links(old, new)


def _texts(old: Entity, new: Entity) -> Iterator[_Found]:
    ones, others = set(old.labels), set(new.labels)
    if old.labels[0] != new.labels[0] and old.label != new.label:
        yield "NodeRename", "", [old.label], [new.label]
        ones, others = ones - {old.labels[0]}, others - {new.labels[0]}
    yield from (("RemoveSynonym", a.kind, [a.written], ()) for a in old.labels if a in ones - others)
    yield from (("NewSynonym", b.kind, (), [b.written]) for b in new.labels if b in others - ones)
    if old.definition != new.definition:
        kind = "NodeTextDefinitionChange" if old.definition else "NewTextDefinition"
        texts = (filter(None, [entity.definition]) for entity in (old, new))
        yield kind if new.definition else "RemoveTextDefinition", "", next(texts), next(texts)
    yield from (("RemoveMapping", "", [xref], ()) for xref in old.xrefs if xref not in new.xrefs)
    yield from (("MappingCreation", "", (), [xref]) for xref in new.xrefs if xref not in old.xrefs)
    for field in ("kind", "use_in_alignment", "alt_ids", "replaced_by", "consider", "code", "context"):
        a, b = (v if isinstance(v := getattr(e, field), tuple) else (str(v),) for e in (old, new))
        if a != b:
            yield "NodeAnnotationChange", field, a, b


def _links(old: Entity, new: Entity) -> Iterator[_Found]:
    for field, predicate in (("parents", "rdfs:subClassOf"), ("broader", "skos:broader")):
        ones, others = set(getattr(old, field)), set(getattr(new, field))
        if ones != others:
            kind = "PlaceUnder" if ones < others else "RemoveUnder" if ones > others else "NodeMove"
            yield kind, predicate, ones - others, others - ones
    before, after = _edges(old), _edges(new)
    yield from (("EdgeDeletion", predicate, ends, ()) for predicate, ends in sorted(before - after))
    yield from (("EdgeCreation", predicate, (), ends) for predicate, ends in sorted(after - before))


def _edges(entity: Entity) -> set[tuple[str, tuple[str, ...]]]:
    edges = [*entity.related, *((name, end) for f, name in _EDGES.items() for end in getattr(entity, f))]
    return {*((name, (end,)) for name, end in edges), *(("implied by", all_) for all_ in entity.implied_by)}
