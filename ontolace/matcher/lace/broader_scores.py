"""Scores which class of the other ontology is the nearest one above a class.

It learns from the hierarchies: hide a mapped class's partner, and the partner's parents are the answer.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import sparse

from ontolace.matcher.arrays import Floats, Ints, group_max, rank_in_group, row_dots, spans
from ontolace.matcher.class_arrays import OntologyArrays, OntologyPair
from ontolace.matcher.lace.evidence import profiles
from ontolace.matcher.lace.label_pairs import LabelVectors
from ontolace.matcher.nearest import nearest
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.regression import conditional_logit, fit_weights, softmax

#: Where fitting starts. docs/evidence.md describes the evidence.
PRIOR = {
    "likeness": 6.0,
    "words_kept": 3.0,
    "words_all_kept": 1.0,
    "words_covered": 0.0,
    "like_parent": 2.0,
    "like_child": 3.0,
    "like_children": 2.0,
    "parent_mapped": 3.0,
    "ancestor_mapped": 1.0,
    "too_high": -2.0,
    "below_mapped": 0.5,
    "siblings_under": 3.0,
    "children_under": 2.0,
    "breadth": 0.3,
    "leaf": -1.0,
}
PRIOR_STRENGTH = 0.5
#: This evidence comes from other mappings. The rest is a pair's own.
_FROM_MAPPINGS = (
    "parent_mapped",
    "ancestor_mapped",
    "too_high",
    "below_mapped",
    "siblings_under",
    "children_under",
)
#: A pair needs this probability by its own evidence, whatever the mappings around it imply.
LEAST_OWN = 0.1
NEAREST, MAX_EXAMPLES, MAX_CHILDREN, MAX_DEPTH = 20, 3000, 64, 12
_BLOCK = 2000


class BroaderScorer:
    """Scores the target's classes as broader than the source's, given the ``equivalent`` ones."""

    def __init__(
        self, pair: OntologyPair, vectors: LabelVectors, equivalent: Ints, hardware: Hardware | None = None
    ) -> None:
        self._hardware = hardware
        self._pair, self._views, self._equivalent = pair, vectors, equivalent
        source, other = pair.sides
        self._profiles = [profiles(side, vectors.embeddings) for side in pair.sides]
        mapped = _matrix(equivalent[:, 0], equivalent[:, 1], (len(source), len(other)))
        self._ancestors, self._children = _closure(other), other.parents.T.tocsr()
        self._above, self._below = _closure(source), source.parents.T.tocsr()
        self._parent_mapped, self._implied = source.parents @ mapped, self._above @ mapped
        self._too_high = self._implied @ self._ancestors
        self._lifted = (mapped @ other.parents).minimum(1)
        self._children_under = source.parents.T.tocsr() @ self._lifted
        self._mapped_children = source.parents.T @ mapped.sum(axis=1).clip(max=1)
        self._beneath = self._above.T.tocsr() @ mapped

    @classmethod
    def turned(
        cls, pair: OntologyPair, vectors: LabelVectors, equivalent: Ints, hardware: Hardware | None = None
    ) -> Self:
        return cls(
            OntologyPair(pair.target, pair.source, pair.texts, pair.languages),
            vectors,
            equivalent[:, ::-1],
            hardware,
        )

    def fit(self, seed: int) -> dict[str, float]:
        """A conditional logit over each hidden class's candidates."""
        other, prior = self._pair.target, np.array(list(PRIOR.values()))
        usable = self._equivalent[np.diff(other.parents.indptr)[self._equivalent[:, 1]] > 0]
        usable = usable[np.unique(usable[:, 0], return_index=True)[1]]
        chosen = usable[np.sort(np.random.default_rng(seed).permutation(len(usable))[:MAX_EXAMPLES])]
        if not len(chosen):
            return dict(PRIOR)
        hidden = np.full(len(self._pair.source), -1)
        hidden[chosen[:, 0]] = chosen[:, 1]
        rows, columns = self._candidates(chosen[:, 0])
        rows, columns = (ends[columns != hidden[rows]] for ends in (rows, columns))
        right = other.parents[hidden[rows], columns] > 0
        kept = np.isin(rows, rows[right])
        rows, columns, right = rows[kept], columns[kept], right[kept]
        if not len(rows):
            return dict(PRIOR)
        values = np.column_stack(list(self.evidence(rows, columns, hidden[rows]).values())).astype(float)
        fitted = fit_weights(values, conditional_logit(rows, right), prior, PRIOR_STRENGTH)
        return dict(zip(PRIOR, fitted.tolist(), strict=True))

    def odds(self, rows: Ints, columns: Ints, weights: dict[str, float]) -> Floats:
        return _weighed(self.evidence(rows, columns), weights)

    def best(
        self, classes: Ints, weights: dict[str, float], threshold: float
    ) -> Iterator[tuple[int, int, float, float]]:
        """Yield each class with its likeliest broader one, and two probabilities.

        Both are that it or one below it is the nearest: by all the evidence, and by the pair's own.
        """
        own_weights = {name: weight for name, weight in weights.items() if name not in _FROM_MAPPINGS}
        for start in range(0, len(classes), _BLOCK):
            rows, columns = self._candidates(classes[start : start + _BLOCK])
            allowed = (self._too_high[rows, columns] == 0) & (self._beneath[rows, columns] == 0)
            rows, columns = rows[allowed], columns[allowed]
            if len(rows):
                odds = _weighed(evidence := self.evidence(rows, columns), weights)
                probability, unaided = (
                    self._probability(rows, columns, values)
                    for values in (odds, _weighed(evidence, own_weights))
                )
                # Given its premise, a mapped ancestor's partner is broader for certain, if not the nearest.
                probability = np.where(
                    self._implied[rows, columns] > 0, np.maximum(probability, 0.9), probability
                )
                likely = (probability >= threshold) & (unaided >= LEAST_OWN)
                top = likely & (rank_in_group(rows, np.where(likely, odds, -np.inf)) == 0)
                yield from zip(
                    *(part[top].tolist() for part in (rows, columns, probability, unaided)), strict=True
                )

    def premises(self, row: int, column: int) -> Ints:
        """List the equivalences that put a class under a broader one.

        They are its ancestors' with that class, or else its siblings' and children's with children of it.
        """
        (ones, others), parents = self._equivalent.T, self._pair.source.parents
        if (entailing := (others == column) & np.isin(ones, _linked(self._above, [row]))).any():
            return np.asarray(self._equivalent[entailing])
        relatives = _linked(self._below, [row, *_linked(parents, [row])])
        return np.asarray(
            self._equivalent[np.isin(others, _linked(self._children, [column])) & np.isin(ones, relatives)]
        )

    def _probability(self, rows: Ints, columns: Ints, odds: Floats) -> Floats:
        shares = softmax(rows, odds).astype(np.float32)
        spread = sparse.csr_array((shares, (rows, columns)), shape=self._implied.shape)
        probability = np.minimum(shares + (spread @ self._ancestors)[rows, columns], 1)
        return np.asarray(probability * self._plausible(rows, columns))

    def evidence(self, rows: Ints, columns: Ints, hidden: Ints | None = None) -> dict[str, Floats]:
        """``hidden`` is, for each pair, a class that does not exist."""
        (source, other), (ones, others), size = self._pair.sides, self._profiles, len(rows)
        hidden = np.full(size, -1) if hidden is None else hidden
        which, parents = _members(source.parents, rows)
        like_parent = group_max(which, row_dots(ones, parents, others, columns[which]), size)
        which, children = _members(self._children, columns)
        which, children = (part[children != hidden[which]] for part in (which, children))
        alike = row_dots(ones, rows[which], others, children)
        breadth = np.bincount(which, minlength=size)
        similarity = row_dots(ones, rows, others, columns)
        # A class is its own sibling, so what its own partner adds is taken out again.
        own_votes = self._lifted[rows, columns] * np.diff(source.parents.indptr)[rows] * (hidden >= 0)
        votes = row_dots(source.parents, rows, self._children_under.T.tocsr(), columns) - own_votes
        voters = (source.parents @ self._mapped_children)[rows] - (hidden >= 0) * np.diff(
            source.parents.indptr
        )[rows]
        under = (
            self._children_under[rows, columns]
            + (hidden >= 0) * other.parents[hidden, columns] * self._children_under[rows, hidden]
        )
        kept, covered = self._overlap(rows, columns)
        found = {
            "likeness": similarity,
            "words_kept": kept,
            "words_all_kept": kept > 0.999,
            "words_covered": covered,
            "like_parent": like_parent,
            "like_child": np.where(breadth > 0, group_max(which, alike, size), similarity),
            "like_children": np.where(
                breadth > 0, np.bincount(which, alike, size) / np.maximum(breadth, 1), similarity
            ),
            "parent_mapped": self._parent_mapped[rows, columns] > 0,
            "ancestor_mapped": self._implied[rows, columns] > 0,
            "too_high": self._too_high[rows, columns] > 0,
            "below_mapped": row_dots(self._parent_mapped, rows, self._ancestors, columns) > 0,
            "siblings_under": np.maximum(votes, 0) / (np.maximum(voters, 0) + 1),
            "children_under": np.minimum(under / (self._mapped_children[rows] + 1), 1),
            "breadth": np.log1p(breadth),
            "leaf": breadth == 0,
        }
        return {name: np.asarray(values, dtype=np.float32) for name, values in found.items()}

    def _plausible(self, rows: Ints, columns: Ints) -> Floats:
        """The best of the candidates is worth nothing if the other ontology does not cover the subject."""
        similarity = row_dots(self._profiles[0], rows, self._profiles[1], columns)
        return np.clip((group_max(rows, similarity, len(self._pair.source))[rows] - 0.3) / 0.3, 0, 1)

    def _overlap(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        """Weigh the share of the broader label's words that the narrower one has, and the reverse."""
        which, left, right = self._pair.label_pairs(rows, columns)
        ones, others = self._pair.source.text[left], self._pair.target.text[right]
        weights, present = self._views.words.power(2), self._views.words.sign()
        shares = row_dots(present, ones, weights, others), row_dots(weights, ones, present, others)
        return group_max(which, shares[0], len(rows)), group_max(which, shares[1], len(rows))

    def _candidates(self, classes: Ints) -> tuple[Ints, Ints]:
        """The nearest classes with their parents, and what mapped ancestors and children point to."""
        rows, columns, _ = nearest(self._profiles[0][classes], self._profiles[1], NEAREST, self._hardware)
        near = _matrix(rows, columns, (len(classes), len(self._pair.target)))
        pointed = self._implied[classes] + self._children_under[classes]
        rows, columns = (near + near @ self._pair.target.parents + pointed).tocoo().coords
        return classes[rows], columns.astype(np.int64)


def _weighed(evidence: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return np.asarray(sum(weights[name] * evidence[name] for name in weights), dtype=np.float32)


def _linked(links: sparse.csr_array, rows: list[int]) -> list[int]:
    return [
        int(column) for row in rows for column in links.indices[links.indptr[row] : links.indptr[row + 1]]
    ]


def _matrix(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=np.float32), (rows, columns)), shape=shape)


def _closure(side: OntologyArrays) -> sparse.csr_array:
    """Make a matrix with a row for each class, and 1 for each of its ancestors."""
    reached = side.parents
    for _ in range(MAX_DEPTH):
        reached = (side.parents + side.parents @ reached).sign()
    return reached


def _members(links: sparse.csr_array, rows: Ints) -> tuple[Ints, Ints]:
    which, places = spans(links.indptr[rows], np.minimum(np.diff(links.indptr)[rows], MAX_CHILDREN))
    return which, links.indices[places]
