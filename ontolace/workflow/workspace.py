"""The Python interface: the command line's verbs on one object."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ontolace.cypher.query import QueryResult, run_query
from ontolace.evaluate.metrics import Evaluation, evaluate, seems_reversed
from ontolace.exchange.formats import check_output, read_mappings, write_mappings
from ontolace.model.errors import InputError
from ontolace.model.files import scratch_folder
from ontolace.model.mapping import Candidate, Mapping, MappingSet
from ontolace.model.ontology import Ontology, Version
from ontolace.model.progress import Listener, Tracker
from ontolace.model.run import Run
from ontolace.repair.logmap import check_jar
from ontolace.workflow import removal
from ontolace.workflow.database import Database, DatabaseStatus, Store
from ontolace.workflow.explanation import explain
from ontolace.workflow.home import Home
from ontolace.workflow.inputs import (
    Incoming,
    IngestResult,
    Loaded,
    OntologyInput,
    is_name,
    receiving,
    versions_of,
)
from ontolace.workflow.names import check_alignment, check_name, find_run, find_version
from ontolace.workflow.placing import MappingFile
from ontolace.workflow.results import CheckResult, ImportResult, MatchResult, RepairResult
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
        known: File | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> MatchResult:
        """Align two ontologies as a new run of the alignment ``name``. ``overrides`` are single settings."""
        chosen, tracker = _settings(settings, overrides), Tracker(self._progress)
        path = _output(output, source, target, known) if output is not None else None
        given = MappingFile.read(known) if known is not None else None
        store, name, (one, other) = self._alignment(name, source, target, tracker)
        with tracker.stage("load", "Loading PyTorch"):
            from ontolace.workflow.match import run_match
        result = run_match(name, one, other, given, chosen, store, self._home, tracker)
        if path:
            with tracker.stage("write", f"Writing {path.name}"):
                self.export(name, path, run=result.run)
        return replace(result, output=path)

    def check(
        self,
        source: OntologyInput,
        target: OntologyInput,
        mappings: File,
        *,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> CheckResult:
        """Ask a reasoner about the two ontologies merged by a mapping file. Nothing is stored."""
        chosen, tracker, file = (
            _settings(settings, overrides),
            Tracker(self._progress),
            MappingFile.read(mappings),
        )
        from ontolace.workflow.foreign import check_file

        with self._loaded(source, target, tracker) as sides:
            return check_file(sides, file, chosen, tracker)

    def repair(
        self,
        source: OntologyInput,
        target: OntologyInput,
        mappings: File,
        *,
        output: File | None = None,
        known: File | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> RepairResult:
        """Make a mapping file coherent, sparing the ``known`` mappings. Nothing is stored."""
        chosen, tracker = _settings(settings, overrides), Tracker(self._progress)
        path = _output(output, source, target, mappings, known) if output is not None else None
        file, given = MappingFile.read(mappings), MappingFile.read(known) if known is not None else None
        from ontolace.workflow.foreign import repair_file

        with self._loaded(source, target, tracker) as sides:
            return repair_file(sides, file, given, path, chosen, tracker)

    def import_mappings(
        self,
        source: OntologyInput,
        target: OntologyInput,
        mappings: File,
        *,
        name: str | None = None,
        repair: str = "none",
    ) -> ImportResult:
        """Store a mapping file as a new run of the alignment ``name``."""
        chosen, tracker, file = Settings(repair=repair), Tracker(self._progress), MappingFile.read(mappings)
        from ontolace.workflow.foreign import import_file

        store, name, versions = self._alignment(name, source, target, tracker)
        one, other = (Loaded.from_store(version, store, self._home) for version in versions)
        return import_file(name, versions, (one, other), file, chosen, store, tracker)

    def explain(self, alignment: str, subject: str, object: str | None = None) -> tuple[Candidate, ...]:
        """What became of the pairs of one entity, or of one pair. Name each by IRI, CURIE or label."""
        store = self._store()
        run = find_run(store.alignments.runs(), alignment)
        return tuple(explain(run, _versions_of(run, store), subject, object, store))

    def ingest(self, file: OntologyInput, *, name: str | None = None) -> IngestResult:
        """Store a version of an ontology, unless the same content is stored already."""
        check_name(name)
        tracker = Tracker(self._progress)
        with scratch_folder() as folder:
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

    def _alignment(
        self, name: str | None, source: OntologyInput, target: OntologyInput, tracker: Tracker
    ) -> tuple[Store, str, tuple[Version, Version]]:
        """The name and the versions for a new run. Both files are read before either is stored."""
        check_name(name)
        with receiving((source, target), self._home, tracker) as inputs:
            store = self._database.open(tracker)
            one, other = versions_of(inputs, store)
        name = name or f"{one.ontology}-{other.ontology}"
        check_alignment(name, one, other, store.alignments.runs())
        return store, name, (one, other)

    @contextmanager
    def _loaded(
        self, source: OntologyInput, target: OntologyInput, tracker: Tracker
    ) -> Iterator[tuple[Loaded, Loaded]]:
        """Files are only read, so that they need no database."""

        def load(given: Incoming | str) -> Loaded:
            if isinstance(given, Incoming):
                return given.loaded()
            store = self._database.open(tracker)
            return Loaded.from_store(find_version(store.ontologies.versions(), given), store, self._home)

        with receiving((source, target), self._home, tracker) as (one, other):
            yield load(one), load(other)

    def _mapping_set(self, alignment: str, number: int | None = None) -> MappingSet:
        store = self._store()
        run = find_run(store.alignments.runs(), alignment, number)
        source, target = _versions_of(run, store)
        return MappingSet(
            tuple(store.alignments.mappings(run)),
            name=alignment,
            source_iri=source.iri,
            target_iri=target.iri,
            prefixes=(*target.prefixes.items(), *source.prefixes.items()),
            date=run.finished_at[:10],
        )


def _settings(settings: Settings | None, overrides: dict[str, Any]) -> Settings:
    chosen = (settings or Settings()).overridden(**overrides)
    if chosen.repair == "logmap" and chosen.logmap_jar:
        check_jar(Path(chosen.logmap_jar).expanduser())
    return chosen


def _versions_of(run: Run, store: Store) -> tuple[Version, Version]:
    versions = store.ontologies.versions()
    return find_version(versions, run.source), find_version(versions, run.target)


def _output(output: File, *inputs: object) -> Path:
    path = Path(output).expanduser()
    check_output(
        path, *(Path(given).expanduser() for given in inputs if isinstance(given, str | os.PathLike))
    )
    return path
