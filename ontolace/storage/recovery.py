"""Recovers the local database from a damaged transaction log. It works on a copy, and only on request."""

import shutil
import time
from contextlib import closing, suppress
from pathlib import Path

from ontolace.core.errors import DatabaseError, InputError
from ontolace.core.files import lack_of_room
from ontolace.core.progress import Tracker
from ontolace.cypher.connection import Connection, DatabaseFailed
from ontolace.cypher.server import RESERVE, LocalServer
from ontolace.storage.context import Context
from ontolace.storage.database import Store
from ontolace.storage.home import Home
from ontolace.storage.journal import read_journal
from ontolace.storage.results import RecoveryResult

#: The search for the longest part of a log that Neo4j can read ends at this many bytes.
_STEP = 256


def recover(context: Context) -> RecoveryResult:
    """Replace a database that does not open by what can be read of it, and add the journals' decisions."""
    home, tracker, damaged = context.home, context.tracker(), None
    if context.database.status().external:
        raise InputError("NEO4J_URI selects an external server, which Ontolace does not recover")
    try:
        context.store()
    except DatabaseFailed:
        context.database.close()
        folder, copy = home.path / "neo4j", home.path / "neo4j-recovering"
        LocalServer(folder).stop(gently=False)
        with home.writing():
            _recover_copy(folder, copy, tracker)
            damaged = folder.rename(home.path / time.strftime("neo4j-damaged-%Y-%m-%d-%H%M%S"))
            copy.rename(folder)
    store = context.store()
    restored, missing = _restore_decisions(store, home)
    runs = tuple(f"{run.alignment}@{run.number}" for run in store.alignments.runs() if run.current)
    return RecoveryResult(
        damaged, runs, restored, (*missing, *(_unused_files(store, home) if damaged else ()))
    )


def _recover_copy(folder: Path, copy: Path, tracker: Tracker) -> None:
    """Leave a copy that opens. Neo4j cuts its log at the damage, unless reading that makes it crash."""
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    if problem := lack_of_room(folder, RESERVE + 2 * size):
        raise DatabaseError(problem)
    if _opens(folder, copy, None, tracker):
        return
    sound, unsound = 0, _last_log(folder).stat().st_size
    while unsound - sound > _STEP:
        middle = (sound + unsound) // 2
        sound, unsound = (middle, unsound) if _opens(folder, copy, middle, tracker) else (sound, middle)
    if not (sound and _opens(folder, copy, sound, tracker)):
        shutil.rmtree(copy)
        raise DatabaseError(
            f"No part of the database in {folder} can be read, and it was left as it is. In a new "
            "workspace, restore a backup or match again, and then give `review --from` each journal in "
            f"{folder.parent / 'decisions'}"
        )


def _opens(folder: Path, copy: Path, length: int | None, tracker: Tracker) -> bool:
    """Copy a server's folder, with its last log whole or of some ``length``, and say whether that opens."""
    (server := LocalServer(copy)).stop(gently=False)
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(folder, copy)
    if length is not None:
        with _last_log(copy).open("rb+") as log:
            log.truncate(length)
    is_open = False
    try:
        with suppress(DatabaseError), closing(Connection(server.start(tracker, cuts_log=True))) as connection:
            is_open = bool(connection.read("read_format"))
    finally:
        server.stop(gently=is_open)
    return is_open


def _last_log(folder: Path) -> Path:
    logs = (folder / "data" / "transactions" / "neo4j").glob("neostore.transaction.db.*")
    if not (last := max(logs, key=lambda log: int(log.suffix[1:]), default=None)):
        raise DatabaseError(f"The database in {folder} has no transaction log. Restore a backup")
    return last


def _restore_decisions(store: Store, home: Home) -> tuple[int, list[str]]:
    """Add the decisions that only a journal has, count them, and say what they show to be missing."""
    runs = {home.journal_file(run.alignment): run for run in store.alignments.runs() if run.current}
    restored, missing = 0, []
    for path in sorted(file for file in home.path.glob("decisions/*.jsonl") if ".removed-" not in file.name):
        decisions = (read_journal(path) or ([], 0))[0]
        if run := runs.get(path):
            held = {decision.id for decision in store.alignments.decisions(run.alignment)}
            store.alignments.decide(run.alignment, lacking := [d for d in decisions if d.id not in held])
            restored += len(lacking)
            if (latest := max((d.run for d in lacking), default=0)) > run.number:
                missing.append(f"{run.alignment} had reached run {latest}, and is now at run {run.number}")
        elif decisions:
            missing.append(f"The alignment of {path}. Match again, and then give that to `review --from`")
    return restored, missing


def _unused_files(store: Store, home: Home) -> list[str]:
    """A version or a run that is lost leaves its file behind."""
    used = {version.sha256 for version in store.ontologies.versions()}
    used |= {run.learnt for run in store.alignments.runs()}
    kinds = {"files/*": "The version that was read from", "models/*.json.gz": "The run that trained"}
    return [
        f"{what} {path}, of {time.strftime('%Y-%m-%d %H:%M', time.localtime(path.stat().st_mtime))}"
        for pattern, what in kinds.items()
        for path in sorted(home.path.glob(pattern))
        if path.name not in used and not path.name.startswith(".")
    ]
