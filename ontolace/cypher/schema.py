"""The graph's constraints, indexes and format number."""

from collections.abc import Callable
from typing import TypeVar

from ontolace.core.errors import DatabaseError
from ontolace.core.migrations import GRAPH_FORMAT
from ontolace.cypher.connection import Connection, Transaction, statements

Result = TypeVar("Result")


def ensure_schema(connection: Connection) -> None:
    """Set up a database that Ontolace has not used yet, and refuse one of a later format."""
    stored = connection.read("read_format")
    if not stored:
        _set_up(connection)
        connection.write("await_indexes")
    elif stored[0]["format"] > GRAPH_FORMAT:
        raise DatabaseError(
            f"The database has format {stored[0]['format']}, and this Ontolace reads up to {GRAPH_FORMAT}: "
            "upgrade Ontolace"
        )


def ensure_indexes(connection: Connection) -> None:
    """Add the indexes and constraints that a graph of an earlier Ontolace lacks, on the way to a write."""
    if connection.read("read_format")[0]["indexes"] < len(_indexes()):
        _set_up(connection)


def is_restoring(connection: Connection) -> bool:
    return bool(connection.read("read_format")[0]["restoring"])


def exclusively(connection: Connection, work: Callable[[Transaction], Result]) -> Result:
    """Change what users see, in one transaction, while no other command on any machine does."""

    def locked(transaction: Transaction) -> Result:
        transaction.run("take_write_lock")
        transaction.run("raise_format", format=GRAPH_FORMAT)
        result = work(transaction)
        transaction.run("hide_unused_versions")
        transaction.run("show_used_versions")
        return result

    return connection.atomically(locked)


def _indexes() -> list[str]:
    return [name for name in statements() if name.startswith("schema_")]


def _set_up(connection: Connection) -> None:
    for name in _indexes():
        _create(connection, name)
    connection.write("write_format", format=GRAPH_FORMAT, indexes=len(_indexes()))


def _create(connection: Connection, name: str) -> None:
    try:
        connection.write(name)
    except DatabaseError:
        # IF NOT EXISTS can still fail when another command creates the same index at that moment.
        connection.write(name)
