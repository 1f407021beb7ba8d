"""Finds the few pairs of classes that are worth scoring."""

import numpy as np

from ontolace.matcher.arrays import Ints, Vectors, group_max, rank_in_group
from ontolace.matcher.class_arrays import Pair, Side
from ontolace.matcher.lace.label_pairs import Views
from ontolace.matcher.nearest import nearest
from ontolace.matcher.neural.hardware import Hardware

BY_EMBEDDING = 8
BY_TERMS = 3


def retrieve(pair: Pair, views: Views, hinted: Ints, hardware: Hardware) -> tuple[Ints, Ints]:
    """Collect equal labels, ``hinted`` pairs, and each class's nearest by embedding, words and trigrams."""
    source, target = pair.sides
    left, right = pair.equal_mentions(views.keys)
    found = [(source.owner[left], target.owner[right]), (hinted[:, 0], hinted[:, 1])]
    for vectors, k in ((views.embeddings, BY_EMBEDDING), (views.words, BY_TERMS), (views.trigrams, BY_TERMS)):
        found.append(nearest_classes(source, target, vectors, k, hardware))
        found.append(nearest_classes(target, source, vectors, k, hardware)[::-1])
    return np.divmod(np.unique(np.concatenate([s * len(target) + t for s, t in found])), len(target))


def nearest_classes(
    side: Side, other: Side, vectors: Vectors, k: int, hardware: Hardware | None = None
) -> tuple[Ints, Ints]:
    # One class's synonyms can fill several places, so more labels are fetched than classes are kept.
    rows, columns, scores = nearest(vectors[side.text], vectors[other.text], 2 * k, hardware)
    codes, which = np.unique(side.owner[rows] * len(other) + other.owner[columns], return_inverse=True)
    ranks = rank_in_group(codes // len(other), group_max(which, scores, len(codes)))
    return np.divmod(codes[ranks < k], len(other))
