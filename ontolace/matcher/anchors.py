"""Pairs of classes with equal labels, and the unambiguous ones among them."""

from collections.abc import Hashable, Sequence

import numpy as np

from ontolace.matcher.arrays import Flags, Ints, spans
from ontolace.matcher.side import Pair

# A label that this many pairs of classes share says nothing about any one of them.
MAX_PAIRS_PER_KEY = 100


def number_keys(keys: Sequence[Hashable]) -> Ints:
    """The same number for equal keys."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def equal_mentions(pair: Pair, keys: Ints) -> tuple[Ints, Ints]:
    """The source and target mentions whose texts have the same key."""
    left, right = keys[pair.source.text], keys[pair.target.text]
    order = np.argsort(right, kind="stable")
    starts = np.searchsorted(right[order], left)
    sizes = np.searchsorted(right[order], left, side="right") - starts
    sizes[sizes * np.bincount(left)[left] > MAX_PAIRS_PER_KEY] = 0
    mentions, places = spans(starts, sizes)
    return mentions, order[places]


def find_anchors(pair: Pair, keys: Ints) -> Ints:
    """Rows of (source class, target class) that share a name with each other and with nothing else."""
    left, right = equal_mentions(pair, keys)
    named = pair.source.is_name[left] & pair.target.is_name[right]
    pairs = np.unique(
        np.column_stack([pair.source.owner[left[named]], pair.target.owner[right[named]]]), axis=0
    )
    return pairs[_alone(pairs[:, 0]) & _alone(pairs[:, 1])]


def _alone(classes: Ints) -> Flags:
    return np.bincount(classes)[classes] == 1  # type: ignore[no-any-return]
