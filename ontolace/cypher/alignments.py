"""Alignments, their runs and their edges in the graph."""

import json
from collections.abc import Sequence
from typing import Any

from ontolace.cypher.connection import Connection, Row, Transaction
from ontolace.cypher.edges import candidate_edge, candidate_from, mapping_edge, mappings_in, record_of
from ontolace.cypher.ontologies import batches
from ontolace.cypher.schema import exclusively
from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate, Mapping
from ontolace.model.ontology import Version
from ontolace.model.run import Run


class AlignmentStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def runs(self) -> list[Run]:
        """Every run, by alignment and then by number."""
        return [_run(row) for row in self._connection.read("list_runs")]

    def publish(
        self,
        name: str,
        versions: tuple[Version, Version],
        mappings: Sequence[Mapping],
        candidates: Sequence[Candidate],
        *,
        settings: dict[str, Any],
        timings: dict[str, float],
        learnt: str,
    ) -> int:
        """Make a new run the alignment's current one, in one transaction, and return its number."""
        ends = {"name": name, "source": versions[0].id, "target": versions[1].id}
        edges = {
            "MAPS_TO": list(map(mapping_edge, mappings)),
            "CANDIDATE": list(map(candidate_edge, candidates)),
        }
        properties = {
            "settings": json.dumps(settings),
            "timings": json.dumps(timings),
            **{key: settings.get(key) for key in ("method", "model", "seed")},
            "learnt": learnt,
            "mappings": len(mappings),
        }
        record = record_of(mappings)

        def replace(transaction: Transaction) -> int:
            ids = list({version.id for version in versions})
            if transaction.run("count_published", ids=ids)[0]["found"] < len(ids):
                raise InputError(f"{versions[0]} or {versions[1]} was removed by another command")
            _delete_edges(transaction, name)
            for kind, rows in edges.items():
                for batch in batches(rows):
                    transaction.run("create_edges", type=kind, rows=batch, **ends)
            return int(
                transaction.run("create_run", properties=properties, record=record, **ends)[0]["number"]
            )

        return exclusively(self._connection, replace)

    def mappings(self, run: Run) -> list[Mapping]:
        """A run's own record of its mappings."""
        rows = self._connection.read("read_record", name=run.alignment, number=run.number)
        if not rows:
            raise InputError(f"{run.alignment} was removed by another command")
        return mappings_in(rows[0]["record"])

    def pairs_of(self, name: str, iris: Sequence[str]) -> list[Candidate]:
        """The current mappings and near misses that have one of the IRIs at either end."""
        return list(map(candidate_from, self._connection.read("read_pairs", name=name, iris=list(iris))))

    def remove(self, name: str) -> None:
        def delete(transaction: Transaction) -> None:
            _delete_edges(transaction, name)
            transaction.run("delete_alignment", name=name)

        exclusively(self._connection, delete)


def _delete_edges(transaction: Transaction, name: str) -> None:
    transaction.run("delete_mappings", name=name)
    transaction.run("delete_candidates", name=name)


def _run(row: Row) -> Run:
    node = row["run"]
    return Run(
        **{key: row[key] for key in ("alignment", "current", "source", "target")},
        **{key: node[key] for key in ("number", "mappings", "finished_at", "learnt")},
        settings=json.loads(node["settings"]),
        timings=json.loads(node["timings"]),
    )
