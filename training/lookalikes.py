"""Finds real names that look alike, and sets them against each other."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from string import ascii_uppercase

import numpy as np

from ontolace.matcher.class_arrays import OntologyArrays
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.idf import Idf
from ontolace.matcher.nearest import nearest
from ontolace.matcher.pair_model.examples import seen_from_outside
from ontolace.matcher.words import trigrams

#: How many names of each kind are tried.
NAMESAKES, NEAR_SPELLINGS, DISPLACED = 5000, 8000, 20_000
_TOP = "thing", "entity", "concept", "term", "category", "miscellaneous", "topic"


def namesakes(sides: dict[str, OntologyArrays], generator: random.Random) -> Iterator[Example]:
    """Pair equal names: of one class as two ontologies would place it, and of two unrelated classes."""
    nouns, by_text = sides["WordNet"], defaultdict(list)
    for mention, text in enumerate(nouns.text.tolist()):
        by_text[text].append(mention)
    for mentions in generator.sample(
        [mentions for mentions in by_text.values() if len(mentions) > 1], NAMESAKES
    ):
        one, other = (nouns.describe(mention) for mention in generator.sample(mentions, 2))
        if one.ancestors and other.ancestors and set(one.ancestors).isdisjoint(other.ancestors):
            if generator.random() >= 0.3:
                one, other = one._replace(definition=""), other._replace(definition="")
            yield Example(one, other, Answer.DIFFERENT)
        for side in (nouns, nouns, generator.choice(list(sides.values()))):
            mention = generator.choice(mentions) if side is nouns else generator.randrange(len(side.text))
            ends = (seen_from_outside(side, mention, generator) for _ in range(2))
            yield Example(next(ends), next(ends), Answer.SAME)


def displaced(
    nouns: OntologyArrays, parts: list[list[Example]], generator: random.Random
) -> Iterator[Example]:
    """Put classes under parents that seem unrelated, as real ontologies often do.

    That is to change nothing, unless a name has several meanings.
    """
    senses = Counter(name.lower() for name in nouns.written)
    for _ in range(DISPLACED):
        (part,) = generator.choices(parts, list(map(len, parts)))
        (one, other, answer), elsewhere = generator.choice(part), generator.choice(part).other
        above = generator.choice([elsewhere.ancestors, (elsewhere.name.lower(),), (generator.choice(_TOP),)])
        if generator.random() < 0.5:
            yield Example(one, other._replace(ancestors=above), answer)
        elif senses[one.name.lower()] < 3:
            yield Example(one, Description(one.name, above), Answer.SAME)


def shortened(sides: dict[str, OntologyArrays], generator: random.Random) -> Iterator[Example]:
    """Set real names against themselves without their last word, or with a letter after them."""
    for name, count in (("WordNet", 7000), ("MONDO", 2500), ("ZFA", 500)):
        side = sides[name]
        short = [
            m for m, written in enumerate(side.written) if written.count(" ") in (1, 2) and written.islower()
        ]
        for mention in generator.sample(short, min(count, len(short))):
            whole, names = seen_from_outside(side, mention, generator), side.mentions(side.owner[mention])
            front = whole.name.rpartition(" ")[0]
            if (
                all(side.written[name].lower() != front for name in names)
                and len(front.rpartition(" ")[2]) > 3
            ):
                yield Example(
                    whole if generator.random() < 0.5 else Description(whole.name),
                    Description(front),
                    Answer.RELATED,
                )
            if generator.random() < 0.3:
                plain = generator.choice([whole, whole._replace(name=whole.name.split()[-1])])
                letter = generator.choice(
                    ["A", generator.choice(ascii_uppercase[:4]), generator.choice(ascii_uppercase)]
                )
                yield Example(plain._replace(name=f"{plain.name} {letter}"), plain, Answer.NARROWER)


def near_spellings(nouns: OntologyArrays, generator: random.Random) -> Iterator[Example]:
    """Pair real words that are spelt nearly alike, such as "dessert" and "desert"."""
    single = [
        m for m, name in enumerate(nouns.written) if name.isalpha() and name.islower() and len(name) > 3
    ]
    grams = [trigrams((nouns.written[mention],)) for mention in single]
    vectors, chosen = Idf.fit(grams).vectors(grams), generator.sample(range(len(single)), 3 * NEAR_SPELLINGS)
    senses = defaultdict(set)
    for mention in single:
        senses[nouns.written[mention]].add(int(nouns.owner[mention]))
    rows, columns, scores = nearest(vectors[chosen], vectors, 4)
    found = {}
    for place in np.argsort(-scores, kind="stable").tolist():
        ends = single[chosen[rows[place]]], single[columns[place]]
        one, other = (nouns.written[mention] for mention in ends)
        is_same = nouns.owner[ends[0]] == nouns.owner[ends[1]]
        if (
            one != other
            and (abs(len(one) - len(other)) < 3 or one in other or other in one)
            and (is_same or senses[one].isdisjoint(senses[other]))
        ):
            described = (seen_from_outside(nouns, mention, generator) for mention in ends)
            answer = Answer.SAME if is_same else Answer.DIFFERENT
            found[frozenset((one, other))] = Example(next(described), next(described), answer)
    yield from list(found.values())[:NEAR_SPELLINGS]
