"""Repeats a search for nearest neighbours after some queries and keys have come or gone, at the
cost of those.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ontolace.matcher.arrays import Floats, Ints, Neighbours, best_in_group, places_in, score_to_beat

#: Searches some queries among some keys, both given by their places. It may leave out what is below a floor.
Search = Callable[[Ints, Ints, Floats | None], Neighbours]


class CachedNeighbours(NamedTuple):
    """A search's result, with a lasting id for each of its queries and keys."""

    queries: Ints
    keys: Ints
    rows: Ints
    columns: Ints
    scores: Floats


def search_again(
    before: CachedNeighbours | None, queries: Ints, keys: Ints, k: int, search: Search
) -> CachedNeighbours:
    """Give what a whole search would. ``queries`` and ``keys`` are ids, each of which stands for one vector.

    Only a query that is new, or has lost a neighbour, is searched among all keys. The others try the new
    keys.
    """
    every = np.arange(len(queries)), np.arange(len(keys))
    if before is None:
        return CachedNeighbours(queries, keys, *search(*every, None))
    query_now, key_now = places_in(queries, before.queries), places_in(keys, before.keys)
    rows, columns = query_now[before.rows], key_now[before.columns]
    settled = np.setdiff1d(query_now[query_now >= 0], rows[columns < 0])
    stays = np.isin(rows, settled)
    parts = [(rows[stays], columns[stays], before.scores[stays])]
    floor = score_to_beat(rows[stays], before.scores[stays], k, np.full(len(queries), -2, np.float32))
    for ones, others, least in (
        (np.setdiff1d(every[0], settled), every[1], None),
        (settled, np.setdiff1d(every[1], key_now), floor[settled]),
    ):
        if len(ones) and len(others):
            row, column, scores = search(ones, others, least)
            parts.append((ones[row], others[column], scores))
    rows, columns, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    best = best_in_group(rows, scores, k)
    return CachedNeighbours(queries, keys, rows[best], columns[best], scores[best])
