"""Iterative mapping extension: Algorithm 1 of the BERTMap report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

from ontolace.model.ontology import Ontology

IriPair = tuple[str, str]
#: From the frontier, and all pairs mapped so far, to the pairs of their parents and of their children.
Expand = Callable[[Sequence[IriPair], Sequence[IriPair]], Iterable[IriPair]]
Field = TypeVar("Field")


def extend(
    start: Iterable[IriPair],
    expand: Expand,
    score: Callable[[list[IriPair], Field], tuple[Iterable[float], Field]],
    threshold: float,
    field: Field,
) -> tuple[dict[IriPair, float], Field]:
    """Find the new pairs that score at least ``threshold`` and neighbour a mapping, old or new.

    Where a score depends on a pair's rivals, ``field`` holds those: ``score`` returns a new one that has
    the fresh pairs too, and the last is returned. No pair is scored twice, so cycles do no harm.
    """
    given = frontier = sorted(set(start))
    seen, found = set(given), dict[IriPair, float]()
    while frontier:
        fresh = sorted(set(expand(frontier, [*given, *found])) - seen)
        seen.update(fresh)
        scores, field = score(fresh, field)
        good = {pair: value for pair, value in zip(fresh, scores, strict=True) if value >= threshold}
        found, frontier = found | good, list(good)
    return found, field


def expanding(source: Ontology, target: Ontology, limit: int) -> Expand:
    """Traverse two ontologies in memory as `expand_frontier` does in the graph, for a release that
    is not stored yet.
    """
    up, down = ([defaultdict[str, list[str]](list) for _ in range(2)] for _ in range(2))
    for side, ontology in enumerate((source, target)):
        for entity in ontology.classes:
            for parent in (*entity.parents, *entity.broader):
                up[side][entity.iri].append(parent)
                down[side][parent].append(entity.iri)

    def expand(frontier: Sequence[IriPair], mapped: Sequence[IriPair]) -> Iterator[IriPair]:
        taken = [{pair[side] for pair in mapped} for side in (0, 1)]
        for pair, links in product(frontier, (up, down)):
            ones, others = (links[side].get(iri, []) for side, iri in enumerate(pair))
            if len(ones) * len(others) > limit:
                ones, others = (
                    [iri for iri in own if iri not in taken[s]] for s, own in enumerate((ones, others))
                )
            if len(ones) * len(others) <= limit:
                yield from product(ones, others)

    return expand
