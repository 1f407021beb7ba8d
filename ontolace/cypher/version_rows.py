"""A version as the row that lists it, and the step that makes staged nodes a version."""

import json
from dataclasses import astuple, dataclass

from ontolace.core.ontology import LabelChoice, Ontology, Version
from ontolace.cypher.connection import Row, Transaction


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
    address: str = ""


def publish_version(
    transaction: Transaction, version_id: str, ontology: Ontology, provenance: Provenance
) -> Version:
    stored = transaction.run("list_versions")
    name = provenance.name if provenance.name_is_given else _free_name(stored, provenance)
    if twin := find_in(stored, provenance.fingerprint, name):
        # Another workspace stored the same file meanwhile. Ours stays staged, as debris.
        return twin
    classes = len(ontology.classes)
    properties = {
        "iri": ontology.iri,
        "release": ontology.release,
        "sha256": provenance.sha256,
        "fingerprint": provenance.fingerprint,
        "file_name": provenance.file_name,
        "address": provenance.address or None,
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
        version_from(row) for row in transaction.run("list_versions") if row["version"]["id"] == version_id
    )


def _free_name(stored: list[Row], provenance: Provenance) -> str:
    """The derived name, numbered if a different ontology has it."""
    taken = {row["ontology"] for row in stored if row["identity"] != provenance.identity}
    name, number = provenance.name, 1
    while name in taken:
        number += 1
        name = f"{provenance.name}-{number}"
    return name


def find_in(stored: list[Row], fingerprint: str, name: str | None) -> Version | None:
    same = (row for row in stored if row["version"]["fingerprint"] == fingerprint)
    return next((version_from(row) for row in same if name in (None, row["ontology"])), None)


def version_from(row: Row) -> Version:
    node = row["version"]
    plain = ("id", "number", "iri", "sha256", "file_name", "ingested_at", "classes", "properties")
    return Version(
        ontology=row["ontology"],
        prefixes=json.loads(node["prefixes"]),
        report=json.loads(node["report"]),
        label_choice=LabelChoice.from_list(json.loads(node["label_choice"])),
        warnings=tuple(node["warnings"]),
        release=node.get("release", ""),
        address=node.get("address", ""),
        base=node.get("base", ""),
        reader=int(node["fingerprint"].split("/")[1]),
        **{key: node[key] for key in plain},
    )
