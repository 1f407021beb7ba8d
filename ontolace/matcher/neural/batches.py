"""Batches that shrink when the device's memory runs out, and that share a CPU's cores."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# More would wait for each other's turn in the interpreter.
_MOST_WORKERS = 4


def in_batches(count: int, size: int, work: Callable[[slice], Result]) -> Iterator[Result]:
    """``work`` on all of ``count`` items in order, ``size`` at a time or as many as fit."""
    start = 0
    while start < count:
        size = min(size, count - start)
        try:
            result = work(slice(start, start + size))
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
            continue
        yield result
        start += size


@contextmanager
def side_by_side(
    work: Callable[[Batch], Result], batches: Sequence[Batch], device: torch.device
) -> Iterator[Iterator[Result]]:
    """The results in order. On a CPU, several batches run at once, each on its share of torch's threads.

    Threads that share one small batch wait for each other after every operation.
    """
    threads = torch.get_num_threads()
    each = math.ceil(threads / min(len(batches) or 1, _MOST_WORKERS))
    if device.type != "cpu" or threads < 2 * each:
        yield map(work, batches)
        return
    pool = ThreadPoolExecutor(threads // each, initializer=torch.set_num_threads, initargs=(each,))
    try:
        yield pool.map(work, batches)
    finally:
        pool.shutdown(cancel_futures=True)
        # The workers' number has also become that of any later thread.
        torch.set_num_threads(threads)
