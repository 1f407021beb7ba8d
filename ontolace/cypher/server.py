"""The workspace's own Neo4j: a child JVM that outlives the command that started it."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from importlib import resources
from pathlib import Path
from warnings import warn

import psutil
from filelock import FileLock

from ontolace.cypher.address import Address
from ontolace.cypher.torn_log import cut_back
from ontolace.model.errors import DatabaseError, InputError, OntolaceWarning, one_line
from ontolace.model.progress import Tracker
from ontolace.system.files import lack_of_room, replacing
from ontolace.system.java import DETACHED, Jar, fetch_jars, java_program, read_lock

START_SECONDS = 180
STOP_SECONDS = 120
#: The bytes that every write leaves free on the disk, and that one node or edge may take in log and store.
RESERVE, ROW_BYTES = 8 << 20, 3 << 10

_SERVER = "org.neo4j.server.CommunityEntryPoint"
_LOOPBACK = "127.0.0.1"
_OPENS = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
_CONFIGURATION = """\
# Ontolace writes this file at every start.
server.bolt.listen_address={host}:{port}
server.bolt.advertised_address={host}:{port}
server.http.enabled=false
server.memory.pagecache.size=512m
dbms.usage_report.enabled=false
client.allow_telemetry=false
dbms.security.allow_csv_import_from_file_urls=false
internal.dbms.cypher_ip_blocklist=0.0.0.0/0,::/0
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
db.transaction.monitor.check.interval=500ms
"""
_RECOVERY = "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n"


class LocalServer:
    """The server is found by its command line, so there is no pid file that could go stale."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.password_file = home / "password"
        self._configuration = home / "conf" / "neo4j.conf"
        self._log = home / "logs" / "console.log"
        self._transactions = home / "data" / "transactions"
        self._lock = FileLock(home / "server.lock")

    def process(self) -> psutil.Process | None:
        """Find the server that was started on this path, or that runs in this folder since it was moved."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if _SERVER in process.cmdline() and any(self._ties(process)):
                    return process
        return None

    def _ties(self, process: psutil.Process) -> tuple[bool, bool]:
        try:
            return f"--home-dir={self._home}" in process.cmdline(), Path(
                process.cwd()
            ) == self._home.resolve()
        except psutil.Error:
            return False, False

    def lack_of_room(self, rows: int) -> str:
        return lack_of_room(self._home, RESERVE + ROW_BYTES * rows) if self._home.is_dir() else ""

    def address(self) -> Address | None:
        """Say where the server listens, or listened last."""
        port = self._port()
        if not port or not self.password_file.exists():
            return None
        return Address(f"bolt://{_LOOPBACK}:{port}", "neo4j", self.password_file.read_text().strip())

    def start(self, tracker: Tracker, recover: bool = False) -> Address:
        """Return once the server answers. Commands that call this at once share one server.

        With ``recover``, a transaction log that was torn is cut back, though the server could start.
        """
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock:
            process, address = self.process(), self.address()
            if (
                process
                and address
                and not recover
                and all(self._ties(process))
                and self._await_start(process)
            ):
                return address
            # A server whose folder was deleted or moved under it is of no use.
            self._stop(gently=not recover)
            if problem := self.lack_of_room(0):
                raise DatabaseError(problem)
            jars = fetch_jars(neo4j_jars(), "Neo4j", tracker)
            with tracker.stage("database", "Starting Neo4j"):
                self._set_password(jars)
                started = not recover and self._started(jars)
                if recover or (not started and self._seems_torn()):
                    started = self._recover(jars)
                if started and (address := self.address()):
                    return address
            causes = re.findall(
                r"(?m)^(?:Caused by|Error|.* ERROR|Terminating due to):? (.+)", self._output()
            )
            cause = one_line(causes[-1]) if causes else "it was stopped"
            raise DatabaseError(f"Neo4j did not start: {cause} (see {self._log})")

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
        with suppress(psutil.NoSuchProcess):
            is_safe = gently and all(self._ties(process)) and not self.lack_of_room(0)
            process.terminate() if is_safe else process.kill()
        deadline = time.monotonic() + STOP_SECONDS
        while _is_alive(process):
            if time.monotonic() > deadline:
                raise DatabaseError(f"Neo4j (process {process.pid}) did not stop within {STOP_SECONDS} s")
            time.sleep(0.05)

    def _started(self, jars: list[Path], recovering: bool = False) -> bool:
        # Another program may take the port between the check and the server's bind.
        for _ in range(3):
            self._configure(_RECOVERY * recovering)
            if self._await_start(self._launch(jars)):
                return True
            if "already in use" not in self._output():
                break
        return False

    def _seems_torn(self) -> bool:
        """A torn entry may claim any length, and so the server may run out of memory in reading it."""
        signs = "corrupt|transaction logs|recovery" + "|OutOfMemoryError" * (_heap_bytes() >= 1 << 29)
        return self._transactions.is_dir() and bool(re.search(signs, self._output(), re.IGNORECASE))

    def _recover(self, jars: list[Path]) -> bool:
        """Keep a copy of the transaction logs, cut them back, and start the server."""
        size = sum(file.stat().st_size for file in self._transactions.rglob("*"))
        if problem := lack_of_room(self._home, RESERVE + 2 * size):
            raise DatabaseError(problem)
        copy = self._home / "torn-logs" / time.strftime("%Y-%m-%d-%H%M%S")
        shutil.copytree(self._transactions, copy, dirs_exist_ok=True)
        cut_back(self._transactions / "neo4j")
        if not self._started(jars, recovering=True):
            return False
        warn(
            "The database's log was torn, as a full disk leaves it, and was cut back to its last whole "
            f"transaction. The log as it was is in {copy}. If a decision is missing, give `review --from` "
            f"its alignment's journal in {self._home.parent / 'decisions'}",
            OntolaceWarning,
            stacklevel=1,
        )
        return True

    def _await_start(self, process: psutil.Process) -> bool:
        """Wait for the server to come up, and return False if it ends first."""
        deadline = time.monotonic() + START_SECONDS
        while _is_alive(process):
            output = self._output()
            # The log line proves that it is our server behind the port.
            if re.search(r"(?m) Started\.$", output) and "shutdown initiated" not in output:
                return True
            if not self._log.exists():
                return False
            if time.monotonic() > deadline:
                raise DatabaseError(f"Neo4j did not come up within {START_SECONDS} s (see {self._log})")
            time.sleep(0.05)
        return False

    def _output(self) -> str:
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def _port(self) -> int:
        text = self._configuration.read_text() if self._configuration.exists() else ""
        found = re.search(r"listen_address=.*:(\d+)", text)
        return int(found[1]) if found else 0

    def _configure(self, more: str = "") -> None:
        """Keep the last port if it is free, so that the user's saved connections go on working."""
        with socket.socket() as probe:
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((_LOOPBACK, self._port()))
            except OSError:
                probe.bind((_LOOPBACK, 0))
            port = probe.getsockname()[1]
        self._configuration.parent.mkdir(exist_ok=True)
        with replacing(self._configuration) as scratch:
            scratch.write_text(_CONFIGURATION.format(host=_LOOPBACK, port=port) + more)

    def _set_password(self, jars: list[Path]) -> None:
        if self.password_file.exists():
            return
        if (self._home / "data" / "databases" / "system").exists():
            raise DatabaseError(f"The local database's password is lost: put {self.password_file} back")
        self._configure()
        with replacing(self.password_file) as scratch:
            scratch.chmod(0o600)
            scratch.write_text(secrets.token_hex(20) + "\n")
            # Read from a file, the password does not show in the list of processes.
            tool = ["org.neo4j.cli.AdminTool", "dbms", "set-initial-password", f"@{scratch.name}"]
            result = subprocess.run(
                [java_program(), *tool],
                env=self._environment(jars),
                cwd=self._home,
                capture_output=True,
                text=True,
            )
            if result.returncode:
                raise DatabaseError(f"Neo4j could not be set up: {one_line(result.stderr or result.stdout)}")

    def _launch(self, jars: list[Path]) -> psutil.Process:
        options = [
            "-Xms256m",
            f"-Xmx{_heap_bytes()}",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            *_OPENS,
        ]
        places = [f"--home-dir={self._home}", f"--config-dir={self._configuration.parent}"]
        self._log.parent.mkdir(exist_ok=True)
        with self._log.open("wb") as log:
            return psutil.Popen(
                [java_program(), *options, _SERVER, *places, "--console-mode"],
                env=self._environment(jars),
                cwd=self._home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **DETACHED,
            )

    def _environment(self, jars: list[Path]) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        return inherited | {
            "CLASSPATH": os.pathsep.join(map(str, jars)),
            "NEO4J_HOME": str(self._home),
            "NEO4J_CONF": str(self._configuration.parent),
        }


def neo4j_jars() -> list[Jar]:
    return read_lock(resources.files(__package__).joinpath("neo4j.lock").read_text())


def _heap_bytes() -> int:
    heap = os.environ.get("ONTOLACE_NEO4J_HEAP") or "2g"
    if not re.fullmatch(r"\d+[mMgG]", heap):
        raise InputError(f"ONTOLACE_NEO4J_HEAP is {heap!r}; give a size such as 4g or 1500m")
    return int(heap[:-1]) << (30 if heap[-1] in "gG" else 20)


def _is_alive(process: psutil.Process) -> bool:
    # A container may have no init process to reap a server that has ended.
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False
