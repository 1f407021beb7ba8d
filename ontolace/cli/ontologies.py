"""The commands that store, show and remove what a workspace holds."""

from collections import defaultdict
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, print_table, say, warn
from ontolace.cli.frame import Steps
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.core.ontology import Entity, Version


def ingest(
    workspace: "Workspace",
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="OWL, RDF, SKOS, OBO, FHIR, OMOP or a table, as a file, a folder, a ZIP archive, "
            "an address or obo:PREFIX. Several are read as one ontology.",
        ),
    ],
    name: Annotated[
        str | None, Option(help="The ontology's name. Default: from its IRI or the file.")
    ] = None,
    label_property: Annotated[
        list[str] | None, Option(metavar="IRI", help="Holds the preferred labels. Repeatable.")
    ] = None,
    synonym_property: Annotated[
        list[str] | None, Option(metavar="IRI", help="Holds synonyms. Repeatable.")
    ] = None,
    language: Annotated[
        list[str] | None,
        Option(
            metavar="TAG",
            help="Keep only labels in this language. Repeatable. A single one also tags untagged labels.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADING", help="Says what a table's column holds, as in id=Code. Repeatable."),
    ] = None,
    sheet: options.Sheet = None,
    namespace: Annotated[
        str | None, Option(metavar="IRI", help="A table's plain ids are appended to this.")
    ] = None,
    domain: Annotated[list[str] | None, Option(help="OMOP: keep only this domain. Repeatable.")] = None,
    vocabulary: Annotated[
        list[str] | None, Option(help="OMOP: keep only this vocabulary. Repeatable.")
    ] = None,
    all_concepts: Annotated[
        bool, Option("--all-concepts", help="OMOP: keep concepts that are not standard or not valid too.")
    ] = False,
    fetch_imports: Annotated[
        bool, Option("--fetch-imports", help="Fetch the imports of a local file that its folder lacks.")
    ] = False,
    yes: options.Yes = False,
) -> Steps:
    """Store a version of an ontology or a classification."""
    columns = defaultdict(list)
    for role, equals, heading in (stated.partition("=") for stated in column or ()):
        if not equals:
            raise InputError(f"--column {role}: write it as ROLE=HEADING, such as id=Code")
        columns[role].append(heading)
    result = workspace.ingest(
        files,
        name=name,
        label_properties=label_property or (),
        synonym_properties=synonym_property or (),
        languages=language or (),
        columns=columns,
        sheet=sheet,
        namespace=namespace,
        domains=domain or (),
        vocabularies=vocabulary or (),
        all_concepts=all_concepts,
        fetch_imports=fetch_imports,
        yes=yes,
    )
    yield result
    verb = "Stored" if result.new else "Already stored as"
    say(f"{verb} {result.ontology}@{result.version}: {_size(result.classes, result.properties)}")
    lists = {
        "Release": [result.release] * bool(result.release),
        "Obsolete": [f"{result.obsolete:,}"] * bool(result.obsolete),
        "Imports": result.imports,
        "Columns": [f"{role}: {', '.join(headings)}" for role, headings in result.columns.items()],
        "Labels": [f"{number:,} by {iri}" for iri, number in result.labels.items()] or ["from the IRIs only"],
        "Skipped": [f"{number:,} {what}" for what, number in result.skipped.items()],
    }
    say(
        *(f"  {'' if n else title:9}{line}" for title, lines in lists.items() for n, line in enumerate(lines))
    )


def show(
    workspace: "Workspace",
    ontology: Annotated[str, Argument(help="NAME or NAME@VERSION.")],
    limit: Annotated[int, Option(min=0, help="How many classes to print. --json gives all.")] = 20,
) -> Steps:
    """Show what was stored of an ontology."""
    version, content = workspace.show(ontology)
    classes = {entity.iri: _described(entity) for entity in content.classes}
    properties = {e.iri: _described(e) for e in content.entities if e.iri not in classes}
    yield ({"ontology": version.ontology, **_version(version), "classes": classes, "properties": properties})
    warn(version.warnings)
    say(f"{version}: {_size(version.classes, version.properties)}, from {version.file_name}", "")
    label = {entity.iri: entity.label for entity in content.entities}
    rows = [
        (
            iri + " (deprecated)" * c["deprecated"],
            "; ".join(c["labels"]),
            "; ".join(label.get(p, p) for p in c["parents"]),
        )
        for iri, c in list(classes.items())[:limit]
    ]
    print_table(("Class", "Labels", "Parents"), rows)
    if len(classes) > limit:
        say(f"and {len(classes) - limit:,} more: raise --limit, or use --json")


def list_(
    workspace: "Workspace",
) -> Steps:
    """List ontologies, versions, alignments and runs."""
    found = workspace.list()
    by_ontology = groupby(found.versions, lambda version: version.ontology)
    by_alignment = groupby(found.runs, lambda run: run.alignment)
    yield (
        {
            "ontologies": [
                {"name": name, "versions": list(map(_version, versions))} for name, versions in by_ontology
            ],
            "alignments": [{"name": name, "runs": list(map(asdict, runs))} for name, runs in by_alignment],
        }
    )
    if not found.versions:
        say("The workspace is empty. Start with: ontolace match SOURCE TARGET")
        return
    rows = [(v, f"{v.classes:,}", f"{v.properties:,}", v.file_name, v.ingested_at) for v in found.versions]
    print_table(("Ontology", "Classes", "Properties", "File", "Ingested"), rows)
    if found.runs:
        say("")
        runs = [
            (
                r.alignment,
                f"{r.number}{' (current)' * r.current}",
                r.source,
                r.target,
                f"{r.mappings:,}",
                r.finished_at,
            )
            for r in found.runs
        ]
        print_table(("Alignment", "Run", "Source", "Target", "Mappings", "Finished"), runs)


def remove(
    workspace: "Workspace",
    name: Annotated[
        str, Argument(help="An alignment, an ontology, one version as NAME@VERSION, or a network.")
    ],
    kind: Annotated[
        Literal["alignment", "ontology", "network"] | None, Option(help="Needed only if two have the name.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Delete an alignment's decisions too.")] = False,
) -> Steps:
    """Delete an alignment, an ontology, a version or a network."""
    removed = workspace.remove(name, kind=kind, force=force)
    yield {"removed": name, "kind": removed}
    say(f"Removed the {removed} {name}")


def _size(classes: int, properties: int) -> str:
    return f"{count(classes, 'class', 'classes')} and {count(properties, 'property', 'properties')}"


def _version(version: "Version") -> dict[str, Any]:
    shown = ("iri", "sha256", "file_name", "ingested_at", "classes", "properties", "warnings")
    return {
        "version": version.number,
        **{key: getattr(version, key) for key in (*shown, "release", "address")},
    }


def _described(entity: "Entity") -> dict[str, Any]:
    optional = {
        "label_details": [asdict(label) for label in entity.labels],
        "related": [{"property": relation, "filler": filler} for relation, filler in entity.related],
    }
    plain = (
        "code",
        "context",
        "definition",
        "xrefs",
        "alt_ids",
        "replaced_by",
        "consider",
        "disjoint_with",
        "implied_by",
    )
    return {
        "labels": list(dict.fromkeys(label.written for label in entity.labels if label.kind.is_name)),
        "parents": sorted(entity.parents + entity.broader),
        **{key: getattr(entity, key) for key in ("deprecated", "use_in_alignment", *plain)},
        **optional,
        **(
            {}
            if entity.kind == "class"
            else {key: getattr(entity, key) for key in ("kind", "domains", "ranges", "inverse_of")}
        ),
    }
