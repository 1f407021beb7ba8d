"""Approximate nearest neighbours by an inverted file: keys are clustered, and a query tries a few cells.

FAISS's inverted file finds as many of the nearest, but takes 1.5 times as long, and its wheel is known to
crash beside torch's on macOS, since each brings its own OpenMP. usearch finds a tenth fewer in the same time
(``benchmarks/libraries.py search``). An update also needs a result that depends only on a query's own cells.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch

from ontolace.matcher.arrays import Floats, Ints, Neighbours, best_in_group, score_to_beat
from ontolace.matcher.neural.cpu.threads import side_by_side

#: A query tries its nearest cell, then its nearest 4, and then 20. Each time, a key has to beat the best so
#: far, so that few are kept.
_PROBES = 0, 1, 4, 20
_ROUNDS, _SAMPLE_PER_CELL, _BLOCK = 4, 32, 1 << 11
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class MatrixRows:
    """Some rows of a matrix. They are fetched as they are needed, since a copy may take gigabytes."""

    vectors: Floats
    places: Ints

    @classmethod
    def all_of(cls, vectors: Floats) -> "MatrixRows":
        return cls(vectors, np.arange(len(vectors)))

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: Ints | slice) -> torch.Tensor:
        return torch.from_numpy(self.vectors).index_select(0, torch.from_numpy(self.places[rows]))


def approximate(
    queries: MatrixRows, keys: MatrixRows, k: int, centres: Floats | None = None, floor: Floats | None = None
) -> Neighbours:
    """Search the cells round some ``centres``. A query's result depends on no key outside its own cells.

    Keys that are no more similar than a query's ``floor`` are left out.
    """
    cells = torch.from_numpy(centres_of(keys) if centres is None else centres)
    members = _grouped(_closest(keys, cells, 1)[:, 0], len(cells))
    probes = _closest(queries, cells, min(_PROBES[-1], len(cells)))
    bound = np.full(len(queries), -2, np.float32) if floor is None else floor
    found: Neighbours = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32)
    for first, last in pairwise(_PROBES):
        parts = _above(queries, keys, k, members, probes[:, first:last], bound)
        rows, columns, scores = map(np.concatenate, zip(found, *parts, strict=True))
        best = best_in_group(rows, scores, k)
        found = rows, _, scores = rows[best], columns[best], scores[best]
        bound = score_to_beat(rows, scores, k, bound)
    return found


def _above(
    queries: MatrixRows, keys: MatrixRows, k: int, members: list[Ints], probes: Ints, bound: Floats
) -> list[Neighbours]:
    """Find, in each cell that a query ``probes``, those of the ``k`` best keys that beat its ``bound``."""

    def search(visit: tuple[Ints, Ints]) -> Neighbours:
        rows, inside = visit
        scores = (queries[rows] @ keys[inside].T).numpy()
        hopeful = np.flatnonzero(scores.max(axis=1) > bound[rows])
        rows, scores = rows[hopeful], scores[hopeful]
        kept = scores > bound[rows, None]
        if np.count_nonzero(kept) > k * len(rows):
            kept &= scores >= np.partition(scores, -k)[:, -k, None]
        row, column = np.divmod(np.flatnonzero(kept), len(inside))
        return rows[row], inside[column], scores[row, column]

    visits = [
        (places[start : start + _BLOCK] // probes.shape[1], inside)
        for places, inside in zip(_grouped(probes.ravel(), len(members)), members, strict=True)
        for start in range(0, len(places) if len(inside) else 0, _BLOCK)
    ]
    with side_by_side(search, visits, _CPU) as found:
        return list(found)


def centres_of(keys: MatrixRows) -> Floats:
    """A few rounds of spherical k-means on a sample."""
    cells = 2 * math.isqrt(len(keys))
    order = torch.randperm(len(keys), generator=torch.Generator().manual_seed(0)).numpy()
    sample = keys[order[: cells * _SAMPLE_PER_CELL]]
    centres = sample[:cells]
    for _ in range(_ROUNDS):
        nearest = torch.from_numpy(_closest(MatrixRows.all_of(sample.numpy()), centres, 1)[:, 0])
        centres = torch.nn.functional.normalize((centres / 100).index_add_(0, nearest, sample))
    return centres.numpy()


def _closest(vectors: MatrixRows, centres: torch.Tensor, count: int) -> Ints:
    def closest(start: int) -> Ints:
        return (vectors[start : start + _BLOCK] @ centres.T).topk(count).indices.numpy()

    with side_by_side(closest, range(0, len(vectors), _BLOCK), _CPU) as found:
        return np.concatenate(list(found))


def _grouped(cells: Ints, count: int) -> list[Ints]:
    """List for each cell the places at which it occurs."""
    return np.split(
        np.argsort(cells.astype(np.min_scalar_type(count)), kind="stable"),
        np.cumsum(np.bincount(cells, minlength=count))[:-1],
    )
