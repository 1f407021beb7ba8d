"""The workspace's own Neo4j: a child JVM that outlives the command that started it."""

import os
import re
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from importlib import resources
from pathlib import Path

import psutil
from filelock import FileLock

from ontolace.cypher.address import Address
from ontolace.model.errors import DatabaseError, InputError, one_line
from ontolace.model.progress import Tracker
from ontolace.system.files import replacing
from ontolace.system.java import fetch_jars, java_program, read_lock

START_SECONDS = 180
STOP_SECONDS = 120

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


class LocalServer:
    """The server is found by its command line, so there is no pid file that could go stale."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.password_file = home / "password"
        self._configuration = home / "conf" / "neo4j.conf"
        self._log = home / "logs" / "console.log"
        self._lock = FileLock(home / "server.lock")

    def process(self) -> psutil.Process | None:
        marks = {_SERVER, f"--home-dir={self._home}"}
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if marks <= set(process.cmdline()):
                    return process
        return None

    def address(self) -> Address | None:
        """Where the server listens, or listened last."""
        port = self._port()
        if not port or not self.password_file.exists():
            return None
        return Address(f"bolt://{_LOOPBACK}:{port}", "neo4j", self.password_file.read_text().strip())

    def start(self, tracker: Tracker) -> Address:
        """Return once the server answers. Commands that call this at once share one server."""
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock:
            process, address = self.process(), self.address()
            if process and address and self._await_start(process):
                return address
            # A server whose folder was deleted under it is of no use.
            self._stop()
            lock = resources.files(__package__).joinpath("neo4j.lock").read_text()
            jars = fetch_jars(read_lock(lock), "Neo4j", tracker)
            with tracker.stage("database", "Starting Neo4j"):
                self._set_password(jars)
                # Another program may take the port between the check and the server's bind.
                for _ in range(3):
                    self._configure()
                    if self._await_start(self._launch(jars)) and (address := self.address()):
                        return address
                    if "already in use" not in self._output():
                        break
            causes = re.findall(r"(?m)^(?:Caused by|Error|.* ERROR):? (.+)", self._output()) or [
                "it was stopped"
            ]
            raise DatabaseError(f"Neo4j did not start: {one_line(causes[-1])} (see {self._log})")

    def stop(self) -> None:
        if self.process():
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._lock:
                self._stop()

    def _stop(self) -> None:
        process = self.process()
        if process is None:
            return
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        while _is_alive(process):
            if time.monotonic() > deadline:
                raise DatabaseError(f"Neo4j (process {process.pid}) did not stop within {STOP_SECONDS} s")
            time.sleep(0.05)

    def _await_start(self, process: psutil.Process) -> bool:
        """False if the process ended first."""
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

    def _configure(self) -> None:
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
            scratch.write_text(_CONFIGURATION.format(host=_LOOPBACK, port=port))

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
        heap = os.environ.get("ONTOLACE_NEO4J_HEAP") or "2g"
        if not re.fullmatch(r"\d+[mMgG]", heap):
            raise InputError(f"ONTOLACE_NEO4J_HEAP is {heap!r}; give a size such as 4g or 1500m")
        options = ["-Xms256m", f"-Xmx{heap}", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", *_OPENS]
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
                start_new_session=True,
            )

    def _environment(self, jars: list[Path]) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        return inherited | {
            "CLASSPATH": os.pathsep.join(map(str, jars)),
            "NEO4J_HOME": str(self._home),
            "NEO4J_CONF": str(self._configuration.parent),
        }


def _is_alive(process: psutil.Process) -> bool:
    # A container may have no init process to reap a server that has ended.
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False
