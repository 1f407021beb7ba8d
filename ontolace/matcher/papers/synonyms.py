"""BERTMap's corpora: pairs of labels that are synonyms, and four times as many that are not."""

import random
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import product

from ontolace.matcher.arrays import Ints
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import OntologyArrays, OntologyPair, arrays_of
from ontolace.matcher.names import LabelFormat

Example = tuple[str, str, bool]

NEGATIVES = 4
VALIDATION_SHARE = 0.2


@dataclass
class Corpus:
    synonyms: set[tuple[str, str]] = field(default_factory=set)
    others: set[tuple[str, str]] = field(default_factory=set)

    def examples(self, generator: random.Random) -> list[Example]:
        """Shuffled, and without the drawn pairs that happen to be synonyms."""
        found = [(*pair, True) for pair in sorted(self.synonyms)]
        found += [(a, b, False) for a, b in sorted(self.others - self.synonyms) if a != b]
        generator.shuffle(found)
        return found

    def add_ontology(
        self,
        side: OntologyArrays,
        texts: list[str],
        classes: Iterable[int],
        identity: bool,
        generator: random.Random,
    ) -> None:
        """Half of the negatives come from random classes and half from siblings, where there are any."""
        labels = [[texts[text] for text in side.labels(place)] for place in range(len(side))]
        parents, children = side.parents.tolil().rows, side.parents.T.tolil().rows
        for place in classes:
            families = [children[parent] for parent in parents[place] if len(children[parent]) > 1]
            for one, other in product(labels[place], repeat=2):
                if one == other and not identity:
                    continue
                self.synonyms.add((one, other))
                for number in range(NEGATIVES if len(side) > 1 else 0):
                    pool = generator.choice(families) if families and number % 2 else range(len(side))
                    stranger = next(c for c in generator.sample(pool, 2) if c != place)
                    self.others.add((one, generator.choice(labels[stranger])))

    def add_mappings(self, pair: OntologyPair, mappings: Ints, generator: random.Random) -> None:
        _, left, right = pair.label_pairs(mappings[:, 0], mappings[:, 1])
        for one, other in zip(pair.source.text[left], pair.target.text[right], strict=True):
            if one == other:
                continue
            for text, synonym, side in ((one, other, pair.target), (other, one, pair.source)):
                self.synonyms.add((pair.texts[text], pair.texts[synonym]))
                for _ in range(NEGATIVES):
                    stranger = generator.choice(side.labels(generator.randrange(len(side))))
                    self.others.add((pair.texts[text], pair.texts[stranger]))


def build_corpora(
    tasks: Iterable[Task], parts: Collection[str], seed: int
) -> tuple[list[Example], list[Example]]:
    """Examples to train on, and to validate on. ``parts`` are among io, ids, co and cp."""
    generator, corpus, held_out = random.Random(seed), Corpus(), Corpus()
    for task in tasks:
        pair = task.pair
        for side in pair.sides if "io" in parts else ():
            corpus.add_ontology(side, pair.texts, range(len(side)), "ids" in parts, generator)
        if "co" in parts and task.known:
            corpus.add_mappings(pair, task.positions(task.known), generator)
            held_out.add_mappings(pair, task.positions(task.validation), generator)
        for _, ontology in task.background if "cp" in parts else ():
            texts = {text: number for number, text in enumerate(pair.texts)}
            side = arrays_of(ontology, texts, label_format=LabelFormat())
            relevant = sorted(set(side.owner[side.text < len(pair.texts)].tolist()))
            corpus.add_ontology(side, list(texts), relevant, "ids" in parts, generator)
    examples = corpus.examples(generator)
    if held_out.synonyms:
        return examples, held_out.examples(generator)
    cut = int(VALIDATION_SHARE * len(examples))
    return examples[cut:], examples[:cut]
