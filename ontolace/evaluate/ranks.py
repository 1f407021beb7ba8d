"""How high the right answer stands in ordered lists of candidates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean


def hits_at(k: int, ranked: dict[str, list[str]], links: Iterable[tuple[str, str]]) -> float:
    """Give the share of the sources with a link whose ``k`` best targets hold one of their links."""
    answers = defaultdict(set)
    for source, target in links:
        answers[source].add(target)
    return fmean(not right.isdisjoint(ranked.get(source, ())[:k]) for source, right in answers.items())


def rank_metrics(lists: Sequence[tuple[str, Sequence[str]]]) -> dict[str, float | None]:
    """From (answer, candidates). An answer that is not listed counts as missed; no answers give None."""
    inverse = [1 / (order.index(answer) + 1) if answer in order else 0 for answer, order in lists]
    columns = {"mrr": inverse} | {f"hits_at_{k}": [value >= 1 / k for value in inverse] for k in (1, 5, 10)}
    return {name: fmean(values) if values else None for name, values in columns.items()}
