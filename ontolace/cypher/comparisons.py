"""Compares a new release with a stored version, and reads only those old entities that differ."""

from dataclasses import dataclass

from ontolace.core.ontology import Entity, Ontology, Version
from ontolace.cypher.entities import Nodes
from ontolace.cypher.ontologies import OntologyStore


@dataclass(frozen=True)
class VersionDiff:
    """Says how the nodes of a ``new`` release differ from those of ``base``."""

    base: Version
    new: Nodes
    #: The IRIs of the nodes that are new or differ, and of those that the release lacks.
    changed: list[str]
    gone: list[str]
    #: What ``base`` has under those IRIs.
    before: list[Entity]
    #: False if an earlier Ontolace stored ``base``, so that its nodes have yet to get their digests.
    has_digests: bool

    @classmethod
    def of(cls, base: Version, release: Ontology, store: OntologyStore) -> "VersionDiff":
        new, stored = Nodes(release), store.digests(base)
        old = stored or Nodes(store.load(base)).digests
        changed = [iri for iri, digest in new.digests.items() if old.get(iri) != digest]
        gone = sorted(old.keys() - new.digests.keys())
        return cls(base, new, changed, gone, store.entities(base, [*changed, *gone]), bool(stored))

    @property
    def old(self) -> Ontology:
        """Put the old version together. The entities that are the same come from the release."""
        changed, base = set(self.changed), self.base
        same = (entity for entity in self.new.ontology.entities if entity.iri not in changed)
        entities = tuple(sorted((*same, *self.before), key=lambda entity: entity.iri))
        return Ontology(base.iri, entities, base.prefixes, base.warnings, release=base.release)

    @property
    def after(self) -> list[Entity]:
        """List the release's entities that are new or differ."""
        changed = set(self.changed)
        return [entity for entity in self.new.ontology.entities if entity.iri in changed]
