"""What the pair model reads of a class, and what it can answer."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ontolace.core.text import collapse, spaced

#: A longer name or definition is cut to this many characters.
MAX_NAME, MAX_DEFINITION = 200, 160
MAX_ANCESTORS = 4


class Answer(IntEnum):
    """How the first class of a pair relates to the second. The values number the model's outputs."""

    SAME = 0
    NARROWER = 1
    BROADER = 2
    RELATED = 3
    DIFFERENT = 4

    @property
    def reversed(self) -> "Answer":
        return {Answer.NARROWER: Answer.BROADER, Answer.BROADER: Answer.NARROWER}.get(self, self)


class Description(NamedTuple):
    """One name of a class, with the labels of its nearest ancestors (a parent first) and its definition."""

    name: str
    ancestors: tuple[str, ...] = ()
    definition: str = ""

    @classmethod
    def of(cls, name: str, ancestors: Sequence[str] = (), definition: str = "") -> "Description":
        """Tidy the texts, and cut them to the lengths that the model reads."""
        above = (spaced(label)[:MAX_NAME].lower() for label in ancestors[:MAX_ANCESTORS])
        return cls(
            spaced(name)[:MAX_NAME], tuple(filter(None, above)), collapse(definition)[:MAX_DEFINITION].lower()
        )


class Example(NamedTuple):
    """A pair with its right answer."""

    one: Description
    other: Description
    answer: Answer
