"""Pairs of classes that something other than their own labels joins: a background ontology, or xrefs.

A route is trusted as far as it agrees with the anchors.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ontolace.matcher.arrays import Ints
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import Side, side_of
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.words import Words, words

#: Classes of an input, by the class or the identifier that they are linked to.
Links = dict[object, set[int]]
#: The trust in each pair of classes.
Bridges = dict[tuple[int, int], float]

# A link that leads to more classes than this names none of them.
MAX_LINKED = 3
# Before any anchor has been asked, a route is taken to agree in this many of this many cases.
PRIOR_AGREEING, PRIOR_ASKED = 4.75, 5
# An xref's prefix stands for an ontology if this share of its codes lead to a class with like words.
PREFIX_SHARE, PREFIX_CODES = 0.6, 10


def find_bridges(
    task: Task, lexicon: Lexicon, bags: list[Words], anchors: Ints, xrefs: bool
) -> dict[str, Bridges]:
    """Find each background file's bridges under its name, and those between the inputs under ``xrefs``."""
    source, target = task.pair.sides
    routes: dict[str, list[set[tuple[int, int]]]] = {}
    for name, ontology in task.background:
        texts: dict[str, int] = {}
        middle = side_of(ontology, texts)
        own = lexicon.bags(map(words, texts))
        ones, others = (
            [_by_reference(side, bags, middle, own), *_by_label(side, bags, middle, own)]
            for side in (source, target)
        )
        routes.setdefault(name, []).extend(_joined(one, other) for one in ones for other in others)
    if xrefs:
        direct = _joined(_by_reference(source, bags, target, bags), {t: {t} for t in range(len(target))})
        routes["xrefs"] = [direct, _joined(_citing(source), _citing(target))]
    found: dict[str, Bridges] = {}
    for name, kinds in routes.items():
        for trust, pairs in sorted(
            ((_agreement(pairs, anchors), pairs) for pairs in kinds), key=lambda k: k[0]
        ):
            if pairs:
                found.setdefault(name, {}).update(dict.fromkeys(pairs, trust))
    return found


def _agreement(pairs: set[tuple[int, int]], anchors: Ints) -> float:
    """Give the share of anchors among those of a route's pairs that touch an anchor."""
    right = set(map(tuple, anchors.tolist()))
    ends = {end for anchor in right for end in enumerate(anchor)}
    asked = sum(not ends.isdisjoint(enumerate(pair)) for pair in pairs)
    return (len(pairs & right) + PRIOR_AGREEING) / (asked + PRIOR_ASKED)


def _joined(ones: Links, others: Links) -> set[tuple[int, int]]:
    shared = (
        key for key in ones.keys() & others.keys() if max(len(ones[key]), len(others[key])) <= MAX_LINKED
    )
    return {(one, other) for key in shared for one in ones[key] for other in others[key]}


def _by_label(side: Side, bags: list[Words], middle: Side, own: list[Words]) -> list[Links]:
    """Link classes to a background ontology, once by its names and once by its weaker labels."""
    classes: dict[Words, list[int]] = defaultdict(list)
    for owner, text in zip(side.owner[side.is_name].tolist(), side.text[side.is_name].tolist(), strict=True):
        classes[bags[text]].append(owner)
    found: list[Links] = [defaultdict(set), defaultdict(set)]
    for owner, text, is_name in np.column_stack([middle.owner, middle.text, middle.is_name]).tolist():
        if own[text] in classes:
            found[not is_name][owner].update(classes[own[text]])
    return found


def _by_reference(side: Side, bags: list[Words], middle: Side, own: list[Words]) -> Links:
    """Link classes to another ontology by an xref in either direction."""
    links: Links = defaultdict(set)
    for place, other in _references(middle, own, side, bags):
        links[place].add(other)
    for other, place in _references(side, bags, middle, own):
        links[place].add(other)
    return links


def _references(
    side: Side, bags: list[Words], cited: Side, cited_bags: list[Words]
) -> Iterable[tuple[int, int]]:
    """Prefixes are spelt in many ways (NCI, NCIT, ncithesaurus), so labels have to vouch for one."""
    codes: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for place, entity in enumerate(cited.entities):
        for prefix, code in map(_split, (entity.iri, *entity.alt_ids)):
            codes[code].append((prefix, place))
    doubtful: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, entity in enumerate(side.entities):
        for prefix, code in map(_split, entity.xrefs):
            same = [other for own_prefix, other in codes.get(code, ()) if own_prefix == prefix]
            yield from ((place, other) for other in same)
            if not same:
                doubtful[prefix] += [(place, other) for _, other in codes.get(code, ())[:MAX_LINKED]]

    def alike(place: int, other: int) -> bool:
        ones, others = set(bags[side.labels(place)[0]]), set(cited_bags[cited.labels(other)[0]])
        return 2 * len(ones & others) > min(len(ones), len(others))

    for pairs in doubtful.values():
        if len(pairs) >= PREFIX_CODES and sum(alike(*pair) for pair in pairs) >= PREFIX_SHARE * len(pairs):
            yield from pairs


def _citing(side: Side) -> Links:
    links: Links = defaultdict(set)
    for place, entity in enumerate(side.entities):
        for xref in entity.xrefs:
            links[_split(xref)].add(place)
    return links


def _split(identifier: str) -> tuple[str, str]:
    """An IRI or a CURIE as (prefix, code): ``MA:0000001`` and ``…/MA_0000001`` are the same."""
    *_, prefix, local = "", *re.split(r"[#/:]", identifier.lower().strip().rstrip("/#"))
    coded = re.fullmatch(r"([a-z][a-z0-9]*)_([a-z]?\d+)", local)
    return (coded[1], coded[2]) if coded else (prefix, local)
