"""The Python interface: the command line's verbs on one object."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import punctuation
from typing import Any, Self
from urllib.parse import quote

from ontolace.api.crosswalk import Crosswalking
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
from ontolace.clusters.refresh import refresh_clusters
from ontolace.core.errors import InputError
from ontolace.core.files import scratch_folder
from ontolace.core.iri import is_iri
from ontolace.core.mapping import Mappings
from ontolace.core.ontology import ALL_CONCEPTS, LabelChoice, Ontology, Version
from ontolace.core.prefixes import OBO_ONLY
from ontolace.core.progress import Listener
from ontolace.cypher.named import OPTIONAL, entities_named, query_named
from ontolace.cypher.query import QueryResult, run_query
from ontolace.ingest.headings import stated_columns
from ontolace.storage import removal
from ontolace.storage.context import Context
from ontolace.storage.names import check_name, find_version, find_versions
from ontolace.storage.ontology_inputs import IncomingOntology, OntologyInput
from ontolace.storage.outputs import File
from ontolace.storage.results import IngestResult, Inventory


class Workspace(
    Matching,
    Crosswalking,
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
    """A folder with its Neo4j, which has a method for each command. Nothing starts until a method needs it.

    Any method that uses the graph raises ``DatabaseError`` if Neo4j cannot be started or reached.

    Args:
        home: The folder. By default it is ``ONTOLACE_HOME``, or else ``ontolace`` in your data folder.
        progress: Is called with a ``ProgressEvent`` as work advances.

    Example:
        >>> with Workspace() as workspace:
        ...     workspace.ingest("examples/kitchen.ttl").classes
        25
    """

    def __init__(self, home: File | None = None, *, progress: Listener | None = None) -> None:
        self._context = Context(home, progress, after_change=refresh_clusters)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server keeps running until ``db_stop``."""
        self._context.database.close()

    @property
    def home(self) -> Path:
        """The workspace's folder."""
        return self._context.home.path

    @property
    def job(self) -> Job:
        """The workspace's one background job, which any process can start, watch or cancel."""
        return Job(self._context.home.path)

    def ingest(
        self,
        file: OntologyInput | Sequence[File],
        *,
        name: str | None = None,
        label_properties: Sequence[str] = (),
        synonym_properties: Sequence[str] = (),
        languages: Sequence[str] = (),
        columns: Mapping[str, str | Sequence[str]] | None = None,
        sheet: str | None = None,
        namespace: str | None = None,
        domains: Sequence[str] = (),
        vocabularies: Sequence[str] = (),
        all_concepts: bool = False,
        fetch_imports: bool = False,
        yes: bool = False,
    ) -> IngestResult:
        """Store a version of an ontology, unless the same content is stored already.

        Args:
            file: A file, a folder, a ZIP archive, an address, ``obo:PREFIX`` or an owlready2 ontology. A list
                of files is read as one ontology.
            name: The ontology's name. By default it is made from its IRI or its file's name.
            label_properties: The IRIs of further properties to read labels from.
            synonym_properties: The same for synonyms.
            languages: Leaves out the labels that are tagged with another language than these. If there is
                only one, labels without a tag are taken to be in it.
            columns: For a table: the heading of the column that has a role, such as ``{"id": "Code"}``.
            sheet: For a workbook: the sheet to read, if several could be meant.
            namespace: For a table: the IRI to which its plain ids are appended.
            domains: For OMOP's vocabularies: keeps only the concepts of these domains.
            vocabularies: The same for vocabularies, such as ``["LOINC"]``.
            all_concepts: Also keeps the OMOP concepts that are not standard, or not valid.
            fetch_imports: Fetches the imports of a local file that are not in its folder.
            yes: Accepts a version that lacks much of the one before it.

        Raises:
            InputError: If the file cannot be read.
            ConfirmationError: If a version would cost over a fifth of the classes or of the accepted
                mappings, without ``yes``.
        """
        check_name(name)
        lists = (
            [given] if isinstance(given, str) else given
            for given in (label_properties, synonym_properties, languages)
        )
        names, synonyms, tags = (
            tuple(v if is_iri(v) or ":" not in v else OBO_ONLY.expand(v) for v in values) for values in lists
        )
        if namespace and not (is_iri(namespace) and namespace == quote(namespace, punctuation)):
            raise InputError(f"The namespace {namespace!r} is no IRI, such as https://example.org/codes/")
        choice = LabelChoice(
            names, synonyms, tags, "", stated_columns(columns or {}), sheet or "", namespace or ""
        )
        concepts = [
            f"{kind}={value}"
            for kind, given in (("domain", domains), ("vocabulary", vocabularies))
            for value in ([given] if isinstance(given, str) else given)
        ]
        choice = replace(
            choice, concepts=(*concepts, *[ALL_CONCEPTS] * all_concepts), fetches_imports=fetch_imports
        )
        if isinstance(file, list | tuple) and len(file) < 2:
            file = file[0] if file else ""
        tracker = self._context.tracker()
        self._context.database.wake(tracker)
        for last in find_versions(self._context.store().ontologies.versions(), name)[-1:] if name else ():
            # The plain ids of a later release have to give the same IRIs.
            earlier = last.label_choice
            choice = replace(choice, first_file=earlier.first_file, namespace=namespace or earlier.namespace)
        with scratch_folder() as folder:
            incoming = IncomingOntology(file, folder / "0", self._context.home, tracker, choice)
            version, new = incoming.store(self._context.database.open(tracker), name, yes=yes)
        return IngestResult(
            version.ontology,
            version.number,
            version.classes,
            version.properties,
            new,
            warnings=version.warnings,
            release=version.release,
            **version.report,
        )

    def show(self, ontology: str) -> tuple[Version, Ontology]:
        """Read a stored version with its classes and properties.

        Args:
            ontology: ``NAME`` for the latest version, or ``NAME@VERSION``.

        Raises:
            InputError: If there is no such ontology.
        """
        store = self._context.store()
        version = find_version(store.ontologies.versions(), ontology)
        return version, store.ontologies.load(version)

    def list(self) -> Inventory:
        """List every version of every ontology, and every run of every alignment."""
        store = self._context.store()
        return Inventory(tuple(store.ontologies.versions()), tuple(store.alignments.runs()))

    def remove(self, name: str, *, kind: removal.Kind | None = None, force: bool = False) -> removal.Kind:
        """Delete an alignment, a network, an ontology or one version, and say which kind it was.

        Args:
            name: Its name.
            kind: Says which is meant, if several things have the name.
            force: Deletes an alignment even if it has decisions.

        Raises:
            InputError: If nothing has the name, or a run still uses the version.
        """
        removed = removal.remove(name, kind, force, self._context.store(), self._context.home)
        self._context.changed(self._context.tracker())
        return removed

    def mappings(self, alignment: str, *, run: int | None = None) -> Mappings:
        """Read an alignment's mappings, as review has left them.

        Args:
            alignment: The alignment's name.
            run: Reads what this run published, without later decisions.

        Raises:
            InputError: If there is no such alignment.
        """
        return Mappings(self._context.mapping_set(alignment, run).mappings)

    def query(
        self,
        cypher: str,
        parameters: dict[str, Any] | None = None,
        *,
        limit: int = 10_000,
        timeout: float = 30,
    ) -> QueryResult:
        """Run Cypher that only reads. docs/graph.md describes the graph.

        Args:
            cypher: The query.
            parameters: The values of its ``$names``.
            limit: The most rows to return.
            timeout: The seconds that it may take.

        Raises:
            InputError: If the query is not valid, would write, or takes too long.

        Example:
            >>> cypher = "MATCH (c:Class {label: $text}) RETURN c.curie AS id"
            >>> workspace.query(cypher, {"text": "Lemon"}).rows[0]
            {'id': 'kitchen:Lemon'}
        """
        if limit < 1 or not 0 < timeout <= 86_400:
            raise InputError("The limit must be at least 1 row, and the timeout between 0 and 86,400 seconds")
        return run_query(self._context.store().connection, cypher, parameters or {}, limit, timeout)

    def named_query(self, name: str, parameters: dict[str, Any], **limits: Any) -> QueryResult:
        """Run one of the queries that docs/graph.md lists by name.

        Args:
            name: The query's name.
            parameters: Its parameters, such as ``{"alignment": "kitchen-shop"}``.
            **limits: ``limit`` and ``timeout``, as for ``query``.

        Raises:
            InputError: If there is no such query, or a parameter is missing, unknown or names nothing.
        """
        query = query_named(name)
        parameters = dict.fromkeys(OPTIONAL & set(query.parameters), "") | parameters
        if wrong := sorted(parameters.keys() ^ set(query.parameters)):
            raise InputError(f"The query {name} takes {' and '.join(query.parameters)}: check {wrong[0]}")
        values = {key: str(value) for key, value in parameters.items()}
        if blank := [key for key, value in values.items() if key not in OPTIONAL and not value.strip()]:
            raise InputError(f"The query {name} needs a value for {blank[0]}")
        runs = [self._context.run(values[key]) for key in values.keys() & {"alignment", "other"}]
        ontologies = {version.ontology for run in runs for version in self._context.versions(run)}
        if "to" in values:
            values["to"] = find_version(self._context.store().ontologies.versions(), values["to"]).ontology
        for key in values.keys() & {"class", "branch"}:
            values[key], *others = entities_named(
                self._context.store().connection, text := values[key], ontologies
            )
            if others:
                listed = ", ".join([values[key], *others][:5])
                raise InputError(
                    f"{len(others) + 1:,} classes have the synonym {text!r}. Give one of them: {listed}"
                )
        return self.query(query.cypher, values, **limits)
