"""Chooses a direction and a threshold on validation mappings."""

import numpy as np

from ontolace.matcher.extension import IriPair
from ontolace.matcher.method import Task
from ontolace.model.mapping import Relation

Scored = dict[IriPair, float]

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, *(n / 100 for n in range(90, 100)), 0.995, 0.997, 0.999, 0.9995, 1.0)


def choose(
    sets: dict[str, Scored], task: Task, least: float, fixed: float | None
) -> tuple[str, float, float]:
    """The set and the threshold with the best F1, and that F1. Of equals, the higher threshold wins.

    In the report's protocol the rest of the reference is marked ``?``, and any other pair is wrong. A file
    without such marks says nothing about other classes, so only the pairs of its own classes are judged.
    """
    right = {m.pair for m in task.validation if m.relation is Relation.EQUIVALENT}
    marked = {m.pair for m in task.validation if m.relation is Relation.UNKNOWN}
    ignored = (marked | {m.pair for m in task.known}) - right
    ends = {end for pair in right for end in enumerate(pair)}
    results = []
    for name, scored in sets.items():
        judged = [p for p in scored if p not in ignored and (marked or not ends.isdisjoint(enumerate(p)))]
        scores, correct = np.array([scored[p] for p in judged]), np.array([p in right for p in judged], bool)
        for threshold in [fixed] if fixed else (value for value in THRESHOLDS if value >= least):
            kept = scores >= threshold
            results.append(
                (2 * int(correct[kept].sum()) / (int(kept.sum()) + len(right) or 1), threshold, name)
            )
    f1, threshold, name = max(results, key=lambda result: result[:2])
    return name, threshold, f1
