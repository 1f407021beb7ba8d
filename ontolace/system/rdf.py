"""RDF as plain tuples, for ontologies and for mapping files."""

import codecs
import io
import tempfile
import xml.sax
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from pyoxigraph import BlankNode, NamedNode, RdfFormat, parse
from pyoxigraph import Literal as RdfLiteral

from ontolace.model.errors import ContentError
from ontolace.system.files import MAX_NESTING, too_deep
from ontolace.system.xml import parsing_xml

__all__ = ["Literal", "RdfFormat", "Term", "Triple", "plain_text", "plain_xml", "triples_in"]


class Literal(NamedTuple):
    value: str
    language: str = ""
    datatype: str = ""


#: A string is an IRI, or a blank node if it starts with ``_:``.
Term = str | Literal
Triple = tuple[str, str, Term]


@contextmanager
def plain_text(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """pyoxigraph takes no byte order mark and, when lenient, does not check the encoding."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    with tempfile.TemporaryFile() as plain:
        while chunk := file.read(1 << 20):
            plain.write(decoder.decode(chunk).encode())
        decoder.decode(b"", final=True)
        plain.seek(0)
        yield plain


@contextmanager
def plain_xml(file: IO[bytes]) -> Iterator[tuple[IO[bytes], bool]]:
    """The XML as UTF-8 without entities, and whether it is OWL/XML.

    Alone, the RDF parsers accept a truncated file, refuse other encodings and abort on nested entities.
    """
    with tempfile.TemporaryFile() as plain:
        text = io.TextIOWrapper(plain, encoding="utf-8", newline="")
        with parsing_xml():
            xml.sax.parse(file, rewriter := _Rewriter(text))
        text.flush()
        plain.seek(0)
        yield plain, rewriter.is_owl_xml


class _Rewriter(XMLGenerator):
    def __init__(self, out: io.TextIOWrapper) -> None:
        super().__init__(out, encoding="utf-8")
        self._depth, self.is_owl_xml = 0, False

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if not self._depth:
            if name.lower() == "html":
                raise ContentError("this is an HTML page, not an ontology")
            is_rdf = any(key.endswith(":about") for key in attrs.getNames())
            self.is_owl_xml = name.rpartition(":")[2] == "Ontology" and not is_rdf
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep()
        super().startElement(name, attrs)

    def endElement(self, name: str) -> None:
        self._depth -= 1
        super().endElement(name)


def triples_in(file: IO[bytes], syntax: RdfFormat, base: str, prefixes: dict[str, str]) -> Iterator[Triple]:
    """The file's own prefixes are added to ``prefixes`` at the end."""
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
    except MemoryError as error:
        raise ContentError(f"one value is too long: {error}") from error
    prefixes.update(parser.prefixes)
