"""What `translate` makes of an id."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ontolace.model.mapping import Relation
from ontolace.model.serialising import as_frame

#: The most alignments that a route may cross.
MOST_HOPS = 6
#: As in SKOS, each word says what the class that was found is.
FITS = {
    Relation.EQUIVALENT: "same",
    Relation.CLOSE: "close",
    Relation.NARROWER: "broader",
    Relation.BROADER: "narrower",
    Relation.RELATED: "related",
}


@dataclass(frozen=True, slots=True)
class Translation:
    """One id and its class in the other ontology. Without an ``iri``, the ``reason`` says why there is none.

    ``relation`` leads from the input to the class, and ``fit`` says the same in a word. ``path`` has the IRIs
    that were passed, and ``via`` names each step. ``others`` are the IRIs of further classes that fit.
    """

    input: str
    iri: str | None = None
    curie: str | None = None
    label: str | None = None
    relation: Relation | None = None
    fit: str | None = None
    score: float | None = None
    path: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    reason: str = ""

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}


_FIELDS = [own.name for own in fields(Translation)]


@dataclass(frozen=True)
class Translations(Sequence[Translation]):
    """One ``Translation`` for each id, in their order. Those of a Series keep its index."""

    items: tuple[Translation, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()
    #: The column and the sheet that were read, if a table was.
    place: str = ""
    _labels: Any = field(default=None, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, place: Any) -> Any:
        return self.items[place]

    def to_json(self) -> Any:
        return [own.to_json() for own in self.items]

    def to_frame(self) -> Any:
        """Make a pandas DataFrame with a row for each id."""
        frame = as_frame(self.to_json(), _FIELDS)
        if self._labels is not None:
            frame.index = self._labels
        return frame
