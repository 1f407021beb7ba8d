"""Collects the mappings of a file row by row, and accounts for every row that is left out."""

import math
from collections import defaultdict

from ontolace.core.errors import ContentError
from ontolace.core.mapping import Mapping, Origin
from ontolace.core.mapping_set import MappingSet, Refusal
from ontolace.exchange.relations import relation_named

_NAMED = 10


class MappingCollector:
    def __init__(self) -> None:
        self._mappings: list[Mapping] = []
        self._refused: list[Refusal] = []
        self._notes: dict[str, list[str]] = defaultdict(list)
        self._fault: Refusal | None = None

    def add(
        self,
        place: str,
        subject: str,
        other: str,
        relation: str,
        score: str,
        labels: tuple[str, str] = ("", ""),
    ) -> None:
        """``place`` says where the row is, as in ``line 7``."""
        named, value = relation_named(relation), score_in(score)
        if not subject or not other:
            self.skip(place, f"there is no IRI or CURIE for the {'object' if subject else 'subject'}", True)
        elif named is None:
            self.skip(place, f"the relation {relation.strip()[:60]!r} is not supported")
        # Some matchers add bonuses that lift a score somewhat above 1.
        elif value is not None and not 0 <= value < 2:
            self.skip(place, "the score is not a number from 0 to 1", True)
        else:
            if value and value > 1:
                self._notes["Read {} score(s) above 1 as 1"].append(place)
            self._mappings.append(
                Mapping(subject, other, named, value and min(value, 1.0), Origin.IMPORTED, *labels)
            )

    def skip(self, place: str, reason: str, is_fault: bool = False) -> None:
        self._refused.append(Refusal(place, reason))
        self._notes[f"Left out {{}} row(s) because {reason}"].append(place)
        self._fault = self._fault or (self._refused[-1] if is_fault else None)

    def collected(self) -> MappingSet:
        """A file of which most rows are refused, some for a fault, was probably misunderstood."""
        if self._fault and len(self._refused) > len(self._mappings):
            raise ContentError(f"most rows cannot be read; in {self._fault.place}, {self._fault.reason}")
        warnings = (
            f"{note.replace('{}', str(len(places)), 1)} "
            f"({', '.join(places[:_NAMED])}{' …' * (len(places) > _NAMED)})"
            for note, places in self._notes.items()
        )
        return MappingSet(tuple(self._mappings), warnings=tuple(warnings), refused=tuple(self._refused))


def score_in(written: str) -> float | None:
    """Read a score as people write it. An empty cell has none, and other text is not a number."""
    text = written.strip().lstrip("'")
    if text.lower() in ("", "na", "n/a", "#n/a", "nan", "none", "null", "-"):
        return None
    try:
        # A score has no thousands, so a comma can only be a decimal one.
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan
