"""Judges the words in which two labels differ."""

import math
from functools import cache

import numpy as np

from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.base import Task
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.surroundings import Surroundings
from ontolace.matcher.lace.words import NEGATIONS, Words, are_alike, are_opposites

MAX_COST = 6.0
#: The chance that an edit is harmless, before the ontologies have had their say.
ADDED, SWAPPED, ALIKE, ABBREVIATED = 0.2, 0.1, 0.7, 0.5
#: The same for a word that the other class's ancestors have, and so says nothing new about it.
IMPLIED = 0.6


class Differences:
    """Gives verdicts on pairs of mentions, and remembers them because they are worked out in Python."""

    def __init__(self, task: Task, lexicon: Lexicon, bags: list[Words]) -> None:
        self._pair, self.lexicon, self._bags = task.pair, lexicon, bags
        sides = zip((task.source, task.target), task.pair.sides, strict=True)
        self.surroundings = [Surroundings(ontology, side, bags) for ontology, side in sides]
        self._verdict, self._swap = cache(self._compare), cache(self._swap_cost)

    def __call__(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """Say how harmless each difference is, from 0 to 1, and whether it holds a pair of opposites."""
        verdicts = np.array(list(map(self._verdict, left.tolist(), right.tolist())), np.float32).reshape(
            -1, 2
        )
        return verdicts[:, 0], verdicts[:, 1]

    def _compare(self, left: int, right: int) -> tuple[float, bool]:
        source, target = self._pair.sides
        one, other = self._bags[source.text[left]], self._bags[target.text[right]]
        lost, gained, spelt_out = unshared(one, other)
        if len(lost) + len(gained) > MAX_COST:
            return 0.0, False
        contexts = (
            self.surroundings[1].above(target.owner[right]),
            self.surroundings[0].above(source.owner[left]),
        )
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

    def _swap_cost(self, a: str, b: str) -> float:
        return self._cost(a, b, ALIKE if are_alike(a, b) else SWAPPED)

    def _cost(self, a: str, b: str, prior: float) -> float:
        """Give minus the log of the chance that an edit is harmless. ``prior`` counts as two observations."""
        joins, parts = self.lexicon.record(a, b)
        return -math.log((joins + 2 * prior) / (joins + parts + 2))

    def _opposed(self, a: str, b: str) -> bool:
        joins, parts = self.lexicon.record(a, b)
        return (parts >= 2 and parts > 4 * joins) or (joins <= parts + 1 and are_opposites(a, b))


def unshared(one: Words, other: Words, fewest_initials: int = 1) -> tuple[list[str], list[str], bool]:
    """List the words that only one label has, and only the other, and say whether initials were spelt out."""
    lost, gained = list(one), []
    for word in other:
        lost.remove(word) if word in lost else gained.append(word)
    return (
        lost,
        gained,
        any(
            len(long) >= fewest_initials and _drop_abbreviation(short, long)
            for short, long in ((lost, gained), (gained, lost))
        ),
    )


def _drop_abbreviation(short: list[str], long: list[str]) -> bool:
    """Take out a word that is made of the initials of all the other label's own words, and those."""
    for word in short:
        fits = len(word) == len(long) and sorted(word) == sorted(spelt[0] for spelt in long)
        if fits and word.isalpha() and (len(word) > 1 or len(short) == 1):
            short.remove(word)
            long.clear()
            return True
    return False
