"""Iterative mapping extension: Algorithm 1 of the BERTMap report."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

IriPair = tuple[str, str]
#: From the frontier, and all pairs mapped so far, to the pairs of their parents and of their children.
Expand = Callable[[Sequence[IriPair], Sequence[IriPair]], Iterable[IriPair]]
Rivals = TypeVar("Rivals")


def extend(
    start: Iterable[IriPair],
    expand: Expand,
    score: Callable[[list[IriPair], Rivals], tuple[Iterable[float], Rivals]],
    threshold: float,
    rivals: Rivals,
) -> tuple[dict[IriPair, float], Rivals]:
    """Find the new pairs that score at least ``threshold`` and neighbour a mapping, old or new.

    Where a score depends on a pair's rivals, ``rivals`` holds those: ``score`` returns a new one that has
    the fresh pairs too, and the last is returned. No pair is scored twice, so cycles do no harm.
    """
    given = frontier = sorted(set(start))
    seen, found = set(given), dict[IriPair, float]()
    while frontier:
        fresh = sorted(set(expand(frontier, [*given, *found])) - seen)
        seen.update(fresh)
        scores, rivals = score(fresh, rivals)
        good = {pair: value for pair, value in zip(fresh, scores, strict=True) if value >= threshold}
        found, frontier = found | good, list(good)
    return found, rivals
