"""Weighs the words in which two labels differ, by what the same edits do elsewhere in the two ontologies."""

import math
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import product

import numpy as np

from ontolace.matcher.arrays import Flags, Floats, Ints
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.lace.label_pairs import LabelVectors
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.words import Words, are_alike

MAX_COST = 6.0
#: The probability that an edit is harmless, before the ontologies have had their say.
ADDED, SWAPPED, ALIKE, ABBREVIATED = 0.2, 0.1, 0.7, 0.5
#: The same for a word that the other class's ancestors have, and so says nothing new about it.
IMPLIED = 0.6
#: An edit is harmless if it has joined this many classes' own labels, and this share of all that it met.
WITNESSES, PURITY = 2, 0.7
#: A word that stands in this many labels, and in this share of them, is what an ontology is about.
SUBJECT_LABELS, SUBJECT_SHARE = 3, 0.03


class Differences:
    """Gives verdicts on pairs of mentions, and remembers them because they are worked out in Python."""

    def __init__(self, pair: OntologyPair, lexicon: Lexicon, vectors: LabelVectors) -> None:
        self._pair, self._lexicon, self._above = pair, lexicon, cache(self._words_above)
        self._split, self._bags = vectors.split, vectors.bags
        self._verdict, self._swap = cache(self._compare), cache(self._swap_cost)

    def __call__(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """Say how harmless each difference is, from 0 to 1, and whether it holds a pair of opposites."""
        verdicts = np.array(list(map(self._verdict, left.tolist(), right.tolist())), np.float32).reshape(
            -1, 2
        )
        return verdicts[:, 0], verdicts[:, 1]

    def are_witnessed(self, left: int, right: int) -> bool:
        """Say whether two labels differ only in words that stand for each other in these ontologies."""
        source, target = self._pair.sides
        lost, gained, _ = _unshared(self._bags[source.text[left]], self._bags[target.text[right]])
        if not 0 < len(lost) + len(gained) <= MAX_COST:
            return False
        for a, b in product(lost, gained):
            if a in lost and b in gained and self._is_harmless(a, b):
                lost.remove(a)
                gained.remove(b)
        return not (lost or gained)

    def _is_harmless(self, a: str, b: str) -> bool:
        joins, parts = self._lexicon.record(a, b)
        return joins >= max(WITNESSES, PURITY * (joins + parts))

    def adds_subject(self, left: int, right: int) -> bool:
        """Say whether one label only puts in front of the other what both ontologies are about.

        In two ontologies of hotels, a hotel guest is a guest, unless its ontology has other guests beside it.
        """
        mentions = left, right
        names = [
            self._split[side.text[mention]] for side, mention in zip(self._pair.sides, mentions, strict=True)
        ]
        return any(self.with_subject[s][mentions[s]] and names[s][1:] == names[1 - s] for s in (0, 1))

    @cached_property
    def with_subject(self) -> list[Flags]:
        """By side and mention: whether its first word is the ontologies' subject, and could be left out."""

        def is_needless(s: int, owner: int, name: Words) -> bool:
            if not name or name[0] not in self._subjects[s]:
                return False
            return all(
                k == owner or owner in self._pair.sides[s].ancestors(k) for k in self._kinds[s][name[1:]]
            )

        found = []
        for s, side in enumerate(self._pair.sides):
            mentions = zip(side.owner.tolist(), side.text.tolist(), strict=True)
            found.append(
                np.array([is_needless(s, owner, self._split[text]) for owner, text in mentions], bool)
            )
        return found

    @cached_property
    def _kinds(self) -> list[dict[Words, list[int]]]:
        """By side: the classes that are named by some words, or by those and one more before them."""
        found: list[dict[Words, list[int]]] = [defaultdict(list), defaultdict(list)]
        for kinds, side in zip(found, self._pair.sides, strict=True):
            for position, text in enumerate(side.text[side.first].tolist()):
                for part in (name := self._split[text], name[1:]):
                    kinds[part].append(position)
        return found

    @cached_property
    def _subjects(self) -> list[set[str]]:
        """By side: the words that many of its labels have, and that name a class of the other side."""
        labels = [[self._bags[text] for text in side.text[side.first].tolist()] for side in self._pair.sides]
        counts = [Counter(word for bag in bags for word in bag) for bags in labels]
        return [
            {
                bag[0]
                for bag in labels[1 - s]
                if len(bag) == 1 and count[bag[0]] >= max(SUBJECT_LABELS, SUBJECT_SHARE * len(labels[s]))
            }
            for s, count in enumerate(counts)
        ]

    def _compare(self, left: int, right: int) -> tuple[float, bool]:
        source, target = self._pair.sides
        one, other = self._bags[source.text[left]], self._bags[target.text[right]]
        lost, gained, spelt_out = _unshared(one, other)
        if len(lost) + len(gained) > MAX_COST:
            return 0.0, False
        contexts = self._above(1, target.owner[right]), self._above(0, source.owner[left])
        alone = {
            word: min(self._cost("", word, ADDED), -math.log(IMPLIED) if word in context else math.inf)
            for unshared, context in zip((lost, gained), contexts, strict=True)
            for word in unshared
        }
        swaps = [(self._swap(a, b) - alone[a] - alone[b], a, b) for a in lost for b in gained]
        cost, used = sum(alone.values()) - math.log(ABBREVIATED) * spelt_out, set[str]()
        for saving, a, b in sorted(swaps):
            if saving < 0 and used.isdisjoint((a, b)):
                cost += saving
                used.update((a, b))
        return 1 - min(cost / MAX_COST, 1), any(self._opposed(a, b) for _, a, b in swaps)

    def _words_above(self, s: int, position: int) -> frozenset[str]:
        side = self._pair.sides[s]
        return frozenset(
            word for above in side.around(position) for word in self._bags[side.labels(above)[0]]
        )

    def _swap_cost(self, a: str, b: str) -> float:
        return self._cost(a, b, ALIKE if are_alike(a, b) else SWAPPED)

    def _cost(self, a: str, b: str, prior: float) -> float:
        """Give minus the log-probability that an edit is harmless. ``prior`` counts as two examples."""
        joins, parts = self._lexicon.record(a, b)
        return -math.log((joins + 2 * prior) / (joins + parts + 2))

    def _opposed(self, a: str, b: str) -> bool:
        joins, parts = self._lexicon.record(a, b)
        return parts >= 2 and parts > 4 * joins


def _unshared(one: Words, other: Words) -> tuple[list[str], list[str], bool]:
    """List the words that only one label has, and only the other, and say whether initials were spelt out."""
    lost, gained = list(one), []
    for word in other:
        lost.remove(word) if word in lost else gained.append(word)
    return lost, gained, _drop_abbreviation(lost, gained) or _drop_abbreviation(gained, lost)


def _drop_abbreviation(short: list[str], long: list[str]) -> bool:
    """Take out a word that is made of the initials of all the other label's own words, and those."""
    for word in short:
        fits = len(word) == len(long) and sorted(word) == sorted(spelt[0] for spelt in long)
        if fits and word.isalpha() and (len(word) > 1 or len(short) == 1):
            short.remove(word)
            long.clear()
            return True
    return False
