"""Tells a new version of an ontology from another ontology that happens to have its name."""

from itertools import count
from warnings import warn

from ontolace.core.errors import OntolaceWarning
from ontolace.core.ontology import Ontology
from ontolace.core.text import normalise
from ontolace.cypher.ontologies import OntologyStore
from ontolace.cypher.version_rows import Provenance

#: A file that has less than this share of a version's classes is taken for another ontology.
LEAST_SHARED = 0.1
#: An ontology that states its own IRI is believed, unless it has this many classes and shares almost none.
LEAST_CLASSES = 5


def shared_classes(old: Ontology, new: Ontology) -> int:
    """Count the classes that both have. Two tables may number theirs alike, so a label has to agree."""
    known = {entity.iri: entity for entity in old.classes}
    pairs = [(known[entity.iri], entity) for entity in new.classes if entity.iri in known]
    if new.iri:
        return len(pairs)
    return sum(
        not {normalise(label.written) for label in one.labels}.isdisjoint(
            normalise(label.written) for label in other.labels
        )
        for one, other in pairs
    )


def name_for(ontology: Ontology, provenance: Provenance, store: OntologyStore) -> str:
    """Choose the namesake of which a file is the next version, or else the first name that is free."""
    latest, identities = {version.ontology: version for version in store.versions()}, store.identities()
    strangers = []
    for number in count(1):
        name = provenance.name + f"-{number}" * (number > 1)
        if name not in latest:
            break
        if identities[name] == provenance.identity:
            size = min(latest[name].classes, len(ontology.classes))
            if ontology.iri and size < LEAST_CLASSES:
                return name
            if shared_classes(store.load(latest[name]), ontology) >= LEAST_SHARED * size:
                return name
            strangers.append(name)
    if strangers:
        warn(
            f"{provenance.file_name} shares almost no class with {strangers[0]}, so it is stored as another "
            f"ontology, {name}. If it is a new version, give `ingest --name {strangers[0]}`",
            OntolaceWarning,
            stacklevel=1,
        )
    return name
