"""The Neo4j of a workspace: its own, or the one that NEO4J_URI selects."""

import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from ontolace.core.errors import DatabaseError, InputError
from ontolace.core.progress import Tracker
from ontolace.cypher.address import Address
from ontolace.cypher.alignments import AlignmentStore
from ontolace.cypher.connection import Connection, DatabaseFailed
from ontolace.cypher.judgements import JudgementStore
from ontolace.cypher.networks import NetworkStore
from ontolace.cypher.ontologies import OntologyStore
from ontolace.cypher.schema import ensure_schema, is_restoring
from ontolace.cypher.server import RECOVER, LocalServer, kill
from ontolace.storage.home import Home
from ontolace.storage.results import DatabaseStatus


@dataclass(frozen=True)
class Store:
    connection: Connection
    ontologies: OntologyStore
    alignments: AlignmentStore
    networks: NetworkStore
    judgements: JudgementStore


class Database:
    def __init__(self, home: Home, external: Address | None) -> None:
        self._home = home
        self._server = LocalServer(home.path / "neo4j")
        self._external = external
        self._store: Store | None = None
        self._whole = False
        self._opening = threading.Lock()

    def open(self, tracker: Tracker, restoring: bool = False) -> Store:
        """Connect to the database, and start the local server first if it is not running."""
        with self._opening:
            store = self._open(tracker)
            self._whole = self._whole or not is_restoring(store.connection)
            if not (self._whole or restoring):
                raise DatabaseError(
                    "A restore into this workspace has not ended: run `ontolace db restore` again"
                )
            self._whole &= not restoring
            return store

    def wake(self, tracker: Tracker) -> None:
        """Let the local server come up in the background.

        A new workspace gets none for a file that may be bad.
        """
        if not self._external and self._server.address():
            self._home.prepare()
            self._server.wake(tracker)

    def _open(self, tracker: Tracker) -> Store:
        self._home.prepare()
        if self._external:
            return self._connected(self._external)
        # A server that failed while it ran mostly comes back with a restart.
        if self._server.process():
            address = self._server.start(tracker)
            with suppress(DatabaseFailed):
                return self._connected(address)
        address = self._server.start(tracker)
        try:
            return self._connected(address)
        except DatabaseFailed as error:
            if problem := self._server.lack_of_room(0):
                raise DatabaseError(problem) from error
            raise DatabaseFailed(f"Neo4j cannot open its database. {RECOVER}") from error

    def _connected(self, address: Address) -> Store:
        known = self._store and self._store.connection
        if self._store and known and known.address == address and not known.has_failed:
            return self._store
        self.close()
        # A clean stop of a failed server, as at the machine's shutdown, would tear its log. A kill does not.
        local = self._server.lack_of_room, partial(kill, self._server.process())
        connection = Connection(address) if self._external else Connection(address, *local)
        try:
            ensure_schema(connection)
        except BaseException:
            connection.close()
            raise
        ontologies = OntologyStore(connection, self._home.id, self._home.path / "versions")
        self._store = Store(
            connection,
            ontologies,
            AlignmentStore(connection),
            NetworkStore(connection),
            JudgementStore(connection),
        )
        return self._store

    def close(self) -> None:
        if self._store:
            self._store.connection.close()
            self._store = None

    def stop(self) -> None:
        if self._external:
            raise InputError("NEO4J_URI selects an external server, which Ontolace does not stop")
        self.close()
        self._server.stop(gently=not self._has_failed())

    def _has_failed(self) -> bool:
        if self._server.process() and (address := self._server.address()):
            try:
                with closing(Connection(address)) as connection:
                    connection.read("read_format")
            except DatabaseError as error:
                return isinstance(error, DatabaseFailed)
        return False

    def status(self) -> DatabaseStatus:
        home = str(self._home.path)
        if external := self._external:
            try:
                Connection(external).close()
            except DatabaseError as error:
                return DatabaseStatus(False, external.uri, True, home, external.username, problem=str(error))
            return DatabaseStatus(True, external.uri, True, home, external.username)
        process, address = self._server.process(), self._server.address()
        if not (process and address):
            return DatabaseStatus(False, None, False, home)
        return DatabaseStatus(
            True, address.uri, False, home, address.username, str(self._server.password_file), process.pid
        )
