"""Holds which words do not matter, and which stand for each other, in one pair of ontologies."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from ontolace.matcher.descriptions import Description
from ontolace.matcher.words import GRAMMAR, Words, words

#: Adding or swapping one word: two words in order, joined by a space. The first is empty for an addition.
Edit = str
#: How often an edit joined two labels of one class, and how often it parted two classes.
Record = tuple[float, float]

MIN_PART = 3


@dataclass(frozen=True)
class Lexicon:
    """``compounds`` are words that the labels also write as two, such as gallbladder."""

    compounds: list[str]
    stop_words: list[str]
    edits: dict[Edit, Record]

    def bags(self, split: Iterable[Words]) -> list[Words]:
        """Give each label's words without stop words, in an order that ignores how they were written."""
        compounds = set(self.compounds)
        return [without(tuple(sorted(_closed_up(row, compounds))), self.stop_words) for row in split]

    def record(self, a: str, b: str) -> Record:
        """Tell what is known of swapping two words, or of adding ``b`` if ``a`` is empty."""
        return self.edits.get(edit_of(a, b), (0, 0))

    def plain(self, description: Description) -> Description:
        return description._replace(name=self.stripped(description.name)) if self.stop_words else description

    def stripped(self, name: str) -> str:
        """Take the stop words out of a name, so that the models need not guess that they say nothing."""
        split = name.split() if self.stop_words else []
        kept = [word for word in split if " ".join(words(word.lower())) not in self.stop_words]
        # "Structure of heart" leaves "heart".
        return (
            " ".join(dropwhile(lambda word: word.lower() in GRAMMAR, kept)) or name if kept != split else name
        )


def learn_compounds(split: list[Words]) -> list[str]:
    known = {word for row in split for word in row}
    neighbours = {
        (a, b)
        for row in split
        for a, b in pairwise(row)
        if len(b) >= MIN_PART and len(a + b) >= 2 * MIN_PART and a[1:]
    }
    return sorted(word for word in {a + b for a, b in neighbours} & known if word.isalpha())


def edit_of(a: str, b: str) -> Edit:
    return f"{a} {b}" if a < b else f"{b} {a}"


def _closed_up(row: Words, compounds: set[str]) -> list[str]:
    closed: list[str] = []
    for word in row:
        if closed and closed[-1] + word in compounds:
            closed[-1] += word
        else:
            closed.append(word)
    return closed


def without(bag: Words, stop_words: list[str]) -> Words:
    if not any(map(bag.__contains__, stop_words)):
        return bag
    return tuple(word for word in bag if word not in stop_words) or bag
