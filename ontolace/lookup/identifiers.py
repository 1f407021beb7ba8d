"""Finds a class by an id: its own, one that was merged into it, or an xref."""

import re
from collections import defaultdict
from functools import cached_property

from ontolace.core.ids import Ids, as_curie, is_citation
from ontolace.lookup.index import Index

_ID = re.compile(r"<?\w+://\S+|[A-Za-z][\w.\-]*[:_]\w*\d[\w.\-]*")


class Identifiers:
    def __init__(self, index: Index) -> None:
        self._index = index

    def place(self, identifier: str) -> int | None:
        """Find the one class that has an IRI or a CURIE, or in a table of terms a plain id."""
        return found[0] if len(found := self.places(identifier)) == 1 else None

    def places(self, identifier: str) -> list[int]:
        """List the classes that an id may name, as a code does that stands in two namespaces."""
        text = identifier.strip().strip("<>")
        return [] if " " in text or text.isalpha() else self._ids.find(text)

    def labelled(self, text: str) -> tuple[list[int], str]:
        """Find an id that stands beside a label, and give that label too."""
        return self._ids.find_labelled(text) if " " in text and any(map(str.isdigit, text)) else ([], "")

    def aliases(self, identifier: str) -> list[tuple[int, bool]]:
        """List the classes that have absorbed an id (True), or that have it as an xref."""
        text = as_curie(identifier.strip("<>")).lower()
        if ":" not in (curie := text if ":" in text else text.replace("_", ":", 1)) or is_citation(curie):
            return []
        found = [
            (int(self._index.alias_owners[a]), a < self._index.about["merged"])
            for a in self._aliases.get(curie, ())
        ]
        return list(dict.fromkeys([alias for alias in found if alias[1]] or found))

    def is_id(self, text: str) -> bool:
        """Say whether a string is an id, and so is not to be taken for words even if nothing has it."""
        return bool(_ID.fullmatch(text)) and (":" in text or text.lower().partition("_")[0] in self._prefixes)

    @cached_property
    def _prefixes(self) -> set[str]:
        return {curie.partition(":")[0].lower() for curie in self._index.curies}

    @cached_property
    def _ids(self) -> Ids:
        index = self._index
        return Ids(zip(index.iris, index.curies, index.codes, strict=True), index.about["prefixes"])

    @cached_property
    def _aliases(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, alias in enumerate(self._index.aliases):
            found[alias].append(number)
        return found
