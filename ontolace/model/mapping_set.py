"""The mappings of one file or one alignment, with what is said about them as a whole."""

import hashlib
from dataclasses import dataclass

from ontolace.model.decision import Decision
from ontolace.model.mapping import Mapping


@dataclass(frozen=True, slots=True)
class Refusal:
    """A row of a file was not read as a mapping. Its ``place`` reads like ``line 7``."""

    place: str
    reason: str


@dataclass(frozen=True, slots=True)
class MappingSet:
    """Mappings with what a file says about them as a whole."""

    mappings: tuple[Mapping, ...]
    name: str = ""
    source_iri: str = ""
    target_iri: str = ""
    prefixes: tuple[tuple[str, str], ...] = ()
    date: str = ""
    warnings: tuple[str, ...] = ()
    refused: tuple[Refusal, ...] = ()
    #: Whether any CURIE was expanded with no ground but OBO's convention.
    guessed: bool = False
    decisions: tuple[Decision, ...] = ()
    #: Of an SSSOM file: its text in parts, each with the mapping that it states, if any.
    verbatim: tuple[tuple[str, Mapping | None], ...] = ()

    @property
    def iri(self) -> str:
        """The set's IRI is an identifier that changes with the mappings."""
        content = repr([(*mapping.claim, mapping.score) for mapping in self.mappings])
        return "https://w3id.org/sssom/mappings/" + hashlib.sha256(content.encode()).hexdigest()[:32]
