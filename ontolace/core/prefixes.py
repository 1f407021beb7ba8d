"""Turns CURIEs into IRIs, and IRIs into CURIEs, for every reader and writer."""

import re
from collections.abc import Iterable, Mapping

from curies import Converter

from ontolace.core.iri import OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, XSD, namespace_of, short_name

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

_UNSAFE_IN_CURIE = re.compile(r"[^\w.\-]", re.ASCII)
_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9_.\-]*")


class Expander:
    """Expands CURIEs by the ``declared`` prefixes and the standard ones, and any other as OBO does."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        self._converter = Converter.from_prefix_map({**STANDARD_PREFIXES, **declared}, strict=False)

    def defined(self, curie: str) -> str | None:
        """Expand a CURIE only if its prefix is declared or standard."""
        return self._converter.expand(curie)

    def expand(self, curie: str) -> str:
        return self.defined(curie) or OBO + curie.replace(":", "_", 1)


#: For the formats that declare no prefixes.
OBO_ONLY = Expander({})


class Prefixes:
    """Gives every IRI a CURIE that expands to exactly that IRI, making up prefixes as needed."""

    def __init__(self, declared: Iterable[tuple[str, str]] = (), taken: Iterable[str] = ()) -> None:
        self._preferred = {space: prefix for prefix, space in declared if _PREFIX.fullmatch(prefix)}
        self._prefix_of = {space: prefix for prefix, space in STANDARD_PREFIXES.items()}
        self._taken = {prefix.lower() for prefix in (*STANDARD_PREFIXES, *taken)}
        self._used: dict[str, str] = {}

    @property
    def used(self) -> Mapping[str, str]:
        """Maps each prefix of the CURIEs made so far to its namespace."""
        return self._used

    @staticmethod
    def is_plain(local: str) -> bool:
        """Say whether validators accept this as the second part of a CURIE."""
        return not _UNSAFE_IN_CURIE.search(local)

    def curie(self, iri: str) -> str:
        return self._split(iri, len(namespace_of(iri)))

    def strict_curie(self, iri: str) -> str:
        """Make a CURIE that validators accept: characters that they refuse move into the namespace."""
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
