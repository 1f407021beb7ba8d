import hashlib
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import KITCHEN, SHOP, classes, turtle

from ontolace import DatabaseError, Decision, InputError, OntolaceError, Verdict, Workspace
from ontolace.core.java import Jar, fetch_jars
from ontolace.core.progress import Tracker
from ontolace.cypher import launcher


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    """Another server, started by two commands at once. Its folder has a space in its name."""
    home = tmp_path_factory.mktemp("second") / "my workspace"
    command = [sys.executable, "-m", "ontolace", "db", "start", "--json"]
    environment = os.environ | {"ONTOLACE_HOME": str(home)}
    starters = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    with Workspace(home) as workspace:
        try:
            yield workspace, [json.loads(starter.communicate()[0]) for starter in starters]
        finally:
            workspace.db_stop()


def test_two_commands_share_one_private_server(second):
    _, (one, other) = second
    assert one == other
    assert one["running"]
    assert os.stat(one["password_file"]).st_mode & 0o077 == 0  # noqa: PTH116
    listening = [c.laddr.ip for c in psutil.Process(one["pid"]).net_connections() if c.status == "LISTEN"]
    assert [ip.removeprefix("::ffff:") for ip in listening] == ["127.0.0.1"]


def test_neo4j_uri_selects_an_external_server(second, tmp_path, monkeypatch):
    status = second[0].db_start()
    monkeypatch.setenv("NEO4J_URI", status.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong")
    with pytest.raises(DatabaseError, match="NEO4J_PASSWORD"):
        Workspace(tmp_path).list()
    with open(status.password_file) as file:  # noqa: PTH123
        monkeypatch.setenv("NEO4J_PASSWORD", file.read().strip())
    with Workspace(tmp_path) as client:
        result = client.match(KITCHEN, SHOP)
        assert client.db_status().external
    assert not (tmp_path / "neo4j").exists()
    assert second[0].mappings(result.alignment) == result.mappings


def last_log(home):
    return max(Path(home, "neo4j/data/transactions/neo4j").glob("neostore*"))


def until_stopped(workspace):
    while workspace.db_status().running:
        time.sleep(0.1)


def cut_short(workspace, folder):
    """Let the server's disk fill in the middle of a commit."""
    status = workspace.db_status()
    process, size = psutil.Process(status.pid), last_log(status.home).stat().st_size
    process.rlimit(psutil.RLIMIT_FSIZE, (size + 700_000, psutil.RLIM_INFINITY))
    with pytest.raises(DatabaseError, match="disk may have been full"):
        workspace.ingest(turtle(folder, "a", classes(*(f"Part{n}" for n in range(4000)))))


def test_a_write_that_the_disk_cuts_short_loses_nothing(second, tmp_path):
    workspace = second[0]
    first = workspace.match(KITCHEN, SHOP, method="string").mappings[0]
    workspace.review("kitchen-shop", [Decision(*first.pair, Verdict.ACCEPT)])
    before = workspace.list(), workspace.decisions("kitchen-shop")
    cut_short(workspace, tmp_path)
    # No failed server is left for the machine's shutdown to stop, which would tear its log.
    assert not workspace.db_status().running
    assert (workspace.list(), workspace.decisions("kitchen-shop")) == before
    assert workspace.ingest(turtle(tmp_path, "b", classes("Leaf"))).new


def test_no_start_cuts_a_damaged_log_and_recovery_works_on_a_copy(second, tmp_path):
    workspace, home = second[0], second[0].db_start().home
    first = workspace.match(KITCHEN, SHOP, method="string").mappings[0]
    sizes = []
    for number in range(5):
        sizes.append(last_log(home).stat().st_size)
        workspace.review("kitchen-shop", [Decision(*first.pair, Verdict.ACCEPT)], reviewer=f"r{number}")
    lost = turtle(tmp_path, "late", classes("Late"))
    workspace.ingest(lost)
    before = workspace.decisions("kitchen-shop")
    psutil.Process(workspace.db_status().pid).kill()
    until_stopped(workspace)
    content = bytearray(last_log(home).read_bytes())
    content[(sizes[2] + sizes[3]) // 2] ^= 1
    last_log(home).write_bytes(content)

    with pytest.raises(DatabaseError, match="db recover"):
        workspace.list()
    assert last_log(home).read_bytes() == content
    result = workspace.db_recover()
    assert max(result.damaged.glob("data/transactions/neo4j/neostore*")).read_bytes() == content
    assert (workspace.decisions("kitchen-shop"), result.restored) == (before, 3)
    assert hashlib.sha256(lost.read_bytes()).hexdigest() in " ".join(result.missing)
    assert workspace.db_recover().damaged is None


def test_a_workspace_that_is_moved_while_it_runs_opens_at_its_new_place(second):
    workspace = second[0]
    before, home = workspace.list(), Path(workspace.db_status().home)
    home.rename(moved := home.with_name("moved"))
    with Workspace(moved) as there:
        try:
            assert there.db_status().running
            assert there.list() == before
        finally:
            assert not there.db_stop().running
    assert not home.exists()
    moved.rename(home)


@pytest.mark.parametrize("listens", [False, True], ids=["down", "hanging"])
def test_an_external_server_that_does_not_answer_is_named(tmp_path, monkeypatch, capfd, listens):
    monkeypatch.setattr("ontolace.cypher.connection.CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        monkeypatch.setenv("NEO4J_URI", uri := f"bolt://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(DatabaseError, match=f"{uri} cannot be reached: it is not running, has stopped"):
            Workspace(tmp_path).list()
    assert not capfd.readouterr().err


def once_free(port):
    """Listen on a killed server's port. The system closes that some time after the process has gone."""
    for _ in range(600):
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
        time.sleep(0.1)
    raise TimeoutError(port)


def test_a_killed_server_starts_again_on_another_port_and_can_be_read_only(second, tmp_path, monkeypatch):
    workspace = second[0]
    mappings = workspace.match(KITCHEN, SHOP).mappings
    monkeypatch.setattr(
        launcher, "_CONFIGURATION", launcher._CONFIGURATION + "server.databases.default_to_read_only=true\n"
    )
    before = workspace.db_status()
    process = psutil.Process(before.pid)
    process.kill()
    with once_free(int(before.uri.rpartition(":")[2])):
        assert not workspace.db_status().running
        # The server is on its way up while a file is read, and is then found by the next command.
        (bad := tmp_path / "bad.owl").write_text("no ontology")
        with pytest.raises(InputError, match="not an ontology"):
            workspace.ingest(bad)
        assert (woken := workspace.db_status()).running
        assert workspace.show("kitchen")[0].number == 1
    assert workspace.db_status().pid == woken.pid
    assert workspace.db_status().uri != before.uri
    assert (
        workspace.list().runs[-1].mappings
        == workspace.export("kitchen-shop", tmp_path / "out.rdf")
        == len(mappings)
    )
    assert workspace.queue("kitchen-shop")
    with pytest.raises(DatabaseError, match=r"(?i)read.only"):
        workspace.remove("kitchen-shop")
    assert not workspace.db_stop().running


def test_no_server_is_launched_on_a_workspace_of_a_later_format(tmp_path):
    (tmp_path / "neo4j/conf").mkdir(parents=True)
    files = {
        "format": "99",
        "neo4j/password": "secret",
        "neo4j/conf/neo4j.conf": "listen_address=127.0.0.1:1",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with Workspace(tmp_path) as later:
        with pytest.raises(InputError, match="upgrade Ontolace"):
            later.ingest(KITCHEN)
        assert not later.db_status().running
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_jar_with_another_sum_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "a.jar").write_bytes(b"damaged")
    monkeypatch.setenv("ONTOLACE_JARS", str(tmp_path))
    with pytest.raises(OntolaceError, match=r"missing or damaged, a\.jar"):
        fetch_jars([Jar("0" * 64, "x/a.jar")], "Neo4j", Tracker())
