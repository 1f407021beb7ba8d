"""Nearest neighbours in blocks: no step holds a full similarity matrix."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from scipy import sparse

from ontolace.matcher.approximate_search import MatrixRows, approximate
from ontolace.matcher.arrays import Floats, Ints, Neighbours, Vectors, best_in_group, on_all_cores
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.neural.hardware import Hardware

BLOCK_CELLS, _DEVICE_CELLS = 1 << 22, 1 << 28
#: A CPU searches exactly unless both sides have more rows than this.
EXACT_ROWS = 16_000
# Sparse search follows each label's rarest terms until they lead to this many other labels.
POSTINGS = 600


def nearest(queries: Vectors, keys: Vectors, k: int, hardware: Hardware | None = None) -> Neighbours:
    """Find up to ``k`` key rows for each query row, as (query, key, similarity)."""
    blocks = _sparse(queries, keys, k) if sparse.issparse(queries) else _dense(queries, keys, k, hardware)
    rows, columns, scores = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    return rows.astype(np.int64), columns.astype(np.int64), scores


def _dense(queries: Floats, keys: Floats, k: int, hardware: Hardware | None) -> list[Neighbours]:
    if hardware and hardware.device.type != "cpu":
        return [on_device(queries, keys, k, hardware)]
    if min(len(queries), len(keys)) > EXACT_ROWS:
        return [approximate(MatrixRows.all_of(queries), MatrixRows.all_of(keys), k)]
    ones, others, k = torch.from_numpy(queries), torch.from_numpy(keys), min(k, len(keys))
    # One block serves all. With a new one between each two small results, none is given back to the system.
    block = torch.empty(min(max(256, BLOCK_CELLS // len(keys)), len(ones)), len(keys), dtype=ones.dtype)
    parts = ones.split(len(block))
    return [_joined(torch.mm(part, others.T, out=block[: len(part)]).topk(k) for part in parts)]


def on_device(queries: Floats, keys: Floats, k: int, hardware: Hardware) -> Neighbours:
    """Search in the device's precision, and score what was found in fp32: bf16 has only two digits."""
    ones, others = (torch.from_numpy(side).to(hardware.device) for side in (queries, keys))
    rounded = others.to(hardware.dtype).T

    def best(rows: slice) -> tuple[torch.Tensor, torch.Tensor]:
        near = (ones[rows].to(hardware.dtype) @ rounded).topk(min(2 * k, len(keys))).indices
        scores, places = (others[near] @ ones[rows, :, None])[..., 0].topk(min(k, len(keys)))
        return scores, near.gather(1, places)

    return _joined(
        in_batches(len(ones), max(256, _DEVICE_CELLS // (len(keys) + 2 * k * keys.shape[1])), best)
    )


def _joined(blocks: Iterable[Any]) -> Neighbours:
    scores, columns = (torch.cat(parts).cpu() for parts in zip(*blocks, strict=True))
    return np.repeat(np.arange(len(scores)), scores.shape[1]), columns.ravel().numpy(), scores.ravel().numpy()


def _sparse(queries: sparse.csr_array, keys: sparse.csr_array, k: int) -> list[Neighbours]:
    postings = keys.T.tocsr()
    pruned, step = _rare_terms(queries, np.diff(postings.indptr)), BLOCK_CELLS // (2 * POSTINGS)

    def block(start: int) -> Neighbours:
        found = (pruned[start : start + step] @ postings).tocoo()
        rows, columns = found.coords
        best = np.zeros(step, dtype=np.float32)
        np.maximum.at(best, rows, found.data)
        near = np.flatnonzero(found.data >= best[rows] / 2)
        top = near[best_in_group(rows[near], found.data[near], k)]
        return rows[top] + start, columns[top], found.data[top]

    return on_all_cores(block, range(0, queries.shape[0], step))


def _rare_terms(queries: sparse.csr_array, lengths: Ints) -> sparse.csr_array:
    """The queries without their commonest terms, which cost the most and say the least."""
    cells = queries.tocoo()
    order = np.lexsort((lengths[cells.coords[1]], cells.coords[0]))
    rows, columns = cells.coords[0][order], cells.coords[1][order]
    cost = lengths[columns].astype(np.int64)
    before = np.cumsum(cost) - cost
    keep = (before - before[queries.indptr[rows]] < POSTINGS) & (cost <= 4 * POSTINGS)
    return sparse.csr_array((cells.data[order][keep], (rows[keep], columns[keep])), shape=queries.shape)
