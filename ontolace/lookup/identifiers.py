"""Finds a class by an id: its own, one that was merged into it, or an xref."""

import re
from collections import defaultdict
from functools import cached_property

from ontolace.lookup.index import Index
from ontolace.model.prefixes import spellings

_ID = re.compile(r"<?\w+://\S+|[A-Za-z][\w.\-]*[:_]\w*\d[\w.\-]*")


class Identifiers:
    """Letter case does not matter, and an underscore may stand for the colon."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def place(self, identifier: str) -> int | None:
        """Find the class that has an IRI or a CURIE, or in a table of terms a plain id."""
        text = identifier.strip().strip("<>").lower()
        return None if " " in text or text.isalpha() else self._places.get(text)

    def aliases(self, identifier: str) -> list[tuple[int, bool]]:
        """List the classes that have absorbed an id (True), or that have it as an xref."""
        text = identifier.strip("<>").lower()
        if ":" not in (curie := text if ":" in text else text.replace("_", ":", 1)):
            return []
        found = [
            (int(self._index.alias_owners[a]), a < self._index.about["merged"])
            for a in self._aliases.get(curie, ())
        ]
        return list(dict.fromkeys([own for own in found if own[1]] or found))

    def is_id(self, text: str) -> bool:
        """Say whether a string is an id, and so is not to be taken for words even if nothing has it."""
        return bool(_ID.fullmatch(text)) and (":" in text or text.lower().partition("_")[0] in self._prefixes)

    @cached_property
    def _prefixes(self) -> set[str]:
        return {curie.partition(":")[0].lower() for curie in self._index.curies}

    @cached_property
    def _places(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for number, (iri, curie) in enumerate(zip(self._index.iris, self._index.curies, strict=True)):
            for key in spellings(iri, curie):
                found.setdefault(key.lower(), number)
        return found

    @cached_property
    def _aliases(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, alias in enumerate(self._index.aliases):
            found[alias].append(number)
        return found
