"""Finds the entities that ids name, and what has taken the place of obsolete ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ontolace.model.ontology import Version
from ontolace.model.prefixes import spellings


class Term(NamedTuple):
    iri: str
    curie: str
    label: str
    is_obsolete: bool
    replaced_by: list[str] | None
    alt_ids: list[str] | None


class Terms:
    """The ids of one version. A version never changes, so this can be kept."""

    def __init__(self, version: Version, rows: Iterable[list[Any]]) -> None:
        self.ontology, self.by_iri = version.ontology, {row[0]: Term._make(row) for row in rows}
        self._by_curie = {term.curie: term for term in self.by_iri.values()}

    def exactly(self, text: str) -> list[Term]:
        term = self.by_iri.get(text) or self._by_curie.get(text)
        return [term] if term else []

    def loosely(self, text: str) -> list[Term]:
        """Find an id in any letter case, with an underscore for its colon, or without its namespace."""
        return self._spelt.get(text.lower(), [])

    def absorbing(self, text: str) -> list[Term]:
        """Find the entities that have absorbed an id, and so list it as an ``alt_id``."""
        last = text.rpartition("/")[2].rpartition("#")[2].lower()
        return self._merged.get(text.lower()) or self._merged.get(last.replace("_", ":", 1), [])

    def locally(self, text: str) -> list[Term]:
        """Find a bare local id, such as 0000001 or Paper."""
        return self._local.get(text, [])

    @cached_property
    def _spelt(self) -> dict[str, list[Term]]:
        terms = self.by_iri.values()
        return _grouped((key, t) for t in terms for key in {own.lower() for own in spellings(*t[:2])})

    @cached_property
    def _merged(self) -> dict[str, list[Term]]:
        return _grouped((old.lower(), term) for term in self.by_iri.values() for old in term.alt_ids or ())

    @cached_property
    def _local(self) -> dict[str, list[Term]]:
        return _grouped((term.curie.partition(":")[2], term) for term in self.by_iri.values())


def _grouped(pairs: Iterator[tuple[str, Term]]) -> dict[str, list[Term]]:
    found = defaultdict(list)
    for key, term in pairs:
        found[key].append(term)
    return dict(found)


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
        own = (terms for terms in self._versions if ontology in (None, terms.ontology))
        return next(terms.by_iri[iri] for terms in own if iri in terms.by_iri)

    def resolve(self, text: str, only: str | None) -> tuple[list[Start], str]:
        """Find where to set out from for an id, the best place first. A text says what stands in the way."""
        text = text.strip().removeprefix("<").removesuffix(">")
        versions = [terms for terms in self._versions if only in (None, terms.ontology)]
        for finder in (Terms.exactly, Terms.loosely, Terms.absorbing, Terms.locally):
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
        homes = [self.ontologies_of(own[-1]) for own in paths]
        homes = [(only,) if only and only in own else own for own in homes]
        return [Start((*before, *own), home) for own, home in zip(paths, homes, strict=True)], obstacle

    def replaced(self, iri: str) -> tuple[tuple[str, ...], str]:
        """Follow an entity's replacements for as long as there is just one, and say if that ends badly."""
        path = [iri]
        while True:
            now = [self._newest[ontology].by_iri.get(path[-1]) for ontology in self.ontologies_of(path[-1])]
            # Another ontology may still hold a copy of a class that its own has made obsolete.
            if any(now) and not any(term and term.is_obsolete for term in now):
                return tuple(path), ""
            curie = self.term(path[-1]).curie
            heirs = {own for term in now if term for own in term.replaced_by or ()}
            heirs |= {term.iri for terms in self._newest.values() for term in terms.absorbing(path[-1])}
            if len(heirs := heirs - {*path}) != 1 or not self.ontologies_of(min(heirs)):
                fate = f"is replaced by {' and '.join(sorted(heirs))}" if heirs else "has no replacement"
                return tuple(path), f"{curie} is obsolete, and {fate}"
            path += heirs

    def ontologies_of(self, iri: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(terms.ontology for terms in self._versions if iri in terms.by_iri))
