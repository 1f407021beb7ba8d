"""Reads OWL's own syntaxes, by way of RDF/XML."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import IO, Literal

from ontolace.ingest.triples import Notes, Triple
from ontolace.model.errors import ContentError, one_line
from ontolace.system.files import MAX_NESTING, too_deep
from ontolace.system.rdf import RdfFormat, triples_in

Syntax = Literal["owx", "ofn", "omn"]

_TITLES = {"owx": "OWL/XML", "ofn": "functional syntax", "omn": "Manchester syntax"}
_NOT_STRUCTURE = re.compile(r'"(?:[^"\\]|\\.)*+"|<[^<>\s]*+>|#.*|[^()"<#]++')


def read_owl(syntax: Syntax, file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    import pyhornedowl

    text = file.read().decode("utf-8-sig")
    # The parser recurses, and would take the process down with it.
    brackets = _NOT_STRUCTURE.sub("", text) if syntax != "owx" else ""
    if max(accumulate((mark == "(") - (mark == ")") for mark in brackets), default=0) > MAX_NESTING:
        raise too_deep()
    try:
        ontology = pyhornedowl.open_ontology_from_string(text, syntax)
        rdf = ontology.save_to_string("rdf")
    except BaseException as error:
        # A panic in the parser is no Exception.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise ContentError(f"not valid {_TITLES[syntax]}, or truncated: {one_line(error, 200)}") from error
    yield from triples_in(io.BytesIO(rdf.encode()), RdfFormat.RDF_XML, base, {})
    notes.prefixes.update(ontology.prefix_mapping)
