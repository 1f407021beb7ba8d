"""Runs a user's Cypher so that it can only read the graph, for a bounded time and number of rows."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import neo4j
from neo4j import exceptions, graph

from ontolace.core.errors import InputError, one_line
from ontolace.core.serialising import as_frame
from ontolace.cypher.connection import Connection, Row

# Neo4j calls all of these reads, and a read transaction lets them run.
_REFUSED_OPERATORS = {
    "LoadCSV": "LOAD CSV reads files and URLs",
    "TerminateTransactions": "it would end other transactions",
    "ShowTransactions": "it shows other users' queries",
    "ShowSettings": "it shows the server's configuration",
}
_SAFE_PROCEDURE = re.compile(
    r"db\.(labels|relationshipTypes|propertyKeys|schema\.\w+|index\.(fulltext|vector)\.query\w+)\("
)
# A plug-in's function can do anything, and no plan says what.
_BUILT_IN_NAMESPACES = re.compile(
    r"(local)?(date)?time|date|duration|point|vector|coll|string", re.IGNORECASE
)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_NAMESPACED_CALL = re.compile(r"(\w+)(?:\.\w+)+\(")


Link = tuple[tuple[str, str], str, tuple[str, str]]


@dataclass(frozen=True)
class QueryResult:
    """``truncated`` says that the query had more rows than the limit.

    ``links`` are the relationships in the rows, as (start, type, end). A node is its identity and a caption.
    """

    columns: list[str]
    rows: list[Row]
    truncated: bool
    links: tuple[Link, ...] = ()

    def to_frame(self) -> Any:
        """Make a pandas DataFrame of the rows."""
        return as_frame(self.rows, self.columns)


def run_query(
    connection: Connection, cypher: str, parameters: Row, limit: int, seconds: float
) -> QueryResult:
    if not cypher.strip():
        raise InputError("The query is empty")
    with connection.session(neo4j.READ_ACCESS, fetch_size=min(limit + 1, 1000)) as session:
        transaction = session.begin_transaction(timeout=seconds)
        try:
            _check(transaction.run(f"EXPLAIN\n{cypher}", parameters).consume())
            result = transaction.run(cypher, parameters)
            columns, records = list(result.keys()), result.fetch(limit + 1)
            result.consume()
            links = _with_captions(transaction, list(dict.fromkeys(_links(records[:limit]))))
        except exceptions.Neo4jError as error:
            raise _explained(error, seconds) from error
        finally:
            transaction.close()
    rows = [dict(zip(columns, map(_plain, record), strict=True)) for record in records[:limit]]
    return QueryResult(columns, rows, len(records) > limit, links)


def _links(value: Any) -> Iterator[Link]:
    if isinstance(value, graph.Relationship):
        start, end = (_named(node) for node in value.nodes if node is not None)
        yield start, value.type, end
    elif isinstance(value, list | tuple | graph.Path):
        for item in value:
            yield from _links(item)


def _with_captions(transaction: neo4j.Transaction, links: list[Link]) -> tuple[Link, ...]:
    """A relationship that is returned without its nodes brings only their identities."""
    bare = list({node for start, _, end in links for node, caption in (start, end) if not caption})
    found = transaction.run("MATCH (n) WHERE elementId(n) IN $ids RETURN n", ids=bare).value() if bare else ()
    captions = dict(map(_named, found))
    return tuple(
        ((a, captions.get(a, one)), kind, (b, captions.get(b, other))) for (a, one), kind, (b, other) in links
    )


def _named(node: graph.Node) -> tuple[str, str]:
    captions = (node.get(key) for key in ("label", "name", "text", "iri", "number", "verdict"))
    return node.element_id, str(next(filter(None, captions), ""))


def _check(summary: neo4j.ResultSummary) -> None:
    if summary.query_type != "r":
        action = "is an administrative command" if summary.query_type == "s" else "would write to the graph"
        raise _refused(f"it {action}")
    for name, details in _operators(summary.plan or {}):
        if name in _REFUSED_OPERATORS:
            raise _refused(_REFUSED_OPERATORS[name])
        if name == "ProcedureCall":
            if not (safe := _SAFE_PROCEDURE.match(details)):
                raise _refused(f"the procedure {details.partition('(')[0]} is not known to be harmless")
            details = details[safe.end() :]
        for call in _NAMESPACED_CALL.finditer(_QUOTED.sub("", details).replace("`", "")):
            if not _BUILT_IN_NAMESPACES.fullmatch(call[1]):
                raise _refused(f"the function {call[0][:-1]} is not known to be harmless")


def _operators(plan: Row) -> Iterator[tuple[str, str]]:
    pending = [plan]
    while pending:
        step = pending.pop()
        yield step.get("operatorType", "").partition("@")[0], step.get("args", {}).get("Details", "")
        pending += step.get("children", [])


def _refused(reason: str) -> InputError:
    return InputError(f"The query was refused, because {reason}. Queries can only read the graph")


def _explained(error: exceptions.Neo4jError, seconds: float) -> InputError:
    if "TimedOut" in (error.code or "") or "Terminated" in (error.code or ""):
        return InputError(f"The query was stopped after {seconds:g} s: narrow it, or raise --timeout")
    # Positions count the EXPLAIN line that we put first.
    message = re.sub(
        r"(?s)\(line (\d+), (column \d+) \(offset: \d+\)\).*",
        lambda found: f"(line {max(1, int(found[1]) - 1)}, {found[2]})",
        error.message or "",
    )
    return InputError(f"The query failed: {one_line(message, 700)}")


def _plain(value: Any) -> Any:
    """A value that JSON can hold. Nodes and relationships become their properties."""
    if isinstance(value, graph.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return [
            _plain(value.start_node),
            *(part for edge, node in steps for part in (edge.type, _plain(node))),
        ]
    if isinstance(value, dict | graph.Entity):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return value if value is None or isinstance(value, bool | int | str) else str(value)
