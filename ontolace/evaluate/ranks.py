"""How high the right answer stands in ordered lists of candidates."""

from collections.abc import Sequence
from statistics import fmean


def rank_metrics(lists: Sequence[tuple[str, Sequence[str]]]) -> dict[str, float | None]:
    """From (answer, candidates). An answer that is not listed counts as missed; no answers give None."""
    inverse = [1 / (order.index(answer) + 1) if answer in order else 0 for answer, order in lists]
    columns = {"mrr": inverse} | {f"hits_at_{k}": [value >= 1 / k for value in inverse] for k in (1, 5, 10)}
    return {name: fmean(values) if values else None for name, values in columns.items()}
