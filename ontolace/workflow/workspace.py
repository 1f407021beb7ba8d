"""The Python interface: the command line's verbs on one object."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ontolace.cypher.named import query_named
from ontolace.cypher.query import QueryResult, run_query
from ontolace.exchange.candidate_lists import read_candidate_lists
from ontolace.exchange.formats import read_mappings, write_mappings, write_subset
from ontolace.model.errors import InputError
from ontolace.model.iri import is_iri, obo_iri
from ontolace.model.learnt import TRAINED, Learnt
from ontolace.model.mapping import Candidate, Mapping
from ontolace.model.ontology import LabelChoice, Ontology, Version
from ontolace.model.progress import Listener
from ontolace.model.run import Run
from ontolace.model.settings import Settings
from ontolace.repair.logmap import check_jar
from ontolace.system.files import scratch_folder
from ontolace.workflow import removal
from ontolace.workflow.administration import Administering
from ontolace.workflow.evaluation import Evaluating
from ontolace.workflow.explanation import explain
from ontolace.workflow.filtering import filtered
from ontolace.workflow.inputs import Incoming, IngestResult, Loaded, OntologyInput, is_name
from ontolace.workflow.many import PairResult, match_all
from ontolace.workflow.names import check_name, find_version
from ontolace.workflow.outputs import File, output_file, output_folder, path_of, shared_folder
from ontolace.workflow.placing import MappingFile
from ontolace.workflow.results import (
    CheckResult,
    ConvertResult,
    ImportResult,
    MatchResult,
    RankResult,
    RepairResult,
    TrainResult,
)
from ontolace.workflow.review import Reviewing
from ontolace.workflow.session import Session, matching_modules
from ontolace.workflow.versions import Versioning


@dataclass(frozen=True)
class Inventory:
    versions: tuple[Version, ...]
    runs: tuple[Run, ...]


class Workspace(Evaluating, Reviewing, Versioning, Administering):
    """A folder with its Neo4j. Nothing is started or created until a method needs it.

    ``home`` defaults to ``ONTOLACE_HOME``, then to the user's data folder. ``progress`` is called with
    a ``ProgressEvent`` as work advances.
    """

    def __init__(self, home: File | None = None, *, progress: Listener | None = None) -> None:
        self._session = Session(home, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server keeps running until ``db_stop``."""
        self._session.database.close()

    def match(
        self,
        source: OntologyInput,
        target: OntologyInput,
        *,
        output: File | None = None,
        name: str | None = None,
        known: File | None = None,
        validation: File | None = None,
        background: Sequence[OntologyInput] = (),
        trained: File | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> MatchResult:
        """Align two ontologies as a new run of the alignment ``name``. ``overrides`` are single settings.

        ``trained`` is a folder from ``train``, or an alignment. Its networks are used as they are.
        """
        chosen, session, tracker = _settings(settings, overrides), self._session, self._session.tracker()
        extras = background if isinstance(background, list | tuple) else [background]
        path = output_file(output, source, target, known, validation, *extras) if output is not None else None
        learnt, folder = self._trained(trained) if trained is not None else (None, None)
        chosen = chosen.for_trained(learnt) if learnt else chosen
        guidance = session.guidance(known, validation, background, tracker)
        _, name, versions = session.alignment(name, source, target, tracker, *matching_modules(chosen))
        from ontolace.workflow.match import run_match
        from ontolace.workflow.training import adopt

        if learnt and folder:
            adopt(learnt, folder, session.home)
        networks = learnt.networks if learnt else None
        result = run_match(name, versions, guidance, networks, chosen, session, tracker)
        if path:
            with tracker.stage("write", f"Writing {path.name}"):
                self.export(name, path)
        return replace(result, output=path)

    def match_all(
        self,
        ontologies: Sequence[OntologyInput],
        *,
        output: File | None = None,
        ray: str | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> tuple[PairResult, ...]:
        """Align every pair, as ``output/<stem>-<stem>.rdf``, here or on the Ray cluster at an address."""
        chosen, folder = _settings(settings, overrides), shared_folder(output) if output is not None else None
        return tuple(match_all(self._session, ontologies, folder, ray, chosen))

    def train(
        self,
        pairs: Sequence[tuple[OntologyInput, OntologyInput]],
        output: File,
        *,
        bundle: bool = False,
        known: File | None = None,
        validation: File | None = None,
        background: Sequence[OntologyInput] = (),
        settings: Settings | None = None,
        **overrides: Any,
    ) -> TrainResult:
        """Train on pairs of ontologies together, into a folder. A ``bundle`` is to be trained elsewhere."""
        chosen, session, tracker = _settings(settings, overrides), self._session, self._session.tracker()
        if not pairs:
            raise InputError("Training needs a pair of ontologies")
        folder, guidance = output_folder(output), session.guidance(known, validation, background, tracker)
        distinct = list(dict.fromkeys(ontology for pair in pairs for ontology in pair))
        with session.loaded(distinct, tracker) as loaded:
            from ontolace.workflow.training import train_pairs

            sides = [(loaded[distinct.index(one)], loaded[distinct.index(other)]) for one, other in pairs]
            return train_pairs(sides, guidance, folder, bundle, chosen, session.home, tracker)

    def rank(
        self, alignment: str, candidates: File, *, output: File | None = None, subsumption: bool = False
    ) -> RankResult:
        """Order Bio-ML candidate lists by an alignment's method, for equivalence or for subsumption."""
        path = output_file(output, candidates, endings=(".tsv",)) if output is not None else None
        lists, session = read_candidate_lists(path_of(candidates)), self._session
        run = session.run(alignment)
        from ontolace.workflow.ranking import rank_lists

        return rank_lists(run, lists, subsumption, path, session.store(), session.home, session.tracker())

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
            self._session.tracker(),
            MappingFile.read(mappings),
        )
        from ontolace.workflow.foreign import check_file

        with self._session.loaded((source, target), tracker) as (one, other):
            return check_file((one, other), file, chosen, tracker)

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
        chosen, tracker = _settings(settings, overrides), self._session.tracker()
        path = output_file(output, source, target, mappings, known) if output is not None else None
        file, given = MappingFile.read(mappings), MappingFile.read(known) if known is not None else None
        from ontolace.workflow.foreign import repair_file

        with self._session.loaded((source, target), tracker) as (one, other):
            return repair_file((one, other), file, given, path, chosen, tracker)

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
        chosen, tracker, file = Settings(repair=repair), self._session.tracker(), MappingFile.read(mappings)
        from ontolace.workflow.foreign import import_file

        store, name, versions = self._session.alignment(name, source, target, tracker)
        one, other = (Loaded.from_store(version, store, self._session.home) for version in versions)
        result = import_file(name, versions, (one, other), file, chosen, store, tracker)
        if decisions := file.within((one, other)).decisions:
            self.review(name, list(filter(self._desk(name).fits, decisions)))
        return replace(result, mappings=self.mappings(name))

    def explain(self, alignment: str, subject: str, object: str | None = None) -> tuple[Candidate, ...]:
        """What became of the pairs of one entity, or of one pair. Name each by IRI, CURIE or label."""
        return tuple(explain(self._session.run(alignment), subject, object, self._session))

    def ingest(
        self,
        file: OntologyInput,
        *,
        name: str | None = None,
        label_properties: Sequence[str] = (),
        synonym_properties: Sequence[str] = (),
        languages: Sequence[str] = (),
    ) -> IngestResult:
        """Store a version of an ontology, unless the same content is stored already.

        Properties are IRIs. With ``languages``, labels that are tagged with another one are left out.
        """
        check_name(name)
        lists = (
            [given] if isinstance(given, str) else given
            for given in (label_properties, synonym_properties, languages)
        )
        names, synonyms, tags = (
            tuple(v if is_iri(v) or ":" not in v else obo_iri(v) for v in own) for own in lists
        )
        choice = LabelChoice(names, synonyms, tags)
        tracker = self._session.tracker()
        with scratch_folder() as folder:
            incoming = Incoming(file, folder / "0", self._session.home, tracker, choice)
            version, new = incoming.store(self._session.database.open(tracker), name)
        return IngestResult(
            version.ontology,
            version.number,
            version.classes,
            version.properties,
            new,
            warnings=version.warnings,
            **version.report,
        )

    def show(self, ontology: str) -> tuple[Version, Ontology]:
        """A stored version, ``NAME`` or ``NAME@VERSION``, and its classes and properties."""
        store = self._session.store()
        version = find_version(store.ontologies.versions(), ontology)
        return version, store.ontologies.load(version)

    def list(self) -> Inventory:
        """Every version of every ontology, and every run of every alignment."""
        store = self._session.store()
        return Inventory(tuple(store.ontologies.versions()), tuple(store.alignments.runs()))

    def remove(self, name: str, *, kind: removal.Kind | None = None, force: bool = False) -> removal.Kind:
        """Delete an alignment, an ontology or one version, and say which kind it was.

        An alignment with decisions needs ``force``.
        """
        return removal.remove(name, kind, force, self._session.store(), self._session.home)

    def mappings(self, alignment: str, *, run: int | None = None) -> tuple[Mapping, ...]:
        """The mappings of an alignment's current run, or of a numbered one."""
        return self._session.mapping_set(alignment, run).mappings

    def export(
        self,
        alignment: str,
        output: File,
        *,
        run: int | None = None,
        statuses: Collection[str] = (),
        min_score: float = 0,
    ) -> int:
        """Write an alignment in the format that the file's name picks, and count its mappings.

        ``min_score`` spares accepted mappings.
        """
        path = output_file(output)
        found = filtered(self._session.mapping_set(alignment, run), statuses, min_score)
        write_mappings(found, path)
        return len(found.mappings)

    def convert(
        self, mappings: File, output: File, *, ontologies: Sequence[OntologyInput] = ()
    ) -> ConvertResult:
        """Write a mapping file in another format. ``ontologies`` expand CURIEs that the file does not."""
        path = output_file(output, mappings)
        with self._session.loaded(ontologies, self._session.tracker()) as sides:
            found = read_mappings(path_of(mappings), ontologies=[side.ontology for side in sides])
        write_subset(found, found, path)
        kept = len(found.mappings)
        return ConvertResult(kept + len(found.refused), kept, found.refused, path, found.warnings)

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
        return run_query(self._session.store().connection, cypher, parameters or {}, limit, timeout)

    def named_query(self, name: str, parameters: dict[str, Any], **limits: Any) -> QueryResult:
        """Run one of the shipped queries."""
        query = query_named(name)
        if wrong := sorted(parameters.keys() ^ set(query.parameters)):
            raise InputError(f"The query {name} takes {' and '.join(query.parameters)}: check {wrong[0]}")
        values = {key: str(value) for key, value in parameters.items()}
        for key in values.keys() & {"alignment", "other"}:
            self._session.run(values[key])
        return self.query(query.cypher, values, **limits)

    def _trained(self, trained: File) -> tuple[Learnt, Path | None]:
        """What an alignment or a folder holds, and the folder."""
        folder = path_of(trained)
        if is_name(trained) and not folder.is_dir():
            return self._session.home.learnt(self._session.run(str(trained))), None
        return Learnt.read(folder / TRAINED), folder


def _settings(settings: Settings | None, overrides: dict[str, Any]) -> Settings:
    chosen = (settings or Settings()).overridden(**overrides)
    if chosen.repair == "logmap" and chosen.logmap_jar:
        check_jar(path_of(chosen.logmap_jar))
    return chosen
