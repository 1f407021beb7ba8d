"""Labels as sparse vectors of words or character trigrams, weighted by idf."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ontolace.matcher.lace.words import Words


def trigrams(bag: Words) -> Words:
    padded = (f" {word} " for word in bag)
    return tuple(word[start : start + 3] for word in padded for start in range(len(word) - 2))


@dataclass(frozen=True)
class Idf:
    """How many of the labels held each term. It is frozen with a run, so new labels do not move it."""

    labels: int
    counts: dict[str, int]

    @classmethod
    def fit(cls, documents: Sequence[Sequence[str]]) -> "Idf":
        return cls(
            len(documents), dict(Counter(term for terms in documents for term in dict.fromkeys(terms)))
        )

    def weight(self, term: str) -> float:
        return 1 + math.log((1 + self.labels) / (1 + self.counts.get(term, 0)))

    def vectors(self, documents: Sequence[Sequence[str]]) -> sparse.csr_array:
        """One row of unit length for each document."""
        columns: dict[str, int] = {}
        indices = np.array(
            [columns.setdefault(t, len(columns)) for terms in documents for t in terms], np.int64
        )
        rows = np.repeat(np.arange(len(documents)), [len(terms) for terms in documents])
        weights = np.array([self.weight(term) for term in columns], dtype=np.float32)
        matrix = sparse.csr_array((weights[indices], (rows, indices)), shape=(len(documents), len(columns)))
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix
