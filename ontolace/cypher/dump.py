"""Ontolace's part of a graph as lines of JSON, which any Neo4j of any version can take in again."""

import base64
import json
from collections.abc import Iterable
from datetime import timedelta, timezone
from itertools import groupby
from typing import IO, Any

from neo4j.time import DateTime

from ontolace.cypher.connection import Connection, Transaction
from ontolace.cypher.ontologies import BATCH, batches
from ontolace.cypher.schema import ensure_schema, exclusively


def dump(connection: Connection, out: IO[bytes]) -> None:
    """Nodes as (number, labels, properties), and then edges as (from, type, to, properties)."""

    def write(transaction: Transaction) -> None:
        out.seek(0)
        out.truncate()
        numbers: dict[str, int] = {}
        for key, labels, properties in transaction.stream("dump_nodes"):
            numbers[key] = len(numbers)
            out.write(_line(numbers[key], sorted(labels), properties))
        for start, kind, end, properties in transaction.stream("dump_edges"):
            if start in numbers and end in numbers:
                out.write(_line(numbers[start], kind, numbers[end], properties))

    exclusively(connection, write)


def load(connection: Connection, lines: Iterable[bytes], graph_format: int) -> None:
    """Into an empty graph. Until the end it is marked, so that nothing takes a part for the whole."""
    connection.write("begin_restore")
    while connection.write("clear_restored", limit=BATCH)[0]["deleted"]:
        pass
    connection.write("restore_index")
    connection.write("await_indexes")
    for width, rows in groupby((json.loads(line, object_hook=_decoded) for line in lines), len):
        for batch in batches(rows):
            # One statement creates one set of labels, or one type of edge.
            for kind, alike in groupby(sorted(batch, key=lambda row: row[1]), lambda row: row[1]):
                connection.write(
                    "restore_nodes" if width == 3 else "restore_edges", kind=kind, rows=list(alike)
                )
    while connection.write("unmark_restored", limit=BATCH)[0]["unmarked"]:
        pass
    connection.write("end_restore", format=graph_format)
    ensure_schema(connection)


def _line(*values: Any) -> bytes:
    def encoded(value: Any) -> dict[str, str]:
        is_time = isinstance(value, DateTime)
        return {"$time": value.iso_format()} if is_time else {"$bytes": base64.b64encode(value).decode()}

    return json.dumps(values, default=encoded).encode() + b"\n"


def _decoded(value: dict[str, Any]) -> Any:
    if "$time" in value:
        # Left as it is parsed, an offset of zero would come back as a zone named UTC.
        moment = DateTime.from_iso_format(value["$time"])
        return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value
