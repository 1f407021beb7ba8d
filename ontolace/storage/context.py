"""What every verb of a workspace works with: its folder, its database, and ways to find things in them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from ontolace.core.crosswalk import with_relations_of, without_false_equivalences
from ontolace.core.decision import Verdict
from ontolace.core.files import scratch_folder
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import LabelChoice, Version
from ontolace.core.progress import Listener, Tracker
from ontolace.core.review_state import ReviewState
from ontolace.core.run import Run
from ontolace.cypher.address import Address
from ontolace.storage.database import Database, Store
from ontolace.storage.home import Home
from ontolace.storage.names import find_run, find_version, run_versions
from ontolace.storage.ontology_inputs import (
    IncomingOntology,
    LoadedOntology,
    LoadedPair,
    OntologyInput,
    read_again,
    receiving,
)
from ontolace.storage.outputs import File


class Context:
    """Holds a workspace's folder and database, and what its commands keep in memory.

    Args:
        home: The folder, or None for the usual one.
        progress: Is told how far each stage is.
        address: Another Neo4j than the one that the environment selects.
        after_change: Is called whenever an alignment's mappings or decisions have changed.
    """

    def __init__(
        self,
        home: File | None,
        progress: Listener | None,
        address: Address | None = None,
        after_change: Callable[[Store, Tracker], None] = lambda *_: None,
    ) -> None:
        self.home, self._progress, self._after_change = Home(home), progress, after_change
        self.database = Database(self.home, address or Address.from_environment())
        #: The pretrained models that are in memory, for later runs.
        self.loaded_models: dict[str, Any] = {}
        #: The methods that were given as Python objects, by alignment and name.
        self.methods: dict[tuple[str, str], object] = {}
        #: The indexes for lookups that are in memory, and their models.
        self.searches: dict[object, Any] = {}
        #: Whether a match has to stop if its alignment exists.
        self.must_be_new = False
        self._loaded = WeakValueDictionary[str, LoadedOntology]()

    def tracker(self) -> Tracker:
        return Tracker(self._progress)

    def store(self) -> Store:
        return self.database.open(self.tracker())

    def changed(self, tracker: Tracker | None = None) -> None:
        """Let what is derived from the alignments follow a change to one of them."""
        self._after_change(self.store(), tracker or Tracker())

    def run(self, alignment: str, number: int | None = None) -> Run:
        return find_run(self.store().alignments.runs(), alignment, number)

    def versions(self, run: Run) -> tuple[Version, Version]:
        return run_versions(run, self.store().ontologies.versions())

    def sides(self, versions: tuple[Version, Version]) -> LoadedPair:
        return self.side(versions[0]), self.side(versions[1])

    def side(self, version: Version) -> LoadedOntology:
        """Read a version, unless something still has it in memory."""
        if not (loaded := self._loaded.get(version.id)):
            loaded = self._loaded[version.id] = LoadedOntology.of(
                version, self.store().ontologies.load(version), self.home
            )
        return loaded

    @contextmanager
    def loaded(
        self, ontologies: Sequence[OntologyInput], tracker: Tracker, *choices: LabelChoice
    ) -> Iterator[list[LoadedOntology]]:
        """Load ontologies without storing them. Only those given by name need the database."""

        def load(given: IncomingOntology | str) -> LoadedOntology:
            if isinstance(given, IncomingOntology):
                return given.loaded()
            store = self.database.open(tracker)
            version = find_version(store.ontologies.versions(), given)
            again = read_again(version, folder / version.id, self.home, tracker)
            return again.loaded() if again else self.side(version)

        with receiving(ontologies, self.home, tracker, choices) as inputs, scratch_folder() as folder:
            yield list(map(load, inputs))

    def mapping_set(self, alignment: str, number: int | None = None) -> MappingSet:
        """Read the mappings as they are now, with the decisions, or a numbered run's own record."""
        run = self.run(alignment, number)
        source, target = self.versions(run)
        alignments = self.store().alignments
        reviewed = ReviewState(alignments.decisions(alignment) if number is None else ())
        mappings = tuple(alignments.current(alignment) if number is None else alignments.mappings(run))
        decisions = reviewed.current()
        if run.record.is_crosswalk:
            mappings = without_false_equivalences(mappings)
            by_pair = (replace(d, any_relation=True) if d.verdict is Verdict.ACCEPT else d for d in decisions)
            decisions = with_relations_of(mappings, by_pair)
        return MappingSet(
            mappings,
            decisions=tuple(decisions),
            name=alignment,
            source_iri=source.iri,
            target_iri=target.iri,
            prefixes=(*target.prefixes.items(), *source.prefixes.items()),
            date=run.finished_at[:10],
        )
