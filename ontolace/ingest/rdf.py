"""Reads the RDF syntaxes."""

import codecs
import io
import tempfile
import xml.sax
from collections.abc import Iterator
from typing import IO
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from pyoxigraph import BlankNode, NamedNode, RdfFormat, parse
from pyoxigraph import Literal as RdfLiteral

from ontolace.ingest.triples import Literal, Notes, Triple
from ontolace.model.files import ContentError
from ontolace.model.xml import parsing_xml


def read_turtle(file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    """Turtle, and so N-Triples, which is a subset of it."""
    # pyoxigraph takes no byte order mark and, when lenient, does not check the encoding.
    recoded = codecs.EncodedFile(file, "utf-8", "utf-8-sig")
    with tempfile.TemporaryFile() as plain:
        while chunk := recoded.read(1 << 20):
            plain.write(chunk)
        plain.seek(0)
        yield from _triples(plain, RdfFormat.TURTLE, base, notes)


def read_rdf_xml(file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    """RDF/XML, rewritten first as UTF-8 without entities.

    Alone, pyoxigraph accepts a truncated file, refuses other encodings and aborts on nested entities.
    """
    with tempfile.TemporaryFile() as plain:
        text = io.TextIOWrapper(plain, encoding="utf-8", newline="")
        with parsing_xml():
            xml.sax.parse(file, _Rewriter(text))
        text.flush()
        plain.seek(0)
        yield from _triples(plain, RdfFormat.RDF_XML, base, notes)


class _Rewriter(XMLGenerator):
    def __init__(self, out: io.TextIOWrapper) -> None:
        super().__init__(out, encoding="utf-8")
        self._at_root = True

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if self._at_root:
            self._at_root = False
            if name.lower() == "html":
                raise ContentError("this is an HTML page, not an ontology")
            if name.rpartition(":")[2] == "Ontology" and not any(
                k.endswith(":about") for k in attrs.getNames()
            ):
                raise ContentError("OWL/XML is not supported; save the ontology as RDF/XML or Turtle")
        super().startElement(name, attrs)


def _triples(file: IO[bytes], syntax: RdfFormat, base: str, notes: Notes) -> Iterator[Triple]:
    parser = parse(file, syntax, base_iri=base, lenient=True)
    try:
        for quad in parser:
            subject, value = quad.subject, quad.object
            node = subject.value if isinstance(subject, NamedNode) else str(subject)
            if isinstance(value, NamedNode):
                yield node, quad.predicate.value, value.value
            elif isinstance(value, RdfLiteral):
                yield (
                    node,
                    quad.predicate.value,
                    Literal(value.value, value.language or "", value.datatype.value),
                )
            elif isinstance(value, BlankNode):
                yield node, quad.predicate.value, str(value)
    except SyntaxError as error:
        raise ContentError(f"not valid {syntax.name}, or truncated: {error.msg}") from error
    notes.prefixes.update(parser.prefixes)
