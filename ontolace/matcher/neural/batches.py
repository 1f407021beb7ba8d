"""Batches that shrink when the device's memory runs out."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ontolace.matcher.neural.hardware import is_out_of_memory

Result = TypeVar("Result")


def in_batches(count: int, size: int, work: Callable[[slice], Result]) -> Iterator[Result]:
    """``work`` on all of ``count`` items in order, ``size`` at a time or as many as fit."""
    start = 0
    while start < count:
        size = min(size, count - start)
        try:
            result = work(slice(start, start + size))
        except RuntimeError as error:
            if size == 1 or not is_out_of_memory(error):
                raise
            size //= 2
            continue
        yield result
        start += size
