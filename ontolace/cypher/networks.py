"""Networks in the graph: the links that they are made of, and their clusters and findings."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from ontolace.core.network import Cluster, Finding, FindingKind, Link, Member, Network
from ontolace.core.ontology import Version
from ontolace.core.serialising import as_json
from ontolace.cypher.connection import Connection, Row, Transaction
from ontolace.cypher.ontologies import BATCH, batches
from ontolace.cypher.schema import ensure_indexes, exclusively

#: One transaction takes so many batches of changes. More would not fit into the server's default heap.
_BATCHES = 25_000 // BATCH + 1

#: A statement that changes clusters or findings, and its parameters.
_Write = tuple[str, Row]


class NetworkStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def networks(self) -> list[Network]:
        return list(map(_network, self._connection.read_whole("list_networks")))

    def define(self, name: str, alignments: Sequence[str], ontologies: Sequence[str]) -> None:
        """Create a network, or give it other alignments. Its clusters are then pending."""
        ensure_indexes(self._connection)
        given = {"name": name, "alignments": list(alignments), "ontologies": list(ontologies)}
        exclusively(self._connection, lambda transaction: transaction.run("define_network", **given))

    def remove(self, name: str) -> None:
        for keys in batches(self._rows("derived_keys", name=name)):
            self._connection.write("delete_derived", rows=keys)
        exclusively(self._connection, lambda transaction: transaction.run("delete_network", name=name))

    def links(self, alignment: str) -> list[Link]:
        """Read an alignment's mappings, and the pairs that its repair removed."""
        return list(map(Link._make, self._rows("links_of_alignment", name=alignment)))

    def links_at(self, version: Version, iris: Iterable[str], alignments: Iterable[str]) -> list[Link]:
        """Take one step from some entities, along the links of some alignments, in either direction."""
        return list(map(Link._make, self._at("links_at", version, iris, names=list(alignments))))

    def members(self, version: Version, iris: Iterable[str]) -> Iterator[tuple[Member, list[str]]]:
        """Read some live entities, each with the IRIs that its own ontology calls equivalent to it."""
        for iri, curie, label, kind, twins in self._at("members_at", version, iris):
            yield Member(iri, curie, label, kind, version.ontology, version.id), twins

    def parents(self, version: Version, iris: Iterable[str]) -> dict[str, list[str]]:
        return dict(self._at("parents_at", version, iris))

    def terms(self, version: Version) -> Iterator[list[Any]]:
        """Read each entity's IRI, CURIE, label, obsoleteness, replacements, old ids and code."""
        return self._rows("terms_of_version", id=version.id)

    def findings(
        self,
        alignments: Iterable[str] | None,
        kinds: Iterable[FindingKind] = FindingKind,
        network: str | None = None,
    ) -> list[Finding]:
        """Read what one network, or else any, says about the pairs of some alignments, or else of all."""
        rows = self._connection.read_whole(
            "read_findings",
            names=None if alignments is None else list(alignments),
            kinds=list(map(str, kinds)),
            network=network,
        )
        found = (
            Finding(**finding | {"kind": FindingKind(finding["kind"]), "path": tuple(finding["path"])})
            for finding in (row["finding"] for row in rows)
        )
        return sorted(found, key=lambda item: (item.alignment, item.subject, item.object))

    def sizes(self, name: str) -> dict[tuple[str, ...], int]:
        """Count a network's clusters by the ontologies that they join."""
        rows = self._connection.read_whole("count_clusters", name=name)
        return {tuple(row["ontologies"]): row["clusters"] for row in rows}

    def clusters(self, name: str, text: str, limit: int) -> list[Cluster]:
        """Find the largest clusters in which a member has a text in its label, or as its id."""
        rows = self._connection.read_whole("find_clusters", name=name, text=text, limit=limit)
        return [Cluster(tuple(map(Member._make, row["entities"]))) for row in rows]

    def keys(self, name: str, at: Iterable[tuple[Version, Collection[str]]] | None = None) -> set[str]:
        """Read the keys of a network's stored clusters and findings: all, or those ``at`` some entities."""
        if at is None:
            return set(self._rows("derived_keys", name=name))
        return {key for version, iris in at for key in self._at("derived_keys_at", version, iris, name=name)}

    def replace(
        self,
        network: Network,
        old: set[str],
        clusters: Iterable[Cluster],
        findings: Iterable[tuple[Finding, Member]],
    ) -> bool:
        """Store what differs from the ``old`` keys. Give up, and say so, if the network has changed
        meanwhile.

        Each finding comes with the entity that it hangs on.
        """
        new: dict[tuple[str, str], dict[str, Any]] = {
            ("Cluster", "IN_CLUSTER"): {_key(network, cluster.entities): cluster for cluster in clusters},
            ("Finding", "HAS_FINDING"): {_key(network, item): item for item in findings},
        }
        gone = old.difference(*new.values())
        writes = _writes(network.name, gone, old, new)
        while True:
            part = list(islice(writes, _BATCHES))
            if not exclusively(self._connection, partial(_write, network, part)):
                return False
            if len(part) < _BATCHES:
                return True

    def _rows(self, statement: str, **parameters: Any) -> Iterator[Any]:
        for record in self._connection.read_whole(statement, **parameters):
            yield from record["rows"]

    def _at(self, statement: str, version: Version, iris: Iterable[str], **parameters: Any) -> Iterator[Any]:
        for batch in batches(sorted(iris)):
            yield from self._rows(statement, id=version.id, iris=batch, **parameters)


def _writes(
    name: str, gone: set[str], old: set[str], new: dict[tuple[str, str], dict[str, Any]]
) -> Iterator[_Write]:
    for keys in batches(gone):
        yield "delete_derived", {"rows": keys}
    for (label, edge), values in new.items():
        for rows in batches([key, *_node(value)] for key, value in values.items() if key not in old):
            yield "create_derived", {"name": name, "label": label, "type": edge, "rows": rows}


def _write(network: Network, writes: Sequence[_Write], transaction: Transaction) -> bool:
    stored = {other.name: other.revision for other in map(_network, transaction.run("list_networks"))}
    if stored.get(network.name) != network.revision:
        return False
    for statement, parameters in writes:
        transaction.run(statement, **parameters)
    if len(writes) < _BATCHES:
        transaction.run("settle_network", name=network.name)
    return True


def _node(value: Cluster | tuple[Finding, Member]) -> tuple[Row, list[tuple[str, str]]]:
    """Give a node's properties, and the entities that lead to it."""
    if not isinstance(value, Cluster):
        return as_json(value[0]), [(value[1].version, value[1].iri)]
    more = {
        "curie": value.entities[0].curie,
        "size": len(value.members),
        "ontologies": sorted({entity.ontology for entity in value.entities}),
    }
    return value.to_json() | more, [(entity.version, entity.iri) for entity in value.entities]


def _key(network: Network, content: object) -> str:
    return hashlib.blake2b(repr((network.name, content)).encode(errors="replace"), digest_size=12).hexdigest()


def _network(row: Row) -> Network:
    node = row["network"]
    return Network(
        node["name"],
        tuple(row["alignments"]),
        tuple(node["ontologies"]),
        node["revision"],
        tuple(node.get("pending", ())),
        node["all_pending"],
    )
