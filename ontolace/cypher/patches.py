"""Stores a release by changing the nodes of the version before it, which then keeps only its difference.

That is possible if no other alignment stands on the old version. It happens in the transaction that publishes
the new run, so no run ever lacks its nodes.
"""

import uuid
from collections import defaultdict
from dataclasses import dataclass

from ontolace.cypher.connection import Row, Transaction
from ontolace.cypher.entities import Link, curies_of, links_by_type, node_rows
from ontolace.cypher.ontologies import batches
from ontolace.cypher.packing import packed
from ontolace.cypher.version_rows import Provenance, find_in, publish_version
from ontolace.model.ontology import Ontology, Version

#: More changed nodes than this would not fit into one transaction on the server's default heap.
MOST_CHANGES = 40_000


class PatchRefused(Exception):
    """The old version's nodes are needed as they are, so the release has to be stored whole."""


@dataclass(frozen=True)
class Patch:
    """Turns the nodes of ``base`` into those of a new version with the ``id``."""

    id: str
    base: Version
    ontology: Ontology
    provenance: Provenance
    nodes: list[Row]
    links: dict[str, list[Link]]
    gone: list[str]
    #: How ``base`` differs from the new version.
    difference: bytes

    @classmethod
    def between(cls, base: Version, old: Ontology, new: Ontology, provenance: Provenance) -> "Patch | None":
        """Work out a patch, unless too much has changed.

        An unchanged entity may get another CURIE or link name.
        """
        ones, others = ({entity.iri: entity for entity in own.entities} for own in (old, new))
        links = links_by_type(old), links_by_type(new)
        curies = curies_of(old, links[0]), curies_of(new, links[1])
        names = [defaultdict[str, list[str]](list) for _ in links]
        for own, named in zip(links, names, strict=True):
            for iri, _, properties in own["RELATED_TO"]:
                named[iri].append(properties["property"])
        differing = {iri for iri in ones.keys() | others.keys() if ones.get(iri) != others.get(iri)}
        changed = {
            iri
            for iri, curie in curies[1].items()
            if iri in differing or curie != curies[0].get(iri) or names[0].get(iri) != names[1].get(iri)
        }
        gone = sorted(curies[0].keys() - curies[1].keys())
        if len(changed) + len(gone) > MOST_CHANGES:
            return None
        return cls(
            uuid.uuid4().hex,
            base,
            new,
            provenance,
            list(node_rows(new, curies[1], changed)),
            {kind: [link for link in own if link[0] in changed] for kind, own in links[1].items()},
            gone,
            packed((ones[iri] for iri in sorted(differing & ones.keys())), sorted(differing - ones.keys())),
        )

    def apply(self, transaction: Transaction, alignment: str) -> None:
        base = self.base.id
        is_stored = find_in(transaction.run("list_versions"), self.provenance.fingerprint, self.base.ontology)
        if is_stored or not transaction.run("find_spare_version", id=base, alignment=alignment):
            raise PatchRefused
        texts = set[str]()
        for iris in batches([*(row["iri"] for row in self.nodes), *self.gone]):
            texts.update(transaction.run("unlink_entities", id=base, rows=iris)[0]["texts"])
        for iris in batches(self.gone):
            transaction.run("drop_entities", id=base, rows=iris)
        for rows in batches(self.nodes):
            transaction.run("patch_entities", id=base, rows=rows)
        for kind, links in self.links.items():
            for batch in batches(links):
                transaction.run("stage_links", id=base, type=kind, rows=batch)
        for unused in batches(texts):
            transaction.run("drop_labels", rows=unused)
        transaction.run("hand_over_nodes", base=base, id=self.id, difference=self.difference)
        transaction.run("move_runs", old=self.id, new=base)
        publish_version(transaction, self.id, self.ontology, self.provenance)
