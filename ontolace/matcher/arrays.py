"""Array types, and the vectorised steps that several stages need."""

import os
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
#: One row for each text, of unit length: dense embeddings or sparse term weights.
Vectors: TypeAlias = Floats | sparse.csr_array
#: What a search finds, as (query, key, similarity).
Neighbours = tuple[Ints, Ints, Floats]

# Gathered dense rows should stay in the processor's cache. A sparse gather has a high fixed cost.
_DENSE_BLOCK, _SPARSE_BLOCK = 1 << 8, 1 << 15
# More would wait for each other's turn in the interpreter.
_MOST_THREADS = 4

Result = TypeVar("Result")


def log_odds(scores: Sequence[float]) -> NDArray[np.float64]:
    """Finite also for 0 and 1: a score has four decimals."""
    return np.asarray(logit(np.clip(scores, 1e-4, 1 - 1e-4)))


def spans(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Every position in a list of ranges, as (which range, position)."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) - np.repeat(np.cumsum(sizes) - sizes - starts, sizes)


def number_keys(keys: Sequence[Hashable]) -> Ints:
    """The same number for equal keys."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def places_in(known: Ints, wanted: Ints) -> Ints:
    """Find where each ``wanted`` number stands among the ``known`` ones, or give -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    order = np.argsort(known, kind="stable")
    places = order[np.searchsorted(known[order], wanted).clip(max=len(known) - 1)]
    return np.where(known[places] == wanted, places, -1)


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1, in place. A row of zeros stays as it is."""
    vectors /= np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-6)[:, None]
    return vectors


def rank_in_group(groups: Ints, scores: Floats) -> Ints:
    """0 for the best score of each group, 1 for the next. Ties keep their order."""
    order = np.argsort(_sort_keys(groups, scores), kind="stable")
    ranks, sizes = np.empty(len(groups), dtype=np.int64), np.bincount(groups)
    ranks[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def best_in_group(groups: Ints, scores: Floats, k: int) -> Ints:
    """Find the places whose ``rank_in_group`` is below ``k``, without ranking the many others."""
    keys, sizes = _sort_keys(groups, scores), np.bincount(groups)
    last = np.sort(keys)[(np.cumsum(sizes) - sizes + np.minimum(sizes, k) - 1).clip(0)]
    places = np.flatnonzero(keys <= last[groups])
    return places[rank_in_group(groups[places], scores[places]) < k]


def score_to_beat(groups: Ints, scores: Floats, k: int, otherwise: Floats) -> Floats:
    """Give the least score of each group that has ``k`` already, and for the others their ``otherwise``."""
    least = np.full(len(otherwise), np.inf, np.float32)
    np.minimum.at(least, groups, scores)
    return np.where(np.bincount(groups, minlength=len(otherwise)) < k, otherwise, least)


def _sort_keys(groups: Ints, scores: Floats) -> Ints:
    """One sort by a packed key is several times faster than lexsort.

    The bits of a float32 order as it does.
    """
    bits = (0 - scores.astype(np.float32, copy=False)).view(np.int32)
    return np.asarray((groups.astype(np.int64) << 32) + np.where(bits < 0, bits ^ 0x7FFFFFFF, bits))


def group_max(groups: Ints, values: Floats, size: int) -> Floats:
    """The greatest value of each group, and 0 for a group without a positive one."""
    best = np.zeros(size, dtype=np.float32)
    np.maximum.at(best, groups, values.astype(np.float32))
    return best


def best_rival(groups: Ints, scores: Floats, size: int) -> Floats:
    """Give each item the best score among the other items of its group."""
    best = group_max(groups, scores, size)[groups]
    first = scores.astype(np.float32) == best
    first &= np.bincount(groups[first], minlength=size)[groups] == 1
    return np.where(first, group_max(groups, scores * ~first, size)[groups], best)


def row_dots(left: Vectors, rows: Ints, right: Vectors, columns: Ints) -> Floats:
    """The dot products of chosen rows, pair by pair."""
    dots = np.empty(len(rows), dtype=np.float32)
    step = _DENSE_BLOCK if isinstance(left, np.ndarray) else _SPARSE_BLOCK

    def fill(first: int) -> None:
        for start in range(first, min(first + _SPARSE_BLOCK, len(rows)), step):
            block = slice(start, start + step)
            a, b = left[rows[block]], right[columns[block]]
            dots[block] = np.vecdot(a, b) if isinstance(a, np.ndarray) else a.multiply(b).sum(axis=1)

    on_all_cores(fill, range(0, len(rows), _SPARSE_BLOCK))
    return dots


def on_all_cores(work: Callable[[int], Result], starts: range) -> list[Result]:
    """Work on some blocks side by side. numpy and scipy let other threads run, but start none themselves."""
    if len(starts) < 2:
        return list(map(work, starts))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, starts))
