"""Reads the syntaxes that are RDF, XML or JSON."""

import io
import json
from collections.abc import Iterator
from typing import IO, Any

from pyoxigraph import RdfFormat

from ontolace.core.errors import ContentError
from ontolace.core.parsers.rdf import Triple, plain_turtle, plain_xml, triples_in
from ontolace.ingest.obographs import read_obographs
from ontolace.ingest.owl import read_owl
from ontolace.ingest.triples import Notes


def read_turtle(file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    """Turtle, and so N-Triples, which is a subset of it."""
    with plain_turtle(file) as plain:
        yield from triples_in(plain, RdfFormat.TURTLE, base, notes.prefixes)


def read_xml(file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    with plain_xml(file) as (plain, is_owl_xml):
        if is_owl_xml:
            yield from read_owl("owx", plain, base, notes)
        else:
            yield from triples_in(plain, RdfFormat.RDF_XML, base, notes.prefixes)


def read_json(file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    """OBO Graphs or JSON-LD."""
    remote: list[str] = []

    def note_remote_context(node: dict[str, Any]) -> dict[str, Any]:
        if "@context" in node:
            contexts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
            remote.extend(context for context in contexts if isinstance(context, str))
        return node

    try:
        document = json.load(file, object_hook=note_remote_context)
    except json.JSONDecodeError as error:
        raise ContentError(f"not valid JSON, or truncated, at line {error.lineno}: {error.msg}") from error
    if isinstance(document, dict) and document.keys() & {"graphs", "nodes"} and "@graph" not in document:
        yield from read_obographs(document, base)
    elif remote:
        raise ContentError(
            f"its JSON-LD context is {remote[0]}, and nothing is fetched; put the context into the file"
        )
    elif isinstance(document, dict) and not any(key.startswith("@") for key in document):
        raise ContentError(
            'this JSON is neither OBO Graphs nor JSON-LD: it has no "graphs" and no "@context"'
        )
    else:
        yield from triples_in(
            io.BytesIO(json.dumps(document).encode()), RdfFormat.JSON_LD, base, notes.prefixes
        )
