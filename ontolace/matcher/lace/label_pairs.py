"""Compares classes label by label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ontolace.matcher.arrays import Flags, Floats, Ints, number_keys, row_dots
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.anchors import are_equal
from ontolace.matcher.words import Words, trigrams

#: The trust in a comparison with a label that may name something near the class.
WEAK_LABEL = 0.9


def model_share(pair: OntologyPair) -> float:
    """The model and the letters have equal say, unless the labels are in different languages."""
    return 0.5 if pair.languages.shared else 0.85


@dataclass(frozen=True)
class LabelVectors:
    """Each text of a pair, in every form in which it is compared."""

    #: Its words as they were written, and as the lexicon reads them.
    split: list[Words]
    bags: list[Words]
    keys: Ints
    words: sparse.csr_array
    trigrams: sparse.csr_array
    embeddings: Floats

    @classmethod
    def of(
        cls, split: list[Words], bags: list[Words], word_idf: Idf, trigram_idf: Idf, embeddings: Floats
    ) -> "LabelVectors":
        grams = trigram_idf.vectors([trigrams(bag) for bag in bags])
        return cls(split, bags, number_keys(bags), word_idf.vectors(bags), grams, embeddings)


@dataclass(frozen=True)
class ClassPairs:
    source: Ints
    target: Ints

    def __len__(self) -> int:
        return len(self.source)


@dataclass(frozen=True)
class LabelPairs(ClassPairs):
    """Pairs of classes, and below them one row for each pair of their labels."""

    #: By row: the pair of classes, the two mentions, and their similarities.
    pair: Ints
    left: Ints
    right: Ints
    embedding: Floats
    words: Floats
    trigrams: Floats
    #: By row: whether the two labels are equal, and how far they speak for their classes.
    equal: Flags
    trust: Floats

    @classmethod
    def of(cls, pair: OntologyPair, vectors: LabelVectors, source: Ints, target: Ints) -> "LabelPairs":
        which, left, right = pair.label_pairs(source, target)
        ones, others = pair.source.text[left], pair.target.text[right]
        embedding, words, trigrams = (
            row_dots(kind, ones, kind, others)
            for kind in (vectors.embeddings, vectors.words, vectors.trigrams)
        )
        equal = are_equal(pair, vectors.keys, left, right)
        return cls(
            source,
            target,
            which,
            left,
            right,
            embedding,
            words,
            trigrams,
            equal,
            _trust(pair, left, right, equal),
        )

    def similarity(self, pair: OntologyPair) -> Floats:
        """Blend each row's three similarities into one."""
        share = model_share(pair)
        return np.asarray(share * self.embedding + (1 - share) / 2 * (self.words + self.trigrams), np.float32)


def _trust(pair: OntologyPair, left: Ints, right: Ints, equal: Flags) -> Floats:
    """A hint is not compared, unless it is an acronym that the other class has for its very name."""
    source, target = pair.sides
    hints = source.is_hint[left], target.is_hint[right]
    named = source.is_name[left] & target.is_name[right]
    spelt = named & equal & (hints[0] != hints[1])
    return np.select([spelt, hints[0] | hints[1], named], [WEAK_LABEL, 0, 1], WEAK_LABEL).astype(np.float32)
