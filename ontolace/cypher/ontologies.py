"""Ontologies and their versions in the graph."""

import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from ontolace.core.errors import InputError, OntolaceError
from ontolace.core.files import replacing
from ontolace.core.ontology import Entity, LabelKind, Ontology, Version
from ontolace.core.progress import Tracker
from ontolace.core.text import normalise
from ontolace.cypher.connection import Connection, Transaction
from ontolace.cypher.entities import Nodes, entity_from
from ontolace.cypher.packing import packed, unpacked
from ontolace.cypher.schema import exclusively
from ontolace.cypher.version_rows import Provenance, find_in, publish_version, version_from

BATCH = 1000
#: Reading more entities than this from the graph takes long enough to be worth a copy.
COPIED_FROM = 2000

Item = TypeVar("Item")


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, BATCH)):
        yield batch


class OntologyStore:
    """``workspace`` marks what this workspace stages. It must run one ``add``, ``unpack`` or ``remove`` at a
    time.

    A version never changes, so what the graph gave for a large one is cached in the folder ``copies``.
    """

    def __init__(self, connection: Connection, workspace: str, copies: Path) -> None:
        self._connection, self._workspace, self._copies = connection, workspace, copies

    def versions(self) -> list[Version]:
        """Every version, by ontology and then by number."""
        return [version_from(row) for row in self._connection.read_whole("list_versions")]

    def identities(self) -> dict[str, str]:
        """Give each ontology's identity, by its name."""
        return {row["ontology"]: row["identity"] for row in self._connection.read_whole("list_versions")}

    def restamp(self, version: Version, fingerprint: str, release: str) -> None:
        """Note that today's reader finds in a version's file what is stored."""
        self._connection.write("restamp_version", id=version.id, fingerprint=fingerprint, release=release)

    def note_address(self, version: Version, address: str) -> None:
        """Note where a version that is stored already can be fetched, if anywhere."""
        if address and address != version.address:
            self._connection.write("note_address", id=version.id, address=address)

    def find(self, fingerprint: str, name: str | None) -> Version | None:
        """The version with this content: of the named ontology, or of any."""
        return find_in(self._connection.read_whole("list_versions"), fingerprint, name)

    def add(self, ontology: Ontology, provenance: Provenance, tracker: Tracker) -> Version:
        """Store a version. Nothing of it is visible until all of it is."""
        self._clear_debris()
        last = max(
            (version.number for version in self.versions() if version.ontology == provenance.name), default=0
        )
        version_id = self._stage(ontology, provenance.name, last + 1, tracker)
        with tracker.stage("ingest", f"Publishing {provenance.name}"):
            return exclusively(
                self._connection, lambda tx: publish_version(tx, version_id, ontology, provenance)
            )

    def unpack(self, version: Version, tracker: Tracker) -> None:
        """Give a version that is kept as a difference its own nodes again, so that a run can use it."""
        if not self._base_of(version.id):
            return
        self._clear_debris()
        staged = self._stage(self.load(version), version.ontology, version.number, tracker)

        def adopt(transaction: Transaction) -> None:
            # If another workspace was quicker, what was staged is debris.
            if transaction.run("read_difference", id=version.id)[0]["base"]:
                transaction.run("move_runs", old=version.id, new=staged)
                transaction.run("adopt_nodes", id=version.id, staged=staged)

        exclusively(self._connection, adopt)

    def _stage(self, ontology: Ontology, name: str, number: int, tracker: Tracker) -> str:
        with tracker.stage("ingest", f"Preparing {name}"):
            version_id, nodes = uuid.uuid4().hex, Nodes(ontology)
        total = len(nodes.digests) + sum(map(len, nodes.links.values())) // 4
        with tracker.stage("ingest", f"Storing {name}", total) as advance:
            self._connection.write("stage_version", id=version_id, workspace=self._workspace)
            for batch in batches(nodes.rows(nodes.digests)):
                self._connection.write("stage_entities", id=version_id, name=name, number=number, rows=batch)
                advance(len(batch))
            for kind, rows in nodes.links.items():
                for links in batches(rows):
                    self._connection.write("stage_links", id=version_id, type=kind, rows=links)
                    advance(len(links) // 4)
        return version_id

    def load(self, version: Version) -> Ontology:
        """Read a version's labels and neighbourhoods."""
        entities = self._entities(version.id)
        if len(entities) != version.classes + version.properties:
            raise InputError(f"{version} was removed by another command")
        return Ontology(
            version.iri, tuple(entities), version.prefixes, version.warnings, release=version.release
        )

    def digests(self, version: Version) -> dict[str, str]:
        """Read each node's digest, by its IRI. The nodes of an earlier Ontolace have none."""
        return dict(self._connection.read("read_digests", id=version.id)[0]["digests"])

    def entities(self, version: Version, iris: Sequence[str]) -> list[Entity]:
        """Read some entities of a version that a run uses."""
        found = self._read(version.id, iris)
        if not any(stored.id == version.id and not stored.base for stored in self.versions()):
            raise InputError(f"{version} was removed or superseded by another command. Try again")
        return found

    def _read(self, version_id: str, iris: Sequence[str] | None) -> list[Entity]:
        parts = self._connection.read("read_entities", id=version_id, iris=iris)
        return sorted((entity_from(row) for part in parts for row in part["rows"]), key=lambda e: e.iri)

    def _entities(self, version_id: str) -> list[Entity]:
        differences: list[tuple[list[Entity], list[str]]] = []
        while (entities := self._copy(version_id)) is None:
            if not self._base_of(version_id):
                entities = self._read(version_id, None)
            # An update may have taken the nodes over while they were being read.
            rows = self._connection.read_whole("read_difference", id=version_id)
            if not rows:
                return []
            if rows[0]["base"]:
                differences.append(unpacked(rows[0]["difference"]))
                version_id = rows[0]["base"]
            elif entities is not None:
                self._keep_copy(version_id, entities)
                break
        by_iri = {entity.iri: entity for entity in entities}
        for earlier, absent in reversed(differences):
            by_iri |= {entity.iri: entity for entity in earlier}
            for iri in absent:
                del by_iri[iri]
        return [by_iri[iri] for iri in sorted(by_iri)]

    def _base_of(self, version_id: str) -> str:
        return next((version.base for version in self.versions() if version.id == version_id), "")

    def _keep_copy(self, version_id: str, entities: Sequence[Entity]) -> None:
        """A copy is only a cache, so one that cannot be written or read is done without."""
        if len(entities) >= COPIED_FROM:
            with suppress(OSError, OntolaceError):
                self._copies.mkdir(parents=True, exist_ok=True)
                with replacing(self._copies / version_id) as scratch:
                    scratch.write_bytes(packed(entities))

    def drop_copy(self, version_id: str) -> None:
        (self._copies / version_id).unlink(missing_ok=True)

    def _copy(self, version_id: str) -> list[Entity] | None:
        try:
            return unpacked((self._copies / version_id).read_bytes())[0]
        except (OSError, zlib.error):
            return None

    def look_up(self, version: Version, term: str) -> dict[str, str]:
        """IRI to label, for the entities that have the term as their IRI, their CURIE or a label."""
        term = term.strip().removeprefix("<").removesuffix(">")
        rows = self._connection.read("look_up", id=version.id, term=term, text=normalise(term))
        return {row["iri"]: row["label"] for row in rows}

    def labels(self, version: Version, iris: Iterable[str]) -> dict[str, list[tuple[str, LabelKind]]]:
        """Read some entities' labels, the most trusted first, in the form that the graph shares."""
        if version.base:
            wanted = set(iris)
            entities = (entity for entity in self.load(version).entities if entity.iri in wanted)
            return {e.iri: [(normalise(label.written), label.kind) for label in e.labels] for e in entities}
        rows = (
            row
            for part in batches(iris)
            for row in self._connection.read("read_labels", id=version.id, iris=part)
        )
        return {
            row["iri"]: [(text, LabelKind(kind)) for _, text, kind in sorted(row["labels"])] for row in rows
        }

    def remove(self, versions: Sequence[Version]) -> None:
        ids = [version.id for version in versions]

        def dependants(stored: Iterable[Version]) -> list[Version]:
            return [version for version in stored if version.base in ids and version.id not in ids]

        def refuse_if_used(transaction: Transaction) -> None:
            if users := [row["name"] for row in transaction.run("alignments_on_versions", ids=ids)]:
                raise InputError(
                    f"{versions[0].ontology} is in use: first remove the alignment {', '.join(users)}"
                )

        def withdraw(transaction: Transaction) -> None:
            refuse_if_used(transaction)
            if dependants(map(version_from, transaction.run("list_versions"))):
                raise InputError(f"{versions[0].ontology} got a new version meanwhile. Try again")
            transaction.run("withdraw_versions", ids=ids)

        self._connection.atomically(refuse_if_used)
        for version in dependants(self.versions()):
            self.unpack(version, Tracker())
        exclusively(self._connection, withdraw)
        for version in versions:
            self.drop_copy(version.id)
        self._clear_debris()

    def _clear_debris(self) -> None:
        """Delete removed versions, and what a command that was killed left staged."""
        for row in self._connection.read("find_debris", workspace=self._workspace):
            while self._connection.write("delete_entities", id=row["id"], limit=BATCH)[0]["deleted"]:
                pass
            self._connection.write("delete_version", id=row["id"])
