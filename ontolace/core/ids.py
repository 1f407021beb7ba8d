"""Finds an ontology's entities by their ids, as people write those."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from ontolace.core.iri import MADE_UP_BASE

#: An xref with one of these prefixes cites a publication, a page or a person, and names no class.
_CITATIONS = re.compile(
    r"(?i)\s*(urn:)?(pmid|pubmed|pmc(id)?|medline|doi|isbn(-?1[03])?|issn|arxiv|oclc|orcid|goc|go_ref|url"
    r"|wikipedia\w*)[:_ \d]|.*\b(doi\.org|orcid\.org|wikipedia\.org|pubmed|arxiv\.org|/pmc)\b"
)
#: What a cell looks like if it holds an id or a code, and not words.
CODE = re.compile(r"\S+[:/#]\S+|[A-Z]{1,6}|(?=.*\d)(?:\S{1,40}|[^\sa-z]{1,8}(?: [^\sa-z]{1,8}){1,3})")
_PAGE = re.compile(r"(?i)\s*<?https?://(?!(id|purl|identifiers|w3id)\.|.*/(id|entity|resource|concept)/|.*#)")


def bare_code(code: str) -> str:
    """Leave out a code's punctuation and letter case, in which its spellings differ: E11.9 is also e119."""
    return re.sub(r"[\W_]", "", code).lower()


def is_citation(xref: str) -> bool:
    return bool(_CITATIONS.match(xref))


def is_page(xref: str) -> bool:
    """Say whether an xref is a web address that nothing marks as a term's IRI."""
    return bool(_PAGE.match(xref))


class Ids:
    """Is given each entity's IRI and CURIE, and finds entities by their places in that order."""

    def __init__(self, ids: Iterable[tuple[str, str]]) -> None:
        self._ids = list(ids)
        self._exact = _grouped(
            (key, place) for place, both in enumerate(self._ids) for key in _spellings(*both)
        )

    def find(self, text: str) -> list[int]:
        """List the entities that an id may name. An underscore may stand for the colon.

        Letter case counts only after the prefix, and only if it tells two of the ontology's ids apart.
        """
        return self._exact.get(text) or self._folded.get(self._fold(text), [])

    def _fold(self, text: str) -> str:
        return (
            re.sub("^[^:_]*[:_]", lambda prefix: prefix[0].lower(), text)
            if self._minds_case
            else text.lower()
        )

    @cached_property
    def _minds_case(self) -> bool:
        return len({iri.lower() for iri, _ in self._ids}) < len(self._ids)

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        return _grouped((self._fold(key), place) for key, places in self._exact.items() for place in places)


def _spellings(iri: str, curie: str) -> tuple[str, ...]:
    """List the ways in which users write an id: http://mouse.owl#MA_0000001 is also MA:0000001."""
    local = curie.partition(":")[2]
    # Digits alone are an id only where a table of terms has written them so.
    is_code = any(map(str.isdigit, local)) and (not local.isdigit() or iri.startswith(MADE_UP_BASE))
    return iri, curie, curie.replace(":", "_", 1), *(local, local.replace("_", ":", 1)) * is_code


def _grouped(pairs: Iterable[tuple[str, int]]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = defaultdict(list)
    for key, place in pairs:
        if place not in (places := found[key]):
            places.append(place)
    return dict(found)
