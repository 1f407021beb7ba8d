"""Makes training examples from what one ontology says: its synonyms, its hierarchy and its similar labels."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ontolace.matcher.class_arrays import OntologyArrays
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.nearest import nearest

#: A class is set against one of the labels that are this near to its own.
NEAR_LABELS = 6


def examples_in(
    side: OntologyArrays, word_vectors: sparse.csr_array, classes: Sequence[int], generator: random.Random
) -> Iterator[tuple[str, Example]]:
    """Set each of some classes against a synonym, and against a parent, a sibling or a similar label.

    Each example comes with the name of its corpus. Within one ontology, two classes are known to differ.
    ``word_vectors`` has a row for each text.
    """
    if not classes:
        return
    names = np.flatnonzero(side.is_name & ~side.is_hint)
    mentions = names[np.isin(side.owner[names], classes)]
    by_class, near = defaultdict(list), defaultdict(list)
    for mention in mentions.tolist():
        by_class[int(side.owner[mention])].append(mention)
    if not len(mentions):
        return
    rows, columns, _ = nearest(word_vectors[side.text[mentions]], word_vectors[side.text[names]], NEAR_LABELS)
    for one, other in zip(mentions[rows].tolist(), names[columns].tolist(), strict=True):
        near[one].append(other)
    children = side.parents.T.tocsr()
    for position in filter(by_class.__contains__, classes):
        one, *synonyms = generator.sample(by_class[position], len(by_class[position]))
        parents = side.ancestors(position)[:1]
        siblings = children.indices[slice(*children.indptr[parents[0] :][:2])].tolist() if parents else []
        relatives = [*parents, *generator.sample(siblings, min(len(siblings), 1))]
        kinds = synonyms, near[one], [int(side.first[other]) for other in relatives]
        for number, others in enumerate(kinds):
            usable = [m for m in others if not number or _is_another(side, position, int(side.owner[m]))]
            if usable and (number < 2 or generator.random() < 0.6):
                other = generator.choice(usable)
                answer = relation_between(side, position, int(side.owner[other]))
                first, second = (seen_from_outside(side, mention, generator) for mention in (one, other))
                kin = "parents" if side.owner[other] in parents else "siblings"
                yield ("synonyms", "similar labels", kin)[number], Example(first, second, answer)


def seen_from_outside(side: OntologyArrays, mention: int, generator: random.Random) -> Description:
    """Describe a class as another ontology might: under other ancestors or none, and defined otherwise.

    Two descriptions of one class would otherwise give the answer away by their equal context.
    """
    whole, above = side.describe(mention), side.ancestors(side.owner[mention])
    above = above[generator.choice((0, 0, 0, 1, 2, len(above))) :]
    if above and generator.random() < 0.15:
        above = side.ancestors(above[-1]) or above
    labels = [
        side.written[generator.choice([side.first[ancestor], *side.mentions(ancestor)])]
        for ancestor in above[:3]
    ]
    words = [word for word in whole.definition.split() if generator.random() < 0.45]
    return Description.of(whole.name, labels, " ".join(words) if generator.random() < 0.35 else "")


def _is_another(side: OntologyArrays, one: int, other: int) -> bool:
    """Two classes that share a label may well be one thing that the ontology holds twice."""
    return set(side.labels(one)).isdisjoint(side.labels(other))


def relation_between(side: OntologyArrays, one: int, other: int) -> Answer:
    """Tell what an ontology says of two of its classes."""
    if one == other:
        return Answer.SAME
    for low, high, answer in ((one, other, Answer.NARROWER), (other, one, Answer.BROADER)):
        if high in side.ancestors(low):
            return Answer.RELATED if side.wholes[low, high] > side.parents[low, high] else answer
    return Answer.DIFFERENT
