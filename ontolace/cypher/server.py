"""The workspace's own Neo4j: a child JVM that outlives the command that started it."""

import re
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from ontolace.core.errors import DatabaseError, one_line
from ontolace.core.files import lack_of_room
from ontolace.core.java import fetch_jars
from ontolace.core.progress import Tracker
from ontolace.cypher.address import Address
from ontolace.cypher.connection import DatabaseFailed
from ontolace.cypher.launcher import MAIN_CLASS, Launcher, neo4j_jars

START_SECONDS = 180
STOP_SECONDS = 120
#: The bytes that every write leaves free on the disk, and that one node or edge may take in log and store.
RESERVE, ROW_BYTES = 8 << 20, 3 << 10

RECOVER = "Its transaction log may be damaged. Nothing was changed; run `ontolace db recover`"


class LocalServer:
    """The server is found by its command line, so there is no pid file that could go stale."""

    def __init__(self, home: Path) -> None:
        self._home, self._launcher = home, Launcher(home)
        self.password_file, self._log = self._launcher.password_file, self._launcher.log
        self._lock = FileLock(home / "server.lock")
        self._found: psutil.Process | None = None

    def process(self) -> psutil.Process | None:
        """Find the server that was started on this path, or that runs in this folder since it was moved."""
        # Each use of the store asks, and a walk through all processes takes longer than most statements.
        if not ((found := self._found) and found.is_running() and self._is_ours(found)):
            found = self._found = next(filter(self._is_ours, psutil.process_iter()), None)
        return found

    def _is_ours(self, process: psutil.Process) -> bool:
        try:
            return MAIN_CLASS in process.cmdline() and any(self._ties(process))
        except psutil.Error:
            return False

    def _ties(self, process: psutil.Process) -> tuple[bool, bool]:
        try:
            was_started_here = f"--home-dir={self._home}" in process.cmdline()
            return was_started_here, Path(process.cwd()) == self._home.resolve()
        except psutil.Error:
            return False, False

    def lack_of_room(self, rows: int) -> str:
        return lack_of_room(self._home, RESERVE + ROW_BYTES * rows) if self._home.is_dir() else ""

    def address(self) -> Address | None:
        """Say where the server listens, or listened last."""
        return self._launcher.address()

    def wake(self, tracker: Tracker) -> None:
        """Launch a server that has run before, so that it comes up while files are read.

        Nothing waits for it.
        """
        if not self.process() and not self.lack_of_room(0):
            # If this fails, `start` will too, and says why.
            with suppress(Timeout, OSError), self._lock.acquire(blocking=False):
                if not self.process():
                    self._launcher.configure()
                    self._launcher.launch(fetch_jars(neo4j_jars(), "Neo4j", tracker))

    def start(self, tracker: Tracker, cuts_log: bool = False) -> Address:
        """Return once the server answers. Commands that call this at once share one server.

        Neo4j refuses a damaged transaction log, unless it ``cuts_log`` there. That is only for a copy.
        """
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock:
            process, address = self.process(), self.address()
            if process and address and all(self._ties(process)):
                if self._is_up():
                    return address
                with tracker.stage("database", "Starting Neo4j"):
                    if self._await_start(process):
                        return address
            # A server whose folder was deleted or moved under it is of no use.
            self._stop()
            if problem := self.lack_of_room(0):
                raise DatabaseError(problem)
            jars = fetch_jars(neo4j_jars(), "Neo4j", tracker)
            with tracker.stage("database", "Starting Neo4j"):
                self._launcher.set_password(jars)
                if self._started(jars, cuts_log) and (address := self.address()):
                    return address
            causes = re.findall(
                r"(?m)^(?:Caused by|Error|.* ERROR|Terminating due to):? (.+)", self._launcher.output()
            )
            cause = one_line(causes[-1]) if causes else "it was stopped"
            problem = f"Neo4j did not start: {cause} (see {self._log})"
            # A damaged entry in the log may claim any length.
            if "OutOfMemoryError" in self._launcher.output():
                raise DatabaseFailed(f"{problem}. Raise ONTOLACE_NEO4J_HEAP if that is small. {RECOVER}")
            raise DatabaseError(problem)

    def stop(self, gently: bool = True) -> None:
        """A kill loses nothing that was committed, whereas a failed server's clean stop damages its log."""
        if self.process():
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._lock:
                self._stop(gently)

    def _stop(self, gently: bool = True) -> None:
        process = self.process()
        if process is None:
            return
        is_safe = gently and all(self._ties(process)) and not self.lack_of_room(0)
        _end(process, is_safe)

    def _started(self, jars: list[Path], cuts_log: bool) -> bool:
        # Another program may take the port between the check and the server's bind.
        for _ in range(3):
            self._launcher.configure(cuts_log)
            if self._await_start(self._launcher.launch(jars)):
                return True
            if "already in use" not in self._launcher.output():
                break
        return False

    def _is_up(self) -> bool:
        """The log line proves that it is our server behind the port."""
        output = self._launcher.output()
        return bool(re.search(r"(?m) Started\.$", output)) and "shutdown initiated" not in output

    def _await_start(self, process: psutil.Process) -> bool:
        """Wait for the server to come up, and return False if it ends first."""
        deadline = time.monotonic() + START_SECONDS
        while _is_alive(process):
            if self._is_up():
                return True
            if self._launcher.has_met_damage():
                # Neo4j would take a minute and a half more to give up.
                self._stop(gently=False)
                raise DatabaseFailed(f"Neo4j cannot open its database. {RECOVER}")
            if not self._log.exists():
                return False
            if time.monotonic() > deadline:
                raise DatabaseError(f"Neo4j did not come up within {START_SECONDS} s (see {self._log})")
            time.sleep(0.05)
        return False


def kill(process: psutil.Process | None) -> None:
    """End one server at once, if it still runs, and never one that has been started since."""
    if process:
        _end(process, gently=False)


def _end(process: psutil.Process, gently: bool) -> None:
    with suppress(psutil.NoSuchProcess):
        process.terminate() if gently else process.kill()
    deadline = time.monotonic() + STOP_SECONDS
    while _is_alive(process):
        if time.monotonic() > deadline:
            raise DatabaseError(f"Neo4j (process {process.pid}) did not stop within {STOP_SECONDS} s")
        time.sleep(0.05)


def _is_alive(process: psutil.Process) -> bool:
    # A container may have no init process to reap a server that has ended.
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False
