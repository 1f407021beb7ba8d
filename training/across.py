"""Makes examples of two model-labelled ontologies: their equivalences, and the candidates that are none.

These are the only examples that are mixed as the pairs are which the model reads in a match.
"""

import random
from collections.abc import Iterator

from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.idf import Idf
from ontolace.matcher.pair_model.inputs import Inputs
from ontolace.matcher.words import trigrams, words
from training.corpus import by_words, restyled
from training.hard_negatives import meanings
from training.written import WrittenTask

#: Each equivalence is shown so many times, and each class is set against so many of its nearest.
FORMS, NEAREST = 5, 2


def names_in(written: WrittenTask) -> list[Description]:
    return [side.describe(m) for side in written.task.pair.sides for m in range(len(side.text))]


def examples_across(written: WrittenTask, inputs: Inputs, generator: random.Random) -> Iterator[Example]:
    """The ``inputs`` must have encoded the ``names_in`` the task."""
    names, pair = names_in(written), written.task.pair
    # An equivalent class has the same id on both sides.
    ids = [side.entities[owner].iri[2:] for side in pair.sides for owner in side.owner]
    above, middle = _ancestors(written), len(pair.source.text)
    bags, vectors = (
        [words(text.name.lower()) for text in names],
        meanings([text.name for text in names], inputs),
    )
    letters = Idf.fit(grams := list(map(trigrams, bags))).vectors(grams).toarray()
    alike = vectors @ vectors.T + letters @ letters.T / 2

    def example(one: int, other: int) -> Example:
        first, second = names[one], names[other]
        answer = Answer.DIFFERENT
        if ids[one] == ids[other]:
            answer = Answer.SAME
        elif ids[other] in above[ids[one]] or ids[one] in above[ids[other]]:
            answer = Answer.NARROWER if ids[other] in above[ids[one]] else Answer.BROADER
        elif written.languages == ("en", "en"):
            answer = by_words(first.name.lower(), second.name.lower())
        # Only the parents can part two equal names.
        if answer is Answer.SAME or set(bags[one]) != set(bags[other]):
            first, second = (
                named if generator.random() < 0.7 else Description(named.name) for named in (first, second)
            )
        return restyled(Example(first, second, answer), generator)

    for one in range(len(names)):
        theirs = range(middle, len(names)) if one < middle else range(middle)
        partners = [other for other in theirs if ids[other] == ids[one]]
        if partners and one < middle and ids.index(ids[one]) == one:
            mentions = [m for m in range(middle) if ids[m] == ids[one]]
            for _ in range(2 if bags[one] == bags[partners[0]] else FORMS):
                yield example(generator.choice(mentions), generator.choice(partners))
        rivals = sorted(set(theirs) - set(partners), key=lambda other: -alike[one, other])
        # One of the further ones teaches that a field in common is not enough.
        for other in [*rivals[:NEAREST], *generator.sample(rivals[NEAREST:12], generator.random() < 0.3)]:
            if one < middle or generator.random() < 0.6:
                yield example(one, other)


def _ancestors(written: WrittenTask) -> dict[str, set[str]]:
    """Find what lies above each class in either ontology, by way of the equivalences too."""
    above = dict[str, set[str]]()
    for entity in (*written.task.source.entities, *written.task.target.entities):
        above.setdefault(entity.iri[2:], set()).update(parent[2:] for parent in entity.parents)
    for _ in range(3):
        above = {
            child: parents.union(*(above[parent] for parent in parents)) for child, parents in above.items()
        }
    return above
