"""Ontologies as a reasoner gets them."""

import re
from pathlib import Path

from ontolace.core.iri import OWL, RDF, RDFS, XSD

_SPACE = "http://ontolace.invalid/"


class Logic:
    """RDF/XML files with logical axioms only. Each IRI has a plain alias, which old parsers accept."""

    ALIAS = re.compile(rf"<{re.escape(_SPACE)}Q\d+Q>|\bQ\d+Q\b")

    def __init__(self) -> None:
        self.files: list[Path] = []
        #: Whether any axiom could take part in a contradiction.
        self.can_clash = False
        #: What the files leave out that could matter, in words.
        self.omitted: list[str] = []
        self._aliases: dict[str, str] = {}
        self._iris: dict[str, str] = {}

    def alias(self, iri: str) -> str:
        if iri.startswith((OWL, RDF, RDFS, XSD)) and iri.partition("#")[2].isalnum():
            return iri
        if iri not in self._aliases:
            local = f"Q{len(self._aliases)}Q"
            self._aliases[iri], self._iris[local] = _SPACE + local, iri
        return self._aliases[iri]

    def iri(self, alias: str) -> str:
        """Give the IRI that an alias, or the last part of one, stands for."""
        return self._iris.get(alias.removeprefix(_SPACE), alias)
