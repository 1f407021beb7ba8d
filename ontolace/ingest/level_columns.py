"""Turns a table that has a column for each level, or a path, into rows with an id, a label and a parent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ontolace.ingest.columns import PATH_STEP, Column, TermTable

#: A row's cells by their roles, after the number of its line.
Row = tuple[int, defaultdict[str, str]]


class _Step(NamedTuple):
    code: str
    name: str


def with_levels(table: TermTable, rows: list[Row]) -> Iterator[Row]:
    """Give each row its parent, and put a row before it for each of its groups that has none of its own."""
    paths = [_own_path(path, row) for path, (_, row) in zip(_paths(table, rows), rows, strict=True)]
    ids = {_key(path): row["id"] for path, (_, row) in zip(paths, rows, strict=True) if row["id"]}
    listed = set(map(_key, paths))

    def id_of(path: list[_Step]) -> str:
        return (ids.get(_key(path)) or _key(path)) if path else ""

    for path, (number, row) in zip(paths, rows, strict=True):
        for group in (path[:depth] for depth in range(1, len(path))):
            if _key(group) not in listed:
                listed.add(_key(group))
                yield (
                    number,
                    defaultdict(str, id=id_of(group), label=group[-1].name, parent=id_of(group[:-1])),
                )
        if path:
            row |= {
                "id": row["id"] or id_of(path),
                "label": row["label"] or path[-1].name,
                "parent": id_of(path[:-1]),
            }
        yield number, row


def _key(path: list[_Step]) -> str:
    """A group without a code is known by its whole path, since "Other" may stand anywhere."""
    return (path[-1].code or " > ".join(step.code or step.name for step in path)) if path else ""


def _own_path(path: list[_Step], row: defaultdict[str, str]) -> list[_Step]:
    """A path may end with the row's own term, or with its parent."""
    if path:
        code, name = path[-1]
        is_own = (
            code in (row["id"], row["code"]) if code and row["id"] else row["label"] in ("", name) or not name
        )
        if is_own:
            return path
    return [*path, _Step(row["id"], row["label"])] if row["id"] or row["label"] else path


def _paths(table: TermTable, rows: list[Row]) -> Iterator[list[_Step]]:
    if "path" in table.roles:
        cells, ids = table.roles["path"][0].cells, {row["id"] for _, row in rows}
        marks = PATH_STEP, *map(re.compile, (r"[>»]", r"\|", r"::", r"\\", r"/"))
        mark = next((mark for mark in marks if any(map(mark.search, cells))), PATH_STEP)
        for cell in cells:
            parts = filter(None, map(str.strip, mark.split(cell)))
            yield [_Step(part, "") if part in ids else _Step("", part) for part in parts]
        return
    levels, path = _paired(table.roles["level"]), list[_Step]()
    for at in range(len(rows)):
        steps = [_Step(*(column.cells[at] if column else "" for column in level)) for level in levels]
        if filled := [depth for depth, step in enumerate(steps) if any(step)]:
            # An empty or a merged cell on the left means the same as the one above it.
            above = (path + [_Step("", "")] * len(levels))[: filled[0]]
            path = [*above, *steps[filled[0] : filled[-1] + 1]]
        yield [step for step in path if any(step)]


def _paired(columns: list[Column]) -> list[tuple[Column | None, Column | None]]:
    """Join a column of codes with the column of their titles beside it."""
    levels, rest = list[tuple[Column | None, Column | None]](), list(columns)
    while rest:
        column = rest.pop(0)
        code, name = (column, None) if column.has_codes else (None, column)
        if rest and rest[0].has_codes != column.has_codes:
            one, other = code or rest[0], name or rest[0]
            if one.determines(other) and other.distinct >= 0.8 * one.distinct:
                code, name = one, other
                rest.pop(0)
        levels.append((code, name))
    return levels
