"""The Python interface: the command line's verbs on one object."""

from collections.abc import Sequence
from typing import Any, Self

from ontolace.api.curating import Curating
from ontolace.api.database import Administering
from ontolace.api.evaluation import Evaluating
from ontolace.api.jobs import Job
from ontolace.api.judging import Judging
from ontolace.api.lookup import LookingUp
from ontolace.api.mapping_files import Exchanging
from ontolace.api.matching import Matching
from ontolace.api.network import Networking
from ontolace.api.review import Reviewing
from ontolace.api.versions import Versioning
from ontolace.cypher.named import OPTIONAL, query_named
from ontolace.cypher.query import QueryResult, run_query
from ontolace.model.errors import InputError
from ontolace.model.iri import is_iri
from ontolace.model.mapping import Mappings
from ontolace.model.ontology import LabelChoice, Ontology, Version
from ontolace.model.prefixes import OBO_ONLY
from ontolace.model.progress import Listener
from ontolace.model.results import (
    IngestResult,
    Inventory,
)
from ontolace.network.keeping import catch_up
from ontolace.system.files import scratch_folder
from ontolace.workspace import removal
from ontolace.workspace.context import Context
from ontolace.workspace.names import check_name, find_version
from ontolace.workspace.ontology_inputs import Incoming, OntologyInput
from ontolace.workspace.outputs import File


class Workspace(
    Matching,
    Exchanging,
    Curating,
    LookingUp,
    Networking,
    Evaluating,
    Reviewing,
    Judging,
    Versioning,
    Administering,
):
    """A folder with its Neo4j. Nothing is started or created until a method needs it.

    ``home`` defaults to ``ONTOLACE_HOME``, then to the user's data folder. ``progress`` is called with
    a ``ProgressEvent`` as work advances.
    """

    def __init__(self, home: File | None = None, *, progress: Listener | None = None) -> None:
        self._context = Context(home, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server keeps running until ``db_stop``."""
        self._context.database.close()

    @property
    def job(self) -> Job:
        """The workspace's one background job, which any process can start, watch or cancel."""
        return Job(self._context.home.path)

    def ingest(
        self,
        file: OntologyInput,
        *,
        name: str | None = None,
        label_properties: Sequence[str] = (),
        synonym_properties: Sequence[str] = (),
        languages: Sequence[str] = (),
        yes: bool = False,
    ) -> IngestResult:
        """Store a version of an ontology, unless the same content is stored already.

        Properties are IRIs. With ``languages``, labels that are tagged with another one are left out.
        A version that lacks much of the one before it needs a ``yes``.
        """
        check_name(name)
        lists = (
            [given] if isinstance(given, str) else given
            for given in (label_properties, synonym_properties, languages)
        )
        names, synonyms, tags = (
            tuple(v if is_iri(v) or ":" not in v else OBO_ONLY.expand(v) for v in own) for own in lists
        )
        choice = LabelChoice(names, synonyms, tags)
        tracker = self._context.tracker()
        self._context.database.wake(tracker)
        with scratch_folder() as folder:
            incoming = Incoming(file, folder / "0", self._context.home, tracker, choice)
            version, new = incoming.store(self._context.database.open(tracker), name, yes=yes)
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
        """Read a stored version, ``NAME`` or ``NAME@VERSION``, with its classes and properties."""
        store = self._context.store()
        version = find_version(store.ontologies.versions(), ontology)
        return version, store.ontologies.load(version)

    def list(self) -> Inventory:
        """List every version of every ontology, and every run of every alignment."""
        store = self._context.store()
        return Inventory(tuple(store.ontologies.versions()), tuple(store.alignments.runs()))

    def remove(self, name: str, *, kind: removal.Kind | None = None, force: bool = False) -> removal.Kind:
        """Delete an alignment, an ontology, one version or a network, and say which kind it was.

        An alignment with decisions needs ``force``.
        """
        removed = removal.remove(name, kind, force, self._context.store(), self._context.home)
        catch_up(self._context.store(), self._context.tracker())
        return removed

    def mappings(self, alignment: str, *, run: int | None = None) -> Mappings:
        """Read the mappings of an alignment's current run, or of a numbered one."""
        return Mappings(self._context.mapping_set(alignment, run).mappings)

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
        return run_query(self._context.store().connection, cypher, parameters or {}, limit, timeout)

    def named_query(self, name: str, parameters: dict[str, Any], **limits: Any) -> QueryResult:
        """Run one of the shipped queries."""
        query = query_named(name)
        parameters = dict.fromkeys(OPTIONAL & set(query.parameters), "") | parameters
        if wrong := sorted(parameters.keys() ^ set(query.parameters)):
            raise InputError(f"The query {name} takes {' and '.join(query.parameters)}: check {wrong[0]}")
        values = {key: str(value) for key, value in parameters.items()}
        for key in values.keys() & {"alignment", "other"}:
            self._context.run(values[key])
        return self.query(query.cypher, values, **limits)
