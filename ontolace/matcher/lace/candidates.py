"""Finds the few pairs of classes that are worth scoring."""

from collections import defaultdict
from itertools import permutations

import numpy as np

from ontolace.core.text import is_symbol
from ontolace.matcher.arrays import Ints, Neighbours, Vectors, best_in_group, group_max
from ontolace.matcher.class_arrays import OntologyArrays, OntologyPair
from ontolace.matcher.lace.label_pairs import LabelVectors
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.nearest import nearest

BY_EMBEDDING = 8
BY_TERMS = 3
#: One class's synonyms can fill several places, so this many labels are fetched for each class that is kept.
_LABELS = 2


def retrieve(pair: OntologyPair, vectors: LabelVectors, hinted: Ints, search: LabelSearch) -> Ints:
    """Collect equal labels, ``hinted`` pairs, and each class's nearest by embedding, words and trigrams."""
    source, target = pair.sides
    left, right = pair.equal_mentions(vectors.keys)
    found = [(source.owner[left], target.owner[right]), (hinted[:, 0], hinted[:, 1])]
    for number, (side, other) in enumerate(permutations(pair.sides)):
        near = [_classes_of(side, other, search.nearest(number, _LABELS * BY_EMBEDDING), BY_EMBEDDING)]
        near += [nearest_classes(side, other, terms, BY_TERMS) for terms in (vectors.words, vectors.trigrams)]
        found += [(columns, rows) if number else (rows, columns) for rows, columns in near]
    return np.unique(np.concatenate([pair.codes(*ends) for ends in found]))


def spelt_out(pair: OntologyPair, vectors: LabelVectors) -> Ints:
    """Find the rows of (source class, target class) in which one is named by the other's unique initials."""
    found = []
    for s, (short, long) in enumerate(permutations(pair.sides)):
        symbols = {
            e.label.lower(): n for n, e in enumerate(short.entities) if e.label[2:] and is_symbol(e.label)
        }
        spellers = defaultdict(list)
        for place, text in enumerate(long.text[long.first].tolist() if symbols else ()):
            spellers["".join(word[0] for word in vectors.split[text])].append(place)
        rows = (
            (symbols[key], places[0])
            for key, places in spellers.items()
            if key in symbols and len(places) == 1
        )
        found += [row[::-1] if s else row for row in rows]
    return np.array(found, dtype=np.int64).reshape(-1, 2)


def nearest_classes(
    side: OntologyArrays, other: OntologyArrays, vectors: Vectors, k: int
) -> tuple[Ints, Ints]:
    return _classes_of(side, other, nearest(vectors[side.text], vectors[other.text], _LABELS * k), k)


def _classes_of(side: OntologyArrays, other: OntologyArrays, labels: Neighbours, k: int) -> tuple[Ints, Ints]:
    rows, columns, scores = labels
    codes, which = np.unique(side.owner[rows] * len(other) + other.owner[columns], return_inverse=True)
    best = best_in_group(codes // len(other), group_max(which, scores, len(codes)), k)
    return np.divmod(codes[best], len(other))
