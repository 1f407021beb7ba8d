"""What the second reading can find about a pair, and what each finding is worth."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ontolace.model.doubt import Doubt
from ontolace.model.mapping import Relation


class Chance(NamedTuple):
    """The chance that two classes which look alike are the same, given a finding.

    It lies between that for ontologies that have no label in common, and that for those with thousands.
    In the latter, nearly equal labels mostly match, and calibration has had exercises enough.
    """

    apart: float
    overlapping: float

    def at(self, overlap: float) -> float:
        return self.apart + overlap * (self.overlapping - self.apart)


VOUCHED = Chance(1.0, 1.0)
# The labels are equal.
EQUAL_ALONE = Chance(0.92, 1.0)
UNRELATED = Chance(0.5, 1.0)
REORDERED = Chance(0.15, 1.0)
# Two synonyms are equal, but the preferred labels are not.
CONTRAST_BESIDE = Chance(0.2, 0.6)
ADDITION_BESIDE = Chance(0.3, 0.45)
# One label has the other's words, and more.
OTHER_HEAD = Chance(0.03, 0.5)
ONE_OF_SEVERAL = Chance(0.05, 0.45)
ADDED_WORD = Chance(0.1, 0.9)
ADDED_SUBJECT = Chance(0.8, 0.9)
# Each label has words that the other lacks.
CONTRAST = Chance(0.02, 0.05)
CONTRADICTION = Chance(0.05, 0.7)
OTHER_WORDS = Chance(0.25, 1.0)
UNREAD_WORDS = Chance(0.4, 1.0)
UNREAD_SPELLING = Chance(0.7, 1.0)
# The labels seem to say the same.
PARAPHRASE = Chance(0.9, 1.0)
IDLE_HEAD = Chance(0.55, 1.0)
LOOSE_PARAPHRASE = Chance(0.4, 1.0)
PARAPHRASED_SYNONYM = Chance(0.4, 1.0)


@dataclass(frozen=True)
class Finding:
    """``relation`` is what seems to hold if the two are not the same, and ``answers`` are the reader's.

    ``boost`` is added to the log-odds of likeness, and ``least`` is a floor for them.
    """

    chance: Chance
    doubt: Doubt | None = None
    relation: Relation | None = None
    answers: dict[str, float] = field(default_factory=dict)
    boost: float = 0.0
    least: float = -float("inf")
