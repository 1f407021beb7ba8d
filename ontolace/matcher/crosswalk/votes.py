"""What the other source codes' places say about a code's own: siblings and similar codes land together.

No code votes for itself. So the votes on a code whose links are known show how much votes are worth.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from ontolace.matcher.arrays import Flags, Floats, Ints, best_in_group, group_max, row_dots, unit_rows
from ontolace.matcher.crosswalk.comparison import CodeComparison
from ontolace.matcher.lace.evidence import Evidence

#: Only so many codes, which are next to each other in the order of their ids, hear each other's votes.
BLOCK = 2500
#: A candidate with a lesser share has no vote.
LEAST_SHARE = 0.01
#: Votes bring each code up to so many further candidates.
BY_VOTES = 8
#: A known link counts this much more in the regression than a sure prediction.
KNOWN_WEIGHT = 3.0


class Votes:
    """``shares`` has a row for each source and a column for each target. ``known`` flags the given rows."""

    def __init__(self, comparison: CodeComparison, shares: sparse.csr_array, known: Flags) -> None:
        self._comparison, self._known, self._all_shares = comparison, known, shares
        self._shares = shares.multiply(shares >= LEAST_SHARE).tocsr()
        self._shares.eliminate_zeros()
        size = len(comparison.source)
        self._blocks = np.array_split(np.arange(size), -(-size // BLOCK))

    def candidates(self) -> Ints:
        """Find the pairs whose targets a source's siblings and similar codes have."""
        found = []
        for rows in self._blocks:
            siblings, similar = self._neighbours(rows)
            targets, shares = _without_empty_columns(self._shares[rows])
            votes = (siblings + similar) @ shares
            best = np.argsort(-votes, axis=1, kind="stable")[:, :BY_VOTES]
            pairs = rows[:, None] * len(self._comparison.target) + targets[best]
            found.append(pairs[np.take_along_axis(votes, best, 1) >= LEAST_SHARE])
        return np.concatenate(found)

    def evidence(self, pairs: Ints, alike: Floats) -> Evidence:
        """Give the votes on some sorted pairs, which are so ``alike`` by themselves."""
        ones, others = self._comparison.ends(pairs)
        parts = [
            dict(self._of_block(rows, ones[within] - rows[0], others[within]))
            for rows in self._blocks
            for within in [slice(*np.searchsorted(ones, [rows[0], rows[-1] + 1]))]
        ]
        found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        best = best_in_group(ones, alike, 1)
        # Serial numbers make groups that mean nothing, which shows in how seldom they agree with the titles.
        agreement = float(found["siblings_branch"][best].mean())
        found["siblings_branch"] *= agreement
        found["siblings"] *= agreement
        found["predicted_branch"] *= agreement
        own = self._all_shares[ones, others]
        chosen = self._all_shares.argmax(axis=1)
        # Where few sources share their best target, a target that another has is less likely.
        one_to_one = len(np.unique(chosen)) / len(chosen)
        load = np.log1p((self._all_shares.sum(axis=0)[others] - own).clip(0))
        claim = group_max(others, own * alike, len(self._comparison.target))[others]
        found |= {"load": load, "crowded": load * one_to_one, "taken": (claim - alike).clip(0) * one_to_one}
        return {name: np.asarray(values, np.float32) for name, values in found.items()}

    def _of_block(self, rows: Ints, ones: Ints, others: Ints) -> Iterator[tuple[str, Floats]]:
        shares, (siblings, similar), regression = (
            self._shares[rows],
            self._neighbours(rows),
            self._ridge(rows),
        )

        def voted(voters: Floats, described: sparse.csr_array) -> Floats:
            """Compare each pair's target with the mean of the voters' targets."""
            columns, cast = _without_empty_columns(shares @ described)
            mean, cells = voters @ cast, described[others][:, columns].tocoo()
            products = cells.data * mean[ones[cells.row], cells.col]
            return np.bincount(cells.row, products, len(ones)).astype(np.float32)

        itself = sparse.eye_array(len(self._comparison.target), dtype=np.float32, format="csr")
        for name, voters in (("siblings", siblings), ("similar", similar)):
            yield name, np.log1p(voted(voters, itself) / 0.02)
            yield f"{name}_branch", np.sqrt(voted(voters, self._branches[0]))
        yield "predicted_branch", voted(regression, self._branches[1])
        yield "predicted_words", voted(regression, self._comparison.words[1])
        yield (
            "predicted_meaning",
            row_dots(regression @ (shares @ self._meanings), ones, self._meanings, others),
        )

    def _neighbours(self, rows: Ints) -> tuple[Floats, Floats]:
        """Weigh each code's siblings, the more the smaller their group, and the codes with similar titles."""
        comparison, groups = self._comparison, self._comparison.source.groups[rows]
        closeness = sparse.diags_array(np.maximum(groups.sum(axis=0) - 1, 1) ** -1.5)
        meanings, bags = comparison.descriptions[0][rows], comparison.words[0][rows]
        alike = (meanings @ meanings.T + (bags @ bags.T).toarray()) / 2
        kinds = ((groups @ closeness @ groups.T).toarray(), 0.02), (np.exp(10 * (alike - 1)), np.exp(-5))
        siblings, similar = (_others(weights, doubt) for weights, doubt in kinds)
        return siblings, similar

    def _ridge(self, rows: Ints) -> Floats:
        """Regress a code's target on its words, its meaning and its groups, by all codes but itself.

        That learns, say, that "merchant wholesalers" means "wholesale of". Kernel ridge regression gives all
        leave-one-out predictions at once, as weights on the other codes.
        """
        comparison = self._comparison
        meanings = comparison.descriptions[0][rows] - comparison.descriptions[0].mean(axis=0)
        terms = [
            comparison.words[0] * 0.7,
            comparison.all_words[0] * 0.7,
            _by_rarity(comparison.source.groups),
        ]
        features = sparse.hstack(terms, format="csr")[rows]
        kernel = meanings @ meanings.T + (features @ features.T).toarray()
        sure = self._shares[rows].max(axis=1).toarray()
        weights = np.where(self._known[rows] & (sure > 0), KNOWN_WEIGHT, sure**2 + 0.01)
        inverse = np.linalg.inv((kernel + np.diag(1 / weights)).astype(np.float32))
        return np.asarray(np.eye(len(rows), dtype=np.float32) - inverse / np.diag(inverse)[:, None])

    @cached_property
    def _branches(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Describe each target by its groups, without and with itself."""
        groups = self._comparison.target.groups
        itself = sparse.eye_array(groups.shape[0], dtype=np.float32)
        shared = groups @ sparse.diags_array((groups.sum(axis=0) > 1).astype(np.float32))
        return _by_rarity(shared), _by_rarity(sparse.hstack([groups, itself], format="csr"))

    @cached_property
    def _meanings(self) -> Floats:
        titles = self._comparison.titles[1]
        return unit_rows(titles - titles.mean(axis=0))


def _others(weights: Floats, doubt: float) -> Floats:
    """Scale each row so that it adds up to nearly 1 without its own code, unless its weights are slight."""
    np.fill_diagonal(weights, 0)
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + doubt), np.float32)


def _by_rarity(groups: sparse.csr_array) -> sparse.csr_array:
    """Make rows of unit length, in which a small group counts for more."""
    rarity = np.sqrt(np.log(groups.shape[0] / np.maximum(groups.sum(axis=0), 1)))
    weighted = groups @ sparse.diags_array(rarity)
    lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(1e-6)
    return (sparse.diags_array(1 / lengths) @ weighted).astype(np.float32).tocsr()


def _without_empty_columns(matrix: sparse.csr_array) -> tuple[Ints, sparse.csr_array]:
    columns = np.unique(matrix.indices).astype(np.int64)
    return columns, matrix[:, columns]
