"""Counts what each edit does: adding one word to a label, or swapping one, in any word order.

An edit is harmless when it mostly leads between labels of one class, and harmful when it mostly tells
two classes apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from itertools import combinations

from ontolace.matcher.arrays import Ints
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.lace.lexicon import Edit, edit_of
from ontolace.matcher.words import Words

# Labels that differ in one word come in groups ("... artery"); all pairs of a huge one would be slow.
MAX_GROUP = 30
MAX_WORDS = 12

#: A class, numbered through both sides, and the number of one of its texts.
_Name = tuple[int, int]


@dataclass(slots=True)
class Tally:
    """Holds the concepts whose own labels an edit joins, and the pairs of classes that it parts.

    ``suggested`` has the texts of unmatched classes, one on each side, that differ by the edit alone.
    Those may be the same ("lung structure", "lung") or not ("lung cancer", "lung").
    """

    joined: set[int] = field(default_factory=set)
    parted: set[tuple[int, int]] = field(default_factory=set)
    suggested: dict[int, tuple[int, int]] = field(default_factory=dict)


def count_edits(
    pair: OntologyPair, bags: list[Words], anchors: Ints, replacements: bool, hidden: Set[int] = frozenset()
) -> dict[Edit, Tally]:
    """Tally added words, and ``replacements`` if asked. The labels of ``hidden`` classes join nothing."""
    # An anchor's two classes are one concept.
    offset = len(pair.source)
    concept = {offset + t: s for s, t in anchors.tolist()}
    anchored = {*concept, *concept.values()}
    names = [{bags[t]: t for t in side.names(place)} for side in pair.sides for place in range(len(side))]
    found: dict[Edit, Tally] = defaultdict(Tally)
    for edit, (one, text), (other, edited) in _one_edit_apart(names, replacements):
        first, second = concept.get(one, one), concept.get(other, other)
        if first == second:
            if one not in hidden and other not in hidden:
                found[edit].joined.add(first)
        elif (one < offset) == (other < offset):
            if names[one].keys().isdisjoint(names[other]):
                found[edit].parted.add((min(first, second), max(first, second)))
        elif one not in anchored and other not in anchored:
            found[edit].suggested.setdefault(min(one, other), (text, edited))
    return dict(sorted(found.items()))


def _one_edit_apart(names: list[dict[Words, int]], replacements: bool) -> Iterator[tuple[Edit, _Name, _Name]]:
    """Yield each edit with two names that it joins. Of an addition, the shorter name comes first."""
    whole: dict[Words, list[_Name]] = defaultdict(list)
    shortened: dict[Words, list[tuple[str, _Name]]] = defaultdict(list)
    for owner, bags in enumerate(names):
        for bag, text in bags.items():
            whole[bag].append((owner, text))
    for bag, owners in whole.items():
        for place, word in enumerate(bag if 1 < len(bag) <= MAX_WORDS else ()):
            rest = bag[:place] + bag[place + 1 :]
            if replacements or rest in whole:
                shortened[rest] += [(word, name) for name in owners[: 2 * MAX_GROUP]]
    for rest, members in shortened.items():
        for one in whole.get(rest, ())[:MAX_GROUP]:
            yield from ((edit_of("", word), one, other) for word, other in members)
        if replacements and 1 < len(members) <= MAX_GROUP:
            yield from (
                (edit_of(a, b), one, other) for (a, one), (b, other) in combinations(members, 2) if a != b
            )
