"""Approximate nearest neighbours by an inverted file: keys are clustered, and a query tries a few cells."""

import math
from collections.abc import Iterator

import torch

PROBES = 20
_ROUNDS, _SAMPLE_PER_CELL, _BLOCK = 4, 32, 1 << 13


def nearest_in_cells(
    queries: torch.Tensor, keys: torch.Tensor, k: int, centres: torch.Tensor, floor: torch.Tensor
) -> Iterator[tuple[torch.Tensor, ...]]:
    """Yield parts of (query, key, similarity) that hold each query's ``k`` best among its cells, and a few
    more.

    Keys that are no more similar than a query's ``floor`` may be left out.
    """
    members = _grouped(_closest(keys, centres, 1)[:, 0], len(centres))
    probes = _closest(queries, centres, min(PROBES, len(centres)))
    # The k-th best in a query's own cell is what a key in any other cell has to beat.
    bound = floor.clone()
    for own, inside in zip(_grouped(probes[:, 0], len(centres)), members, strict=True):
        for rows in own.split(_BLOCK):
            scores, places = (queries[rows] @ keys[inside].T).topk(min(k, len(inside)))
            if len(inside) >= k:
                bound[rows] = torch.maximum(bound[rows], scores[:, -1])
            row, place = (scores > floor[rows, None]).nonzero(as_tuple=True)
            yield rows[row], inside[places[row, place]], scores[row, place]
    further = probes[:, 1:]
    for visits, inside in zip(_grouped(further.ravel(), len(centres)), members, strict=True):
        for rows in (visits // further.shape[1]).split(_BLOCK):
            scores = queries[rows] @ keys[inside].T
            row, column = (scores > bound[rows, None]).nonzero(as_tuple=True)
            yield rows[row], inside[column], scores[row, column]


def centres_of(keys: torch.Tensor) -> torch.Tensor:
    """A few rounds of spherical k-means on a sample."""
    cells = 2 * math.isqrt(len(keys))
    order = torch.randperm(len(keys), generator=torch.Generator().manual_seed(0))
    sample = keys[order[: cells * _SAMPLE_PER_CELL]]
    centres = sample[:cells]
    for _ in range(_ROUNDS):
        sums = (centres / 100).index_add_(0, _closest(sample, centres, 1)[:, 0], sample)
        centres = torch.nn.functional.normalize(sums)
    return centres


def _closest(vectors: torch.Tensor, centres: torch.Tensor, count: int) -> torch.Tensor:
    return torch.cat([(block @ centres.T).topk(count).indices for block in vectors.split(_BLOCK)])


def _grouped(cells: torch.Tensor, count: int) -> tuple[torch.Tensor, ...]:
    """List for each cell the places at which it occurs."""
    return cells.argsort(stable=True).split(cells.bincount(minlength=count).tolist())  # type: ignore[no-any-return]
