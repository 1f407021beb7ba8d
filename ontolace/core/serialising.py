"""Lets a result turn itself into the JSON that its command prints."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from pathlib import PurePath
from typing import Any, TypeVar

Item = TypeVar("Item")


class Result:
    """By default a result's JSON has one key for each of its fields."""

    def to_json(self) -> dict[str, Any]:
        return {name: as_json(value) for name, value in vars(self).items()}


@dataclass(frozen=True)
class ColumnResults(Sequence[Item]):
    """One result for each value of a list, a Series or a table's column."""

    items: tuple[Item, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()
    #: The column and the sheet that were read, if a table was.
    place: str = ""
    _labels: Any = field(default=None, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, place: Any) -> Any:
        return self.items[place]

    def to_json(self) -> Any:
        return as_json(self.items)


def as_json(value: Any) -> Any:
    """Turn a result, or any value or collection in one, into what ``json.dumps`` takes."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if is_dataclass(value):
        return {part.name: as_json(getattr(value, part.name)) for part in fields(value)}
    return str(value) if isinstance(value, PurePath) else value


def as_frame(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> Any:
    """Make a pandas DataFrame, with plain strings in place of enums."""
    import pandas

    plain = [
        {key: value.value if isinstance(value, Enum) else value for key, value in row.items()} for row in rows
    ]
    return pandas.DataFrame(plain, columns=list(columns))
