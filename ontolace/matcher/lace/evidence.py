"""What speaks for and against each pair of classes. docs/evidence.md describes every piece."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ontolace.matcher.arrays import (
    Flags,
    Floats,
    Ints,
    best_rival,
    group_max,
    rank_in_group,
    row_dots,
    unit_rows,
)
from ontolace.matcher.class_arrays import OntologyArrays, OntologyPair
from ontolace.matcher.lace.anchors import notation_doubt
from ontolace.matcher.lace.label_pairs import ClassPairs, LabelPairs, LabelVectors
from ontolace.matcher.lace.word_differences import Differences

Evidence = dict[str, Floats]
#: For each side, which of its mentions are not hidden.
Visible = tuple[Flags, Flags]

#: Below this similarity of their labels, two classes are not looked at further.
PLAUSIBLE = 0.45
#: A class's best candidates are those within this much of its very best.
CONTENDER_GAP = 0.05
PROFILE_SHARE = 0.15
COMPARED_LABELS = 3
# The profiles of so many pairs are in memory at once.
_BLOCK = 1 << 20


def by_itself(
    pair: OntologyPair, vectors: LabelVectors, table: LabelPairs, visible: Visible | None = None
) -> Evidence:
    """Give the evidence that each pair has by itself. Mentions that are not ``visible`` do not exist."""
    source, target = pair.sides
    seen = _seen(pair, table, visible)
    hinted = seen & table.equal & (source.is_hint[table.left] | target.is_hint[table.right])
    trust, is_named = seen * table.trust, source.is_name[table.left] | target.is_name[table.right]
    equal = table.equal & (trust == 1)

    def best(values: Floats | Flags) -> Floats:
        return group_max(table.pair, values.astype(np.float32, copy=False), len(table))

    found = {name: best(getattr(table, name) * trust) for name in ("embedding", "words", "trigrams")}
    found["exact"] = best(equal)
    found["exact_preferred"] = best(
        equal & source.is_preferred[table.left] & target.is_preferred[table.right]
    )
    is_scoped = source.is_scoped[table.left] | target.is_scoped[table.right]
    found["hint"] = best(hinted & ~is_scoped) * (1 - found["exact"])
    found["scoped"] = best(hinted & is_scoped & is_named) * (1 - found["exact"])
    blocks = zip(
        *(np.array_split(classes, len(classes) // _BLOCK + 1) for classes in (table.source, table.target)),
        strict=True,
    )
    dots = [_by_profiles(pair, vectors, ends, visible or (True, True)) for ends in blocks]
    found["profile"], found["context"] = np.concatenate(dots, axis=1)
    by_label = best(table.similarity(pair) * trust)
    return found | {"similarity": (1 - PROFILE_SHARE) * by_label + PROFILE_SHARE * found["profile"]}


def among_rivals(pair: OntologyPair, table: ClassPairs, alone: Evidence, known: Flags) -> Evidence:
    """Add the evidence that depends on the other pairs to that which each pair has ``alone``."""
    similarity = alone["similarity"]
    overruled = np.isin(table.source, table.source[known]) | np.isin(table.target, table.target[known])
    found = _competition(
        pair, table, similarity * (known | ~overruled), known | (alone["exact"] > 0) & ~overruled
    )
    return alone | found | _neighbourhood(pair, table, np.maximum(similarity, known), found["lead"] * ~known)


def are_close(evidence: Evidence) -> Flags:
    """Say which pairs are worth a look at their wording."""
    lead = np.maximum(evidence["best_lead"], evidence["free_lead"])
    is_linked = (evidence["exact"] > 0) | are_hinted(evidence)
    return np.asarray(((evidence["similarity"] > PLAUSIBLE) & (lead > -0.12)) | (lead >= 0) | is_linked)


def are_hinted(evidence: Evidence) -> Flags:
    """Say which pairs have something for them that the similarity of their labels does not show."""
    return np.asarray(sum(evidence.get(name, 0) for name in ("hint", "scoped", "initials", "linked")) > 0)


def are_best(evidence: Evidence) -> Flags:
    """Say which pairs are each other's best among the classes that are not taken."""
    return np.asarray((evidence["free_lead"] >= 0) & (evidence["taken"] == 0))


def wording(
    pair: OntologyPair, table: LabelPairs, differences: Differences, visible: Visible | None = None
) -> Evidence:
    """Weigh the words in which each pair's most similar labels differ."""
    trust = _seen(pair, table, visible) * table.trust
    rows = np.flatnonzero(trust)
    ranks = rank_in_group(table.pair[rows], (table.similarity(pair) * trust)[rows])
    rows, ranks = rows[ranks < COMPARED_LABELS], ranks[ranks < COMPARED_LABELS]
    harmless, opposed = differences(table.left[rows], table.right[rows])
    found = {}
    if pair.languages.shared:
        found["wording"] = group_max(table.pair[rows], harmless - (1 - trust[rows]) * 1.5, len(table))
    found["opposites"] = group_max(table.pair[rows], opposed * (ranks == 0), len(table))
    best = closest_labels(pair, table, visible)
    mentions = np.column_stack([table.left[best], table.right[best]]).tolist()
    found["veto"] = np.array([notation_doubt(pair, *labels) is not None for labels in mentions], np.float32)
    found["witnessed"] = np.array([differences.are_witnessed(*labels) for labels in mentions], np.float32)
    found["subject_word"] = np.array([differences.adds_subject(*labels) for labels in mentions], np.float32)
    found["identical"] = np.array([_are_identical(pair, *labels) for labels in mentions], np.float32)
    return found


def closest_labels(pair: OntologyPair, table: LabelPairs, visible: Visible | None = None) -> Ints:
    """Find each pair's row with its most similar labels. Equal ones come first, preferred ones foremost."""
    trust = _seen(pair, table, visible) * table.trust
    preferred = pair.source.is_preferred[table.left] & pair.target.is_preferred[table.right]
    alike = (table.similarity(pair) + 1 + (table.equal & (trust == 1)) * (1 + preferred)) * trust
    return np.flatnonzero(rank_in_group(table.pair, alike) == 0)


def _are_identical(pair: OntologyPair, left: int, right: int) -> bool:
    source, target = pair.sides
    return bool(source.text[left] == target.text[right]) and source.remarks[left] == target.remarks[right]


def contenders(evidence: Evidence) -> Flags:
    """The pairs that are really in doubt: near the best for both classes, neither having an exact match."""
    open_pairs = (evidence["exact"] == 0) & (evidence["taken"] == 0)
    return open_pairs & (evidence["similarity"] > PLAUSIBLE) & (evidence["free_lead"] > -CONTENDER_GAP)  # type: ignore[no-any-return]


def profiles(side: OntologyArrays, embeddings: Floats) -> Floats:
    """The mean direction of each class's labels."""
    return unit_rows(_label_weights(side, len(embeddings), True) @ embeddings)


def _label_weights(side: OntologyArrays, texts: int, visible: Flags | bool) -> sparse.csr_array:
    weights = (visible * np.where(side.is_name & ~side.is_hint, 1, 0.3)).astype(np.float32)
    return sparse.csr_array((weights, (side.owner, side.text)), shape=(len(side), texts))


def _seen(pair: OntologyPair, table: LabelPairs, visible: Visible | None) -> Flags:
    comparable = pair.comparable(table.left, table.right)
    return comparable & visible[0][table.left] & visible[1][table.right] if visible else comparable


def _by_profiles(
    pair: OntologyPair, vectors: LabelVectors, ends: Sequence[Ints], visible: Sequence[Flags | bool]
) -> list[Floats]:
    """Compare the profiles of each pair's classes, and of their parents. No other class's is computed."""

    def of_side(s: int) -> list[tuple[Floats, Ints]]:
        """Give the two kinds of vectors, each with the row that belongs to each pair."""
        classes, places = np.unique(ends[s], return_inverse=True)
        above, weights = (
            pair.sides[s].above[classes],
            _label_weights(pair.sides[s], len(vectors.embeddings), visible[s]),
        )
        needed = np.union1d(classes, above.indices)
        means = unit_rows(weights[needed] @ vectors.embeddings)
        return [
            (means, np.searchsorted(needed, classes)[places]),
            (unit_rows(above[:, needed] @ means), places),
        ]

    return [row_dots(*one, *other) for one, other in zip(of_side(0), of_side(1), strict=True)]


def _competition(pair: OntologyPair, table: ClassPairs, similarity: Floats, exact: Flags) -> Evidence:
    """How far a pair is ahead of the other candidates of its two classes."""
    ends = ((table.source, len(pair.source)), (table.target, len(pair.target)))
    held = [group_max(classes, exact.astype(np.float32), size)[classes] > 0 for classes, size in ends]
    taken = ~exact & (held[0] | held[1])
    rivals = [best_rival(classes, similarity, size) for classes, size in ends]
    free_rivals = [best_rival(classes, similarity * ~taken, size) for classes, size in ends]
    return {
        "taken": taken.astype(np.float32),
        "lead": np.clip(similarity - np.maximum(*rivals), -0.15, 0.15),
        "best_lead": np.clip(similarity - np.minimum(*rivals), -0.3, 0.3),
        "free_lead": np.clip(similarity - np.maximum(*free_rivals), -0.15, 0.15),
    }


def _neighbourhood(pair: OntologyPair, table: ClassPairs, similarity: Floats, lead: Floats) -> Evidence:
    """The share of the two classes' matched neighbours that are matched to each other."""
    source, target = pair.sides
    belief = np.clip((similarity - 0.6) / 0.25, 0, 1) * np.clip(1 + lead / 0.03, 0, 1)
    likely = belief > 0
    cells = (table.source[likely], table.target[likely])
    matches = sparse.csr_array((belief[likely], cells), shape=(len(source), len(target)))

    def agreement(ones: sparse.csr_array, others: sparse.csr_array, least: float = 0) -> tuple[Floats, Flags]:
        shared = row_dots((ones @ matches).tocsr(), table.source, others, table.target)
        left = (ones @ np.minimum(matches.sum(axis=1), 1))[table.source]
        right = (others @ np.minimum(matches.sum(axis=0), 1))[table.target]
        share = np.minimum(shared * (shared > least) / (np.sqrt(left * right) + 0.5), 1)
        return share, (np.minimum(left, right) > 0.5) & (shared < 0.05)

    parents, _ = agreement(_two_steps(source.above), _two_steps(target.above))
    # Any two parents of one matched pair have one child in common, so it takes more.
    children, apart = agreement(source.above.T.tocsr(), target.above.T.tocsr(), least=1)
    return {"parents": parents, "children": children, "children_apart": apart.astype(np.float32)}


def _two_steps(above: sparse.csr_array) -> sparse.csr_array:
    """Parents, and grandparents at half weight, since two hierarchies seldom have the same depth."""
    return (above + (above @ above > 0).astype(np.float32) / 2).minimum(1).tocsr()
