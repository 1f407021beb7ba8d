"""Pairs of classes that something other than their own labels joins: a background ontology, or xrefs.

A route is trusted as far as it agrees with the anchors. The codes of each third vocabulary are a route.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from ontolace.core.ids import is_citation, is_page
from ontolace.matcher.arrays import Ints
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import OntologyArrays, arrays_of
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.words import Words, words

#: Classes of an input, by the class or the identifier that they are linked to.
Links = dict[object, set[int]]
#: The trust in each pair of classes.
Bridges = dict[tuple[int, int], float]

# A link that leads to more classes than this names none of them.
MAX_LINKED = 3
# Before any anchor has been asked, a route is taken to agree in this many of this many cases. That two
# classes cite one code says less than that one names the other: the code may be of something broader.
PRIOR_AGREEING, PRIOR_AGREEING_CODES, PRIOR_ASKED = 4.75, 2.5, 5
# An xref's prefix stands for an ontology if this share of its codes lead to a class with like words.
PREFIX_SHARE, PREFIX_CODES = 0.6, 10


def find_bridges(
    task: Task, lexicon: Lexicon, bags: list[Words], anchors: Ints, xrefs: bool
) -> dict[str, Bridges]:
    """Find each background file's bridges under its name, and those between the inputs under ``xrefs``."""
    source, target = task.pair.sides
    routes: dict[str, list[tuple[float, set[tuple[int, int]]]]] = defaultdict(list)
    for name, ontology in task.background:
        texts: dict[str, int] = {}
        middle = arrays_of(ontology, texts)
        middle_bags = lexicon.bags(map(words, texts))
        ones, others = (
            [_by_reference(side, bags, middle, middle_bags), *_by_label(side, bags, middle, middle_bags)]
            for side in (source, target)
        )
        joined = (_joined(one, other, MAX_LINKED) for one in ones for other in others)
        routes[name] += [(_agreement(pairs, anchors, PRIOR_AGREEING), pairs) for pairs in joined]
    if xrefs:
        back = (pair[::-1] for pair in _references(target, bags, source, bags))
        direct = _one_to_one({*_references(source, bags, target, bags), *back})
        routes["xrefs"].append((_agreement(direct, anchors, PRIOR_AGREEING), direct))
        codes = _citing(source), _citing(target)
        for vocabulary in sorted(codes[0].keys() & codes[1].keys()):
            pairs = _one_to_one(_joined(codes[0][vocabulary], codes[1][vocabulary], 1))
            routes["xrefs"].append((_agreement(pairs, anchors, PRIOR_AGREEING_CODES), pairs))
    found: dict[str, Bridges] = {}
    for name, kinds in routes.items():
        for trust, pairs in sorted(kinds, key=lambda kind: kind[0]):
            if pairs:
                found.setdefault(name, {}).update(dict.fromkeys(pairs, trust))
    return found


def _agreement(pairs: set[tuple[int, int]], anchors: Ints, prior: float) -> float:
    """Give the share of anchors among those of a route's pairs that touch an anchor."""
    right = set(map(tuple, anchors.tolist()))
    ends = {end for anchor in right for end in enumerate(anchor)}
    asked = sum(not ends.isdisjoint(enumerate(pair)) for pair in pairs)
    return (len(pairs & right) + prior) / (asked + PRIOR_ASKED)


def _joined(ones: Links, others: Links, most: int) -> set[tuple[int, int]]:
    shared = (key for key in ones.keys() & others.keys() if max(len(ones[key]), len(others[key])) <= most)
    return {(one, other) for key in shared for one in ones[key] for other in others[key]}


def _one_to_one(pairs: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Keep the pairs whose classes the same route joins to no other."""
    counts = Counter(end for pair in pairs for end in enumerate(pair))
    return {pair for pair in pairs if all(counts[end] == 1 for end in enumerate(pair))}


def _by_label(
    side: OntologyArrays, bags: list[Words], middle: OntologyArrays, middle_bags: list[Words]
) -> list[Links]:
    """Link classes to a background ontology, once by its names and once by its weaker labels."""
    classes: dict[Words, list[int]] = defaultdict(list)
    for owner, text in zip(side.owner[side.is_name].tolist(), side.text[side.is_name].tolist(), strict=True):
        classes[bags[text]].append(owner)
    found: list[Links] = [defaultdict(set), defaultdict(set)]
    for owner, text, is_name in np.column_stack([middle.owner, middle.text, middle.is_name]).tolist():
        if middle_bags[text] in classes:
            found[not is_name][owner].update(classes[middle_bags[text]])
    return found


def _by_reference(
    side: OntologyArrays, bags: list[Words], middle: OntologyArrays, middle_bags: list[Words]
) -> Links:
    """Link classes to another ontology by an xref in either direction."""
    links: Links = defaultdict(set)
    for place, other in _references(middle, middle_bags, side, bags):
        links[place].add(other)
    for other, place in _references(side, bags, middle, middle_bags):
        links[place].add(other)
    return links


def _references(
    side: OntologyArrays, bags: list[Words], cited: OntologyArrays, cited_bags: list[Words]
) -> Iterable[tuple[int, int]]:
    """Prefixes are spelt in many ways (NCI, NCIT, ncithesaurus), so labels have to vouch for one."""
    codes: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for place, entity in enumerate(cited.entities):
        for prefix, code in map(_split, (entity.iri, *entity.alt_ids)):
            codes[code].append((prefix, place))
    doubtful: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, entity in enumerate(side.entities):
        for prefix, code in _codes(entity.xrefs):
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


def _citing(side: OntologyArrays) -> dict[str, Links]:
    """List the classes that have each code as an xref, by the code's vocabulary."""
    links: dict[str, Links] = defaultdict(lambda: defaultdict(set))
    for place, entity in enumerate(side.entities):
        for prefix, code in _codes(xref for xref in entity.xrefs if not is_page(xref)):
            links[prefix][code].add(place)
    return links


def _codes(xrefs: Iterable[str]) -> list[tuple[str, str]]:
    return [_split(xref) for xref in xrefs if not is_citation(xref)]


def _split(identifier: str) -> tuple[str, str]:
    """An IRI or a CURIE as (prefix, code): ``MA:0000001`` and ``…/MA_0000001`` are the same."""
    *_, prefix, local = "", *re.split(r"[#/:]", identifier.lower().strip().rstrip("/#"))
    coded = re.fullmatch(r"([a-z][a-z0-9]*)_([a-z]?\d+)", local)
    return (coded[1], coded[2]) if coded else (prefix, local)
