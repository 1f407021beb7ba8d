"""The unambiguous ones among the pairs of classes with equal labels."""

import numpy as np

from ontolace.matcher.arrays import Flags, Ints
from ontolace.matcher.side import Pair


def find_anchors(pair: Pair, keys: Ints) -> Ints:
    """Rows of (source class, target class) that share a name with each other and with nothing else."""
    left, right = pair.equal_mentions(keys)
    named = pair.source.is_name[left] & pair.target.is_name[right]
    pairs = np.unique(
        np.column_stack([pair.source.owner[left[named]], pair.target.owner[right[named]]]), axis=0
    )
    return pairs[_alone(pairs[:, 0]) & _alone(pairs[:, 1])]


def _alone(classes: Ints) -> Flags:
    return np.bincount(classes)[classes] == 1  # type: ignore[no-any-return]
