"""Ontologies and their versions in the graph."""

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from itertools import islice
from typing import TypeVar

from ontolace.cypher.connection import Connection, Row, Transaction
from ontolace.cypher.entities import entity_from, links_by_type, node_rows
from ontolace.cypher.schema import exclusively
from ontolace.model.errors import InputError
from ontolace.model.ontology import LabelChoice, LabelKind, Ontology, Version
from ontolace.model.progress import Tracker
from ontolace.model.text import normalise

BATCH = 5000

Item = TypeVar("Item")


@dataclass(frozen=True)
class Provenance:
    """Where a version came from, and what it is to be called."""

    name: str
    #: False for a name that Ontolace derived, which gives way to another ontology's.
    name_is_given: bool
    #: What makes two files versions of one ontology: its IRI, or else its main namespace.
    identity: str
    #: Covers the bytes and how they were read.
    fingerprint: str
    sha256: str
    file_name: str
    label_choice: LabelChoice


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, BATCH)):
        yield batch


class OntologyStore:
    """``workspace`` marks what this workspace stages. It must run one ``add`` or ``remove`` at a time."""

    def __init__(self, connection: Connection, workspace: str) -> None:
        self._connection, self._workspace = connection, workspace

    def versions(self) -> list[Version]:
        """Every version, by ontology and then by number."""
        return [_version(row) for row in self._connection.read_whole("list_versions")]

    def identities(self) -> dict[str, str]:
        """Give each ontology's identity, by its name."""
        return {row["ontology"]: row["identity"] for row in self._connection.read_whole("list_versions")}

    def restamp(self, version: Version, fingerprint: str, release: str) -> None:
        """Note that today's reader finds in a version's file what is stored."""
        self._connection.write("restamp_version", id=version.id, fingerprint=fingerprint, release=release)

    def find(self, fingerprint: str, name: str | None) -> Version | None:
        """The version with this content: of the named ontology, or of any."""
        return _find(self._connection.read_whole("list_versions"), fingerprint, name)

    def add(self, ontology: Ontology, provenance: Provenance, tracker: Tracker) -> Version:
        """Store a version. Nothing of it is visible until all of it is."""
        self._clear_debris()
        version_id = self._stage(ontology, provenance.name, tracker)
        with tracker.stage("ingest", f"Publishing {provenance.name}"):
            return exclusively(self._connection, lambda tx: _publish(tx, version_id, ontology, provenance))

    @contextmanager
    def on_trial(self, ontologies: Sequence[Ontology], tracker: Tracker) -> Iterator[list[str]]:
        """The ids of versions that can be traversed within the block, and never become visible."""
        try:
            yield [self._stage(ontology, "a trial copy", tracker) for ontology in ontologies]
        finally:
            self._clear_debris()

    def _stage(self, ontology: Ontology, name: str, tracker: Tracker) -> str:
        version_id, links = uuid.uuid4().hex, links_by_type(ontology)
        total = len(ontology.entities) + sum(map(len, links.values())) // 4
        with tracker.stage("ingest", f"Storing {name}", total) as advance:
            self._connection.write("stage_version", id=version_id, workspace=self._workspace)
            for nodes in batches(node_rows(ontology, links)):
                self._connection.write("stage_entities", id=version_id, rows=nodes)
                advance(len(nodes))
            for kind, rows in links.items():
                for batch in batches(rows):
                    self._connection.write("stage_links", id=version_id, type=kind, rows=batch)
                    advance(len(batch) // 4)
        return version_id

    def load(self, version: Version) -> Ontology:
        """A version's labels and neighbourhoods, in one read."""
        rows = [row for part in self._connection.read("read_entities", id=version.id) for row in part["rows"]]
        if len(rows) != version.classes + version.properties:
            raise InputError(f"{version} was removed by another command")
        entities = sorted(map(entity_from, rows), key=lambda entity: entity.iri)
        return Ontology(
            version.iri, tuple(entities), version.prefixes, version.warnings, release=version.release
        )

    def look_up(self, version: Version, term: str) -> dict[str, str]:
        """IRI to label, for the entities that have the term as their IRI, their CURIE or a label."""
        term = term.strip().removeprefix("<").removesuffix(">")
        rows = self._connection.read("look_up", id=version.id, term=term, text=normalise(term))
        return {row["iri"]: row["label"] for row in rows}

    def labels(self, version: Version, iris: Iterable[str]) -> dict[str, list[tuple[str, LabelKind]]]:
        """Read some entities' labels, the most trusted first, in the form that the graph shares."""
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

        def withdraw(transaction: Transaction) -> None:
            if users := [row["name"] for row in transaction.run("alignments_on_versions", ids=ids)]:
                raise InputError(
                    f"{versions[0].ontology} is in use: first remove the alignment {', '.join(users)}"
                )
            transaction.run("withdraw_versions", ids=ids)

        exclusively(self._connection, withdraw)
        self._clear_debris()

    def expand(
        self,
        source: str,
        target: str,
        frontier: Sequence[tuple[str, str]],
        mapped: Sequence[tuple[str, str]],
        limit: int,
    ) -> list[tuple[str, str]]:
        """Pair up the parents, and the children, of each pair in the frontier, up to ``limit`` for each."""
        rows = self._connection.read(
            "expand_frontier",
            source=source,
            target=target,
            frontier=list(frontier),
            mapped_subjects={subject: True for subject, _ in mapped},
            mapped_objects={other: True for _, other in mapped},
            limit=limit,
        )
        return [(row["subject"], other) for row in rows for other in row["objects"]]

    def _clear_debris(self) -> None:
        """Delete removed versions, and what a command that was killed left staged."""
        for row in self._connection.read("find_debris", workspace=self._workspace):
            while self._connection.write("delete_entities", id=row["id"], limit=BATCH)[0]["deleted"]:
                pass
            self._connection.write("delete_version", id=row["id"])


def _publish(
    transaction: Transaction, version_id: str, ontology: Ontology, provenance: Provenance
) -> Version:
    stored = transaction.run("list_versions")
    name = provenance.name if provenance.name_is_given else _free_name(stored, provenance)
    if twin := _find(stored, provenance.fingerprint, name):
        # Another workspace stored the same file meanwhile. Ours stays staged, as debris.
        return twin
    classes = len(ontology.classes)
    properties = {
        "iri": ontology.iri,
        "release": ontology.release,
        "sha256": provenance.sha256,
        "fingerprint": provenance.fingerprint,
        "file_name": provenance.file_name,
        "classes": classes,
        "properties": len(ontology.entities) - classes,
        "prefixes": json.dumps(ontology.prefixes),
        "report": json.dumps(ontology.report),
        "label_choice": json.dumps(astuple(provenance.label_choice)),
        "warnings": list(ontology.warnings),
    }
    transaction.run(
        "publish_version", id=version_id, name=name, identity=provenance.identity, properties=properties
    )
    return next(
        _version(row) for row in transaction.run("list_versions") if row["version"]["id"] == version_id
    )


def _free_name(stored: list[Row], provenance: Provenance) -> str:
    """The derived name, numbered if a different ontology has it."""
    taken = {row["ontology"] for row in stored if row["identity"] != provenance.identity}
    name, number = provenance.name, 1
    while name in taken:
        number += 1
        name = f"{provenance.name}-{number}"
    return name


def _find(stored: list[Row], fingerprint: str, name: str | None) -> Version | None:
    same = (row for row in stored if row["version"]["fingerprint"] == fingerprint)
    return next((_version(row) for row in same if name in (None, row["ontology"])), None)


def _version(row: Row) -> Version:
    node = row["version"]
    plain = ("id", "number", "iri", "sha256", "file_name", "ingested_at", "classes", "properties")
    return Version(
        ontology=row["ontology"],
        prefixes=json.loads(node["prefixes"]),
        report=json.loads(node["report"]),
        label_choice=LabelChoice.from_list(json.loads(node["label_choice"])),
        warnings=tuple(node["warnings"]),
        release=node.get("release", ""),
        reader=int(node["fingerprint"].split("/")[1]),
        **{key: node[key] for key in plain},
    )
