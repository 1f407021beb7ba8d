"""Finds where new rows belong in a table that its curators keep sorted, or nearly so."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from ontolace.core.curated import Cells

#: A table counts as sorted if this share of its rows is in order.
LEAST_SORTED = 0.8
_COLUMNS = (
    ("subject_id", "predicate_id", "object_id"),
    ("subject_id", "object_id"),
    ("subject_id",),
    ("object_id", "predicate_id", "subject_id"),
    ("object_id", "subject_id"),
    ("object_id",),
    ("subject_label", "object_label"),
    ("subject_label",),
    ("object_label",),
    ("predicate_id", "subject_id"),
)


def _by_number(text: str) -> list[str]:
    """Make C9 sort before C10."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", text.lower())]


_SPELLINGS: tuple[Callable[[str], Any], ...] = (str, str.lower, _by_number)


def places(rows: Sequence[Cells], new: Sequence[Cells]) -> list[tuple[int, Any]] | None:
    """Give each new row the number of rows above it, and a key that orders those of one place.

    There is no answer if the rows have no order.
    """
    best: list[tuple[int, Any]] | None = None
    most = max(LEAST_SORTED * len(rows), 2) - 0.5
    for columns, spelling in product(_COLUMNS, _SPELLINGS):
        if most >= len(rows) or len({row.get(columns[0]) for row in rows}) < 2:
            continue
        keys = [[spelling(row.get(column, "")) for column in columns] for row in (*rows, *new)]
        if len(ordered := _longest_run(keys[: len(rows)])) > most:
            most, steps = len(ordered), [keys[number] for number in ordered]
            starts = [ordered[0], *(number + 1 for number in ordered)]
            best = [(starts[bisect_right(steps, key)], key) for key in keys[len(rows) :]]
    return best


def _longest_run(keys: Sequence[Any]) -> list[int]:
    """Find the most keys that are in order, leaving out any between them."""
    ends: list[Any] = []
    last: list[int] = []
    previous = []
    for number, key in enumerate(keys):
        length = bisect_right(ends, key)
        previous.append(last[length - 1] if length else -1)
        ends[length : length + 1], last[length : length + 1] = [key], [number]
    found = last[-1:]
    while previous[found[-1]] >= 0:
        found.append(previous[found[-1]])
    return found[::-1]
