"""How the workspace's own Neo4j is launched: its configuration, its password and its command line."""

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

from ontolace.core.errors import DatabaseError, InputError, one_line
from ontolace.core.files import replacing
from ontolace.core.java import DETACHED, Jar, java_program, read_lock
from ontolace.cypher.address import Address

MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"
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
# Else a stop ends with ten seconds of waiting, when the databases are closed already.
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
"""
_CUT_LOG = "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n"


class Launcher:
    def __init__(self, home: Path) -> None:
        self._home, self._configuration = home, home / "conf" / "neo4j.conf"
        self.password_file, self.log = home / "password", home / "logs" / "console.log"
        self._details = home / "logs" / "debug.log"

    def address(self) -> Address | None:
        """Say where the server listens, or listened last."""
        port = self._port()
        if not port or not self.password_file.exists():
            return None
        return Address(f"bolt://{_LOOPBACK}:{port}", "neo4j", self.password_file.read_text().strip())

    def output(self) -> str:
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def has_met_damage(self) -> bool:
        """Say whether the server could not read its transaction log, and is not allowed to cut that."""
        with suppress(FileNotFoundError):
            is_damaged = b"Fail to read transaction log" in self._details.read_bytes()
            return is_damaged and _CUT_LOG not in self._configuration.read_text()
        return False

    def _port(self) -> int:
        text = self._configuration.read_text() if self._configuration.exists() else ""
        found = re.search(r"listen_address=.*:(\d+)", text)
        return int(found[1]) if found else 0

    def configure(self, cuts_log: bool = False) -> None:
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
            scratch.write_text(_CONFIGURATION.format(host=_LOOPBACK, port=port) + _CUT_LOG * cuts_log)

    def set_password(self, jars: list[Path]) -> None:
        if self.password_file.exists():
            return
        if (self._home / "data" / "databases" / "system").exists():
            raise DatabaseError(f"The local database's password is lost: put {self.password_file} back")
        self.configure()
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

    def launch(self, jars: list[Path]) -> psutil.Process:
        options = [
            "-Xms256m",
            f"-Xmx{heap_bytes()}",
            "-XX:+UseSerialGC",
            # This collector never gives memory back, so one large transaction should not make it take much.
            "-XX:MaxNewSize=96m",
            "-XX:+ExitOnOutOfMemoryError",
            # To set these counters up, Java leaves its folder for a moment, and would be taken to have moved.
            "-XX:-UsePerfData",
            *_OPENS,
        ]
        places = [f"--home-dir={self._home}", f"--config-dir={self._configuration.parent}"]
        self.log.parent.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            self._details.replace(self._details.with_name("debug-before.log"))
        with self.log.open("wb") as log:
            process = psutil.Popen(
                [java_program(), *options, MAIN_CLASS, *places, "--console-mode"],
                env=self._environment(jars),
                cwd=self._home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **DETACHED,
            )
        # Until Java has threads, its launcher may replace itself, and for that moment has no command line.
        with suppress(psutil.Error):
            while process.poll() is None and process.num_threads() < 2:
                time.sleep(0.002)
        return process

    def _environment(self, jars: list[Path]) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        return inherited | {
            "CLASSPATH": os.pathsep.join(map(str, jars)),
            "NEO4J_HOME": str(self._home),
            "NEO4J_CONF": str(self._configuration.parent),
        }


def neo4j_jars() -> list[Jar]:
    return read_lock(resources.files(__package__).joinpath("neo4j.lock").read_text())


def heap_bytes() -> int:
    heap = os.environ.get("ONTOLACE_NEO4J_HEAP") or "2g"
    if not re.fullmatch(r"\d+[mMgG]", heap):
        raise InputError(f"ONTOLACE_NEO4J_HEAP is {heap!r}; give a size such as 4g or 1500m")
    return int(heap[:-1]) << (30 if heap[-1] in "gG" else 20)
