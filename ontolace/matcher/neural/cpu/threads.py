"""Runs a model's batches side by side on a CPU's cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
Result = TypeVar("Result")
# More would wait for each other's turn in the interpreter.
_MOST_WORKERS = 4
# A worker's number of threads is also that of any new thread, until it is set back.
_THREAD_COUNT = threading.Lock()


@contextmanager
def side_by_side(
    work: Callable[[Batch], Result], batches: Sequence[Batch], device: torch.device
) -> Iterator[Iterator[Result]]:
    """The results in order. On a CPU, several batches run at once, each on its share of torch's threads.

    Threads that share one small batch wait for each other after every operation.
    """
    if device.type != "cpu" or len(batches) < 3:
        yield map(work, batches)
        return
    with _THREAD_COUNT:
        # Some models rebuild themselves in their first pass, so that one runs alone.
        first, threads = work(batches[0]), torch.get_num_threads()
        workers = max(n for n in range(1, min(len(batches) - 1, _MOST_WORKERS) + 1) if threads % n == 0)
        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads // workers,))
        try:
            yield chain([first], pool.map(work, batches[1:]))
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Run small operations on one core. Shared out, each would wait for the core on which Neo4j works."""
    with _THREAD_COUNT, ThreadPoolExecutor(1) as other:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        # Set from another thread, the number holds for new threads again, and this one keeps its own.
        other.submit(torch.set_num_threads, threads).result()
    try:
        yield
    finally:
        torch.set_num_threads(threads)
