"""Labels as sparse vectors of words or character trigrams, weighted by idf."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Idf:
    """How many of the labels held each term. It is frozen with a run, so new labels do not move it."""

    labels: int
    counts: dict[str, int]

    @classmethod
    def fit(cls, documents: Sequence[Sequence[str]]) -> "Idf":
        return cls(len(documents), dict(Counter(chain.from_iterable(map(dict.fromkeys, documents)))))

    def weight(self, term: str) -> float:
        return 1 + math.log((1 + self.labels) / (1 + self.counts.get(term, 0)))

    def vectors(self, documents: Sequence[Sequence[str]]) -> sparse.csr_array:
        """Make one row of unit length for each document."""
        columns: dict[str, int] = defaultdict(count().__next__)
        indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(documents)), np.int32)
        rows = np.repeat(np.arange(len(documents), dtype=np.int32), [len(terms) for terms in documents])
        weights = np.array([self.weight(term) for term in columns], dtype=np.float32)
        matrix = sparse.csr_array((weights[indices], (rows, indices)), shape=(len(documents), len(columns)))
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix
