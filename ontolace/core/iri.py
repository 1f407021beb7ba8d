"""IRIs: the standard vocabularies, namespaces and local names."""

import re
from pathlib import PurePath
from urllib.parse import quote, unquote

from ontolace.core.text import collapse, normalise, split_camel_case

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
#: Relative IRIs and plain ids are resolved against this, and their file's name.
MADE_UP_BASE = "https://ontolace.invalid/"
OBO = "http://purl.obolibrary.org/obo/"
#: An OMOP concept's IRI is its page in Athena.
OMOP = "https://athena.ohdsi.org/search-terms/terms/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

_OBO_TERM = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_(?=[^/#]+$)")
FILE_ENDING = re.compile(
    r"(\.(owl|owx|ofn|omn|obo|rdfs?|skos|ttl|nt|n3|xml|json|jsonld|obographs|[ct]sv|txt|xlsx?|ods|zip|gz))+$",
    re.IGNORECASE,
)


def is_vocabulary(iri: str) -> bool:
    """Whether a term is part of the language that ontologies are written in, not of their subject."""
    return iri.startswith((RDF, RDFS, OWL, XSD, SKOS, OBO_IN_OWL))


def is_iri(term: str) -> bool:
    """Tell a whole IRI from a CURIE."""
    return bool(re.match(r"[A-Za-z][\w+.\-]*://|(?i:urn|file|tag|mailto|info):", term))


def iri_reference(iri: str) -> str:
    """Write an IRI as Turtle does, in angle brackets and with escapes."""
    return "<" + re.sub(r'[\x00-\x20<>"{}|^`\\]', lambda found: f"\\u{ord(found[0]):04X}", iri) + ">"


def namespace_of(iri: str) -> str:
    """The part of an IRI that its ontology's other terms share."""
    if obo := _OBO_TERM.match(iri):
        return obo.group()
    trimmed = iri.rstrip("/#")
    cut = trimmed.find("#") if "#" in trimmed else max(trimmed.rfind("/"), trimmed.rfind(":"))
    return iri[: cut + 1]


def words_of(iri: str) -> str:
    """The words of an IRI's last part, which stand in for a missing label."""
    local = unquote(re.split(r"[#/:]", iri.rstrip("/#"))[-1])
    return collapse(split_camel_case(re.sub(r"[_\-]", " ", local))) or iri


def is_part_of(name: str) -> bool:
    """Say whether a property, given by its label or the words of its IRI, leads from a part to its whole."""
    return bool(re.search(r"\bpart ?of$|^bfo 0000050$", normalise(name)))


def made_up_base(file_name: str) -> str:
    """Give the base for a file's relative IRIs and plain ids. It does not depend on the file's folder."""
    return MADE_UP_BASE + quote(short_name(PurePath(file_name).name) or "ontology")


def short_name(address: str) -> str:
    """A plain name for an ontology IRI, a namespace or a file name; empty if it has no word."""
    parts = [part for part in re.split(r"[/#:]", unquote(address)) if part]
    for part in reversed(parts[1:] or parts):
        name = re.sub(r"[^\w.\-]+", "-", FILE_ENDING.sub("", part)).strip("-_.")
        if re.search(r"[^\W\d_]", name) and not re.fullmatch(r"v[\d.]+|oid|uuid", name):
            return name[:60]
    return ""
