"""What `lookup` finds for a string."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from ontolace.core.serialising import ColumnResults, as_frame, as_json


class Fit(StrEnum):
    """How a class relates to a string. As in SKOS, the word says what the class is."""

    SAME = "same"
    BROADER = "broader"
    NARROWER = "narrower"
    RELATED = "related"


#: A match that scores less than this is no answer.
LEAST_SCORE = 0.5
#: The note on a match that is a user's own.
CORRECTED = "You chose it"


@dataclass(frozen=True, slots=True)
class Match:
    """``matched`` is the label or the id that fits. A ``note`` tells of a replacement or a correction."""

    iri: str
    curie: str
    label: str
    ontology: str
    score: float
    matched: str
    relation: Fit
    note: str = ""


@dataclass(frozen=True, slots=True)
class Lookup:
    """One string with its ``matches``, best first. One that a user has ``corrected`` to no class has none."""

    text: str
    matches: tuple[Match, ...]
    corrected: bool = False

    @property
    def best(self) -> Match | None:
        """The first match, if it is good enough to be an answer."""
        return self.matches[0] if self.matches and self.matches[0].score >= LEAST_SCORE else None


class Lookups(ColumnResults[Lookup]):
    """One ``Lookup`` for each string, in their order. Those of a Series keep its index."""

    def to_frame(self, *, candidates: bool = False) -> Any:
        """Make a pandas DataFrame with a row for each string and its answer, or for each of its
        ``candidates``.
        """
        chosen = [(item.matches or (None,)) if candidates else (item.best,) for item in self.items]
        rows = [
            {"text": item.text} | (as_json(match) if match else {})
            for item, matches in zip(self.items, chosen, strict=True)
            for match in matches
        ]
        frame = as_frame(rows, ["text", *(part.name for part in fields(Match))])
        if self._labels is not None:
            frame.index = self._labels.repeat(list(map(len, chosen)))
        return frame
