"""Stores a release by changing the nodes of the version before it, which then keeps only its difference.

That is possible if no other alignment uses the old version. It happens in the transaction that publishes
the new run, so no run ever lacks its nodes.
"""

import uuid
from dataclasses import dataclass, field

from ontolace.cypher.comparisons import VersionDiff
from ontolace.cypher.connection import Transaction
from ontolace.cypher.ontologies import batches
from ontolace.cypher.packing import packed
from ontolace.cypher.version_rows import Provenance, find_in, publish_version

#: More changed nodes than this would not fit into one transaction on the server's default heap.
MOST_CHANGES = 40_000


class PatchRefused(Exception):
    """The old version's nodes are needed as they are, so the release has to be stored whole."""


@dataclass(frozen=True)
class Patch:
    """Turns the nodes of a comparison's base into those of a new version with the ``id``."""

    comparison: VersionDiff
    provenance: Provenance
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def apply(self, transaction: Transaction, alignment: str) -> None:
        base, new, gone = self.comparison.base, self.comparison.new, self.comparison.gone
        changed = dict.fromkeys(self.comparison.changed)
        if (
            len(changed) + len(gone) > MOST_CHANGES
            or find_in(transaction.run("list_versions"), self.provenance.fingerprint, base.ontology)
            or not transaction.run("find_spare_version", id=base.id, alignment=alignment)
        ):
            raise PatchRefused
        texts = set[str]()
        for iris in batches([*changed, *gone]):
            texts.update(transaction.run("unlink_entities", id=base.id, rows=iris)[0]["texts"])
        for iris in batches(gone):
            transaction.run("drop_entities", id=base.id, rows=iris)
        for rows in batches(new.rows(changed)):
            transaction.run("patch_entities", id=base.id, rows=rows)
        for kind, links in new.links.items():
            for batch in batches(link for link in links if link[0] in changed):
                transaction.run("stage_links", id=base.id, type=kind, rows=batch)
        for unused in batches(texts):
            transaction.run("drop_labels", rows=unused)
        for digests in () if self.comparison.has_digests else batches(new.digests.items()):
            transaction.run("write_digests", id=base.id, rows=digests)
        before = self.comparison.before
        absent = sorted({e.iri for e in self.comparison.after} - {e.iri for e in before})
        transaction.run("hand_over_nodes", base=base.id, id=self.id, difference=packed(before, absent))
        transaction.run("move_runs", old=self.id, new=base.id)
        publish_version(transaction, self.id, new.ontology, self.provenance)
