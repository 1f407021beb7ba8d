"""A workspace's verbs for its database."""

from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.storage import backup, recovery
from ontolace.storage.context import Context
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import overwriting
from ontolace.storage.results import Checkup, DatabaseStatus, RecoveryResult


class Administering:
    _context: Context

    def doctor(self) -> Checkup:
        """Report on the device, Java, Neo4j, the models and the free space, with what to do about each."""
        from ontolace.storage.doctor import check_up

        return check_up(self._context)

    def db_start(self) -> DatabaseStatus:
        """Start the local Neo4j, or check that the external one answers."""
        connection = self._context.store().connection
        with self._context.tracker().stage("database", "Planning the statements"):
            connection.plans()
        return self.db_status()

    def db_stop(self) -> DatabaseStatus:
        """Stop the local Neo4j.

        Raises:
            InputError: If the workspace uses an external server.
        """
        self._context.database.stop()
        return self.db_status()

    def db_status(self) -> DatabaseStatus:
        """Say whether Neo4j runs, and how to connect to it. This starts nothing."""
        return self._context.database.status()

    def db_recover(self) -> RecoveryResult:
        """Recover a local database whose log is damaged, on a copy, and say what is missing from it."""
        return recovery.recover(self._context)

    def db_backup(self, output: File) -> None:
        """Write the graph, the ingested files and the trained models into one ZIP file.

        Args:
            output: The file to write.

        Raises:
            InputError: If the file exists, and is no backup.
        """
        path = output_file(output, endings=[path_of(output).suffix.lower()])
        if path.exists() and path.stat().st_size and not backup.is_backup(path):
            raise InputError(f"{output} exists, and is no backup: name another file")
        with overwriting(path, self._context):
            backup.back_up(self._context, path)

    def db_restore(self, file: File) -> None:
        """Fill an empty workspace from a backup of this or any earlier release.

        Args:
            file: A file from ``db_backup``.

        Raises:
            InputError: If the workspace is not empty, or the backup is damaged.
        """
        backup.restore(self._context, path_of(file))
