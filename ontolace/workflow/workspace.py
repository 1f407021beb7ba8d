"""The Python interface: the command line's verbs on one object."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ontolace.cypher.query import QueryResult, run_query
from ontolace.evaluate.metrics import Evaluation, evaluate, seems_reversed
from ontolace.exchange.formats import check_output, read_mappings, write_mappings
from ontolace.model.errors import InputError
from ontolace.model.mapping import Mapping, MappingSet
from ontolace.model.ontology import Ontology, Version
from ontolace.model.progress import Listener, Tracker
from ontolace.model.run import Run
from ontolace.workflow import removal
from ontolace.workflow.database import Database, DatabaseStatus, Store
from ontolace.workflow.home import Home
from ontolace.workflow.inputs import Incoming, IngestResult, OntologyInput, is_name, receive, versions_of
from ontolace.workflow.names import check_name, find_run, find_version
from ontolace.workflow.results import MatchResult
from ontolace.workflow.settings import Settings

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Inventory:
    versions: tuple[Version, ...]
    runs: tuple[Run, ...]


class Workspace:
    """A folder with its Neo4j. Nothing is started or created until a method needs it.

    ``home`` defaults to ``ONTOLACE_HOME``, then to the user's data folder. ``progress`` is called with
    a ``ProgressEvent`` as work advances.
    """

    def __init__(self, home: File | None = None, *, progress: Listener | None = None) -> None:
        self._home, self._progress = Home(home), progress
        self._database = Database(self._home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server keeps running until ``db_stop``."""
        self._database.close()

    def match(
        self,
        source: OntologyInput,
        target: OntologyInput,
        *,
        output: File | None = None,
        name: str | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> MatchResult:
        """Align two ontologies as a new run of the alignment ``name``. ``overrides`` are single settings."""
        chosen = (settings or Settings()).overridden(**overrides)
        check_name(name)
        path = _output(output, source, target) if output is not None else None
        tracker = Tracker(self._progress)
        store, (one, other) = self._versions(tracker, source, target)
        name = name or f"{one.ontology}-{other.ontology}"
        _check_ontologies(name, one, other, store)
        with tracker.stage("load", "Loading PyTorch"):
            from ontolace.workflow.match import run_match
        result = run_match(name, one, other, chosen, store, self._home, tracker)
        if path:
            with tracker.stage("write", f"Writing {path.name}"):
                self.export(name, path, run=result.run)
        return replace(result, output=path)

    def ingest(self, file: OntologyInput, *, name: str | None = None) -> IngestResult:
        """Store a version of an ontology, unless the same content is stored already."""
        check_name(name)
        tracker = Tracker(self._progress)
        with _scratch() as folder:
            incoming = Incoming(file, folder / "0", self._home, tracker)
            version, new = incoming.store(self._database.open(tracker), name)
        return IngestResult(
            version.ontology, version.number, version.classes, version.properties, new, version.warnings
        )

    def show(self, ontology: str) -> tuple[Version, Ontology]:
        """A stored version, ``NAME`` or ``NAME@VERSION``, and its classes and properties."""
        store = self._store()
        version = find_version(store.ontologies.versions(), ontology)
        return version, store.ontologies.load(version)

    def list(self) -> Inventory:
        """Every version of every ontology, and every run of every alignment."""
        store = self._store()
        return Inventory(tuple(store.ontologies.versions()), tuple(store.alignments.runs()))

    def remove(self, name: str, *, kind: removal.Kind | None = None) -> removal.Kind:
        """Delete an alignment, an ontology or one version, and say which kind it was."""
        return removal.remove(name, kind, self._store(), self._home)

    def mappings(self, alignment: str, *, run: int | None = None) -> tuple[Mapping, ...]:
        """The mappings of an alignment's current run, or of a numbered one."""
        return self._mapping_set(alignment, run).mappings

    def export(self, alignment: str, output: File, *, run: int | None = None) -> int:
        """Write an alignment in the format that the file's name picks, and count its mappings."""
        path = _output(output)
        found = self._mapping_set(alignment, run)
        write_mappings(found, path)
        return len(found.mappings)

    def evaluate(self, mappings: File, reference: File) -> Evaluation:
        """Score a mapping file, or an alignment by its name, against a reference file."""
        expected = read_mappings(Path(reference).expanduser())
        found = (
            self._mapping_set(str(mappings))
            if is_name(mappings)
            else read_mappings(Path(mappings).expanduser())
        )
        scores = evaluate(found.mappings, expected.mappings)
        if not scores.expected:
            raise InputError(f"{reference}: the reference holds no mappings to score against")
        warnings = [*found.warnings, *expected.warnings]
        if seems_reversed(found.mappings, expected.mappings):
            warnings.append(
                f"{reference} seems to be the other way round: its subjects are the mappings' objects"
            )
        return replace(scores, warnings=tuple(warnings))

    def query(
        self,
        cypher: str,
        parameters: dict[str, Any] | None = None,
        *,
        limit: int = 10_000,
        timeout: float = 30,
    ) -> QueryResult:
        """Run Cypher that only reads, for at most ``limit`` rows and ``timeout`` seconds."""
        if limit < 1 or not 0 < timeout <= 86_400:
            raise InputError("The limit must be at least 1 row, and the timeout between 0 and 86,400 seconds")
        return run_query(self._store().connection, cypher, parameters or {}, limit, timeout)

    def db_start(self) -> DatabaseStatus:
        """Start the local Neo4j, or check that the external one answers."""
        self._store()
        return self.db_status()

    def db_stop(self) -> DatabaseStatus:
        self._database.stop()
        return self.db_status()

    def db_status(self) -> DatabaseStatus:
        return self._database.status()

    def _store(self) -> Store:
        return self._database.open(Tracker(self._progress))

    def _versions(self, tracker: Tracker, *ontologies: OntologyInput) -> tuple[Store, tuple[Version, ...]]:
        """Every file is read before any is stored."""
        with _scratch() as folder:
            inputs = [
                receive(given, folder / str(n), self._home, tracker) for n, given in enumerate(ontologies)
            ]
            store = self._database.open(tracker)
            return store, tuple(versions_of(inputs, store))

    def _mapping_set(self, alignment: str, number: int | None = None) -> MappingSet:
        store = self._store()
        run, versions = find_run(store.alignments.runs(), alignment, number), store.ontologies.versions()
        source, target = find_version(versions, run.source), find_version(versions, run.target)
        return MappingSet(
            tuple(store.alignments.mappings(run)),
            name=alignment,
            source_iri=source.iri,
            target_iri=target.iri,
            prefixes=(*target.prefixes.items(), *source.prefixes.items()),
            date=run.finished_at[:10],
        )


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ontolace-") as folder:
        yield Path(folder)


def _output(output: File, *inputs: object) -> Path:
    path = Path(output).expanduser()
    check_output(
        path, *(Path(given).expanduser() for given in inputs if isinstance(given, str | os.PathLike))
    )
    return path


def _check_ontologies(name: str, source: Version, target: Version, store: Store) -> None:
    """An alignment stays with its two ontologies, so that a reused name cannot bury another one."""
    for run in store.alignments.runs():
        ontologies = [version.rpartition("@")[0] for version in (run.source, run.target)]
        if run.alignment == name and ontologies != [source.ontology, target.ontology]:
            raise InputError(
                f"The alignment {name} is of {' and '.join(ontologies)}: remove it, or give another --name"
            )
