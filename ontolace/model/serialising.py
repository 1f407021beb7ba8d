"""Lets a result turn itself into the JSON that its command prints."""

from dataclasses import fields, is_dataclass
from pathlib import PurePath
from typing import Any


class Result:
    """By default a result's JSON has one key for each of its fields."""

    def to_json(self) -> dict[str, Any]:
        return {name: as_json(value) for name, value in vars(self).items()}


def as_json(value: Any) -> Any:
    """Turn a result, or any value or collection in one, into what ``json.dumps`` takes."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if is_dataclass(value):
        return {own.name: as_json(getattr(value, own.name)) for own in fields(value)}
    return str(value) if isinstance(value, PurePath) else value
