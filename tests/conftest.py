import json
import os
import shutil
import sys
from dataclasses import dataclass

import neo4j
import pytest
from hypothesis import settings
from support import BENCHMARKS

from ontolace import Workspace
from ontolace.cli.main import main
from ontolace.cypher.server import LocalServer
from ontolace.matcher import registry
from ontolace.storage.context import Context

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The tests empty their database, so they must never find the developer's own.
for variable in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", "ONTOLACE_DEBUG"):
    os.environ.pop(variable, None)
# Servers that hold so little, for so short a time, lose more to Java's optimising compiler than they gain.
os.environ["JDK_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1"
# If each worker took every core, their threads would spend the time waiting for each other.
if workers := int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 0)):
    os.environ["OMP_NUM_THREADS"] = str(max(1, (os.cpu_count() or 1) // workers))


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


@pytest.fixture(scope="session")
def loaded_models():
    """The pretrained models, which are loaded once for all tests."""
    return {}


@pytest.fixture(autouse=True)
def shared_models(monkeypatch, loaded_models):
    """All workspaces share the models that are in memory."""
    start = Context.__init__

    def sharing(context, *arguments, **options):
        start(context, *arguments, **options)
        context.loaded_models = loaded_models

    monkeypatch.setattr(Context, "__init__", sharing)


@pytest.fixture
def workspace(home, driver):
    """An empty workspace on the one real server."""
    driver.execute_query("MATCH (n) WHERE NOT n:OntolaceSchema DETACH DELETE n")
    (home / "settings.json").unlink(missing_ok=True)
    for folder in ("corrections", "replies"):
        shutil.rmtree(home / folder, ignore_errors=True)
    with Workspace(home) as opened:
        yield opened


@pytest.fixture
def register(tmp_path, monkeypatch):
    """Installs a package that has only entry points, such as ``name="module:object"``."""

    def install(package="mine", **methods):
        (folder := tmp_path / "site" / f"{package}-1.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        lines = (f"{name} = {value}\n" for name, value in methods.items())
        (folder / "entry_points.txt").write_text("[ontolace.methods]\n" + "".join(lines))
        monkeypatch.syspath_prepend(folder.parent)
        registry._registered.cache_clear()

    yield install
    registry._registered.cache_clear()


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
