"""The OAEI Alignment format."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from ontolace.core.decision import Verdict
from ontolace.core.errors import InputError
from ontolace.core.iri import RDF, XSD
from ontolace.core.mapping_set import MappingSet, Statement
from ontolace.core.parsers.xml import parsing_xml, resolved
from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import MappingCollector

_ALIGN = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_PARTS = ("entity1", "entity2", "relation", "measure")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_alignment(file: IO[bytes]) -> MappingSet | None:
    """Return None for other XML. Tools disagree on the namespace, so only local names count."""
    rows, is_alignment, cells, bases = MappingCollector(), False, 0, [""]
    statements = []
    with parsing_xml():
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start":
                bases.append(resolved(element.get(_BASE, ""), bases[-1]))
                continue
            base, kind = bases.pop(), element.get(f"{{{RDF}}}resource", "") * (_name(element.tag) == "type")
            is_alignment |= _name(element.tag) == "Alignment" or kind.endswith("Alignment")
            # RDF/XML may give a value as an attribute, and a cell as any element that has the two entities.
            values = {_name(key): value.strip() for key, value in element.attrib.items()}
            values |= {
                _name(child.tag): _value(child, base) for child in element if _name(child.tag) in _PARTS
            }
            if _name(element.tag) == "Cell" or "entity1" in values:
                cells += 1
                subject, other, relation, score = (values.get(name, "") for name in _PARTS)
                if "entity1" in values and "entity2" in values and not (subject and other):
                    rows.skip(f"cell {cells}", "they map expressions, not named entities")
                elif values.get("relation") == "":
                    rows.skip(f"cell {cells}", "their relation is empty")
                else:
                    rows.add(f"cell {cells}", subject, other, relation, score)
                    statements.append(
                        Statement(f"cell {cells}", subject, other, relation_named(relation), Verdict.ACCEPT)
                    )
                element.clear()
    return replace(rows.collected(), statements=tuple(statements)) if is_alignment or cells else None


def cell_lines(file: IO[bytes]) -> list[int]:
    """Find the line on which each cell names its first entity."""
    parser, lines = expat.ParserCreate(), []

    def note(tag: str, attributes: dict[str, str]) -> None:
        if any(name.rpartition(":")[2] == "entity1" for name in (tag, *attributes)):
            lines.append(parser.CurrentLineNumber)

    parser.StartElementHandler = note
    # The file has been read once, so only an encoding that this parser lacks can fail here.
    with suppress(expat.ExpatError, ValueError):
        parser.ParseFile(file)
    return lines


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _value(element: ElementTree.Element, base: str) -> str:
    nested = element[0].get(f"{{{RDF}}}about") if len(element) else None
    if iri := (element.get(f"{{{RDF}}}resource") or nested or "").strip():
        return resolved(iri, resolved(element.get(_BASE, ""), base))
    return (element.text or "").strip()


def write_alignment(mappings: MappingSet, out: IO[str]) -> None:
    out.write(
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<rdf:RDF xmlns="{_ALIGN}" xmlns:rdf="{RDF}">\n'
        "<Alignment>\n  <xml>yes</xml>\n  <level>0</level>\n  <type>**</type>\n"
    )
    for tag, iri in (("onto1", mappings.source_iri), ("onto2", mappings.target_iri)):
        if iri:
            out.write(f"  <{tag}><Ontology rdf:about={xml_attribute(iri)}/></{tag}>\n")
    for mapping in mappings.mappings:
        out.write(
            "  <map>\n    <Cell>\n"
            f"      <entity1 rdf:resource={xml_attribute(mapping.subject)}/>\n"
            f"      <entity2 rdf:resource={xml_attribute(mapping.object)}/>\n"
            f"      <relation>{escape(mapping.relation)}</relation>\n"
            f'      <measure rdf:datatype="{XSD}float">{mapping.weight}</measure>\n'
            "    </Cell>\n  </map>\n"
        )
    out.write("</Alignment>\n</rdf:RDF>\n")


def xml_text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def xml_attribute(iri: str) -> str:
    if _NOT_XML.search(iri):
        raise InputError(f"XML cannot hold the control character in the IRI {iri!r}; write SSSOM instead")
    return quoteattr(iri)
