"""Says which labels are equal, and finds the pairs of classes that only share a label with each other."""

import numpy as np

from ontolace.core.doubt import Doubt
from ontolace.matcher.arrays import Flags, Ints
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.vetoes import accents_differ, veto


def are_equal(pair: OntologyPair, keys: Ints, left: Ints, right: Ints) -> Flags:
    """Say which pairs of mentions have the same words, and no sign, symbol or accent that parts them."""
    source, target = pair.sides
    equal: Flags = keys[source.text[left]] == keys[target.text[right]]
    mentions = zip(left[equal].tolist(), right[equal].tolist(), strict=True)
    equal[equal] = [not notation_doubt(pair, one, other) for one, other in mentions]
    return equal


def notation_doubt(pair: OntologyPair, left: int, right: int) -> Doubt | None:
    """Name what parts two mentions in their notation.

    An accent does only within one language, and if both sides write accents.
    """
    source, target = pair.sides
    one, other = source.written[left], target.written[right]
    is_one_language = pair.languages.shared and len({source.tags[left], target.tags[right]} - {""}) < 2
    if source.has_accents and target.has_accents and is_one_language and accents_differ(one, other):
        return Doubt.ACCENT
    doubt = veto(one, other)
    # In two languages, one unit has two names.
    return None if doubt is Doubt.UNIT and not pair.languages.shared else doubt


def find_anchors(
    pair: OntologyPair, keys: Ints, known: Ints | None = None, denied: Ints | None = None
) -> Ints:
    """Find the rows of (source class, target class) that share a name with each other and with nothing else.

    ``known`` pairs are anchors too, and take the place of any other for their classes. No pair is one
    that is ``denied``.
    """
    left, right = pair.equal_mentions(keys)
    named = (pair.source.is_name & ~pair.source.is_hint)[left] & (pair.target.is_name & ~pair.target.is_hint)[
        right
    ]
    named &= are_equal(pair, keys, left, right)
    pairs = np.unique(
        np.column_stack([pair.source.owner[left[named]], pair.target.owner[right[named]]]), axis=0
    )
    if denied is not None:
        pairs = pairs[~np.isin(pairs @ [len(pair.target), 1], denied @ [len(pair.target), 1])]
    if known is not None:
        free = ~np.isin(pairs[:, 0], known[:, 0]) & ~np.isin(pairs[:, 1], known[:, 1])
        pairs = np.unique(np.concatenate([pairs[free], known]), axis=0)
    return pairs[_alone(pairs[:, 0]) & _alone(pairs[:, 1])]


def share_with_several(pair: OntologyPair, keys: Ints) -> float:
    """Give the share of the classes with an equal-labelled partner that have several."""
    partners = [np.unique(classes, return_counts=True)[1] for classes in pair.sharing(keys).T]
    # A few such classes in a small ontology are no convention yet.
    return max(float((counts > 1).sum() / (len(counts) + 50)) for counts in partners)


def _alone(classes: Ints) -> Flags:
    return np.bincount(classes)[classes] == 1  # type: ignore[no-any-return]
