"""FHIR resources, which are the same tree in JSON and in XML, and the IRIs of their codes."""

import json
import re
from typing import IO, Any
from urllib.parse import quote
from xml.etree import ElementTree

from ontolace.core.crosswalk import code_in
from ontolace.core.errors import ContentError
from ontolace.core.iri import OBO, namespace_of
from ontolace.core.parsers.xml import parsing_xml

Node = dict[str, Any]

NAMESPACE = "http://hl7.org/fhir"
_OPENING = re.compile(
    rf"""(?s)\{{.*?"resourceType"\s*:|(<\?.*?\?>|<!--.*?-->|\s)*+<[\w:]+\s[^>]*xmlns(:\w+)?=["']{NAMESPACE}["']"""
)
#: The code systems whose concepts have IRIs of their own.
_NAMESPACES = {
    "http://snomed.info/sct": "http://snomed.info/id/",
    "http://loinc.org": "http://loinc.org/rdf/",
}


def is_fhir(opening: str) -> bool:
    return bool(_OPENING.match(opening)) and not re.search(r"<(rdf:RDF|Ontology)\b", opening[:2000])


def resources_in(file: IO[bytes], kind: str) -> list[Node]:
    """Read a resource of one kind, or those of a Bundle. Raise ``ContentError`` if there is none."""
    content = file.read()
    if content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n").startswith(b"<"):
        with parsing_xml():
            resource = _from_xml(ElementTree.fromstring(content.lstrip(b" \t\r\n")))
    else:
        try:
            resource = json.loads(content)
        except json.JSONDecodeError as error:
            raise ContentError(
                f"not valid JSON, or truncated, at line {error.lineno}: {error.msg}"
            ) from error
    held = [inner for entry in nodes(resource, "entry") for inner in nodes(entry, "resource")]
    if not (found := [node for node in (resource, *held) if text(node, "resourceType") == kind]):
        raise ContentError(f"this is a FHIR {text(resource, 'resourceType')[:60]}, where a {kind} is needed")
    return found


def nodes(parent: Node, name: str) -> list[Node]:
    """List the children of one name. XML does not show whether there can be several."""
    value = parent.get(name)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def text(parent: Node, *names: str) -> str:
    """Give the first of some primitive values that is there."""
    for value in map(parent.get, names):
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, str | int | float):
            return str(value).lower() if isinstance(value, bool) else str(value).strip()
    return ""


def as_xml(resource: Node) -> str:
    def fill(element: ElementTree.Element, node: Node) -> None:
        for name, values in node.items():
            for value in () if name == "resourceType" else values if isinstance(values, list) else [values]:
                child = ElementTree.SubElement(element, name)
                if isinstance(value, dict):
                    fill(child, value)
                else:
                    child.set("value", re.sub(r"[\x00-\x08\x0b-\x1f]", " ", text({"": value}, "")))

    fill(root := ElementTree.Element(resource["resourceType"], xmlns=NAMESPACE), resource)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def iri_of(system: str, code: str) -> str:
    """Give a code's IRI. A canonical address may end with a bar and a version."""
    system = system.partition("|")[0]
    if system == "urn:ietf:rfc:3986":
        return code
    if system.startswith(OBO) and re.fullmatch(r"[A-Za-z]\w*[:_]\w+", code):
        return OBO + code.replace(":", "_", 1)
    return _NAMESPACES.get(system, system if system.endswith("/") else f"{system}#") + quote(code)


def coding_of(iri: str) -> tuple[str, str]:
    """Give a system and a code that ``iri_of`` makes the IRI of."""
    space, code = namespace_of(iri), code_in(iri)
    system = next(
        (system for system, known in _NAMESPACES.items() if known == space), space.removesuffix("#")
    )
    system = f"{OBO}{code.partition(':')[0].lower()}.owl" if iri.startswith(OBO) else system
    return (system, code) if code and iri_of(system, code) == iri else ("urn:ietf:rfc:3986", iri)


def _from_xml(element: ElementTree.Element) -> Node:
    name = element.tag.rpartition("}")[2]
    if name == "resource" and len(element):
        return _from_xml(element[0])
    node: Node = {"resourceType": name}
    for child in element:
        value = child.get("value") if "value" in child.attrib else _from_xml(child)
        node.setdefault(child.tag.rpartition("}")[2], []).append(value)
    return node
