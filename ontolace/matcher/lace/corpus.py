"""Training examples from the ontologies' own synonyms, hierarchies and anchors."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ontolace.matcher.arrays import Ints, Vectors
from ontolace.matcher.class_arrays import Pair, Side
from ontolace.matcher.lace.words import Words
from ontolace.matcher.nearest import nearest

NEAR_LABELS = 8
SIBLINGS = 3


@dataclass(frozen=True)
class Concept:
    """Texts that mean the same, in groups with the same words, and others that are easily taken for them."""

    names: list[list[str]]
    lookalikes: list[str]


def build_corpus(
    pair: Pair, bags: list[Words], vectors: Vectors, anchors: Ints, withheld: Ints, seed: int
) -> list[Concept]:
    """One concept for each anchor or lone class that has two names in different words."""
    generator = random.Random(seed)
    lookalikes = [_lookalikes(side, vectors, generator) for side in pair.sides]
    concepts = []
    for members in _members(pair, anchors, withheld):
        names = sorted({text for s, position in members for text in pair.sides[s].names(position)})
        own: dict[Words, list[str]] = {}
        for text in names:
            own.setdefault(bags[text], []).append(pair.texts[text])
        if len(own) > 1:
            others = {text for s, position in members for text in lookalikes[s][position]}
            strangers = sorted(pair.texts[text] for text in others if bags[text] not in own)
            concepts.append(Concept(list(own.values()), strangers))
    return concepts


def _members(pair: Pair, anchors: Ints, withheld: Ints) -> Iterator[list[tuple[int, int]]]:
    hidden = [set(withheld[:, s].tolist()) for s in (0, 1)]
    for source, target in anchors.tolist():
        if source not in hidden[0] and target not in hidden[1]:
            yield [(0, source), (1, target)]
    for s, side in enumerate(pair.sides):
        lone = np.setdiff1d(np.arange(len(side)), np.concatenate([anchors[:, s], withheld[:, s]]))
        yield from ([(s, position)] for position in lone.tolist())


def _lookalikes(side: Side, vectors: Vectors, generator: random.Random) -> list[set[int]]:
    """Near labels, parents and siblings. Within one ontology, two classes are known to differ."""
    found: list[set[int]] = [set() for _ in range(len(side))]
    own = vectors[side.text]
    rows, columns, _ = nearest(own, own, NEAR_LABELS)
    for owner, text in zip(side.owner[rows].tolist(), side.text[columns].tolist(), strict=True):
        found[owner].add(text)
    label = side.text[side.first].tolist()
    for parent, children in enumerate(side.parents.T.tolil().rows):
        for child in children:
            relatives = [parent, *generator.sample(children, min(SIBLINGS, len(children)))]
            found[child].update(label[relative] for relative in relatives)
    return found
