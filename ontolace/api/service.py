"""What the HTTP server offers of a workspace. Its callers can name stored ontologies, but never a file."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from ontolace.alignment.one_off import passing_names
from ontolace.api.workspace import Workspace
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.iri import namespace_of
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import Version
from ontolace.exchange.formats import write_mappings
from ontolace.exchange.rules import read_rules
from ontolace.lookup.finder import Finder, open_search
from ontolace.lookup.search import Search
from ontolace.storage.names import among, find_versions


class NotFoundError(InputError):
    """No ontology, alignment or class has the name."""


class Service:
    """The ``ontologies`` are opened at once, and are searched when a caller names none.

    Threads may share it.
    """

    def __init__(
        self, workspace: Workspace, ontologies: Sequence[str], rules: Path | None, effort: str
    ) -> None:
        self.workspace, self._context, self._models = workspace, workspace._context, workspace._models(effort)
        self._rules = read_rules(path_of(rules))[0] if rules else ()
        self._given: dict[str, Search] = {}
        self._spaces: dict[str, str] = {}
        for search in workspace._finder(ontologies, rules, self._models)[0].searches if ontologies else ():
            if self._given.setdefault(search.name, search) is not search:
                raise InputError(f"Two ontologies are called {search.name}: ingest one under another name")
            search.warm_up()

    def names(self) -> list[str]:
        """List the ontologies that were given at the start or, if none was, the stored ones."""
        return list(
            self._given or dict.fromkeys(version.ontology for version in self.workspace.list().versions)
        )

    def finder(self, names: Sequence[str]) -> Finder:
        if not (names or self._given) and len(self.names()) != 1:
            raise InputError(f"Say which ontology to look in{among(self.names())}")
        return Finder([self._search(name) for name in names or self.names()], self._context)

    def identifier_space(self, name: str) -> str:
        """Give what most IRIs of an ontology begin with. This is quick, since it needs no index."""
        if name in self._given:
            space = str(self._given[name].index.about["namespace"])
        elif not (space := self._spaces.get((version := self._stored(name)).id, "")):
            terms = self._context.store().networks.terms(version)
            space = self._spaces[version.id] = Counter(namespace_of(iri) for iri, *_ in terms).most_common(1)[
                0
            ][0]
        return re.sub(r"[^/#:]*$", "", space)

    def match(
        self,
        source: Path,
        target: Path,
        known: Path | None,
        output: Path,
        kinds: Collection[str],
        **settings: Any,
    ) -> None:
        """Align two files into a third, with the mappings of some ``kinds`` of entity."""
        with passing_names(self._context) as (name, *sides):
            for file, side in zip((source, target), sides, strict=True):
                self.workspace.ingest(file, name=side)
            found = self.workspace.match(sides[0], sides[1], name=name, known=known, **settings).mappings
            one, other = (version.iri for version in self._context.versions(self._context.run(name)))
        write_mappings(
            MappingSet(tuple(m for m in found if m.kind in kinds), source_iri=one, target_iri=other), output
        )

    def _search(self, name: str) -> Search:
        if name in self._given:
            return self._given[name]
        return open_search(self._stored(name), self._rules, self._models, self._context)

    def _stored(self, name: str) -> Version:
        stored = self._context.store().ontologies.versions()
        if not (versions := find_versions(stored, name)):
            raise NotFoundError(
                f"{name[:100]}: no such ontology{among([*self._given, *(v.ontology for v in stored)])}"
            )
        return versions[-1]
