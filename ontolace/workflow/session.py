"""What every verb of a workspace works with: its folder, its database, and ways to find things in them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from ontolace.cypher.address import Address
from ontolace.exchange.formats import read_mappings
from ontolace.model.decision import Standing
from ontolace.model.mapping import MappingSet
from ontolace.model.ontology import LabelChoice, Ontology, Version
from ontolace.model.progress import Listener, Tracker
from ontolace.model.run import Run
from ontolace.model.settings import Settings
from ontolace.workflow.database import Database, Store
from ontolace.workflow.guidance import Background, Guidance
from ontolace.workflow.home import Home
from ontolace.workflow.inputs import Incoming, Loaded, OntologyInput, is_name, receiving, versions_of
from ontolace.workflow.names import check_alignment, check_name, find_run, find_version, run_versions
from ontolace.workflow.outputs import File, path_of
from ontolace.workflow.placing import MappingFile


class Session:
    def __init__(self, home: File | None, progress: Listener | None, address: Address | None = None) -> None:
        self.home, self._progress = Home(home), progress
        self.database = Database(self.home, address or Address.from_environment())
        self.networks: dict[str, Any] = {}

    def tracker(self) -> Tracker:
        return Tracker(self._progress)

    def store(self) -> Store:
        return self.database.open(self.tracker())

    def run(self, alignment: str, number: int | None = None) -> Run:
        return find_run(self.store().alignments.runs(), alignment, number)

    def versions(self, run: Run) -> tuple[Version, Version]:
        return run_versions(run, self.store().ontologies.versions())

    def alignment(
        self, name: str | None, source: OntologyInput, target: OntologyInput, tracker: Tracker, *modules: str
    ) -> tuple[Store, str, tuple[Version, Version]]:
        """The name and the versions for a new run. Both files are read before either is stored."""
        check_name(name)
        with receiving((source, target), self.home, tracker) as inputs, importing(modules, tracker):
            store = self.database.open(tracker)
            one, other = versions_of(inputs, store)
            name = name or f"{one.ontology}-{other.ontology}"
            check_alignment(name, one, other, store.alignments.runs())
        return store, name, (one, other)

    @contextmanager
    def loaded(
        self, ontologies: Sequence[OntologyInput], tracker: Tracker, *choices: LabelChoice
    ) -> Iterator[list[Loaded]]:
        """Files are only read, so that they need no database."""

        def load(given: Incoming | str) -> Loaded:
            if isinstance(given, Incoming):
                return given.loaded()
            store = self.database.open(tracker)
            return Loaded.from_store(find_version(store.ontologies.versions(), given), store, self.home)

        with receiving(ontologies, self.home, tracker, choices) as inputs:
            yield list(map(load, inputs))

    def guidance(
        self,
        known: File | None,
        validation: File | None,
        background: Sequence[OntologyInput],
        tracker: Tracker,
    ) -> Guidance:
        files = [MappingFile.read(file) if file is not None else None for file in (known, validation)]
        listed = background if isinstance(background, list | tuple) else [background]
        with self.loaded(listed, tracker) as extras:  # type: ignore[arg-type]
            return Guidance(files[0], files[1], tuple(Background.keep(extra, self.home) for extra in extras))

    def mapping_set(self, alignment: str, number: int | None = None) -> MappingSet:
        """The mappings as they are now, with the decisions; or a numbered run's own record."""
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

    def mappings_in(self, given: File, ontologies: Sequence[Ontology] = ()) -> MappingSet:
        """Of a file, or of an alignment by its name."""
        return (
            self.mapping_set(str(given))
            if is_name(given)
            else read_mappings(path_of(given), ontologies=ontologies)
        )


def matching_modules(settings: Settings) -> tuple[str, ...]:
    """Those that are slow to import, and that a match is likely to need."""
    plain = settings.method in ("string", "edit") or (settings.method, settings.effort) == ("lace", "fast")
    transformers = "transformers.modeling_utils", "transformers.models.auto.modeling_auto"
    return "ontolace.workflow.match", *(() if plain else transformers)


@contextmanager
def importing(modules: Sequence[str], tracker: Tracker) -> Iterator[None]:
    """Importing torch takes seconds, which can be spent while Neo4j works."""
    with ThreadPoolExecutor(1) as pool:
        imports = pool.map(import_module, modules)
        yield
        if modules:
            with tracker.stage("load", "Loading PyTorch"):
                list(imports)
