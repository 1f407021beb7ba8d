"""Chooses a direction and a threshold on validation mappings."""

import numpy as np

from ontolace.core.mapping import Relation
from ontolace.matcher.base import Task
from ontolace.matcher.extension import IriPair

Scored = dict[IriPair, float]

# 1 is left out, as in the report: it is the string matcher.
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, *(n / 100 for n in range(90, 100)), 0.995, 0.997, 0.999)


def choose(
    sets: dict[str, Scored], least: float, task: Task, fixed: float | None, scaled: bool
) -> tuple[str, float, float]:
    """The set and the threshold with the best F1, and that F1. Of equals, the higher threshold wins.

    In the report's protocol the rest of the reference is marked ``?``, and any other pair is wrong. A file
    without such marks says nothing about other classes, so only the pairs of its own classes are judged.

    That protocol sets all wrong pairs against a tenth of the right ones, and so favours the highest
    threshold. If ``scaled``, a wrong pair weighs only the validation mappings' share of the reference.
    """
    right = {m.pair for m in task.validation if m.relation is Relation.EQUIVALENT}
    marked = {m.pair for m in task.validation if m.relation is Relation.UNKNOWN}
    ignored = (marked | {m.pair for m in task.known}) - right
    ends = {end for pair in right for end in enumerate(pair)}
    weight = len(right) / len(right | ignored) if scaled and marked else 1
    results = []
    for name, scored in sets.items():
        judged = [p for p in scored if p not in ignored and (marked or not ends.isdisjoint(enumerate(p)))]
        scores, correct = np.array([scored[p] for p in judged]), np.array([p in right for p in judged], bool)
        for threshold in [fixed] if fixed else [value for value in THRESHOLDS if value >= least] or [least]:
            hits, wrong = (int((answers & (scores >= threshold)).sum()) for answers in (correct, ~correct))
            results.append((2 * hits / (hits + weight * wrong + len(right)), threshold, name))
    f1, threshold, name = max(results, key=lambda result: result[:2])
    return name, threshold, f1
