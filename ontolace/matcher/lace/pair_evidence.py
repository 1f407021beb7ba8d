"""The evidence that a pair of classes has whatever its rivals are. It is worked out once for each pair."""

from collections.abc import Callable

import numpy as np

from ontolace.matcher.arrays import Ints, group_max, places_in
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.lace.evidence import Evidence, by_itself, wording
from ontolace.matcher.lace.label_pairs import LabelPairs, LabelVectors
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.word_differences import Differences


class PairValues:
    """Gives ``values`` for the pairs with some ``codes``, and computes only those that it lacks."""

    def __init__(self, compute: Callable[[Ints], Evidence]) -> None:
        self._compute = compute
        self.codes: Ints = np.zeros(0, np.int64)
        self.values: Evidence = {}

    def __call__(self, codes: Ints) -> Evidence:
        places = places_in(self.codes, codes)
        if (places < 0).any() or not self.values:
            self.add(missing := codes[places < 0], self._compute(missing))
            places = places_in(self.codes, codes)
        return {name: column[places] for name, column in self.values.items()}

    def add(self, codes: Ints, values: Evidence) -> None:
        self.codes = np.concatenate([self.codes, codes])
        self.values = {
            name: np.concatenate([self.values.get(name, column[:0]), column])
            for name, column in values.items()
        }


class PairEvidence:
    """Knows a pair of classes by its ``OntologyPair.codes``.

    Any pair has a ``similarity`` of its closest labels. A candidate also has evidence ``by_itself``, and one
    that is close enough has its ``wording`` weighed.
    """

    def __init__(self, pair: OntologyPair, vectors: LabelVectors, lexicon: Lexicon) -> None:
        self.pair, self.vectors, self.differences = pair, vectors, Differences(pair, lexicon, vectors)
        self.similarity = PairValues(self._similarity)
        self.by_itself = PairValues(lambda codes: by_itself(pair, vectors, self.table(codes)))
        self.wording = PairValues(lambda codes: wording(pair, self.table(codes), self.differences))

    @property
    def parts(self) -> dict[str, PairValues]:
        return {"similarity": self.similarity, "by_itself": self.by_itself, "wording": self.wording}

    def table(self, codes: Ints) -> LabelPairs:
        """Compare the labels of some pairs."""
        return LabelPairs.of(self.pair, self.vectors, *self.pair.ends(codes))

    def _similarity(self, codes: Ints) -> Evidence:
        table = self.table(codes)
        return {"closest": group_max(table.pair, table.similarity(self.pair), len(table))}
