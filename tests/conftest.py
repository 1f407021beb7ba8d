import json
import os
import sys
from dataclasses import dataclass

import neo4j
import pytest
from hypothesis import settings
from support import BENCHMARKS

from ontolace import Workspace
from ontolace.cli.main import main
from ontolace.cypher.server import LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The tests empty their database, so they must never find the developer's own.
for variable in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", "ONTOLACE_DEBUG"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    path = tmp_path_factory.mktemp("home")
    os.environ["ONTOLACE_HOME"] = str(path)
    with Workspace(path) as workspace:
        workspace.db_start()
        yield path
        workspace.db_stop()


@pytest.fixture(scope="session")
def driver(home):
    """A connection that may write, as a user's own would."""
    address = LocalServer(home / "neo4j").address()
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as opened:
        yield opened


@pytest.fixture
def workspace(home, driver):
    """An empty workspace on the one real server."""
    driver.execute_query("MATCH (n) WHERE NOT n:OntolaceSchema DETACH DELETE n")
    with Workspace(home) as opened:
        yield opened


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.status == 2, self.err
        assert "Traceback" not in self.err
        (line,) = (line for line in self.err.splitlines() if line.startswith("Error: "))
        return line


@pytest.fixture
def cli(workspace, monkeypatch, capsys, tmp_path):
    """Runs the program in this process, so that torch is imported only once."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ontolace", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def benchmarks():
    if not BENCHMARKS.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no benchmark data: set ONTOLACE_BENCHMARKS")
    return BENCHMARKS
