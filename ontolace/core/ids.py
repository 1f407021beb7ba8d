"""Finds an ontology's entities by their ids, as people write those."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from urllib.parse import unquote

from ontolace.core.iri import MADE_UP_BASE, namespace_of

#: An xref with one of these prefixes cites a publication, a page or a person, and names no class.
_CITATIONS = re.compile(
    r"(?i)\s*(urn:)?(pmid|pubmed|pmc(id)?|medline|doi|isbn(-?1[03])?|issn|arxiv|oclc|orcid|goc|go_ref|url"
    r"|wikipedia\w*)[:_ \d]|.*\b(doi\.org|orcid\.org|wikipedia\.org|pubmed|arxiv\.org|/pmc)\b"
)
#: What a cell looks like if it holds an id or a code, and not words.
CODE = re.compile(r"\S+[:/#]\S+|[A-Z]{1,6}|(?=.*\d)(?:\S{1,40}|[^\sa-z]{1,8}(?: [^\sa-z]{1,8}){1,3})")
_WRAPPED = re.compile(
    r"(?i)^(obo:|https?://(purl\.obolibrary\.org/obo|(www\.)?identifiers\.org|bioregistry\.io|n2t\.net)/)"
)
_LABELLED = (
    re.compile(r"(?P<label>.+?) ?[(\[<](?P<id>\S+)[)\]>]"),
    re.compile(r"(?P<id>\S+?)(?: ?[!|] ?|:? [-\u2013 ]*)[(\['\"]?(?P<label>.+?)[)\]'\"|]?"),
)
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
    """Finds entities by their places in the order in which they were given.

    Args:
        ids: Each entity's IRI, its CURIE, and its publisher's code. The last two may be empty.
        prefixes: The prefixes that the ontology declares, such as an OBO file's idspaces.
    """

    def __init__(
        self, ids: Iterable[tuple[str, str, str]], prefixes: Mapping[str, str] | None = None
    ) -> None:
        self._ids, self._prefixes = list(ids), prefixes or {}
        self._exact = self._by(_spellings)

    def find(self, text: str) -> list[int]:
        """List the entities that a text names by an id. A mere word or number is none, unless it is a code.

        An underscore may stand for the colon, and an IRI may be spelt as a resolver or a browser spells it.
        Letter case counts only after the prefix, and only if it tells two of the ontology's ids apart.
        """
        text = text.strip().removeprefix("<").removesuffix(">")
        prefix, _, local = text.partition(":")
        expanded = self._prefixes[prefix] + local if local and prefix in self._prefixes else text
        for spelling in dict.fromkeys((text, expanded, _other_scheme(text), as_curie(text))):
            if found := self._exact.get(spelling) or self._folded.get(self._fold(spelling)):
                return found
        return self._undotted.get(self._fold(text), []) if not text.isdecimal() else []

    def find_code(self, text: str) -> list[int]:
        """Do the same for a text that is known to be an id, such as 0000001, Paper, or 111 for 0111."""
        text = text.strip() if text.strip() in self._local else unicodedata.normalize("NFKC", text).strip()
        found = self._exact.get(text) or self._local.get(text) or self.find(text)
        if found:
            return found
        # One spelling may lack the other's punctuation, but 1.41 is not 14.1.
        bare = (
            place
            for place in self._bare.get(bare_code(text), ())
            if any(
                _fits(text, code) for code in _codes(*self._ids[place]) if bare_code(code) == bare_code(text)
            )
        )
        return sorted({*bare, *self._numbers.get(_as_number(text), ())})

    def find_labelled(self, text: str) -> tuple[list[int], str]:
        """Find an id that stands beside a label, as in "saw [TL:2]" or "TL:2 ! saw". Give the label too."""
        for pattern in _LABELLED:
            if (parts := pattern.fullmatch(text.strip()[:1000])) and (found := self.find(parts["id"])):
                return found, parts["label"]
        return [], ""

    def _by(self, keys: Callable[[str, str, str], Iterable[str]]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        for place, names in enumerate(self._ids):
            for key in filter(None, set(keys(*names))):
                found[key].append(place)
        return dict(found)

    def _fold(self, text: str) -> str:
        return (
            re.sub("^[^:_]*[:_]", lambda prefix: prefix[0].lower(), text)
            if self._minds_case
            else text.lower()
        )

    @cached_property
    def _minds_case(self) -> bool:
        return len({iri.lower() for iri, _, _ in self._ids}) < len(self._ids)

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        return self._by(lambda *names: map(self._fold, _spellings(*names)))

    @cached_property
    def _undotted(self) -> dict[str, list[int]]:
        """Claims and registers write K21.9 as K219."""
        return self._by(
            lambda *names: (self._fold(key).replace(".", "") for key in _spellings(*names)[1:] if "." in key)
        )

    @cached_property
    def _local(self) -> dict[str, list[int]]:
        return self._by(_codes)

    @cached_property
    def _bare(self) -> dict[str, list[int]]:
        return self._by(lambda *names: map(bare_code, _codes(*names)))

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        return self._by(lambda *names: (_as_number(code) for code in _codes(*names) if code[:1].isdecimal()))


def as_curie(text: str) -> str:
    """Find the CURIE in the spellings that resolvers and careless tools give it. Any other text stays."""
    inner = _WRAPPED.sub("", unquote(text))
    if doubled := re.fullmatch(r"(?i)(\w+)[:_](\1[:_].+)", inner):
        inner = doubled[2]
    return inner if inner == text or ":" in inner else re.sub("[_/]", ":", inner, count=1)


def _other_scheme(iri: str) -> str:
    return re.sub("^https?:", lambda scheme: "http:" if scheme[0] == "https:" else "https:", iri)


def _spellings(iri: str, curie: str, code: str) -> tuple[str, ...]:
    """List the ways in which users write an id: http://mouse.owl#MA_0000001 is also MA:0000001."""
    local = unquote(curie.partition(":")[2])
    # Digits alone are an id only where a table of terms has written them so.
    is_code = any(map(str.isdigit, local)) and (not local.isdigit() or iri.startswith(MADE_UP_BASE))
    return iri, curie, curie.replace(":", "_", 1), code, *(local, local.replace("_", ":", 1)) * is_code


def _codes(iri: str, curie: str, code: str) -> tuple[str, ...]:
    return unquote(curie.partition(":")[2] or iri.removeprefix(namespace_of(iri))), code


def _fits(one: str, other: str) -> bool:
    ones, others = (re.findall(r"[^\W_]+", code.lower()) for code in (one, other))
    return ones == others or 1 in (len(ones), len(others))


def _as_number(code: str) -> str:
    """Give what a spreadsheet leaves of a code that it takes for a number."""
    return re.sub(r"^0+(?=\d)|(?<=\.\d)0+$|\.0+$", "", code)
