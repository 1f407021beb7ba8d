"""Learns which words do not matter, and which stand for each other, from the two ontologies alone.

An *edit* turns one label into another by adding or swapping one word, in any word order. It is harmless
when it mostly leads between labels of one class, and harmful when it mostly tells two classes apart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from ontolace.matcher.arrays import Ints, number_keys
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.anchors import find_anchors
from ontolace.matcher.lace.words import Words, words

#: Two words in order, joined by a space. The first is empty where a word is only added.
Edit = str
#: How often an edit joined two labels of one class, and how often it parted two classes.
Record = tuple[float, float]

# A filler word is a naming convention: it touches a fair share of the classes and parts almost none.
FILLER_SHARE = 0.02
FILLER_SUPPORT = 10
FILLER_PURITY = 0.9
# Two unmatched classes, one on each side, that differ by an edit are likely but not known to match.
UNMATCHED_SUPPORT = 0.25
# Labels that differ in one word come in groups ("... artery"); all pairs of a huge one would be slow.
MAX_GROUP = 30
MAX_WORDS = 12
MIN_PART = 3


@dataclass(frozen=True)
class Lexicon:
    """``compounds`` are words that the labels also write as two, such as gallbladder."""

    compounds: list[str]
    fillers: list[str]
    edits: dict[Edit, Record]

    def bags(self, texts: list[str]) -> list[Words]:
        """Each text's words without fillers, in an order that ignores how they were written."""
        compounds = set(self.compounds)
        return [_without(tuple(sorted(_closed_up(words(text), compounds))), self.fillers) for text in texts]

    def record(self, a: str, b: str) -> Record:
        """Of swapping two words, or of adding ``b`` if ``a`` is empty."""
        return self.edits.get(_edit(a, b), (0, 0))


def learn_compounds(texts: list[str]) -> list[str]:
    split = [words(text) for text in texts]
    known = {word for row in split for word in row}
    neighbours = {(a, b) for row in split for a, b in pairwise(row) if min(len(a), len(b)) >= MIN_PART}
    return sorted(word for word in {a + b for a, b in neighbours} & known if word.isalpha())


def learn_fillers(pair: Pair, compounds: list[str]) -> list[str]:
    """One word at a time, since dropping one can make another matter ("X structure", "entire X")."""
    bags = Lexicon(compounds, [], {}).bags(pair.texts)
    needed = max(FILLER_SUPPORT, FILLER_SHARE * min(map(len, pair.sides)))
    fillers: list[str] = []
    while True:
        records = _count(
            pair, bags, find_anchors(pair, number_keys(bags)), hidden=set(), swaps=False, unmatched_support=1
        )
        fit = [
            (joins, edit[1:])
            for edit, (joins, parts) in records.items()
            if joins >= FILLER_PURITY * (joins + parts)
        ]
        support, word = max((found for found in fit if not found[1].isdigit()), default=(0, ""))
        if support < needed or word in fillers:
            return fillers
        fillers.append(word)
        bags = [_without(bag, [word]) for bag in bags]


def learn_edits(pair: Pair, bags: list[Words], anchors: Ints, withheld: Ints) -> dict[Edit, Record]:
    """``withheld`` anchors lend no support, so that they can stand for unseen pairs later."""
    hidden = {*withheld[:, 0].tolist(), *(len(pair.source) + withheld[:, 1]).tolist()}
    return _count(pair, bags, anchors, hidden, swaps=True, unmatched_support=UNMATCHED_SUPPORT)


def _count(
    pair: Pair, bags: list[Words], anchors: Ints, hidden: set[int], swaps: bool, unmatched_support: float
) -> dict[Edit, Record]:
    # Classes are numbered through both sides, and an anchor's two classes are one concept.
    offset = len(pair.source)
    concept = {offset + t: s for s, t in anchors.tolist()}
    anchored = {*concept, *concept.values()}
    names = [{bags[text] for text in side.names(place)} for side in pair.sides for place in range(len(side))]
    joins, parts, unmatched = (set[tuple[Edit, int, int]]() for _ in range(3))
    for edit, one, other in _one_edit_apart(names, swaps):
        first, second = concept.get(one, one), concept.get(other, other)
        if first == second:
            if one not in hidden and other not in hidden:
                joins.add((edit, first, first))
        elif (one < offset) == (other < offset):
            if names[one].isdisjoint(names[other]):
                parts.add((edit, min(first, second), max(first, second)))
        elif one not in anchored and other not in anchored:
            unmatched.add((edit, min(one, other), 0))
    joined, parted, likely = (Counter(edit for edit, _, _ in found) for found in (joins, parts, unmatched))
    return {
        edit: (joined[edit] + unmatched_support * likely[edit], parted[edit])
        for edit in sorted({*joined, *parted, *likely})
    }


def _one_edit_apart(names: list[set[Words]], swaps: bool) -> Iterator[tuple[Edit, int, int]]:
    whole: dict[Words, list[int]] = defaultdict(list)
    shortened: dict[Words, list[tuple[str, int]]] = defaultdict(list)
    for owner, bags in enumerate(names):
        for bag in bags:
            whole[bag].append(owner)
    for bag, owners in whole.items():
        for place, word in enumerate(bag if 1 < len(bag) <= MAX_WORDS else ()):
            rest = bag[:place] + bag[place + 1 :]
            if swaps or rest in whole:
                shortened[rest] += [(word, owner) for owner in owners[: 2 * MAX_GROUP]]
    for rest, members in shortened.items():
        for one in whole.get(rest, ())[:MAX_GROUP]:
            yield from ((_edit("", word), one, other) for word, other in members)
        if swaps and 1 < len(members) <= MAX_GROUP:
            yield from (
                (_edit(a, b), one, other) for (a, one), (b, other) in combinations(members, 2) if a != b
            )


def _edit(a: str, b: str) -> Edit:
    return f"{a} {b}" if a < b else f"{b} {a}"


def _closed_up(row: Words, compounds: set[str]) -> list[str]:
    closed: list[str] = []
    for word in row:
        if closed and closed[-1] + word in compounds:
            closed[-1] += word
        else:
            closed.append(word)
    return closed


def _without(bag: Words, fillers: list[str]) -> Words:
    return tuple(word for word in bag if word not in fillers) or bag
