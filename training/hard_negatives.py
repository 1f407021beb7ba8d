"""Finds the names that the lower layers take for each other, though they belong to different classes.

All other negative examples look alike in their letters. Without these, the model would learn that two names
mean the same whenever their vectors are close, as those of "tenant" and "landlord" are.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ontolace.matcher.arrays import Floats, unit_rows
from ontolace.matcher.class_arrays import OntologyArrays
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.nearest import nearest
from ontolace.matcher.pair_model.examples import relation_between, seen_from_outside
from ontolace.matcher.pair_model.inputs import Inputs
from ontolace.matcher.pair_model.spelling import compare_spelling
from ontolace.matcher.words import words

#: At most so many names of a source are set against one of this many nearest.
MOST_NAMES, NEAREST = 26_000, 4
#: This share of them is set against one of this many instead, which has only the field in common with it.
FAR_SHARE, FAR = 0.35, 60
#: Below this cosine, the lower layers do not know that two names have anything to do with each other.
KNOWN = 0.35


def in_ontology(side: OntologyArrays, inputs: Inputs, generator: random.Random) -> Iterator[Example]:
    """Only names that are encoded already take part."""
    classes = defaultdict(set)
    for mention, name in enumerate(side.written):
        classes[words(name.lower())].add(int(side.owner[mention]))
    known = [m for m, name in enumerate(side.written) if name.lower() in inputs.words and not side.is_hint[m]]
    asked = generator.sample(known, min(len(known) // 2, MOST_NAMES))
    near = defaultdict(list)
    vectors = (meanings([side.written[m] for m in texts], inputs) for texts in (asked, known))
    rows, columns, cosines = nearest(next(vectors), next(vectors), FAR)
    keys = {m: words(side.written[m].lower()) for m in known}
    for row, column in np.column_stack([rows, columns])[np.argsort(-cosines, kind="stable")].tolist():
        ends = asked[row], known[column]
        one, other = (classes[keys[m]] for m in ends)
        if one.isdisjoint(other) and set(side.labels(side.owner[ends[0]])).isdisjoint(
            side.labels(side.owner[ends[1]])
        ):
            near[ends[0]].append(ends[1])
    for mention, others in near.items():
        rival = generator.choice(others if generator.random() < FAR_SHARE else others[:NEAREST])
        first, second = (seen_from_outside(side, position, generator) for position in (mention, rival))
        if not inputs.missing([(first, second)]):
            yield Example(first, second, relation_between(side, side.owner[mention], side.owner[rival]))


def among(examples: Sequence[Example], inputs: Inputs) -> Iterator[Example]:
    """Set each example's first name against the nearest second name of another."""
    rows = [example for example in examples if not inputs.missing([example[:2]])]
    if len(rows) < 2:
        return
    ones, others = (meanings([row[side].name for row in rows], inputs) for side in (0, 1))
    for row, column in enumerate((ones @ others.T - 2 * np.eye(len(rows))).argmax(axis=1).tolist()):
        bags = [
            {frozenset(words(described.name.lower())) for described in rows[at][:2]} for at in (row, column)
        ]
        if bags[0].isdisjoint(bags[1]):
            yield Example(rows[row].one, rows[column].other, Answer.DIFFERENT)
            yield Example(
                Description(rows[row].one.name), Description(rows[column].other.name), Answer.DIFFERENT
            )


def is_guesswork(example: Example, inputs: Inputs) -> bool:
    """Say whether two names mean the same, though neither their vectors nor their letters show it.

    From such examples the model would learn that any two strange words may well be synonyms.
    """
    names = example.one.name, example.other.name
    if example.answer is not Answer.SAME or np.dot(*meanings(names, inputs)) >= KNOWN:
        return False
    marks = compare_spelling(*example[:2]).marks
    # The first mark is how alike two words are spelt, and these others tell of initials and abbreviations.
    return not (marks[:, 0].max() > 0.3 or marks[:, 7:12].any())


def meanings(names: Sequence[str], inputs: Inputs) -> Floats:
    return unit_rows(np.stack([inputs.mean(name)[inputs.encoder.width :] for name in names]))
