"""Runs the named statements of ``statements/`` in transactions, and translates the driver's errors."""

import functools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import resources
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from ontolace.core.errors import DatabaseError, InputError, one_line
from ontolace.cypher.address import Address

Row = dict[str, Any]
Result = TypeVar("Result")
CONNECT_SECONDS = 15
_FAILED = re.compile("critical error|Could not append transaction|No space left|DatabaseUnavailable")
# A cluster without a writer ends the session.
_READ_ONLY = (
    exceptions.Forbidden,
    exceptions.ForbiddenOnReadOnlyDatabase,
    exceptions.NotALeader,
    exceptions.SessionExpired,
)
# The driver logs each retry, which Python would print. Whatever fails in the end is raised.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class DatabaseFailed(DatabaseError):
    """The server runs, but has shut its database after a fault."""


class TransactionTooLarge(DatabaseError):
    """The server's heap has no room for a transaction, of which nothing was written."""


@functools.cache
def statements(*files: str) -> dict[str, str]:
    """The statements of some files, or of all, by the ``// name:`` line that each follows.

    Planning one costs more than most runs of it. Neo4j plans anew for each size of a list parameter and
    whenever the graph has grown, so all parameters travel in one map, and a plan is kept. One that was made
    for a nearly empty graph must not scan a large one, which is why a look-up by key names its index.
    """
    found: dict[str, str] = {}
    for file in resources.files(__package__).joinpath("statements").iterdir():
        if files and file.name.removesuffix(".cypher") not in files:
            continue
        text = re.sub(r"\$(?=\w)", "$given.", file.read_text(encoding="utf-8"))
        _, *parts = re.split(r"(?m)^// name: (\w+)\n", text)
        texts = (f"CYPHER 5 replan=skip\n{part.strip()}" for part in parts[1::2])
        found.update(zip(parts[::2], texts, strict=True))
    return found


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction | neo4j.Transaction) -> None:
        self._transaction = transaction
        #: How many rows its statements were given, which tells how much it writes.
        self.rows = 0

    def run(self, statement: str, /, **parameters: Any) -> list[Row]:
        self.rows += len(parameters.get("rows", ()))
        result = self._transaction.run(statements()[statement], given=parameters)
        keys = result.keys()
        return [dict(zip(keys, record, strict=True)) for record in result]

    def stream(self, statement: str) -> Iterator[Sequence[Any]]:
        return iter(self._transaction.run(statements()[statement]))


class Connection:
    """``lack_of_room`` says why so many rows cannot be written now, where the server's disk is known.

    ``on_failure`` is called once the server has shut its database.
    """

    def __init__(
        self,
        address: Address,
        lack_of_room: Callable[[int], str] = lambda _: "",
        on_failure: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_failure = on_failure
        self.address, self._lack_of_room, self.has_failed = address, lack_of_room, False
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                connection_timeout=CONNECT_SECONDS,
                connection_acquisition_timeout=CONNECT_SECONDS,
                max_transaction_retry_time=5,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise InputError(f"NEO4J_URI is {address.uri!r}; give one like bolt://localhost:7687") from error
        with self._translated():
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    def close(self) -> None:
        self._driver.close()

    def read(self, statement: str, /, **parameters: Any) -> list[Row]:
        with self.session(neo4j.READ_ACCESS) as session:
            return session.execute_read(lambda raw: Transaction(raw).run(statement, **parameters))

    def read_whole(self, statement: str, /, **parameters: Any) -> list[Row]:
        """Read under the write lock, since a plain read can see half of a commit that is being applied.

        Where the database or the login allows no writing, the lock cannot be had, and a plain read does.
        """
        with self.session(neo4j.WRITE_ACCESS) as session, suppress(*_READ_ONLY):
            try:
                with session.begin_transaction() as raw:
                    Transaction(raw).run("take_write_lock")
                    rows = Transaction(raw).run(statement, **parameters)
                    raw.rollback()
                    return rows
            except exceptions.ClientError as error:
                if "ReadOnly" not in (error.code or ""):
                    raise
        return self.read(statement, **parameters)

    def write(self, statement: str, /, **parameters: Any) -> list[Row]:
        return self.atomically(lambda transaction: transaction.run(statement, **parameters))

    def plans(self) -> dict[str, Any]:
        """The plan of each statement of daily use, which the server then has ready."""
        texts = statements("ingest", "releases", "ontologies", "alignments", "decisions")
        with self.session(neo4j.WRITE_ACCESS) as session:
            return {name: session.run(f"EXPLAIN {texts[name]}", given={}).consume().plan for name in texts}

    def atomically(self, work: Callable[[Transaction], Result]) -> Result:
        """Run ``work`` in one transaction. After a deadlock it is run again, so it must only use that."""

        def checked(raw: neo4j.ManagedTransaction) -> Result:
            result = work(transaction := Transaction(raw))
            # A commit that fills the disk leaves half of itself in the server's log.
            if problem := self._lack_of_room(transaction.rows):
                raise DatabaseError(problem)
            return result

        with self.session(neo4j.WRITE_ACCESS) as session:
            return session.execute_write(checked)

    @contextmanager
    def session(self, access: str, fetch_size: int = -1) -> Iterator[neo4j.Session]:
        options: Row = {
            "database": self.address.database,
            "default_access_mode": access,
            "fetch_size": fetch_size,
            # On a cluster, this makes each session wait for what the earlier ones wrote.
            "bookmark_manager": self._driver.execute_query_bookmark_manager,
        }
        with self._translated(), self._driver.session(**options) as session:
            yield session

    @contextmanager
    def _translated(self) -> Iterator[None]:
        server = f"Neo4j at {self.address.uri}"
        try:
            yield
        except exceptions.AuthError as error:
            raise DatabaseError(
                f"{server} refused the login of {self.address.username!r}: "
                "check NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from error
        except exceptions.Neo4jError as error:
            if "DeadlockDetected" in (error.code or ""):
                raise DatabaseError(f"{server} is busy with another command. Try again") from error
            if _FAILED.search(f"{error.code} {error.message}"):
                self.has_failed = True
                self._on_failure()
                cause = self._lack_of_room(0) or "Its disk may have been full. Run the command again"
                raise DatabaseFailed(f"{server} has shut its database after a fault. {cause}") from error
            kind = TransactionTooLarge if "Memory" in (error.code or "") else DatabaseError
            raise kind(f"{server} reports: {one_line(error.message)}") from error
        except (
            exceptions.ServiceUnavailable,
            exceptions.SessionExpired,
            exceptions.ConnectionPoolError,
        ) as error:
            raise DatabaseError(
                f"{server} cannot be reached: it is not running, has stopped, or does not answer. "
                "Once it is back, run the command again"
            ) from error
        except exceptions.DriverError as error:
            raise DatabaseError(f"{server} cannot be reached: {one_line(error, 160)}") from error
