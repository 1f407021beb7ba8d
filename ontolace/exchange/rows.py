"""Collects the mappings of a file row by row, and accounts for every row that is left out."""

import math
from collections import defaultdict

from ontolace.exchange.relations import relation_named
from ontolace.model.files import ContentError
from ontolace.model.mapping import Mapping


class Rows:
    def __init__(self) -> None:
        self.mappings: list[Mapping] = []
        self._notes: dict[str, list[str]] = defaultdict(list)

    def add(
        self,
        place: str,
        subject: str,
        other: str,
        relation: str,
        score: str,
        labels: tuple[str, str] = ("", ""),
    ) -> Mapping | None:
        """``place`` says where the row is, as in ``line 7``."""
        if not subject or not other:
            raise ContentError(f"{place} has no {'object' if subject else 'subject'}")
        named = relation_named(relation)
        if named is None:
            self.skip(place, f"the relation {relation.strip()!r} is not supported")
            return None
        self.mappings.append(Mapping(subject, other, named, self._score(place, score), "imported", *labels))
        return self.mappings[-1]

    def skip(self, place: str, reason: str) -> None:
        self._notes[f"Left out {{}} row(s) because {reason}"].append(place)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"{note.replace('{}', str(len(places)), 1)} ({', '.join(places[:3])}{' …' if places[3:] else ''})"
            for note, places in self._notes.items()
        )

    def _score(self, place: str, written: str) -> float | None:
        text = written.strip()
        if text.lower() in ("", "na", "n/a", "nan", "none", "null", "-"):
            return None
        try:
            # A score has no thousands, so a comma can only be a decimal one.
            score = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        except ValueError:
            score = math.nan
        # Some matchers add bonuses that lift a score somewhat above 1.
        if not 0 <= score < 2:
            raise ContentError(f"{place} has the score {text!r}, which is not a number from 0 to 1")
        if score > 1:
            self._notes["Read {} score(s) above 1 as 1"].append(place)
        return min(score, 1.0)
