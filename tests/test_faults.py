import errno
import hashlib
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from blows import Drill
from support import KITCHEN, SHOP

from ontolace import Decision, OntolaceError, Verdict, Workspace
from ontolace.core.java import Jar, fetch_jars
from ontolace.core.progress import Tracker


def test_killed_commands_lose_nothing(workspace, tmp_path):
    """test_server.py kills the server, and benchmarks/faults.py does so in the middle of commands."""
    blows = ("ingest", "kill"), ("review", "kill"), ("update", "interrupt")
    drill, generator = Drill(workspace, tmp_path), random.Random(0)
    assert any([drill.strike(verb, blow, generator) for verb, blow in blows])  # noqa: C419
    drill.recover()


def test_a_full_disk_leaves_the_last_file(workspace, tmp_path, monkeypatch):
    workspace.match(KITCHEN, SHOP, output=(file := tmp_path / "out.rdf"), repair="horn")
    before = file.read_bytes()

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OntolaceError, match=r"out\.rdf: cannot be written: No space"):
        workspace.export("kitchen-shop", file, min_score=0.99)
    assert file.read_bytes() == before
    assert list(tmp_path.iterdir()) == [file]


def test_two_matches_and_a_review_of_one_alignment_all_count(workspace, home):
    first = workspace.match(KITCHEN, SHOP, repair="horn").mappings

    def work(number):
        with Workspace(home) as own:
            if number < 2:
                return own.match(KITCHEN, SHOP, method="string", repair="horn").run
            return [own.review("kitchen-shop", [Decision(*m.pair, Verdict.REJECT)]) for m in first]

    with ThreadPoolExecutor(3) as pool:
        assert sorted(list(pool.map(work, range(3)))[:2]) == [2, 3]
    assert len(workspace.decisions("kitchen-shop")) == len(first)
    assert {m.pair for m in first}.isdisjoint(m.pair for m in workspace.mappings("kitchen-shop"))


def test_a_reader_waits_for_a_commit_under_way(workspace, driver):
    with ThreadPoolExecutor(1) as pool, driver.session() as session, session.begin_transaction() as half:
        half.run("MATCH (schema:OntolaceSchema) SET schema.written_at = datetime()").consume()
        listing = pool.submit(workspace.list)
        waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
        while not driver.execute_query(waiting).records:
            assert not listing.done()
    assert listing.result().versions == ()


def test_an_interrupted_download_leaves_nothing_and_the_next_works(tmp_path, monkeypatch):
    content, lengths = b"jar" * 100, [300, 100]

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: lengths.pop()])

    jars = [Jar(hashlib.sha256(content).hexdigest(), "x/a.jar")]
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ONTOLACE_JARS", raising=False)
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        monkeypatch.setenv("ONTOLACE_MAVEN_MIRROR", f"http://user:secret@127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(OntolaceError, match=r"Could not download a\.jar") as failure:
            fetch_jars(jars, "Neo4j", Tracker())
        assert "secret" not in str(failure.value)
        assert not list((tmp_path / "jars").iterdir())
        assert fetch_jars(jars, "Neo4j", Tracker())[0].read_bytes() == content
        server.shutdown()
