"""Finds the entities that ids name, and what has taken the place of obsolete ones."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from ontolace.core.ids import Ids, as_curie
from ontolace.core.ontology import Version
from ontolace.core.text import normalise

#: A code without a prefix, such as 0111 or K21.9. Any classification may have it, for anything.
_BARE_CODE = re.compile(r"(?![A-Za-z]+_)[^:]*\d[^:]*")


class Term(NamedTuple):
    iri: str
    curie: str
    label: str
    is_obsolete: bool
    replaced_by: list[str] | None
    alt_ids: list[str] | None
    code: str | None


class Terms:
    """The ids of one version. A version never changes, so this can be kept."""

    def __init__(self, version: Version, rows: Iterable[list[Any]]) -> None:
        self.ontology, self.by_iri = version.ontology, {row[0]: Term._make(row) for row in rows}
        self._listed, self._prefixes = list(self.by_iri.values()), version.prefixes
        self._by_curie = {term.curie: term for term in self.by_iri.values()}

    def exactly(self, text: str) -> list[Term]:
        term = self.by_iri.get(text) or self._by_curie.get(text)
        return [term] if term else []

    def loosely(self, text: str) -> list[Term]:
        """Find an id however it is spelt, also beside the entity's label."""
        if found := self._ids.find(text):
            return [self._listed[place] for place in found]
        found, label = self._ids.find_labelled(text)
        return [term for place in found if normalise((term := self._listed[place]).label) == normalise(label)]

    def absorbing(self, text: str) -> list[Term]:
        """Find the entities that have absorbed an id, and so list it as an ``alt_id``."""
        last = text.rpartition("/")[2].rpartition("#")[2].replace("_", ":", 1)
        return next(filter(None, (self._merged.get(key.lower()) for key in (text, as_curie(text), last))), [])

    def coded(self, code: str) -> list[Term]:
        """Find a bare local id, such as 0000001 or Paper."""
        return [self._listed[place] for place in self._ids.find_code(code)] or self.absorbing(code)

    @cached_property
    def _ids(self) -> Ids:
        return Ids(((term.iri, term.curie, term.code or "") for term in self._listed), self._prefixes)

    @cached_property
    def _merged(self) -> dict[str, list[Term]]:
        found = defaultdict(list)
        for term in self._listed:
            for old in term.alt_ids or ():
                found[old.lower()].append(term)
        return dict(found)


Finder = Callable[[Terms, str], list[Term]]
_FINDERS = Terms.exactly, Terms.loosely, Terms.absorbing, Terms.coded


class Start(NamedTuple):
    """An id stands for the last IRI of the ``path``, which is in the ``ontologies``.

    Replacements led there.
    """

    path: tuple[str, ...]
    ontologies: tuple[str, ...]


class Vocabulary:
    """The ids of several versions, of which each ontology's newest comes last and says what is obsolete."""

    def __init__(self, versions: list[Terms]) -> None:
        self._versions, self._newest = versions[::-1], {terms.ontology: terms for terms in versions}

    def term(self, iri: str, ontology: str | None = None) -> Term:
        fitting = (terms for terms in self._versions if ontology in (None, terms.ontology))
        return next(terms.by_iri[iri] for terms in fitting if iri in terms.by_iri)

    def resolve(
        self, texts: Collection[str], only: str | None, goal: str
    ) -> dict[str, tuple[list[Start], str]]:
        """Find where to set out from for each id, the best place first. A text says what stands in the way.

        The codes of one column are of one ontology: ``only``, or else the one that has them all. They are
        never taken for the ``goal``'s own.
        """
        plain = {text: text.strip().removeprefix("<").removesuffix(">") for text in texts}
        versions = [terms for terms in self._versions if only in (None, terms.ontology)]
        codes = {text: code for text, code in plain.items() if _BARE_CODE.fullmatch(code)}
        holders = {
            text: frozenset(terms.ontology for terms in versions if terms.coded(c))
            for text, c in codes.items()
        }
        kinds = set(holders.values()) - {frozenset(), frozenset([goal] * (only is None))}
        shared = frozenset.intersection(*kinds) if kinds else frozenset()
        coding, found = [terms for terms in versions if terms.ontology in shared], {}
        for text, written in plain.items():
            if not (among := holders.get(text)):
                found[text] = self._resolved(written, versions, _FINDERS, only)
            elif among & shared and (only or among & shared != {goal}):
                found[text] = self._resolved(written, coding, (Terms.coded,), only)
            else:
                where = " and ".join(sorted(among))
                found[text] = [], f"The code is in {where}, but may be another ontology's: give --from"
        return found

    def _resolved(
        self, text: str, versions: list[Terms], finders: Iterable[Finder], only: str | None
    ) -> tuple[list[Start], str]:
        for finder in finders:
            if found := {term.iri: term for terms in versions for term in finder(terms, text)}:
                break
        if len(found) > 1:
            names = " or ".join(sorted(found)[:3])
            return [], f"The id may be {names}: give the whole IRI" + ", or --from" * (only is None)
        if not found:
            return [], ""
        (iri,) = found
        path, obstacle = self.replaced(iri)
        before = (text,) * (finder is Terms.absorbing)
        # An alignment that has not been updated yet still maps the obsolete id.
        paths = dict.fromkeys([path, (iri,)])
        homes = [self.ontologies_of(chain[-1]) for chain in paths]
        homes = [(only,) if only and only in candidates else candidates for candidates in homes]
        return [Start((*before, *chain), home) for chain, home in zip(paths, homes, strict=True)], obstacle

    def replaced(self, iri: str) -> tuple[tuple[str, ...], str]:
        """Follow an entity's replacements for as long as there is just one, and say if that ends badly."""
        path = [iri]
        while True:
            now = [self._newest[ontology].by_iri.get(path[-1]) for ontology in self.ontologies_of(path[-1])]
            # Another ontology may still hold a copy of a class that its own has made obsolete.
            if any(now) and not any(term and term.is_obsolete for term in now):
                return tuple(path), ""
            curie = self.term(path[-1]).curie
            heirs = {successor for term in now if term for successor in term.replaced_by or ()}
            # A replacement may itself have been merged into another class since.
            heirs = {
                now
                for heir in heirs
                for now in ([heir] if self.ontologies_of(heir) else self._absorbing(heir) or [heir])
            }
            heirs |= self._absorbing(path[-1])
            if len(heirs := heirs - {*path}) != 1 or not self.ontologies_of(min(heirs)):
                fate = f"is replaced by {' and '.join(sorted(heirs))}" if heirs else "has no replacement"
                return tuple(path), f"{curie} is obsolete, and {fate}"
            path += heirs

    def _absorbing(self, iri: str) -> set[str]:
        return {term.iri for terms in self._newest.values() for term in terms.absorbing(iri)}

    def ontologies_of(self, iri: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(terms.ontology for terms in self._versions if iri in terms.by_iri))
