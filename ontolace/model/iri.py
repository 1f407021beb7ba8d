"""IRIs: the standard vocabularies, local names and CURIEs."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from ontolace.model.text import collapse, split_camel_case

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

STANDARD_PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "oboInOwl": OBO_IN_OWL,
    "semapv": "https://w3id.org/semapv/vocab/",
    "sssom": "https://w3id.org/sssom/",
}

_OBO_TERM = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_(?=[^/#]+$)")
_UNSAFE_IN_CURIE = re.compile(r"[^\w.\-]", re.ASCII)
_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9_.\-]*")
FILE_ENDING = re.compile(
    r"(\.(owl|owx|ofn|omn|obo|rdfs?|skos|ttl|nt|n3|xml|json|jsonld|obographs|[ct]sv|txt|gz))+$", re.IGNORECASE
)


def is_vocabulary(iri: str) -> bool:
    """Whether a term is part of the language that ontologies are written in, not of their subject."""
    return iri.startswith((RDF, RDFS, OWL, XSD, SKOS, OBO_IN_OWL))


def is_iri(term: str) -> bool:
    """As against a CURIE."""
    return bool(re.match(r"[A-Za-z][\w+.\-]*://|(?i:urn|file|tag|mailto|info):", term))


def obo_iri(curie: str) -> str:
    """What a CURIE stands for if nothing declares its prefix."""
    prefix, _, local = curie.partition(":")
    return STANDARD_PREFIXES.get(prefix, f"{OBO}{prefix}_") + local


def iri_reference(iri: str) -> str:
    """As Turtle writes it."""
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


def short_name(address: str) -> str:
    """A plain name for an ontology IRI, a namespace or a file name; empty if it has no word."""
    parts = [part for part in re.split(r"[/#:]", unquote(address)) if part]
    for part in reversed(parts[1:] or parts):
        name = re.sub(r"[^\w.\-]+", "-", FILE_ENDING.sub("", part)).strip("-_.")
        if re.search(r"[^\W\d_]", name) and not re.fullmatch(r"v[\d.]+", name):
            return name[:60]
    return ""


class Prefixes:
    """Gives every IRI a CURIE that expands to exactly that IRI, making up prefixes as needed."""

    def __init__(self, declared: Iterable[tuple[str, str]] = ()) -> None:
        self._preferred = {space: prefix for prefix, space in declared if _PREFIX.fullmatch(prefix)}
        self._prefix_of = {space: prefix for prefix, space in STANDARD_PREFIXES.items()}
        self._taken = {prefix.lower() for prefix in STANDARD_PREFIXES}
        self._used: dict[str, str] = {}

    @property
    def used(self) -> Mapping[str, str]:
        """Prefix to namespace, for the CURIEs made so far."""
        return self._used

    def curie(self, iri: str) -> str:
        """The usual CURIE of an IRI."""
        return self._split(iri, len(namespace_of(iri)))

    def strict_curie(self, iri: str) -> str:
        """A CURIE that validators accept: characters that they refuse move into the namespace."""
        start = len(namespace_of(iri))
        unsafe = [found.end() for found in _UNSAFE_IN_CURIE.finditer(iri, start)]
        return self._split(iri, max(unsafe, default=start))

    def _split(self, iri: str, at: int) -> str:
        space = iri[:at]
        if space not in self._prefix_of:
            self._prefix_of[space] = self._new_prefix(namespace_of(iri))
        self._used[self._prefix_of[space]] = space
        return f"{self._prefix_of[space]}:{iri[at:]}"

    def _new_prefix(self, space: str) -> str:
        found = _PREFIX.search(self._preferred.get(space) or short_name(space))
        stem = prefix = found.group() if found else "ns"
        number = 1
        while prefix.lower() in self._taken:
            number += 1
            prefix = f"{stem}{number}"
        self._taken.add(prefix.lower())
        return prefix
