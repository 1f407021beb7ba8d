"""What every verb of a workspace works with: its folder, its database, and ways to find things in them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary

from ontolace.cypher.address import Address
from ontolace.exchange.rules import read_rules
from ontolace.model.mapping_set import MappingSet
from ontolace.model.ontology import LabelChoice, Version
from ontolace.model.progress import Listener, Tracker
from ontolace.model.run import Run
from ontolace.model.standing import Standing
from ontolace.system.files import scratch_folder
from ontolace.workspace.database import Database, Store
from ontolace.workspace.guidance import Background, Guidance
from ontolace.workspace.home import Home
from ontolace.workspace.mapping_inputs import MappingFile
from ontolace.workspace.names import find_run, find_version, run_versions
from ontolace.workspace.ontology_inputs import (
    Incoming,
    Loaded,
    OntologyInput,
    Sides,
    read_again,
    receiving,
)
from ontolace.workspace.outputs import File, path_of


class Context:
    def __init__(self, home: File | None, progress: Listener | None, address: Address | None = None) -> None:
        self.home, self._progress = Home(home), progress
        self.database = Database(self.home, address or Address.from_environment())
        #: The pretrained networks that are in memory, for later runs.
        self.networks: dict[str, Any] = {}
        #: The methods that were given as Python objects, by alignment and name.
        self.methods: dict[tuple[str, str], object] = {}
        #: The indexes for lookups that are in memory, and their models.
        self.searches: dict[object, Any] = {}
        self._loaded = WeakValueDictionary[str, Loaded]()

    def tracker(self) -> Tracker:
        return Tracker(self._progress)

    def store(self) -> Store:
        return self.database.open(self.tracker())

    def run(self, alignment: str, number: int | None = None) -> Run:
        return find_run(self.store().alignments.runs(), alignment, number)

    def versions(self, run: Run) -> tuple[Version, Version]:
        return run_versions(run, self.store().ontologies.versions())

    def sides(self, versions: tuple[Version, Version]) -> Sides:
        return self.side(versions[0]), self.side(versions[1])

    def side(self, version: Version) -> Loaded:
        """Read a version, unless something still has it in memory."""
        if not (loaded := self._loaded.get(version.id)):
            loaded = self._loaded[version.id] = Loaded.of(
                version, self.store().ontologies.load(version), self.home
            )
        return loaded

    @contextmanager
    def loaded(
        self, ontologies: Sequence[OntologyInput], tracker: Tracker, *choices: LabelChoice
    ) -> Iterator[list[Loaded]]:
        """Load ontologies without storing them. Only those given by name need the database."""

        def load(given: Incoming | str) -> Loaded:
            if isinstance(given, Incoming):
                return given.loaded()
            store = self.database.open(tracker)
            version = find_version(store.ontologies.versions(), given)
            again = read_again(version, folder / version.id, self.home, tracker)
            return again.loaded() if again else self.side(version)

        with receiving(ontologies, self.home, tracker, choices) as inputs, scratch_folder() as folder:
            yield list(map(load, inputs))

    def guidance(
        self,
        known: File | None,
        validation: File | None,
        background: Sequence[OntologyInput],
        rules: File | None,
        tracker: Tracker,
    ) -> Guidance:
        given, warnings = read_rules(path_of(rules)) if rules is not None else ((), [])
        files = [MappingFile.read(file) if file is not None else None for file in (known, validation)]
        listed = background if isinstance(background, list | tuple) else [background]
        with self.loaded(listed, tracker) as extras:  # type: ignore[arg-type]
            kept = tuple(Background.keep(extra, self.home) for extra in extras)
        return Guidance(files[0], files[1], kept, given, tuple(warnings))

    def mapping_set(self, alignment: str, number: int | None = None) -> MappingSet:
        """Read the mappings as they are now, with the decisions, or a numbered run's own record."""
        run = self.run(alignment, number)
        source, target = self.versions(run)
        alignments = self.store().alignments
        reviewed = Standing(alignments.decisions(alignment) if number is None else ())
        return MappingSet(
            tuple(alignments.current(alignment) if number is None else alignments.mappings(run)),
            decisions=tuple(reviewed.current()),
            name=alignment,
            source_iri=source.iri,
            target_iri=target.iri,
            prefixes=(*target.prefixes.items(), *source.prefixes.items()),
            date=run.finished_at[:10],
        )
