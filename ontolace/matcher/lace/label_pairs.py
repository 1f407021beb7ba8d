"""Compares classes label by label."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from ontolace.matcher.arrays import Floats, Ints, number_keys, row_dots
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.idf import Idf, trigrams
from ontolace.matcher.lace.words import Words


def model_share(pair: Pair) -> float:
    """The model and the letters have equal say, unless the labels are in different languages."""
    return 0.5 if pair.languages.shared else 0.85


@dataclass(frozen=True)
class Views:
    """Each text of a pair, in every form in which it is compared."""

    bags: list[Words]
    keys: Ints
    words: sparse.csr_array
    trigrams: sparse.csr_array
    embeddings: Floats

    @classmethod
    def of(cls, bags: list[Words], word_idf: Idf, trigram_idf: Idf, embeddings: Floats) -> "Views":
        grams = trigram_idf.vectors([trigrams(bag) for bag in bags])
        return cls(bags, number_keys(bags), word_idf.vectors(bags), grams, embeddings)


@dataclass(frozen=True)
class Table:
    """Pairs of classes, and below them one row for each pair of their labels."""

    source: Ints
    target: Ints
    #: By row: the pair of classes, the two mentions, and their similarities.
    pair: Ints
    left: Ints
    right: Ints
    embedding: Floats
    words: Floats
    trigrams: Floats

    def __len__(self) -> int:
        return len(self.source)

    @classmethod
    def of(cls, pair: Pair, views: Views, source: Ints, target: Ints) -> "Table":
        which, left, right = pair.label_pairs(source, target)
        ones, others = pair.source.text[left], pair.target.text[right]
        dots = (
            row_dots(view, ones, view, others) for view in (views.embeddings, views.words, views.trigrams)
        )
        return cls(source, target, which, left, right, *dots)

    def similarity(self, pair: Pair) -> Floats:
        """By row."""
        share = model_share(pair)
        return np.asarray(share * self.embedding + (1 - share) / 2 * (self.words + self.trigrams), np.float32)

    def joined(self, other: "Table") -> "Table":
        columns = {
            f.name: np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)
        }
        columns["pair"][len(self.pair) :] += len(self)
        return Table(**columns)
