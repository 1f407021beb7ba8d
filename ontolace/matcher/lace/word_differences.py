"""Judges the words in which two labels differ."""

import math
from functools import cache

import numpy as np

from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.idf import trigrams
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.words import NEGATIONS, Words, are_opposites

MAX_COST = 6.0
#: The chance that an edit is harmless, before the ontologies have had their say.
ADDED, SWAPPED, ALIKE, ABBREVIATED = 0.2, 0.1, 0.7, 0.5
#: The same for a word that the other class's ancestors have, and so says nothing new about it.
IMPLIED = 0.6


class Differences:
    """Verdicts on pairs of mentions, remembered because they are worked out in Python."""

    def __init__(self, pair: Pair, lexicon: Lexicon, bags: list[Words]) -> None:
        self._pair, self._lexicon, self._bags = pair, lexicon, bags
        self._verdict, self._swap = cache(self._compare), cache(self._swap_cost)
        self._context = cache(self._above)

    def __call__(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """How harmless each difference is, from 0 to 1, and whether it holds a pair of opposites."""
        verdicts = np.array(list(map(self._verdict, left.tolist(), right.tolist())), np.float32).reshape(
            -1, 2
        )
        return verdicts[:, 0], verdicts[:, 1]

    def _compare(self, left: int, right: int) -> tuple[float, bool]:
        source, target = self._pair.sides
        one, other = self._bags[source.text[left]], self._bags[target.text[right]]
        lost, gained = list(one), []
        for word in other:
            lost.remove(word) if word in lost else gained.append(word)
        spelt_out = _drop_abbreviation(lost, gained) or _drop_abbreviation(gained, lost)
        if len(lost) + len(gained) > MAX_COST:
            return 0.0, False
        contexts = self._context(1, int(target.owner[right])), self._context(0, int(source.owner[left]))
        alone = {
            word: min(self._cost("", word, ADDED), -math.log(IMPLIED) if word in context else math.inf)
            for own, context in zip((lost, gained), contexts, strict=True)
            for word in own
        }
        swaps = [(self._swap(a, b) - alone[a] - alone[b], a, b) for a in lost for b in gained]
        cost, used = sum(alone.values()) - math.log(ABBREVIATED) * spelt_out, set[str]()
        for saving, a, b in sorted(swaps):
            if saving < 0 and used.isdisjoint((a, b)):
                cost += saving
                used.update((a, b))
        negated = NEGATIONS.isdisjoint(one) != NEGATIONS.isdisjoint(other)
        return 1 - min(cost / MAX_COST, 1), negated or any(self._opposed(a, b) for _, a, b in swaps)

    def _above(self, s: int, place: int) -> frozenset[str]:
        """The words of a class's parents and grandparents."""
        side = self._pair.sides[s]
        starts, links = side.above.indptr, side.above.indices
        parents = links[starts[place] : starts[place + 1]].tolist()
        ancestors = {*parents, *(p for parent in parents for p in links[starts[parent] : starts[parent + 1]])}
        return frozenset(word for p in ancestors for word in self._bags[side.text[side.first[p]]])

    def _swap_cost(self, a: str, b: str) -> float:
        return self._cost(a, b, ALIKE if _alike(a, b) else SWAPPED)

    def _cost(self, a: str, b: str, prior: float) -> float:
        """Minus the log of the chance that an edit is harmless. ``prior`` counts as two observations."""
        joins, parts = self._lexicon.record(a, b)
        return -math.log((joins + 2 * prior) / (joins + parts + 2))

    def _opposed(self, a: str, b: str) -> bool:
        joins, parts = self._lexicon.record(a, b)
        return (parts >= 2 and parts > 4 * joins) or (joins <= parts + 1 and are_opposites(a, b))


def _drop_abbreviation(short: list[str], long: list[str]) -> bool:
    """Take out a word that is made of the initials of all the other label's own words, and those."""
    for word in short:
        fits = len(word) == len(long) and sorted(word) == sorted(spelt[0] for spelt in long)
        if fits and word.isalpha() and (len(word) > 1 or len(short) == 1):
            short.remove(word)
            long.clear()
            return True
    return False


def _alike(a: str, b: str) -> bool:
    """Whether two words look like forms or spellings of one."""
    if len(a) >= 4 and a[:4] == b[:4]:
        return True
    ones, others = set(trigrams((a,))), set(trigrams((b,)))
    return 2 * len(ones & others) >= 0.55 * (len(ones) + len(others))
