"""How two hierarchies fit together: how much of each branch is mapped, and to which branches."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product

from ontolace.core.mapping import Mapping, Status
from ontolace.review.hierarchy import Hierarchy

#: So many branches of one side are shown at once.
SHOWN = 11
#: On the way down to where the classes or the mappings are, at most so many branches are opened.
_OPENED = 24


@dataclass(frozen=True)
class BranchSummary:
    """Of a branch's ``classes``, so many are ``mapped``, and so many have a mapping that is ``reviewed``.

    Without an ``iri``, it holds the classes that are in none of the branches beside it. If that
    ``has_children``, smaller branches follow.
    """

    iri: str
    label: str
    classes: int
    mapped: int
    reviewed: int
    has_children: bool


@dataclass(frozen=True)
class BranchMap:
    """The branches of the source and of the target, as ``sides``.

    ``bands`` counts the mappings between two branches, by their places.
    """

    sides: tuple[list[BranchSummary], ...]
    bands: dict[tuple[int, ...], int]


def branch_map(
    hierarchies: Sequence[Hierarchy],
    counted: Sequence[frozenset[str]],
    mappings: Sequence[Mapping],
    side: int,
    iri: str,
    start: int,
) -> BranchMap:
    """Show the branches below a class, from the ``start``-th largest on, beside those that they map to.

    Without an ``iri``, show both whole hierarchies. Only the ``counted`` classes of each side count.
    """
    near, far = hierarchies[side], hierarchies[1 - side]
    inside = counted[side] & near.below(iri) if iri else counted[side]
    links = [m for m in mappings if m.pair[side] in inside and m.pair[1 - side] in counted[1 - side]]
    ones = _largest(near, near.next_below(iri), inside) if iri else _main(near, inside)
    reached = frozenset(m.pair[1 - side] for m in links) if iri else counted[1 - side]
    others = _main(far, reached)
    more = len(ones) > start + SHOWN, len(others) > SHOWN and not iri
    members = [
        _members(near, ones[start : start + SHOWN], inside, inside),
        _members(far, others[:SHOWN], counted[1 - side], reached),
    ]
    ends = [
        _places(of_side, {m.pair[end] for m in links})
        for of_side, end in zip(members, (side, 1 - side), strict=True)
    ]
    bands = defaultdict[tuple[str, str], int](int)
    for link in links:
        for pair in product(ends[0][link.pair[side]], ends[1][link.pair[1 - side]]):
            bands[pair] += 1
    order = [list(members[0]), sorted(members[1], key=_beside(list(members[0]), bands))]
    summaries = [
        _summaries(hierarchies[end], {iri: of_side[iri] for iri in iris}, mappings, end, has_more)
        for of_side, iris, end, has_more in zip(members, order, (side, 1 - side), more, strict=True)
    ]
    if iri and order[1][-1:] == [""] and summaries[1][-1].classes > 1:
        summaries[1][-1] = replace(summaries[1][-1], label="Other classes that these map to")
    turn = -1 if side else 1
    return BranchMap(
        tuple(summaries[::turn]),
        {(order[0].index(a), order[1].index(b))[::turn]: count for (a, b), count in bands.items()},
    )


def _largest(hierarchy: Hierarchy, iris: Collection[str], wanted: frozenset[str]) -> list[str]:
    """Order branches by how many of the wanted classes they hold, and leave out those with none."""
    sizes = {iri: len(hierarchy.below(iri) & wanted) for iri in iris}
    return sorted(filter(sizes.get, sizes), key=lambda iri: (-sizes[iri], hierarchy.entities[iri].label, iri))


def _main(hierarchy: Hierarchy, wanted: frozenset[str]) -> list[str]:
    """List the top branches. One that holds most of the wanted classes gives way to those below it."""
    found, opened = _largest(hierarchy, hierarchy.tops, wanted), set[str]()
    while found and len(opened) < _OPENED and 2 * len(hierarchy.below(found[0]) & wanted) > len(wanted):
        opened.add(found[0])
        if not (below := _largest(hierarchy, set(hierarchy.next_below(found[0])) - opened, wanted)):
            break
        found = _largest(hierarchy, {*found[1 : 20 * SHOWN], *below}, wanted) + found[20 * SHOWN :]
    return list(dict.fromkeys(found))


def _members(
    hierarchy: Hierarchy, iris: Sequence[str], counted: frozenset[str], wanted: frozenset[str]
) -> dict[str, frozenset[str]]:
    """Give each branch's classes and, under the empty IRI, the wanted ones that are left."""
    found = {iri: hierarchy.below(iri) & counted for iri in iris}
    rest = wanted.difference(*found.values())
    return found | ({"": rest} if rest else {})


def _places(members: dict[str, frozenset[str]], ends: set[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for iri, classes in members.items():
        for end in ends & classes:
            found[end].append(iri)
    return found


def _beside(ones: list[str], bands: dict[tuple[str, str], int]) -> Callable[[str], tuple[bool, float]]:
    """Order the other side's branches by the mean place of their partners, so that few bands cross."""

    def place(other: str) -> tuple[bool, float]:
        counts = [bands.get((one, other), 0) for one in ones]
        mean = sum(n * count for n, count in enumerate(counts)) / sum(counts) if any(counts) else len(ones)
        return not other, mean

    return place


def _summaries(
    hierarchy: Hierarchy,
    members: dict[str, frozenset[str]],
    mappings: Sequence[Mapping],
    end: int,
    has_more: bool,
) -> list[BranchSummary]:
    mapped = {m.pair[end] for m in mappings}
    reviewed = {m.pair[end] for m in mappings if m.review == Status.ACCEPTED}
    found = []
    for iri, classes in members.items():
        # What is left may be one class alone, such as the one whose branches these are.
        named = iri or (min(classes) if len(classes) == 1 and not has_more else "")
        label = hierarchy.entities[named].label if named else "Other classes"
        counts = len(classes), len(classes & mapped), len(classes & reviewed)
        has_children = bool(hierarchy.next_below(iri)) if iri else has_more
        found.append(
            BranchSummary(
                iri,
                label + " itself" * (named != iri and bool(hierarchy.next_below(named))),
                *counts,
                has_children,
            )
        )
    return found
