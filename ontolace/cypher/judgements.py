"""Machines' verdicts in the graph.

They are kept apart from decisions, so that nothing takes one for the other.
"""

from collections.abc import Sequence

from ontolace.core.decision import Decision
from ontolace.cypher.connection import Connection, Transaction
from ontolace.cypher.decisions import decisions_in, node_of
from ontolace.cypher.ontologies import batches
from ontolace.cypher.schema import exclusively


class JudgementStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def history(self, alignment: str, after: int = 0) -> list[Decision]:
        """Read all verdicts and undos, without the first ``after``."""
        return decisions_in(self._connection.read_whole("read_judgements", name=alignment, after=after))

    def add(self, alignment: str, verdicts: Sequence[Decision]) -> None:
        def create(transaction: Transaction) -> None:
            for batch in batches(map(node_of, verdicts)):
                transaction.run("create_judgements", name=alignment, rows=batch)

        exclusively(self._connection, create)

    def open_pass(self, alignment: str) -> str | None:
        """Name the batch of a pass that has begun, and has not ended."""
        return next((row["batch"] for row in self._connection.read("read_open_pass", name=alignment)), None)

    def mark_open(self, alignment: str, batch: str | None) -> None:
        self._connection.write("write_open_pass", name=alignment, batch=batch)
