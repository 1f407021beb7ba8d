"""RDF as plain tuples, for ontologies and for mapping files."""

import codecs
import io
import mmap
import re
import tempfile
import xml.sax
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from pyoxigraph import BlankNode, NamedNode, RdfFormat, parse
from pyoxigraph import Literal as RdfLiteral

from ontolace.core.errors import ContentError
from ontolace.core.files import MAX_NESTING, check_nesting, too_deep
from ontolace.core.parsers.xml import parsing_xml, resolved

# Each match passes over texts, IRIs, escapes and comments, and ends at the next bracket that counts.
_BRACKET = re.compile(
    rb"""(?:[^][(){}"'<#\\]++ | "{3}(?:[^"\\]++|\\.|"(?!""))*+"{3} | '{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}
    | "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+' | <[^<>\n]*+> | \#[^\r\n]*+ | \\. | ["'<\\])*+
    ([][(){}]|\Z)""",
    re.VERBOSE | re.DOTALL,
)


class Literal(NamedTuple):
    value: str
    language: str = ""
    datatype: str = ""


#: A string is an IRI, or a blank node if it starts with ``_:``.
Term = str | Literal
Triple = tuple[str, str, Term]


@contextmanager
def plain_turtle(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Check Turtle for pyoxigraph, which takes no byte order mark and checks neither encoding nor depth."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    with tempfile.TemporaryFile() as plain:
        while chunk := file.read(1 << 20):
            plain.write(decoder.decode(chunk).encode())
        decoder.decode(b"", final=True)
        plain.flush()
        if plain.tell():
            with mmap.mmap(plain.fileno(), 0, access=mmap.ACCESS_READ) as text:
                check_nesting(b"".join(_BRACKET.findall(text)))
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
        self._bases, self.is_owl_xml = [""], False
        #: The text so far of an OWL/XML element that holds an IRI.
        self._iri: list[str] | None = None

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if len(self._bases) == 1:
            if name.lower() == "html":
                raise ContentError("this is an HTML page, not an ontology")
            is_rdf = any(key.endswith(":about") for key in attrs.getNames())
            self.is_owl_xml = name.rpartition(":")[2] == "Ontology" and not is_rdf
        self._bases.append(resolved(attrs.get("xml:base", ""), self._bases[-1]))
        if len(self._bases) > MAX_NESTING + 1:
            raise too_deep()
        if self.is_owl_xml:
            # The parser of OWL/XML would resolve IRIs against the ontology's own, and not against xml:base.
            whole = {
                key: resolved(v, self._bases[-1]) for key, v in attrs.items() if key in ("IRI", "datatypeIRI")
            }
            attrs = AttributesImpl(dict(attrs.items()) | whole)
            self._iri = [] if name.rpartition(":")[2] == "IRI" else None
        super().startElement(name, attrs)

    def characters(self, content: str) -> None:
        if self._iri is None:
            super().characters(content)
        else:
            self._iri.append(content)

    def endElement(self, name: str) -> None:
        base = self._bases.pop()
        if self._iri is not None:
            super().characters(resolved("".join(self._iri).strip(), base))
            self._iri = None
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
