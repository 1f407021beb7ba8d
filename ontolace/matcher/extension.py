"""Iterative mapping extension: Algorithm 1 of the BERTMap report."""

from collections.abc import Callable, Iterable, Sequence

IriPair = tuple[str, str]
#: From the frontier, and all pairs mapped so far, to the pairs of their parents and of their children.
Expand = Callable[[Sequence[IriPair], Sequence[IriPair]], Iterable[IriPair]]
Score = Callable[[list[IriPair]], Iterable[float]]


def extend(mapped: Iterable[IriPair], expand: Expand, score: Score, threshold: float) -> list[IriPair]:
    """New pairs that score at least ``threshold`` and neighbour a mapping, old or new.

    Each pair is scored once at most, so cycles in a hierarchy do no harm.
    """
    frontier = sorted(set(mapped))
    given, seen = len(frontier), set(frontier)
    found = list(frontier)
    while frontier:
        fresh = sorted(set(expand(frontier, found)) - seen)
        seen.update(fresh)
        frontier = [pair for pair, value in zip(fresh, score(fresh), strict=True) if value >= threshold]
        found += frontier
    return found[given:]
