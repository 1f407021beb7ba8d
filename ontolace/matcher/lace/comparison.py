"""Works out what is left of the difference between two labels, once all that is known has explained it."""

from dataclasses import dataclass, replace
from typing import Self

from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.contrasts import contrast
from ontolace.matcher.lace.word_differences import Differences, unshared
from ontolace.matcher.lace.words import Words, head_of, is_plain_compound, words
from ontolace.model.doubt import Doubt

#: An edit is harmless if it has joined this many classes' own labels, and this share of all that it met.
WITNESSES, PURITY = 2, 0.7


@dataclass(frozen=True)
class Comparison:
    """Each pair of values has the source's first. ``extra`` are the words that nothing accounts for."""

    classes: tuple[int, int]
    texts: tuple[str, str]
    bags: tuple[Words, Words]
    extra: tuple[list[str], list[str]]
    contrast: Doubt | None
    is_preferred: bool
    language: str

    @classmethod
    def of(cls, pair: Pair, bags: list[Words], differences: Differences, left: int, right: int) -> Self:
        """Compare a mention of the source with one of the target."""
        source, target = pair.sides
        one, other = int(source.text[left]), int(target.text[right])
        classes = int(source.owner[left]), int(target.owner[right])
        lost, gained, _ = unshared(bags[one], bags[other], fewest_initials=2)

        def is_harmless(a: str, b: str) -> bool:
            joins, parts = differences.lexicon.record(a, b)
            return joins >= max(WITNESSES, PURITY * (joins + parts))

        is_witnessed = len(lost) == len(gained) == 1 and is_harmless(lost[0], gained[0])
        for a, b in [(a, b) for a in lost for b in gained]:
            if a in lost and b in gained and is_harmless(a, b):
                lost.remove(a)
                gained.remove(b)
        swapped, heads = bool(lost and gained), [head_of(pair.texts[text]) for text in (one, other)]
        extra = [
            [
                w
                for w in own
                if swapped
                or not (
                    is_harmless("", w) or differences.surroundings[1 - s].implies(classes[1 - s], w, heads[s])
                )
            ]
            for s, own in enumerate((lost, gained))
        ]
        found = contrast(source.written[left], target.written[right])
        found = None if is_witnessed and found in (Doubt.UNIT, Doubt.OPPOSITE, Doubt.SYMBOL) else found
        texts = pair.texts[one], pair.texts[other]
        language = ["", *sorted(pair.languages.shared)][max(source.language[left], target.language[right])]
        is_preferred = bool(source.is_preferred[left] and target.is_preferred[right])
        return cls(
            classes, texts, (bags[one], bags[other]), (extra[0], extra[1]), found, is_preferred, language
        )

    def with_fillers(self, fillers: list[str]) -> Self:
        """Count the fillers that only one label has among the words that nothing accounts for."""
        ones, others = ({*words(text)} & {*fillers} for text in self.texts)
        return self if ones and others else replace(self, extra=(sorted(ones), sorted(others)))

    @property
    def unshared_texts(self) -> tuple[str, str]:
        """Give each text without the words that the other has too."""
        ones, others = (text.split() for text in self.texts)
        one, other = (
            " ".join(word for word in a if word not in b) for a, b in ((ones, others), (others, ones))
        )
        return (one, other) if one and other else self.texts

    @property
    def longer(self) -> int | None:
        """Name the side whose label is the other's with more words, if there is one."""
        return None if bool(self.extra[0]) == bool(self.extra[1]) else int(bool(self.extra[1]))

    @property
    def is_reordered(self) -> bool:
        """Say whether two compounds have the same words but other heads: milk chocolate, chocolate milk."""
        return (
            all(map(is_plain_compound, self.texts))
            and head_of(self.texts[0]) != head_of(self.texts[1])
            and sorted(words(self.texts[0])) == sorted(words(self.texts[1]))
        )

    @property
    def is_acronym(self) -> bool:
        """Say whether one label has three or more initials where the other has their words."""
        short, long = sorted(self.unshared_texts, key=len)
        return len(short) > 2 and short == "".join(word[0] for word in words(long))

    @property
    def is_settled(self) -> bool:
        return not any(self.extra)

    @property
    def adds_head(self) -> bool:
        return self.longer is not None and head_of(self.texts[self.longer]) in self.extra[self.longer]
